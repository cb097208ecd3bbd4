// Each scene calls one part of the contract, and notes what it got.

import {
  assert,
  isPending,
  post,
  raw,
  services,
  type Session,
  Shape,
  store,
  Vec2,
  type World,
} from "tickhost";

import { Barrel, Pawn, Sample, Walker } from "./kinds";
import { Asked, Bell, Flash, Gift, News, Ping, Rules } from "./messages";
import { code, Note, note } from "./notes";

const MAP = "yard.tmx";

export function entities(world: World) {
  const ids = world.createMany(Barrel, [{ name: "oak" }, { name: "ash" }, { name: "elm" }]);
  note(world, "entities.create-many entities.count", "", ids[0], ids[2], world.count(Barrel));

  const id = world.reserveId();
  world.create(Barrel, { name: "fir" }, { id });
  const twice = code(() => world.create(Barrel, { name: "fir" }, { id }));
  world.raiseIdCounter(5_000_000_000);
  note(world, "entities.reserve-id entities.create-with-id entities.raise-id-counter", "", id, twice);

  world.set(Barrel, ids[0], { weight: 7 });
  note(world, "entities.set entities.get", "", world.getField(Barrel, ids[0], "weight"));
  world.update(Barrel, ids[1], (barrel) => (barrel.name += "en"));
  world.teleport(ids[1], new Vec2(3, -4));
  const copy = world.get(Barrel, ids[1]);
  note(world, "entities.set-all entities.get-all entities.teleport", copy.name, copy.at.x, copy.at.y);

  world.setColumn(Barrel, "weight", [20, 30], 1);
  world.delete(ids[2]);
  const weights = world.column(Barrel, "weight");
  const rows = world.rowIds(Barrel);
  const label = "columns.write columns.read columns.rows columns.ids entities.delete";
  note(world, label, "", weights[0], weights[1], rows.length, rows[1], rows[2]);
  const names = world.all(Barrel).map((barrel) => barrel.name);
  note(world, "entities.of-kind", names.join(","), world.ids(Barrel)[2]);
  const gone = code(() => world.get(Barrel, ids[2]));
  note(world, "entities.kind-of", "", world.exists(ids[0]), world.exists(ids[2]), gone);
  note(world, "entities.delete-many", "", world.deleteMany(ids));
}

/** What an SDK may have no need of itself. */
export function rawCalls(world: World) {
  const { names } = raw;
  const [notes, pawn] = [names.kind("Note"), names.kind("Pawn")];
  note(world, "names.kind names.field", "", pawn, names.field(pawn, "health"));
  note(world, "names.command names.event", "", names.command("Buy"), names.event("Flash"));
  note(world, "names.data names.timer", "", names.data("Counts"), names.timer("Mend"));
  note(world, "names.signal names.layer", "", names.signal("Ping"), names.layer("zone"));
  note(world, "names.request names.letter", "", names.request("Asked"), names.letter("Gift"));
  raw.entities.create(notes, 0n, [[0, { tag: "text", val: "entities.create" }]]);
  note(world, "columns.stale", "", raw.columns.stale(notes, 0n).rows === world.count(Note));
  note(world, "random.next-u64 random.next-f64", "", raw.random.nextU64() > 0n, raw.random.nextF64());
}

