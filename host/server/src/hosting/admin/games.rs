//! The routes for games, their versions and their rooms.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer};
use serde_json::{Value as Json, json};
use tickhost_schema::mods::Grant;

use super::{Answer, Call, patch};
use crate::hosting::ApiError;
use crate::hosting::game::{Auth, HostedGame};
use crate::rooms::is_room_name;
use crate::{DeployOptions, Deployed, RoomSpec, StartError, SwapOptions};

const MAX_REHEARSAL_TICKS: usize = 200;
/// Every room keeps its settings in memory, loaded or not.
const MAX_ROOM_BYTES: usize = 8 << 10;
const MAX_ROOM_SETTINGS: usize = 32;

fn describe(call: &Call, game: &HostedGame) -> Json {
    let (record, tenant) = (game.record(), call.param("tenant"));
    let versions = record.versions.iter().map(|(number, it)| {
        let as_mod = it.is_mod().then(|| json!({"name": it.schema.name, "needs": it.schema.needs()}));
        json!({"version": number, "sha256": it.sha256, "bytes": it.bytes, "uploaded_utc_ms": it.uploaded_utc_ms, "mod": as_mod})
    });
    // The keys may be secrets, so they never come back.
    let auth = record.auth.as_ref().map(|auth| json!({"issuer": auth.issuer, "audience": auth.audience}));
    let place = match &call.host.services.config.domain {
        Some(domain) => format!("{tenant}.{domain}/{}/", game.name),
        None => format!("/{tenant}/{}/", game.name),
    };
    json!({
        "name": game.name, "place": place, "version": record.history.last(), "versions": versions.collect::<Json>(),
        "settings": record.settings, "allowed_origins": record.allowed_origins, "auth": auth,
    })
}

pub fn list(call: Call) -> Answer {
    let games = call.tenant()?.games();
    let reached = games.iter().filter(|game| call.grant.reaches_game(&game.name));
    Ok(json!({"games": reached.map(|game| describe(&call, game)).collect::<Json>()}))
}

pub fn show(call: Call) -> Answer {
    Ok(describe(&call, &*call.game()?))
}

pub fn configure(call: Call) -> Answer {
    fn given<'de, D: Deserializer<'de>>(json: D) -> Result<Option<Option<Auth>>, D::Error> {
        Option::deserialize(json).map(Some)
    }
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Body {
        #[serde(default)]
        settings: BTreeMap<String, Option<String>>,
        allowed_origins: Option<Vec<String>>,
        #[serde(default, deserialize_with = "given")]
        auth: Option<Option<Auth>>,
    }
    let (Body { settings, allowed_origins, auth }, _change) = (call.json()?, call.tenant()?.begin_change()?);
    call.tenant()?.with_game(call.param("game"), |game| {
        let record = game.record();
        // One for another version may be set ahead of a deploy or a rollback.
        let schemas = || record.versions.values().rev().map(|version| &*version.schema);
        for key in settings.iter().filter(|(_, value)| value.is_some()).map(|(key, _)| key) {
            let check = |schema| StartError::check_settings(schema, [key].into_iter());
            if !schemas().any(|schema| check(schema).is_ok()) {
                schemas().try_for_each(check).map_err(ApiError::invalid)?;
            }
        }
        game.configure(|record| {
            patch(&mut record.settings, settings);
            allowed_origins.into_iter().for_each(|origins| record.allowed_origins = origins);
            auth.into_iter().for_each(|auth| record.auth = auth);
        })?;
        Ok(describe(&call, game))
    })
}

pub fn delete(call: Call) -> Answer {
    let _change = call.tenant()?.begin_change()?;
    call.tenant()?.delete_game(&*call.game()?).map(|()| json!({}))
}

