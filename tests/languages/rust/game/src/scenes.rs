//! Each scene calls one part of the contract, and notes what it got.

use tickhost_guest::prelude::*;
use tickhost_guest::{PathOutcome, raw};

use crate::kinds::{Barrel, Note, Pawn, Sample, Walker, code};
use crate::messages::{Asked, Bell, Flash, Gift, News, Ping, Rules};

pub const MAP: &str = "yard.tmx";

pub fn entities(world: &mut World) -> Result<()> {
    let barrel = |name: &str| Barrel { name: name.into(), ..default() };
    let ids = world.create_many(vec![barrel("oak"), barrel("ash"), barrel("elm")])?;
    note!(world, "entities.create-many entities.count", "", ids[0], ids[2], world.count::<Barrel>()?)?;

    let reserved = world.reserve_id()?;
    world.create_with_id(reserved, None, barrel("fir"))?;
    let twice = code(world.create_with_id(reserved, None, barrel("fir")));
    world.raise_id_counter(5_000_000_000)?;
    note!(
        world,
        "entities.reserve-id entities.create-with-id entities.raise-id-counter",
        "",
        reserved,
        twice
    )?;

    world.set_field(ids[0], Barrel::WEIGHT, 7)?;
    note!(world, "entities.set entities.get", "", world.get_field(ids[0], Barrel::WEIGHT)?)?;
    world.update(ids[1], |barrel| barrel.name += "en")?;
    world.teleport(ids[1], vec2(3.0, -4.0))?;
    let copy = world.get(ids[1])?;
    note!(world, "entities.set-all entities.get-all entities.teleport", copy.name, copy.at.x, copy.at.y)?;

    world.set_column(Barrel::WEIGHT, 1, &[20, 30])?;
    world.delete(ids[2])?;
    let (weights, rows) = (world.column(Barrel::WEIGHT)?, world.row_ids::<Barrel>()?);
    let label = "columns.write columns.read columns.rows columns.ids entities.delete";
    note!(world, label, "", weights[0], weights[1], rows.len(), rows[1], rows[2])?;
    let names: Vec<_> = world.all::<Barrel>()?.into_iter().map(|(_, barrel)| barrel.name).collect();
    note!(world, "entities.of-kind", names.join(","), world.ids::<Barrel>()?[2])?;
    note!(
        world,
        "entities.kind-of",
        "",
        world.exists(ids[0]),
        world.exists(ids[2]),
        code(world.get(ids[2]))
    )?;
    note!(world, "entities.delete-many", "", world.delete_many(&ids))
}

/// What an SDK may have no need of itself.
pub fn raw_calls(world: &mut World) -> Result<()> {
    use raw::names;
    let (notes, pawn) = (names::kind("Note")?, names::kind("Pawn")?);
    note!(world, "names.kind names.field", "", pawn, names::field(pawn, "health")?)?;
    note!(world, "names.command names.event", "", names::command("Buy")?, names::event("Flash")?)?;
    note!(world, "names.data names.timer", "", names::data("Counts")?, names::timer("Mend")?)?;
    note!(world, "names.signal names.layer", "", names::signal("Ping")?, names::layer("zone")?)?;
    note!(world, "names.request names.letter", "", names::request("Asked")?, names::letter("Gift")?)?;
    raw::entities::create(notes, 0, &[(0, raw::Value::Text("entities.create".into()))])?;
    let rows = raw::columns::stale(notes, 0)?.rows;
    note!(world, "columns.stale", "", rows as usize == world.count::<Note>()?)?;
    note!(world, "random.next-u64 random.next-f64", "", raw::random::next_u64() > 0, raw::random::next_f64())
}

