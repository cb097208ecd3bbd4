// The conformance game: it uses every import and hook, and keeps what it sees as `Note` entities. Each language
// has the same game, and one script must leave them all in one state.

import { CloseCode, command, decodeText, game, GameError, migrate, post, Session, t, Vec2 } from "tickhost";

import { Barrel, Item, Pawn, Runner, Sample, Walker, Zone } from "./kinds";
import { Asked, Bell, Counts, Flash, Gift, Mend, News, Ping, Pong, Rules } from "./messages";
import { Note, note } from "./notes";
import * as scenes from "./scenes";

const commands = [
  command("Step", { target: Pawn, type: t.struct({ to: t.vec2 }), input: true }, ({ entity, payload }) => {
    entity.at = payload.to;
  }),

  command("Buy", { target: Pawn, type: t.struct({ item: Item }), reply: t.u32 }, (call) => {
    const { world, session, entity, payload } = call;
    entity.health -= 1;
    note(world, "on-command", payload.item.name, session, world.current);
    if (payload.item.count > 5) throw new GameError("too many", 101);
    world.startTimer(Mend(), { after: 0.125, on: entity.id });
    return payload.item.count * 3;
  }),

  command("Inspect", { type: t.struct({ other: t.session }) }, ({ world, session, payload }) => {
    scenes.sessions(world, session, payload.other);
  }),

  command("Stop", {}, ({ world }) => {
    world.end("that is all");
    note(world, "room.end");
  }),
];

const migrations = [
  migrate.field("hp", { target: Pawn, type: t.f32 }, ({ entity, old }) => {
    entity.health = Math.trunc(old * 100);
  }),

  migrate.kind("Ghost", { type: t.struct({ coins: t.u32 }) }, ({ world, id, owner, old }) => {
    note(world, "on-migrate", "Ghost", id, owner ?? 0, old.coins);
  }),

  migrate.data("Round", { type: t.string }, ({ world, old }) => note(world, "on-migrate", old)),

  migrate.timer("Heal", { type: t.u8 }, ({ world, when, old }) => {
    world.startTimer(Mend(), when);
    note(world, "on-migrate", "Heal", old);
  }),
];

/** The session that a message's one digit names. */
function named(bytes: Uint8Array): Session {
  return Session.of(Number(decodeText(bytes)));
}

export default game({
  name: "conformance",
  tickRate: 16,
  entities: [Note, Sample, Runner, Pawn, Zone, Barrel, Walker],
  commands,
  events: [News, Flash],
  data: [Counts],
  timers: [Bell, Mend],
  signals: [Ping, Pong],
  requests: [Asked],
  letters: [Gift],
  migrations,
  settings: Rules,
  grants: ["write Pawn.health", "hear Ping"],
  maps: true,
  interest: { cellSize: 64 },
  collision: {
    backend: "rigid",
    gravity: new Vec2(0, -8),
    unit: 2,
    layers: ["wall", "pawn", "zone"],
    pairs: [
      ["pawn", "wall"],
      ["pawn", "zone"],
    ],
  },
  rooms: { seats: 8, clientSettings: ["motto"] },
  players: { graceSeconds: 30, secondLogin: "refuse" },

  onLoad(world, reason) {
    const bytes = world.handover();
    const handover = bytes ? decodeText(bytes) : "none";
    note(
      world,
      "describe on-load lifecycle.handover",
      handover,
      reason === "swapped",
      world.random.below(100),
    );
  },

  onStart(world) {
    world.createMany(Sample, [{}, { text: "second" }]);
    const runners = Array.from({ length: 9 }, (_, role) => ({ role, at: new Vec2(0.1, 0) }));
    world.createMany(Runner, runners);
    world.create(Zone, { at: new Vec2(world.random.chance(0.5) ? 110 : 111, 0) });
    scenes.buildMap(world);
  },

  onHandOver: (world) => `from tick ${world.tick}`,

  onFrame(world, elapsed) {
    world.updateData(Counts, (counts) => counts.frames++);
    if (world.tick === 1) note(world, "on-frame", "", elapsed);
  },

  onTickStart(world, dt) {
    if (world.tick === 1) note(world, "on-tick-start", "", dt);
  },

  onTick(world, dt) {
    const counts = world.data(Counts);
    counts.ticks += 1;
    world.setData(Counts, counts);
    switch (counts.ticks) {
      case 1:
        return note(world, "tick on-tick world-data.get world-data.set", "", dt);
      case 2:
        return scenes.entities(world);
      case 3:
        return scenes.rawCalls(world);
      case 4:
        return scenes.collision(world);
      case 5:
        return scenes.maps(world);
      case 6:
        return scenes.outside(world);
      case 7:
        return scenes.room(world);
      case 8:
        throw new GameError("an error that is only logged");
      case 31: {
        const [walker] = world.all(Walker);
        world.clearMap();
        note(world, "maps.clear", "", walker.arrived, walker.at.x, world.count(Walker));
      }
    }
  },

  onContacts(world, contacts) {
    world.updateData(Counts, (counts) => (counts.contacts += contacts.length));
    const [first] = contacts;
    if (first.phase === "enter") note(world, "on-contacts", "", first.entity, first.other);
  },

  onTickEnd(world, dt) {
    if (world.tick === 1) note(world, "on-tick-end", "", dt);
  },

  onConnect(world, session) {
    const { name } = session;
    note(world, "on-connect post.arrival", name, session, post.arrival(Gift) === undefined);
    if (name === "Refused") throw new GameError("not today");
    const pawn = world.create(Pawn, { at: new Vec2(100, 0), name }, { owner: session });
    session.watch(pawn, 64, 8);
    note(world, "interest.watch-entity", "", pawn);
    if (name === "Held") return "hold";
  },

  onMessage(world, session, bytes) {
    named(bytes).admit();
    note(world, "on-message sessions.admit", "", session, bytes.length);
  },

  onDatagram(world, session, bytes) {
    named(bytes).kick("by request");
    note(world, "on-datagram sessions.kick", "", session, bytes.length);
  },

  onAway(world, session) {
    note(world, "on-away sessions.is-away", "", session, session.isAway);
  },

  onBack(world, session) {
    note(world, "on-back", "", session, session.isAway);
  },

  onDisconnect(world, session, reason) {
    note(world, "on-disconnect", session.name, reason, reason === CloseCode.kicked);
  },
});
