//! Upholds what the model promises, whichever editor a map comes from.

use std::collections::HashSet;

use crate::budget::Budget;
use crate::error::{Fault, Result};
use crate::footprint::{ENTRY_BYTES, Footprint, TABLE_BYTES};
use crate::{Map, Point, Properties, Property};

/// Positions are added up with 64 bits, and must fit 32 in the end.
pub(crate) type Exact = [f64; 2];

pub(crate) fn narrow(exact: Exact) -> Result<Point> {
    let point = exact.map(|value| value as f32);
    if !point.iter().all(|value| value.is_finite()) {
        return Err(Fault::new("a position or size is too large"));
    }
    Ok(point)
}

pub(crate) fn add(a: Exact, b: Exact) -> Exact {
    [a[0] + b[0], a[1] + b[1]]
}

pub(crate) fn cell_size(size: Exact) -> Result<Point> {
    let size = narrow(size)?;
    if size.iter().any(|&side| side <= 0.0) {
        return Err(Fault::new("the size of a cell must be above zero"));
    }
    Ok(size)
}

impl Budget {
    pub fn copy<T: Clone + Footprint>(&self, value: &T) -> Result<T> {
        self.memory.charge(value.heap_bytes())?;
        Ok(value.clone())
    }

    pub fn text(&self, text: &str) -> Result<String> {
        self.memory.charge(text.len())?;
        Ok(text.to_owned())
    }

    pub fn insert(&self, properties: &mut Properties, name: &str, value: Property) -> Result<()> {
        self.memory.charge(ENTRY_BYTES + if properties.is_empty() { TABLE_BYTES } else { 0 })?;
        properties.insert(self.text(name)?, value);
        Ok(())
    }

    /// Charges for the item's own size. What it owns was charged as it was made.
    pub fn push<T>(&self, items: &mut Vec<T>, item: T) -> Result<()> {
        self.memory.charge(size_of::<T>())?;
        items.push(item);
        Ok(())
    }
}

/// Makes the ids of objects unique, drops references to no object, and puts tiles in order.
pub(crate) fn finish(mut map: Map) -> Map {
    let mut ids = HashSet::new();
    let mut serial = 0_u64;
    for layer in map.levels.iter_mut().flat_map(|level| &mut level.layers) {
        layer.tiles.sort_by_key(|tile| (tile.row, tile.column));
        layer.tiles.shrink_to_fit();
        layer.values.shrink_to_fit();
        layer.objects.shrink_to_fit();
        for object in &mut layer.objects {
            // Old files have no ids, and merged ones repeat them. Both open in the editors.
            while object.id.is_empty() || !ids.insert(object.id.clone()) {
                serial += 1;
                object.id = format!("#{serial}");
            }
        }
    }
    for level in &mut map.levels {
        drop_dangling(&mut level.properties, &ids);
        for layer in &mut level.layers {
            drop_dangling(&mut layer.properties, &ids);
            layer.objects.iter_mut().for_each(|object| drop_dangling(&mut object.properties, &ids));
        }
    }
    map.tiles.iter_mut().for_each(|tile| drop_dangling(&mut tile.properties, &ids));
    map
}

fn drop_dangling(properties: &mut Properties, ids: &HashSet<String>) {
    properties.retain(|_, property| stays(property, ids));
}

fn stays(property: &mut Property, ids: &HashSet<String>) -> bool {
    match property {
        Property::Object(id) => return ids.contains(id),
        Property::List(items) => items.retain_mut(|item| stays(item, ids)),
        Property::Members(members) => drop_dangling(members, ids),
        _ => {}
    }
    true
}
