"""Each scene calls one part of the contract, and notes what it got."""

from typing import TypeVar

from kinds import Barrel, Note, Pawn, Sample, Walker, code, note
from messages import Asked, Bell, Flash, Gift, News, Ping, Rules
from tickhost import (
    Body,
    Collider,
    GameError,
    Session,
    Shape,
    Vec2,
    Vec3,
    Walk,
    Walls,
    log,
    post,
    raw,
    services,
    store,
    world,
)

T = TypeVar("T")

MAP = "yard.tmx"


def present(value: T | None) -> T:
    if value is None:
        raise GameError("something is missing")
    return value


def entities() -> None:
    ids = world.create_many(Barrel(name=name) for name in ("oak", "ash", "elm"))
    note("entities.create-many entities.count", "", ids[0], ids[2], world.count(Barrel))

    reserved = world.reserve_id(Barrel)
    world.create_with_id(reserved, Barrel(name="fir"))
    twice = code(lambda: world.create_with_id(reserved, Barrel(name="fir")))
    world.raise_id_counter(5_000_000_000)
    note("entities.reserve-id entities.create-with-id entities.raise-id-counter", "", reserved, twice)

    world.set_field(ids[0], Barrel.weight, 7)
    note("entities.set entities.get", "", world.get_field(ids[0], Barrel.weight))
    with world.edit(ids[1]) as barrel:
        barrel.name += "en"
    world.teleport(ids[1], Vec2(3, -4))
    copy = world.get(ids[1])
    note("entities.set-all entities.get-all entities.teleport", copy.name, *copy.at)

    world.set_column(Barrel.weight, [20, 30], start=1)
    world.delete(ids[2])
    weights, rows = world.column(Barrel.weight), world.row_ids(Barrel)
    label = "columns.write columns.read columns.rows columns.ids entities.delete"
    note(label, "", weights[0], weights[1], len(rows), rows[1], rows[2])
    note("entities.of-kind", ",".join(barrel.name for barrel in world.all(Barrel)), world.ids(Barrel)[2])
    note("entities.kind-of", "", world.exists(ids[0]), world.exists(ids[2]), code(lambda: world.get(ids[2])))
    note("entities.delete-many", "", world.delete_many(ids))


def raw_calls() -> None:
    """What an SDK may have no need of itself."""
    names = raw.names
    notes, pawn = names.kind("Note"), names.kind("Pawn")
    note("names.kind names.field", "", pawn, names.field(pawn, "health"))
    note("names.command names.event", "", names.command("Buy"), names.event("Flash"))
    note("names.data names.timer", "", names.data("Counts"), names.timer("Mend"))
    note("names.signal names.layer", "", names.signal("Ping"), names.layer("zone"))
    note("names.request names.letter", "", names.request("Asked"), names.letter("Gift"))
    raw.entities.create(notes, 0, [(0, raw.types.Value_Text("entities.create"))])
    note("columns.stale", "", raw.columns.stale(notes, 0).rows == world.count(Note))
    note("random.next-u64 random.next-f64", "", raw.random.next_u64() > 0, raw.random.next_f64())


def collision() -> None:
    barrel = world.create(Barrel(at=Vec2(200, 0), name="rolling"))
    hull, side = Shape.hull([Vec2(0, 0), Vec2(2, 0), Vec2(0, 2)]), Shape.capsule(1, 2).rotated(0.5)
    world.set_collider(barrel, 0, Collider(Shape.ball(2), layer="pawn", restitution=0.5))
    world.set_collider(
        barrel, 1, Collider(side, offset=Vec2(8, 0), layer=["pawn", "wall"], mask="wall", friction=0.25)
    )
    world.set_collider(barrel, 2, Collider(hull, trigger=True))
    flat = code(lambda: world.set_collider(barrel, 3, Shape.ball(0)))
    note("collision.set-collider collision.remove-collider", "", flat, world.remove_collider(barrel, 2))

    world.set_body(
        barrel, Body("dynamic", mass=2, gravity_scale=0.5, linear_damping=0.25, angular_damping=0.125)
    )
    world.set_velocity(barrel, Vec2(1, 2))
    world.set_spin(barrel, Vec3(0, 0, 0.5))
    world.apply_impulse(barrel, Vec2(4, 0))
    world.apply_impulse(barrel, Vec2(0, 2), at=Vec2(201, 0))
    note("collision.set-body collision.set-velocity collision.velocity", "", *world.velocity(barrel, Vec2))
    note("collision.set-spin collision.spin collision.apply-impulse", "", world.spin(barrel).z)

    hits = world.overlaps(Shape.box(Vec2(30, 2)), Vec2(200, 0), layers="pawn")
    is_barrel = hits[0].entity_as(Barrel) is not None
    note("collision.overlaps", "", len(hits), hits[0].entity, hits[1].collider, is_barrel)
    start, end = Vec2(180, 0), Vec2(220, 0)
    hit = present(world.cast_ray(start, end))
    every = world.cast_shape_all(Shape.ball(1), start, end)
    ignored = world.cast_ray(start, end, ignore=barrel) is None
    note("collision.cast", "", hit.fraction, hit.normal.x, hit.point.x, len(every), ignored)
    slid = world.slide(Shape.ball(1), Vec2(200.5, 8), Vec2(0, -8), Walk(step_height=0.5))
    note("collision.slide", "", slid.position.y, slid.ground or 0, len(slid.hits))


def build_map() -> None:
    note("maps.build", "", world.build_map(MAP, walls=Walls("Walls", layer="wall"), spawn=[Walker]))


