import assert from "node:assert/strict";
import { test } from "node:test";

import { Interpolator } from "../src/index.js";
import { SESSION, f32, joined, move, section, ship, string, welcome } from "./support.js";

/** The ship is a boat with another number, its position has another name, and "Ask" another reply. */
const NEXT = {
  name: "test",
  kinds: [{ name: "Buoy" }, { name: "Boat", position: "place", fields: [{ name: "place", type: "vec2" }] }],
  commands: [{ name: "Ask", reply: "u8" }],
  data: [{ name: "tide", type: "u8" }],
};

/** A section that makes the ship of a slot a boat at (`x`, 0). */
const boat = ({ slot = 0, owner = 0, x = 0 } = {}) => section(5, 1, slot, slot + 100, 1, owner, ...f32(x), ...f32(0));

/**
 * A section that moves the boat in slot 0.
 * @param {number} x
 */
const sail = (x) => section(2, 1, 0, 1, ...f32(x), ...f32(0));

const nextWelcome = ({ tick = 11, tickSeconds = 0.05, schema = /** @type {object} */ (NEXT) } = {}) => {
  return welcome(schema, { generation: 4, tick, tickSeconds });
};

test("an entity that stays is the same object, and is only said to change", () => {
  const { client, server } = joined();
  server.frame(10, ship({ owner: SESSION }));
  const entity = client.mine("Ship") ?? assert.fail("no ship");
  /** @type {unknown[]} */
  const heard = [];
  for (const name of /** @type {const} */ (["welcome", "schema", "spawn", "owner", "change", "remove"])) {
    client.on(name, () => heard.push(name));
  }
  server.deliver(nextWelcome());
  server.frame(11);
  assert.deepEqual([client.mine("Ship"), entity.fields.fuel], [entity, 99]);
  server.frame(12, boat({ owner: SESSION, x: 2 }), section(10));
  assert.equal(client.mine("Boat"), entity);
  assert.deepEqual({ ...entity.fields }, { place: { x: 2, y: 0 } });
  assert.deepEqual(heard, ["schema", "change"]);
});

test("an entity that becomes a kind with no fields is said to change", () => {
  const { client, server } = joined();
  server.frame(10, ship());
  /** @type {unknown[]} */
  const heard = [];
  client.on("change", ({ kind }, fields) => heard.push([kind, fields]));
  server.deliver(nextWelcome());
  server.frame(11, section(5, 1, 0, 100, 0, 0));
  assert.deepEqual(heard, [["Buoy", []]]);
});

test("a kind that is gone has no entities, and one that never was is still an error", () => {
  const { client, server } = joined();
  server.deliver(nextWelcome());
  assert.deepEqual(client.all("Ship"), []);
  assert.throws(() => client.all("Raft"), /no kind "Raft"; it has Buoy, Boat/);
});

test("world data stays until the frame replaces it", () => {
  const { client, server } = joined();
  server.frame(10, section(6, 1, 0, 4));
  server.deliver(nextWelcome());
  assert.deepEqual({ ...client.data }, { round: 4 });
  server.frame(11, section(6, 1, 0, 9));
  server.frame(12);
  assert.deepEqual({ ...client.data }, { tide: 9 });
});

test("each request gets the reply type that it was sent under", async () => {
  const { client, server } = joined();
  const before = client.request("Ask");
  server.deliver(nextWelcome());
  const after = client.request("Ask");
  assert.deepEqual(server.sent, [[2, 1, 3, 1, 0, 0], [2, 2, 4, 0, 0, 0]]);
  server.frame(11, section(7, 2, ...section(2, 1, ...string("yes")), ...section(2, 2, 5)));
  assert.deepEqual([await before, await after], ["yes", 5]);
});

test("a client that is still joining is ready once it is synced under the new schema", async () => {
  const { client, server } = joined();
  server.frame(10, ship());
  server.deliver(nextWelcome());
  assert.equal(await Promise.race([client.ready, "waiting"]), "waiting");
  server.frame(11, boat(), section(10));
  assert.equal(await Promise.race([client.ready, "waiting"]), undefined);
});

for (const tickMs of [50, 20, 200]) {
  test(`motion is unbroken when the position is renamed and a tick goes from 50 to ${tickMs} ms`, () => {
    const { client, server } = joined();
    let nowMs = 500;
    const interpolator = new Interpolator(client, { now: () => nowMs });
    server.frame(10, ship());
    const entity = client.entities.get(100) ?? assert.fail("no ship");
    let [dueMs, last] = [550, 0];
    for (let tick = 11; tick < 40; nowMs++) {
      if (nowMs === dueMs) {
        const x = 10 * (tick - 10);
        if (tick === 20) server.deliver(nextWelcome({ tick, tickSeconds: tickMs / 1000 }));
        server.frame(tick, tick < 20 ? move(10) : tick === 20 ? boat({ x }) : sail(x));
        dueMs += tick++ < 20 ? 50 : tickMs;
      }
      const { x } = interpolator.sample().position(entity);
      const speeds = [10 / 50, 10 / tickMs];
      const even = speeds.some((speed) => Math.abs(x - last - speed) < 1e-6);
      assert.ok(nowMs < 600 || even, `it moved ${x - last} at ${nowMs} ms`);
      last = x;
    }
  });
}

test("an interpolator made in the middle of a swap places old and new entities", () => {
  const { client, server } = joined();
  for (const slot of [0, 1]) server.frame(10, ship({ slot, x: 5 }));
  server.deliver(nextWelcome());
  server.frame(11, boat({ x: 6 }));
  const { position } = new Interpolator(client, { now: () => 0 }).sample();
  assert.deepEqual([...client.entities.values()].map((entity) => position(entity).x), [6, 5]);
});

test("a position or rotation with a new type isn't blended with the old one", () => {
  const { client, server } = joined();
  let nowMs = 500;
  const interpolator = new Interpolator(client, { now: () => nowMs, delayTicks: 1 });
  server.frame(10, ship({ angle: 1 }));
  const fields = [{ name: "at", type: "vec3" }, { name: "turn", type: "quat" }];
  const kinds = [{ name: "Ship", position: "at", rotation: "turn", fields }];
  nowMs = 550;
  server.deliver(nextWelcome({ schema: { name: "test", kinds } }));
  server.frame(11, section(5, 1, 0, 100, 0, 0, ...[1, 2, 3, 0, 0, 0, 1].flatMap(f32)));
  nowMs = 575;
  const [moment, entity] = [interpolator.sample(), client.entities.get(100) ?? assert.fail("no ship")];
  assert.deepEqual(moment.position(entity), { x: 1, y: 2, z: 3 });
  assert.deepEqual(moment.rotation(entity), { x: 0, y: 0, z: 0, w: 1 });
});