pub fn collision(world: &mut World) -> Result<()> {
    let id = world.create(Barrel { at: vec2(200.0, 0.0), name: "rolling".into(), ..default() })?;
    let hull = Shape::hull(&[vec2(0.0, 0.0), vec2(2.0, 0.0), vec2(0.0, 2.0)]);
    let side = Collider::solid(Shape::capsule(1.0, 2.0).rotated(0.5)).offset(vec2(8.0, 0.0));
    world.set_collider(id, 0, Collider::solid(Shape::ball(2.0)).layer("pawn").restitution(0.5))?;
    world.set_collider(id, 1, side.layer(["pawn", "wall"]).mask("wall").friction(0.25))?;
    world.set_collider(id, 2, Collider::trigger(hull))?;
    let (flat, removed) = (code(world.set_collider(id, 3, Shape::ball(0.0))), world.remove_collider(id, 2)?);
    note!(world, "collision.set-collider collision.remove-collider", "", flat, removed)?;

    world.set_body(id, Body::dynamic(2.0).gravity_scale(0.5).damping(0.25, 0.125))?;
    world.set_velocity(id, vec2(1.0, 2.0))?;
    world.set_spin(id, vec3(0.0, 0.0, 0.5))?;
    world.apply_impulse(id, vec2(4.0, 0.0))?;
    world.apply_impulse_at(id, vec2(0.0, 2.0), vec2(201.0, 0.0))?;
    let (velocity, spin) = (world.velocity::<Vec2>(id)?, world.spin(id)?);
    note!(world, "collision.set-body collision.set-velocity collision.velocity", "", velocity.x, velocity.y)?;
    note!(world, "collision.set-spin collision.spin collision.apply-impulse", "", spin.z)?;

    let hits = world.overlaps(&Shape::cuboid(vec2(30.0, 2.0)), vec2(200.0, 0.0), Filter::layers("pawn"))?;
    let is_barrel = hits[0].entity_as::<Barrel>().is_some();
    note!(world, "collision.overlaps", "", hits.len(), hits[0].entity, hits[1].collider, is_barrel)?;
    let (from, to) = (vec2(180.0, 0.0), vec2(220.0, 0.0));
    let hit = world.cast_ray(from, to, default())?.ok_or("the ray missed")?;
    let all = world.cast_shape_all(&Shape::ball(1.0), from, to, default())?;
    let ignored = world.cast_ray(from, to, Filter::default().ignoring(id))?.is_none();
    note!(world, "collision.cast", "", hit.fraction, hit.normal.x, hit.point.x, all.len(), ignored)?;
    let slid =
        world.slide(&Shape::ball(1.0), vec2(200.5, 8.0), vec2(0.0, -8.0), Walk::upright(0.5), default())?;
    note!(world, "collision.slide", "", slid.position.y, slid.ground.unwrap_or_default(), slid.hits.len())
}

pub fn build_map(world: &mut World) -> Result<()> {
    let walls = Walls::solid(Choice::layer("Walls")).layer("wall");
    let terrain = world.build_map(MapPlan::new(MAP).walls(walls).spawn::<Walker>())?;
    note!(world, "maps.build", "", terrain)
}

pub fn maps(world: &mut World) -> Result<()> {
    let map = world.map(MAP)?;
    let level = &map.levels[0];
    note!(world, "maps.all", world.maps().join(","), code(world.map("nowhere.tmx")))?;
    note!(world, "maps.info maps.layers", map.orientation, map.version, level.size.x, level.layers.len())?;
    let walls = level.layer("Walls")?;
    let (cells, values) = (walls.tiles()?, walls.values()?);
    note!(world, "maps.tiles maps.values", walls.sort, cells.len(), cells[1].centre.y, values.len())?;
    let tile = map.tile(cells[0].number)?;
    note!(world, "maps.tile", tile.tileset, tile.size.x, tile.shapes.len())?;
    let object = &map.objects("Walker")?[0];
    let item: String = object.properties.get("loot.item").ok_or("no loot")?;
    let speed: f64 = object.properties.get("speed").ok_or("no speed")?;
    note!(world, "maps.objects", item, speed, object.shape.centre.x)?;

    let (start, goal, gap, cell) = (vec2(8.0, 8.0), vec2(56.0, 8.0), vec2(40.0, 40.0), vec2(8.0, 8.0));
    let path = world.find_path(start, goal, Search::default().smooth(2.0))?;
    note!(
        world,
        "paths.find paths.is-clear",
        "",
        path.length,
        path.points.len(),
        world.is_clear(start, goal, 1.0)?
    )?;
    let version = raw::paths::version();
    world.close_cells(gap, cell, Id::<Barrel>::NONE)?;
    let barred = world.find_path(start, goal, default())?.outcome == PathOutcome::Unreachable;
    note!(world, "paths.set-cells paths.is-open", "", barred, world.is_open(gap)?)?;
    world.reset_cells(gap, cell)?;
    note!(world, "paths.version", "", version, world.is_open(gap)?)
}

pub fn outside(world: &mut World) -> Result<()> {
    let asked = |what: &str| Asked { what: what.into() };
    let write =
        store::write([store::put("a/1", "one").if_version(0), store::put("a/2", "two")], asked("write"))?;
    store::write([store::check("a/1", 0), store::delete("a/2")], asked("conflict"))?;
    store::write([store::put("b", "unanswered")], ())?;
    store::get(["a/2", "a/3"], asked("get"))?;
    store::scan("a/", "", 1, asked("scan"))?;
    note!(world, "store.write store.get store.scan requests.is-pending", "", write.is_pending())?;
    services::post("shop", "/buy").json("{}").after_save().send(asked("call"))?;
    note!(world, "services.call", "", code(services::get("shop", "/../x").send(())))?;
    post::send("elsewhere", Gift { coins: 1 }, asked("send"))?;
    post::subscribe("news")?;
    post::publish("news", Gift { coins: 2 })?;
    post::create_room("cellar", &[("lives", "1")], asked("create"))?;
    note!(world, "post.send post.subscribe post.publish post.create-room", "")
}