def maps() -> None:
    yard = world.map(MAP)
    level = yard.levels[0]
    note("maps.all", ",".join(world.maps()), code(lambda: world.map("nowhere.tmx")))
    note("maps.info maps.layers", yard.orientation, yard.version, level.size.x, len(level.layers))
    walls = level.layer("Walls")
    cells = walls.tiles()
    note("maps.tiles maps.values", walls.sort, len(cells), cells[1].centre.y, len(walls.values()))
    tile = yard.tile(cells[0].number)
    note("maps.tile", tile.tileset, tile.size.x, len(tile.shapes))
    walker = yard.objects("Walker")[0]
    note("maps.objects", walker.properties["loot.item"], walker.properties["speed"], walker.shape.centre.x)

    start, goal, gap, cell = Vec2(8, 8), Vec2(56, 8), Vec2(40, 40), Vec2(8, 8)
    path = world.find_path(start, goal, smooth=2)
    note("paths.find paths.is-clear", "", path.length, len(path.points), world.is_clear(start, goal, 1))
    version = world.grid_version
    world.close_cells(gap, cell)
    barred = world.find_path(start, goal).outcome == "unreachable"
    note("paths.set-cells paths.is-open", "", barred, world.is_open(gap))
    world.reset_cells(gap, cell)
    note("paths.version", "", version, world.is_open(gap))


def outside() -> None:
    write = store.write(store.put("a/1", "one", if_version=0), store.put("a/2", "two"), then=Asked("write"))
    store.write(store.check("a/1", 0), store.delete("a/2"), then=Asked("conflict"))
    store.write(store.put("b", "unanswered"))
    store.get(["a/2", "a/3"], then=Asked("get"))
    store.scan("a/", limit=1, then=Asked("scan"))
    note("store.write store.get store.scan requests.is-pending", "", write.is_pending)
    services.call("shop", "POST", "/buy", json={}, after_save=True, then=Asked("call"))
    note("services.call", "", code(lambda: services.call("shop", "GET", "/../x")))
    post.send("elsewhere", Gift(1), then=Asked("send"))
    post.subscribe("news")
    post.publish("news", Gift(2))
    post.create_room("cellar", {"lives": "1"}, then=Asked("create"))
    note("post.send post.subscribe post.publish post.create-room")


def room() -> None:
    rules = world.settings(Rules)
    note("settings.get", rules.motto, rules.lives, rules.scale, rules.hard)
    note("clock.tick clock.time clock.dt clock.utc-ms", "", world.tick, world.time, world.dt, world.utc_ms)
    note("room.name room.seats", world.room_name, world.seats)
    world.set_label("stage", "playing")
    world.set_label("gone", "soon")
    world.set_label("gone", None)
    note("room.set-label room.label", present(world.label("stage")), world.label("gone") is None)
    world.lock()
    note("room.set-locked room.locked", "", world.is_locked)
    world.unlock()

    world.start_timer(Bell(1), after=0.125, every=0.0625)
    spare = world.start_timer(Bell(2), after=2)
    note(
        "timers.start timers.remaining timers.cancel",
        "",
        spare.remaining or -1,
        spare.cancel(),
        spare.cancel(),
    )
    world.signal(Ping(20))
    world.save()
    log.info("half way, with 100% of a {brace}")
    note("signals.send lifecycle.save log.write")


def sessions(session: Session, other: Session) -> None:
    # The claims as the host's own text, which `session.claims` parses.
    claims = raw.sessions.claims(session)
    said = [session.parameter("team"), session.user, claims, session.claim("role"), other.user]
    text = "|".join([session.name, other.token, *("none" if it is None else it for it in said)])
    note("sessions.name sessions.token sessions.parameter sessions.user sessions.claims sessions.claim", text)
    session.set_budget(10_000)
    note("sessions.all sessions.set-budget", "", len(world.sessions))

    pawn, sample = world.owned_by(session, Pawn)[0], world.ids(Sample)[0]
    world.set_owner(sample, other)
    note("entities.owned-by entities.set-owner entities.owner", "", pawn, present(world.owner(sample)))

    world.set_group(sample, 7)
    session.set_groups([7, 9])
    label = "interest.set-group interest.group interest.set-session-groups interest.session-groups"
    note(label, "", world.group(sample), session.groups[1])
    other.unwatch()
    other.watch_point(Vec2(100, 0), 50, 5)
    session.watch_everything()
    label = "interest.unwatch interest.watch-point interest.watch-everything interest.viewers"
    note(label, "", len(world.viewers(pawn)))

    session.send(News("to one"))
    world.broadcast(News("to all"))
    world.send_to_viewers(pawn, Flash())
    note("events.send events.broadcast events.send-to-viewers")
    session.send_bytes(b"one")
    world.broadcast_bytes(b"all")
    session.send_bytes(b"one, unordered", "unordered")
    world.broadcast_bytes(b"all, unordered", "unordered")
    note("events.send-raw events.broadcast-raw events.send-raw-on events.broadcast-raw-on")

    at = world.position_as_seen(other, pawn, Vec2)
    near = world.overlaps(Shape.ball(1), at, layers="pawn", seen_by=other)
    hit = present(world.cast_ray(at - Vec2(0, 8), at, layers="pawn", seen_by=other))
    label = "rewind.seen-tick rewind.position rewind.overlaps rewind.cast"
    note(label, "", other.seen_tick, at.x, len(near), hit.entity)
    post.move_session(other, "elsewhere", Gift(3), then=Asked("move"))
    note("post.move-session")
