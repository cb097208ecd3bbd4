//! `tickhost check`: whether a game loads and starts, what it declares, and how it would take over.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::json;
use tickhost::schema::migration::Plan;
use tickhost::schema::{Audience, Field, Kind, Schema, SyncMode, Type};
use tickhost::{Configs, MAIN_ROOM, Sandbox};

use crate::game::{GameArgs, component};
use crate::{data, output};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    game: GameArgs,
    /// Print how the world of this game, or of this data folder, would migrate
    #[arg(long, value_name = "OLD")]
    from: Option<PathBuf>,
    /// Succeed even if the migration drops data
    #[arg(long, requires = "from")]
    allow_data_loss: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn main(args: Args) -> Result<()> {
    let configs = args.game.configs();
    let sandbox = Sandbox::new(configs.sandbox.clone())?;
    let module = args.game.load(&sandbox)?;
    if module.is_mod() && args.from.is_none() {
        return describe(module.schema(), Vec::new(), args.json);
    }
    let room = args.game.open_room(&sandbox, &module, &configs)?;
    room.output().logs.iter().for_each(tickhost::log_line);
    let mut schema = Schema::clone(room.world().schema());
    let Some(old) = &args.from else {
        (schema.signals, schema.grants) = (module.schema().signals.clone(), module.schema().grants.clone());
        let maps = room.world().maps().all().iter().map(|map| format!("map {}", map.name.escape_debug()));
        return describe(&schema, maps.collect(), args.json);
    };
    let plan = Plan::between(&old_schema(old, &sandbox, &configs)?, &schema);
    let loses_data = plan.losses().next().is_some();
    if args.json {
        output::print(json!({"changes": plan.changes, "loses_data": loses_data}))?;
    } else if plan.changes.is_empty() {
        output::print("the world stays as it is")?;
    } else {
        let mut changes = plan.changes.iter();
        changes.try_for_each(|it| {
            output::print(format_args!("{it}{}", if it.lossy { " (loses data)" } else { "" }))
        })?;
    }
    let name = args.game.path.display();
    ensure!(!loses_data || args.allow_data_loss, "{name} would lose data; {}", data::LOSS_ADVICE);
    Ok(())
}

fn describe(schema: &Schema, more: Vec<String>, json: bool) -> Result<()> {
    let mut whole = schema.to_json();
    if schema.as_mod.is_some() {
        whole["needs"] = json!(schema.needs());
    }
    output::print(if json { whole.to_string() } else { [outline(schema), more].concat().join("\n") })
}

fn old_schema(old: &Path, sandbox: &Sandbox, configs: &Configs) -> Result<Schema> {
    let mut schema = if old.is_dir() && crate::project::Language::of(old).is_err() {
        data::read(old, MAIN_ROOM, None)?.schema().clone()
    } else {
        sandbox.load_file(component(old)?)?.schema().clone()
    };
    schema.tick_rate = configs.room.tick_rate.unwrap_or(schema.tick_rate);
    Ok(schema)
}

fn outline(schema: &Schema) -> Vec<String> {
    let interest = if schema.interest.is_some() { "on" } else { "off" };
    let (name, dimensions, rate) = (&schema.name, schema.dimensions, schema.rate());
    let mut lines =
        vec![format!("{name}: {dimensions}D, {rate} ticks a second, interest management {interest}")];
    if schema.as_mod.is_some() {
        let needs = schema.needs();
        lines =
            vec![format!("{name}: a mod, which asks for{}", if needs.is_empty() { " nothing" } else { "" })];
        lines.extend(needs.iter().map(|need| format!("  {need}")));
    }
    lines.extend(schema.grants.iter().map(|grant| format!("grants {grant}")));
    lines.extend(schema.mods.iter().map(|name| format!("mod {name}")));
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
            (kind.of.is_some(), "the game's"),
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
    lines.extend(schema.requests.iter().map(|it| format!("request {}{}", it.name, payload(&it.ty))));
    for letter in &schema.letters {
        let reply = letter.reply.as_ref().map(|ty| format!(" -> {ty}")).unwrap_or_default();
        let heard = remarks(&[(letter.hears, "heard")]);
        lines.push(format!("letter {}{}{reply}{heard}", letter.name, payload(&letter.ty)));
    }
    for signal in &schema.signals {
        let name = schema.name_in_room(signal.of.as_deref(), &signal.name);
        lines.push(format!("signal {name}{}{}", payload(&signal.ty), remarks(&[(signal.hears, "heard")])));
    }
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