export function collision(world: World) {
  const id = world.create(Barrel, { at: new Vec2(200, 0), name: "rolling" });
  const hull = Shape.hull([Vec2.ZERO, new Vec2(2, 0), new Vec2(0, 2)]);
  const side = { shape: Shape.capsule(1, 2).rotated(0.5), offset: new Vec2(8, 0) };
  world.setCollider(id, 0, { shape: Shape.ball(2), layer: "pawn", restitution: 0.5 });
  world.setCollider(id, 1, { ...side, layer: ["pawn", "wall"], mask: "wall", friction: 0.25 });
  world.setCollider(id, 2, { shape: hull, trigger: true });
  const flat = code(() => world.setCollider(id, 3, { shape: Shape.ball(0) }));
  note(world, "collision.set-collider collision.remove-collider", "", flat, world.removeCollider(id, 2));

  world.setBody(id, {
    mode: "dynamic",
    mass: 2,
    gravityScale: 0.5,
    linearDamping: 0.25,
    angularDamping: 0.125,
  });
  world.setVelocity(id, new Vec2(1, 2));
  world.setSpin(id, 0.5);
  world.applyImpulse(id, new Vec2(4, 0));
  world.applyImpulse(id, new Vec2(0, 2), new Vec2(201, 0));
  const [velocity, spin] = [world.velocity<Vec2>(id), world.spin(id)];
  note(world, "collision.set-body collision.set-velocity collision.velocity", "", velocity.x, velocity.y);
  note(world, "collision.set-spin collision.spin collision.apply-impulse", "", spin.z);

  const hits = world.overlaps(Shape.box(new Vec2(30, 2)), new Vec2(200, 0), { layers: "pawn" });
  note(
    world,
    "collision.overlaps",
    "",
    hits.length,
    hits[0].entity,
    hits[1].collider,
    hits[0].entityIs(Barrel),
  );
  const [from, to] = [new Vec2(180, 0), new Vec2(220, 0)];
  const hit = world.castRay(from, to);
  assert(hit, "the ray missed");
  const all = world.castShapeAll(Shape.ball(1), from, to);
  const ignored = world.castRay(from, to, { ignore: id }) === undefined;
  note(world, "collision.cast", "", hit.fraction, hit.normal.x, hit.point.x, all.length, ignored);
  const slid = world.slide(Shape.ball(1), new Vec2(200.5, 8), new Vec2(0, -8), {
    up: Vec2.Y,
    stepHeight: 0.5,
  });
  note(world, "collision.slide", "", slid.position.y, slid.ground ?? 0, slid.hits.length);
}

export function buildMap(world: World) {
  const terrain = world.buildMap(MAP, { walls: [{ from: "Walls", layer: "wall" }], spawn: [Walker] });
  note(world, "maps.build", "", terrain);
}

export function maps(world: World) {
  const map = world.map(MAP);
  const [level] = map.levels;
  const missing = code(() => world.map("nowhere.tmx"));
  note(world, "maps.all", world.maps().join(","), missing);
  note(world, "maps.info maps.layers", map.orientation, map.version, level.size.x, level.layers.length);
  const walls = level.layer("Walls");
  const cells = walls.tiles();
  note(world, "maps.tiles maps.values", walls.sort, cells.length, cells[1].centre.y, walls.values().length);
  const tile = map.tile(cells[0].number);
  note(world, "maps.tile", tile.tileset, tile.size.x, tile.shapes.length);
  const [{ properties, shape }] = map.objects("Walker");
  note(
    world,
    "maps.objects",
    properties.string("loot.item"),
    properties.number("speed") ?? -1,
    shape.centre.x,
  );

  const [start, goal, gap, cell] = [new Vec2(8, 8), new Vec2(56, 8), new Vec2(40, 40), new Vec2(8, 8)];
  const path = world.findPath(start, goal, { smooth: 2 });
  note(
    world,
    "paths.find paths.is-clear",
    "",
    path.length,
    path.points.length,
    world.isClear(start, goal, 1),
  );
  const version = raw.paths.version();
  world.closeCells(gap, cell);
  const barred = world.findPath(start, goal).outcome === "unreachable";
  note(world, "paths.set-cells paths.is-open", "", barred, world.isOpen(gap));
  world.resetCells(gap, cell);
  note(world, "paths.version", "", version, world.isOpen(gap));
}

export function outside(world: World) {
  const asked = (what: string) => Asked({ what });
  const first = { key: "a/1", ifVersion: 0n };
  const write = store.write(
    [
      { ...first, put: "one" },
      { key: "a/2", put: "two" },
    ],
    asked("write"),
  );
  store.write([first, { key: "a/2", delete: true }], asked("conflict"));
  store.write([{ key: "b", put: "unanswered" }]);
  store.get(["a/2", "a/3"], asked("get"));
  store.scan({ prefix: "a/", limit: 1 }, asked("scan"));
  note(world, "store.write store.get store.scan requests.is-pending", "", isPending(write));
  services.call("shop", { path: "/buy", json: {}, afterSave: true }, asked("call"));
  const refusal = code(() => services.call("shop", { path: "/../x" }));
  note(world, "services.call", "", refusal);
  post.send("elsewhere", Gift({ coins: 1 }), asked("send"));
  post.subscribe("news");
  post.publish("news", Gift({ coins: 2 }));
  post.createRoom("cellar", { settings: { lives: 1 } }, asked("create"));
  note(world, "post.send post.subscribe post.publish post.create-room");
}

