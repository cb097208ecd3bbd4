//! `tickhost check`: whether a game loads and starts, and what it declares.

use anyhow::Result;
use tickhost::schema::{Audience, Field, Kind, Schema, SyncMode, Type};

use crate::game::GameArgs;
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    game: GameArgs,
    /// Print the schema as JSON
    #[arg(long)]
    json: bool,
}

pub fn main(args: Args) -> Result<()> {
    let configs = args.game.configs();
    let room = args.game.open_room(&args.game.load(&configs)?, configs.room)?;
    room.output().logs.iter().for_each(tickhost::log_line);
    let schema = room.world().schema();
    output::print(if args.json { schema.to_json().to_string() } else { outline(schema).join("\n") })
}

fn outline(schema: &Schema) -> Vec<String> {
    let interest = if schema.interest.is_some() { "on" } else { "off" };
    let (name, dimensions, rate) = (&schema.name, schema.dimensions, schema.rate());
    let mut lines =
        vec![format!("{name}: {dimensions}D, {rate} ticks a second, interest management {interest}")];
    if let Some(settings) = schema.settings.as_ref().filter(|settings| !settings.is_empty()) {
        lines.push(format!("settings: {}", settings.join(", ").escape_debug()));
    }
    if let Some(collision) = &schema.collision {
        let layers: Vec<_> = collision.layers.iter().map(|layer| (true, layer.as_str())).collect();
        lines.push(format!(
            "collision: {}{}",
            format!("{:?}", collision.backend).to_lowercase(),
            remarks(&layers)
        ));
    }
    for kind in &schema.kinds {
        let flags = [
            (kind.tick, "tick"),
            (kind.global, "global"),
            (kind.has_body(), "collides"),
            (kind.leaves_with_owner, "leaves with owner"),
        ];
        lines.push(format!("kind {}{}", kind.name, remarks(&flags)));
        lines.extend(kind.fields.iter().map(|field| field_line(kind, field)));
    }
    for command in &schema.commands {
        let target = command.target.as_ref().map(|kind| format!(" on {kind}")).unwrap_or_default();
        let reply = command.reply.as_ref().map(|ty| format!(" -> {ty}")).unwrap_or_default();
        lines.push(format!("command {}{target}{}{reply}", command.name, payload(&command.ty)));
    }
    lines.extend(schema.events.iter().map(|event| format!("event {}{}", event.name, payload(&event.ty))));
    lines.extend(schema.data.iter().map(|datum| format!("data {}: {}", datum.name, datum.ty)));
    lines.extend(schema.timers.iter().map(|timer| format!("timer {}{}", timer.name, payload(&timer.ty))));
    lines
}

fn field_line(kind: &Kind, field: &Field) -> String {
    let flags = [
        (kind.position.as_ref() == Some(&field.name), "position"),
        (kind.rotation.as_ref() == Some(&field.name), "rotation"),
        (field.step.is_some(), &format!("step {}", field.step.unwrap_or_default())),
        (field.sync == SyncMode::Once, "sent once"),
        (field.sync == SyncMode::Never, "server only"),
        (field.audience == Audience::Owner, "owner only"),
    ];
    format!("  {}: {}{}", field.name, field.ty, remarks(&flags))
}

fn payload(ty: &Type) -> String {
    if *ty == Type::default() { String::new() } else { format!(": {ty}") }
}

fn remarks(flags: &[(bool, &str)]) -> String {
    let set: Vec<_> = flags.iter().filter(|flag| flag.0).map(|flag| flag.1).collect();
    if set.is_empty() { String::new() } else { format!(" ({})", set.join(", ")) }
}