pub fn upload(mut call: Call) -> Answer {
    let upload = std::mem::take(&mut call.body).into();
    let _change = call.tenant()?.begin_change()?;
    Ok(json!({"version": call.tenant()?.with_game(call.param("game"), |game| game.upload(upload))?}))
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Order {
    version: Option<u64>,
    rooms: Option<Vec<String>>,
    allow_data_loss: bool,
    rehearsal_ticks: Option<usize>,
    dry_run: bool,
}

impl Order {
    fn options(&self) -> Result<DeployOptions, ApiError> {
        let rehearsal_ticks = self.rehearsal_ticks.unwrap_or(DeployOptions::default().rehearsal_ticks);
        if rehearsal_ticks > MAX_REHEARSAL_TICKS {
            return Err(ApiError::invalid(format!("rehearsal_ticks is at most {MAX_REHEARSAL_TICKS}")));
        }
        if self.rooms.as_ref().is_some_and(Vec::is_empty) {
            return Err(ApiError::invalid("`rooms` is empty; leave it out to deploy to all"));
        }
        self.rooms.iter().flatten().try_for_each(|name| is_room_name(name)).map_err(ApiError::invalid)?;
        Ok(DeployOptions { rooms: self.rooms.clone(), rehearsal_ticks, dry_run: self.dry_run })
    }
}

fn outcome(version: u64, Deployed { changes, rooms }: Deployed) -> Json {
    let rooms = rooms.into_iter().map(|(name, outcome)| match outcome {
        Ok(tick) => json!({"name": name, "tick": tick}),
        Err(error) => json!({"name": name, "error": error.to_string()}),
    });
    json!({"version": version, "changes": changes, "rooms": rooms.collect::<Json>()})
}

pub fn deploy(call: Call) -> Answer {
    let (order, _change, game): (Order, _, _) = (call.json()?, call.tenant()?.begin_change()?, call.game()?);
    let version = order.version.or(game
        .record()
        .versions
        .iter()
        .rfind(|(_, it)| !it.is_mod())
        .map(|(number, _)| *number));
    let version = version.ok_or_else(|| ApiError::missing("version"))?;
    Ok(outcome(version, game.deploy(version, order.allow_data_loss, &order.options()?)?))
}

pub fn roll_back(call: Call) -> Answer {
    let (order, _change, game): (Order, _, _) = (call.json()?, call.tenant()?.begin_change()?, call.game()?);
    if order.version.is_some() || order.rooms.is_some() {
        return Err(ApiError::invalid(
            "a rollback takes no version and no rooms; deploy an earlier version instead",
        ));
    }
    game.roll_back(order.allow_data_loss, &order.options()?)
        .map(|(version, deployed)| outcome(version, deployed))
}

pub fn list_rooms(call: Call) -> Answer {
    let directory = &call.game()?.directory;
    directory.survey(None)?;
    Ok(json!({"rooms": directory.rooms()}))
}

pub fn create_room(call: Call) -> Answer {
    let (spec, game): (RoomSpec, _) = (call.json()?, call.game()?);
    is_room_name(call.param("room")).map_err(ApiError::invalid)?;
    if spec.seats == Some(0) || spec.settings.len() > MAX_ROOM_SETTINGS || call.body.len() > MAX_ROOM_BYTES {
        return Err(ApiError::invalid(format!(
            "a room needs a seat, and at most {MAX_ROOM_SETTINGS} settings in {MAX_ROOM_BYTES} bytes"
        )));
    }
    game.directory.create(call.param("room"), spec)?;
    Ok(json!(game.directory.room(call.param("room"))))
}

pub fn show_room(call: Call) -> Answer {
    let (directory, name) = (&call.game()?.directory, call.param("room"));
    let mut answer = json!(directory.room(name).ok_or_else(|| ApiError::missing("room"))?);
    answer["world"] = json!(directory.inspect(name, |room| {
        let (world, memory_bytes) = (room.world(), room.memory_bytes());
        let hash = format!("{:016x}", world.hash());
        let off: Vec<_> = room.mods().filter(|it| it.is_off).map(|it| it.name).collect();
        json!({
            "tick": world.tick(), "entities": world.entity_count(), "hash": hash, "memory_bytes": memory_bytes,
            "mods_off": off,
        })
    }));
    Ok(answer)
}

pub fn set_mods(call: Call) -> Answer {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Entry {
        version: u64,
        #[serde(default)]
        grants: Vec<Grant>,
    }
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Body {
        mods: Vec<Entry>,
        #[serde(default)]
        allow_data_loss: bool,
        rehearsal_ticks: Option<usize>,
    }
    let (Body { mods, allow_data_loss, rehearsal_ticks }, game) = (call.json()?, call.game()?);
    let rehearsal_ticks = Order { rehearsal_ticks, ..Order::default() }.options()?.rehearsal_ticks;
    let (name, limit) = (call.param("room"), call.tenant()?.account.configs().room.limits.max_mods);
    if mods.len() > limit || call.body.len() > MAX_ROOM_BYTES {
        return Err(ApiError::invalid(format!(
            "max_mods is {limit}, and their list may have {MAX_ROOM_BYTES} bytes"
        )));
    }
    let (_change, room) = (call.tenant()?.begin_change()?, game.directory.room(name));
    let version = room.ok_or_else(|| ApiError::missing("room"))?.version;
    let mods = mods.into_iter().map(|Entry { version, grants }| (version, grants)).collect();
    Ok(outcome(version, game.set_mods(name, mods, SwapOptions { allow_data_loss, rehearsal_ticks })?))
}

pub fn delete_room(call: Call) -> Answer {
    let was_there = call.game()?.directory.delete(call.param("room"))?;
    was_there.then(|| json!({})).ok_or_else(|| ApiError::missing("room"))
}