export function room(world: World) {
  const { motto, lives, scale, hard } = world.settings(Rules);
  note(world, "settings.get", motto, lives, scale, hard);
  note(
    world,
    "clock.tick clock.time clock.dt clock.utc-ms",
    "",
    world.tick,
    world.time,
    world.dt,
    world.utcMs,
  );
  note(world, "room.name room.seats", world.roomName, world.seats);
  world.setLabel("stage", "playing");
  world.setLabel("gone", "soon");
  world.setLabel("gone", undefined);
  note(world, "room.set-label room.label", world.label("stage"), world.label("gone") === undefined);
  world.lock();
  note(world, "room.set-locked room.locked", "", world.isLocked);
  world.unlock();

  world.startTimer(Bell({ pitch: 1 }), { after: 0.125, every: 0.0625 });
  const spare = world.startTimer(Bell({ pitch: 2 }), { after: 2 });
  const label = "timers.start timers.remaining timers.cancel";
  note(
    world,
    label,
    "",
    world.timerRemaining(spare) ?? -1,
    world.cancelTimer(spare),
    world.cancelTimer(spare),
  );
  world.signal(Ping({ number: 20 }));
  world.save();
  console.log("half way, with 100% of a {brace}");
  note(world, "signals.send lifecycle.save log.write");
}

export function sessions(world: World, session: Session, other: Session) {
  const claims = JSON.stringify(session.claims);
  const texts = [session.name, other.token, session.parameter("team"), session.user, claims];
  const text = [...texts, session.claim("role"), other.user].map((part) => part ?? "none").join("|");
  let label = "sessions.name sessions.token sessions.parameter sessions.user sessions.claims sessions.claim";
  note(world, label, text);
  session.setBudget(10_000);
  note(world, "sessions.all sessions.set-budget", "", world.sessions().length);

  const [pawn] = world.ownedBy(session, Pawn);
  const [sample] = world.ids(Sample);
  world.setOwner(sample, other);
  note(world, "entities.owned-by entities.set-owner entities.owner", "", pawn, world.owner(sample) ?? 0);

  world.setGroup(sample, 7);
  session.setGroups([7, 9]);
  label = "interest.set-group interest.group interest.set-session-groups interest.session-groups";
  note(world, label, "", world.group(sample), session.groups()[1]);
  other.unwatch();
  other.watchPoint(new Vec2(100, 0), 50, 5);
  session.watchEverything();
  label = "interest.unwatch interest.watch-point interest.watch-everything interest.viewers";
  note(world, label, "", world.viewers(pawn).length);

  session.send(News({ text: "to one" }));
  world.broadcast(News({ text: "to all" }));
  world.sendToViewers(pawn, Flash());
  note(world, "events.send events.broadcast events.send-to-viewers");
  session.sendBytes("one");
  world.broadcastBytes("all");
  session.sendBytes("one, unordered", "unordered");
  world.broadcastBytes("all, unordered", "unordered");
  note(world, "events.send-raw events.broadcast-raw events.send-raw-on events.broadcast-raw-on");

  const at = world.positionAsSeen(other, pawn);
  const past = { layers: "pawn", asSeenBy: other };
  const near = world.overlaps(Shape.ball(1), at, past).length;
  const hit = world.castRay(at.sub(new Vec2(0, 8)), at, past);
  assert(hit, "the ray missed");
  label = "rewind.seen-tick rewind.position rewind.overlaps rewind.cast";
  note(world, label, "", other.seenTick(), at.x, near, hit.entity);
  post.moveSession(other, "elsewhere", Gift({ coins: 3 }), Asked({ what: "move" }));
  note(world, "post.move-session");
}
