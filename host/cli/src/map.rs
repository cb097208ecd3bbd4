//! `tickhost map`: a level as the host reads it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value as Json, json};
use tickhost::maps::{Layer, Level, Map, Maps, Object, Orientation, Properties, Property};
use tickhost::{Configs, printable};

use crate::limits::LimitArgs;
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    /// A .tmx, .tmj, .json or .ldtk file
    file: PathBuf,
    /// Refuse references that leave this folder, as a game with it does
    #[arg(long, value_name = "DIR")]
    map_dir: Option<PathBuf>,
    #[command(flatten)]
    limits: LimitArgs,
    /// Print one JSON object, which also has every object and property
    #[arg(long)]
    json: bool,
}

pub fn main(args: Args) -> Result<()> {
    let limits = args.limits.apply(Configs::default()).room.limits.of_maps();
    let map = Maps::from_file(&args.file, args.map_dir.as_deref(), &limits)?;
    if args.json {
        return output::print(map_json(&map));
    }
    let [tiles, solid_cells, objects] = counts(&map);
    let (name, editor, orientation) = (args.file.display(), map.editor.name(), map.orientation.name());
    let mut lines = vec![format!(
        "{name}: {editor}, {orientation}, {tiles} tiles, {solid_cells} IntGrid cells, {objects} objects"
    )];
    lines.extend(limitation(&map));
    for Level { name, position: [x, y], size: [width, height], properties, layers, .. } in &map.levels {
        lines.push(format!("level {name}: {width} by {height} at ({x}, {y}){}", listed(properties)));
        lines.extend(layers.iter().map(layer_line));
    }
    output::print(lines.iter().map(|line| printable(line)).collect::<Vec<_>>().join("\n"))
}

fn counts(map: &Map) -> [usize; 3] {
    let sum = |count: fn(&Layer) -> usize| map.layers().map(count).sum();
    [sum(|layer| layer.tiles.len()), sum(|layer| layer.values.len()), sum(|layer| layer.objects.len())]
}

fn limitation(map: &Map) -> Option<String> {
    let rule = "a game can read its layers and objects, but can't build walls or paths from it";
    (map.orientation != Orientation::Orthogonal).then(|| format!("it isn't orthogonal: {rule}"))
}

fn layer_line(layer: &Layer) -> String {
    let mut parts = vec![layer.sort.name().to_owned()];
    parts.extend((!layer.visible).then(|| "hidden".into()));
    parts.extend((!layer.tiles.is_empty()).then(|| format!("{} tiles", layer.tiles.len())));
    let value_name = |value| match layer.value_names.get(&value) {
        Some(name) => format!("of value {value} ({name})"),
        None => format!("of value {value}"),
    };
    let values = tally(layer.values.iter().map(|cell| cell.value));
    parts.extend(values.into_iter().map(|(value, count)| format!("{count} {}", value_name(value))));
    let classes =
        layer.objects.iter().map(|it| if it.class.is_empty() { "with no class" } else { &it.class });
    parts.extend(tally(classes).into_iter().map(|(class, count)| format!("{count} {class}")));
    format!("  layer {}: {}{}", layer.name, parts.join(", "), listed(&layer.properties))
}

fn tally<T: Ord>(items: impl Iterator<Item = T>) -> BTreeMap<T, usize> {
    let mut counts = BTreeMap::new();
    items.for_each(|item| *counts.entry(item).or_default() += 1);
    counts
}

fn listed(properties: &Properties) -> String {
    if properties.is_empty() { String::new() } else { format!(", with {}", properties_json(properties)) }
}

fn map_json(map: &Map) -> Json {
    let [tiles, solid_cells, objects] = counts(map);
    let levels = map.levels.iter().map(|level| {
        json!({
            "name": level.name, "position": level.position, "size": level.size,
            "properties": properties_json(&level.properties),
            "layers": level.layers.iter().map(layer_json).collect::<Json>(),
        })
    });
    json!({
        "editor": map.editor.name(), "orientation": map.orientation.name(), "limitation": limitation(map),
        "tiles": tiles, "solid_cells": solid_cells, "objects": objects, "levels": levels.collect::<Json>(),
    })
}

fn layer_json(layer: &Layer) -> Json {
    json!({
        "name": layer.name, "class": layer.class, "sort": layer.sort.name(), "visible": layer.visible,
        "origin": layer.origin, "cell_size": layer.cell_size, "properties": properties_json(&layer.properties),
        "tiles": layer.tiles.len(), "solid_cells": layer.values.len(), "value_names": layer.value_names,
        "objects": layer.objects.iter().map(object_json).collect::<Json>(),
    })
}

fn object_json(Object { id, name, class, shape, properties, .. }: &Object) -> Json {
    json!({
        "id": id, "name": name, "class": class, "shape": shape.sort.name(), "centre": shape.centre, "size": shape.size,
        "rotation": shape.rotation, "points": shape.points, "properties": properties_json(properties),
    })
}

fn properties_json(properties: &Properties) -> Json {
    properties.iter().map(|(name, property)| (name.clone(), property_json(property))).collect()
}

fn property_json(property: &Property) -> Json {
    match property {
        Property::Bool(truth) => json!(truth),
        Property::Int(n) => json!(n),
        Property::Float(x) => json!(x),
        Property::Text(text) => json!(text),
        Property::Point(point) => json!(point),
        Property::Object(id) => json!({"object": id}),
        Property::List(items) => items.iter().map(property_json).collect(),
        Property::Members(members) => properties_json(members),
        _ => Json::Null,
    }
}
