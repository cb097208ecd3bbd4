//! Which values, tiles and objects a choice means.

use super::limits::{TerrainError, Work, listed, price, price_of_name, shown};
use super::{Choice, ChosenValue};
use crate::{Cell, Layer, LayerSort, Level, Map, Object, PlacedTile, Properties, Property, Tile};

/// What one choice takes from one layer.
pub struct Chosen<'a> {
    pub layer: &'a Layer,
    pub cells: Vec<Cell>,
    pub tiles: Vec<&'a PlacedTile>,
    pub objects: Vec<&'a Object>,
}

pub fn all<'a>(
    map: &Map,
    levels: &[&'a Level],
    choices: &[Choice],
    work: &mut Work,
) -> Result<Vec<Chosen<'a>>, TerrainError> {
    work.spend(1 + choices.len(), price::SHAPE)?;
    let mut chosen = Vec::new();
    for choice in choices {
        let layers = layers_of(levels, choice, work)?;
        check_value_names(&layers, choice, work)?;
        for layer in layers {
            let taken = take(map, layer, choice, work)?;
            // A layer that is asked for by name sets the grid's cells even while it is empty.
            if choice.layer.is_some() || taken.cells.len() + taken.tiles.len() + taken.objects.len() > 0 {
                chosen.push(taken);
            }
        }
    }
    Ok(chosen)
}

pub fn first_with_cells<'a>(chosen: impl IntoIterator<Item = &'a Chosen<'a>>) -> Option<&'a Layer> {
    chosen
        .into_iter()
        .map(|chosen| chosen.layer)
        .find(|layer| matches!(layer.sort, LayerSort::Tiles | LayerSort::IntGrid))
}

fn layers_of<'a>(
    levels: &[&'a Level],
    choice: &Choice,
    work: &mut Work,
) -> Result<Vec<&'a Layer>, TerrainError> {
    let all = || levels.iter().flat_map(|level| &level.layers);
    work.spend(levels.len(), price::LOOK)?;
    work.spend(all().count(), price::ITEM + 2 * choice.layer.as_deref().map_or(0, price_of_name))?;
    let Some(name) = &choice.layer else { return Ok(all().collect()) };
    let layers: Vec<_> = all().filter(|layer| layer.answers_to(name)).collect();
    if layers.is_empty() {
        let names = listed(all().map(|layer| &layer.name));
        return Err(TerrainError::new(format!("it has no layer {}; it has {names}", shown(name))));
    }
    Ok(layers)
}

fn check_value_names(layers: &[&Layer], choice: &Choice, work: &mut Work) -> Result<(), TerrainError> {
    let names = || layers.iter().flat_map(|layer| layer.value_names.values());
    let places = layers.iter().map(|layer| 1 + layer.value_names.len()).sum::<usize>();
    for value in &choice.values {
        let ChosenValue::Name(name) = value else { continue };
        // This also pays for finding the name's numbers in each layer.
        work.spend(1 + places, 3 * price_of_name(name))?;
        if !names().any(|known| known == name) {
            let (name, names) = (shown(name), listed(names()));
            return Err(TerrainError::new(format!(
                "the chosen layers have no IntGrid value {name}; they have {names}"
            )));
        }
    }
    Ok(())
}

fn take<'a>(
    map: &Map,
    layer: &'a Layer,
    choice: &Choice,
    work: &mut Work,
) -> Result<Chosen<'a>, TerrainError> {
    // A property is looked up among others, on both an object and its tile.
    let test_price = price::LOOK
        + choice.class.as_deref().map_or(0, price_of_name)
        + 8 * choice.property.as_deref().map_or(0, price_of_name);
    work.spend(1, price::SHAPE + test_price)?;
    let has_property = |properties: &Properties| {
        choice.property.as_ref().is_none_or(|name| properties.get(name) == Some(&Property::Bool(true)))
    };
    let layer_has_property = has_property(&layer.properties);
    let fits = |class: &String, properties: &Properties, tile: Option<&Tile>| {
        choice.class.as_ref().is_none_or(|wanted| wanted == class)
            && (layer_has_property || has_property(properties))
            && (!choice.shaped || tile.is_some_and(|tile| !tile.shapes.is_empty()))
    };

    let mut chosen = Chosen { layer, cells: Vec::new(), tiles: Vec::new(), objects: Vec::new() };
    let cells = cells_with_values(layer, choice, work)?;
    if layer.sort == LayerSort::IntGrid && choice.class.is_none() && layer_has_property && !choice.shaped {
        chosen.cells = cells;
        return Ok(chosen);
    }
    let any_value = choice.values.is_empty();
    work.spend(
        layer.tiles.len() + layer.objects.len(),
        test_price + if any_value { 0 } else { 2 * price::ITEM },
    )?;
    chosen.tiles.extend(layer.tiles.iter().filter(|placed| {
        let tile = map.tiles.get(placed.tile as usize);
        tile.is_some_and(|tile| fits(&tile.class, &tile.properties, Some(tile)))
            && (any_value
                || cells.binary_search_by_key(&[placed.row, placed.column], |&[x, y]| [y, x]).is_ok())
    }));
    chosen.objects.extend(layer.objects.iter().filter(|object| {
        let tile = object.tile.and_then(|(tile, _)| map.tiles.get(tile as usize));
        any_value && fits(&object.class, &object.properties, tile)
    }));
    work.spend(chosen.tiles.len() + chosen.objects.len(), price::ITEM)?;
    Ok(chosen)
}

fn cells_with_values(layer: &Layer, choice: &Choice, work: &mut Work) -> Result<Vec<Cell>, TerrainError> {
    work.spend(choice.values.len(), price::ITEM)?;
    let mut numbers = Vec::new();
    for value in &choice.values {
        match value {
            ChosenValue::Number(number) => numbers.push(*number),
            ChosenValue::Name(name) => {
                numbers.extend(layer.value_names.iter().filter(|named| named.1 == name).map(|named| named.0));
            }
        }
    }
    numbers.sort_unstable();
    work.spend(layer.values.len(), price::LOOK * u64::from(1 + (numbers.len() + 1).ilog2()))?;
    let values = layer
        .values
        .iter()
        .filter(|placed| choice.values.is_empty() || numbers.binary_search(&placed.value).is_ok());
    let cells: Vec<_> = values.map(|placed| [placed.column, placed.row]).collect();
    work.spend(cells.len(), 2 * price::LOOK)?;
    Ok(cells)
}