pub fn room(world: &mut World) -> Result<()> {
    let Rules { motto, lives, scale, hard } = world.settings();
    note!(world, "settings.get", motto, *lives, *scale, *hard)?;
    note!(
        world,
        "clock.tick clock.time clock.dt clock.utc-ms",
        "",
        world.tick(),
        world.time(),
        world.dt(),
        world.utc_ms()
    )?;
    note!(world, "room.name room.seats", world.room_name(), world.seats())?;
    world.set_label("stage", "playing")?;
    world.set_label("gone", "soon")?;
    world.remove_label("gone")?;
    note!(
        world,
        "room.set-label room.label",
        world.label("stage").ok_or("no label")?,
        world.label("gone").is_none()
    )?;
    world.lock()?;
    note!(world, "room.set-locked room.locked", "", world.is_locked())?;
    world.unlock()?;

    world.start_timer(When::after(0.125).then_every(0.0625), Bell { pitch: 1 })?;
    let spare = world.start_timer(When::after(2.0), Bell { pitch: 2 })?;
    note!(
        world,
        "timers.start timers.remaining timers.cancel",
        "",
        spare.remaining().unwrap_or(-1.0),
        spare.cancel(),
        spare.cancel()
    )?;
    world.signal(Ping { number: 20 })?;
    world.save();
    log::info("half way, with 100% of a {brace}");
    note!(world, "signals.send lifecycle.save log.write", "")
}

pub fn sessions(world: &mut World, session: Session, other: Session) -> Result<()> {
    let none = || String::from("none");
    let [team, user, claims, role] =
        [session.parameter("team"), session.user(), session.claims(), session.claim("role")]
            .map(|it| it.unwrap_or_else(none));
    let text = [session.name(), other.token(), team, user, claims, role, other.user().unwrap_or_else(none)]
        .join("|");
    let label =
        "sessions.name sessions.token sessions.parameter sessions.user sessions.claims sessions.claim";
    note!(world, label, text)?;
    session.set_budget(10_000)?;
    note!(world, "sessions.all sessions.set-budget", "", world.sessions().len())?;

    let pawn = world.owned_by::<Pawn>(session)?[0];
    let sample = world.ids::<Sample>()?[0];
    world.set_owner(sample, Some(other))?;
    note!(
        world,
        "entities.owned-by entities.set-owner entities.owner",
        "",
        pawn,
        world.owner(sample)?.ok_or("no owner")?
    )?;

    world.set_group(sample, 7)?;
    session.set_groups(&[7, 9])?;
    let label = "interest.set-group interest.group interest.set-session-groups interest.session-groups";
    note!(world, label, "", world.group(sample)?, session.groups()?[1])?;
    other.unwatch()?;
    other.watch_point(vec2(100.0, 0.0), 50.0, 5.0)?;
    session.watch_everything()?;
    let label = "interest.unwatch interest.watch-point interest.watch-everything interest.viewers";
    note!(world, label, "", world.viewers(pawn)?.len())?;

    session.send(News { text: "to one".into() })?;
    world.broadcast(News { text: "to all".into() })?;
    world.send_to_viewers(pawn, Flash)?;
    note!(world, "events.send events.broadcast events.send-to-viewers", "")?;
    session.send_bytes(b"one")?;
    world.broadcast_bytes(b"all")?;
    session.send_bytes_on(Lane::Unordered, b"one, unordered")?;
    world.broadcast_bytes_on(Lane::Unordered, b"all, unordered")?;
    note!(world, "events.send-raw events.broadcast-raw events.send-raw-on events.broadcast-raw-on", "")?;

    let at = world.position_as_seen(other, pawn)?;
    let past = || Filter::layers("pawn").as_seen_by(other);
    let near = world.overlaps(&Shape::ball(1.0), at, past())?.len();
    let hit = world.cast_ray(at - vec2(0.0, 8.0), at, past())?.ok_or("the ray missed")?;
    let label = "rewind.seen-tick rewind.position rewind.overlaps rewind.cast";
    note!(world, label, "", other.seen_tick()?, at.x, near, hit.entity)?;
    post::move_session(other, "elsewhere", Gift { coins: 3 }, Asked { what: "move".into() })?;
    note!(world, "post.move-session", "")
}
