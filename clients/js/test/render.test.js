import assert from "node:assert/strict";
import { test } from "node:test";

import { blendPosition, blendRotation } from "../src/blend.js";
import { Interpolator, renderLoop } from "../src/index.js";
import { datagram, f32, joined, move, section, ship, state } from "./support.js";

/** A ship that appears at tick 10, on a manual clock. A tick is 50 ms, and so is the delay. */
function scene({ angle = 0, delayTicks = 1, adapts = false } = {}) {
  const { client, server } = joined();
  let nowMs = 500;
  const interpolator = new Interpolator(client, { now: () => nowMs, delayTicks: adapts ? undefined : delayTicks });
  server.frame(10, ship({ angle }));
  const entity = client.entities.get(100) ?? assert.fail("no ship");
  return {
    client,
    server,
    interpolator,
    /** @type {(ms: number, tick: number, ...sections: number[][]) => void} */
    arrive(ms, tick, ...sections) {
      nowMs = ms;
      server.frame(tick, ...sections);
    },
    /** @param {number} ms */
    at(ms) {
      nowMs = ms;
      const moment = interpolator.sample();
      return { alpha: moment.alpha, x: moment.position(entity).x, angle: moment.rotation(entity) };
    },
  };
}

/**
 * @param {number} actual
 * @param {number} expected
 */
const near = (actual, expected) => assert.ok(Math.abs(actual - expected) < 1e-6, `${actual} isn't ${expected}`);

test("an entity glides between ticks, and rests when no frame comes", () => {
  const { arrive, at } = scene();
  assert.equal(at(500).x, 0);
  arrive(550, 11, move(8));
  assert.deepEqual(at(562.5), { alpha: 0.25, x: 2, angle: 0 });
  assert.deepEqual([at(600).x, at(625).x, at(9000).x], [8, 8, 8]);
});

test("a move after a long rest takes one tick", () => {
  const { arrive, at } = scene({ delayTicks: 2 });
  arrive(50_000, 1000, move(8));
  assert.deepEqual([at(50_025).x, at(50_075).x, at(50_100).x], [0, 4, 8]);
});

test("a teleport isn't interpolated, and the next move is", () => {
  const { arrive, at } = scene();
  arrive(550, 11, move(40), section(4, 1, 0));
  assert.equal(at(595).x, 0);
  arrive(600, 12, move(8));
  assert.deepEqual([at(600).x, at(625).x], [40, 44]);
});

test("uneven arrivals give even motion", () => {
  const { arrive, at } = scene({ delayTicks: 1.5 });
  const arrivals = new Map(Array.from({ length: 60 }, (_, n) => [550 + 50 * n + (n % 2 ? 15 : -15), 11 + n]));
  let last = 0;
  for (let ms = 505; ms < 3400; ms += 5) {
    const tick = arrivals.get(ms);
    if (tick) arrive(ms, tick, move(10));
    const { x } = at(ms);
    if (ms > 650) assert.ok(x - last > 0.5 && x - last < 1.5, `it moved ${x - last} at ${ms} ms`);
    last = x;
  }
});

test("the delay grows quickly with lateness and shrinks slowly, and time never jumps", () => {
  const { client, interpolator, arrive, at } = scene({ adapts: true });
  const arrivalMs = (/** @type {number} */ tick) => (tick > 40 && tick < 100 ? Math.ceil(tick / 6) * 300 : tick * 50);
  const delays = new Map();
  let [tick, last] = [11, { x: at(500).x, seen: client.seen }];
  for (let ms = 510; ms <= 20_000; ms += 10) {
    while (arrivalMs(tick) <= ms) arrive(ms, tick++, move(10));
    const now = { x: at(ms).x, seen: client.seen };
    assert.ok(now.seen - last.seen > 0.1 && now.seen - last.seen < 0.3, `time jumped at ${ms} ms`);
    if (ms > 3000) assert.ok(now.x - last.x > 1 && now.x - last.x < 3, `it moved ${now.x - last.x} at ${ms} ms`);
    last = now;
    delays.set(ms, interpolator.delayTicks);
  }
  assert.deepEqual([delays.get(2000), delays.get(2500) > 5, delays.get(6000) > 3, delays.get(20_000)], [1.5, true, true, 1.5]);
});

for (const [what, isSent] of Object.entries({
  "some states are lost": (/** @type {number} */ tick) => tick % 7 !== 0,
  "only every fourth state is sent": (/** @type {number} */ tick) => tick % 4 === 0,
})) {
  test(`motion neither holds for long nor jumps when ${what}`, () => {
    const { arrive, at } = scene({ delayTicks: 1.5 });
    let [last, heldMs] = [0, 0];
    for (let ms = 510; ms < 3000; ms += 10) {
      if (ms % 50 === 0 && isSent(ms / 50)) arrive(ms, ms / 50, state((ms - 500) / 5));
      const { x } = at(ms);
      heldMs = x === last ? heldMs + 10 : 0;
      if (ms > 1000) assert.ok(x >= last && x - last < 3 && heldMs <= 20, `it moved ${x - last} at ${ms} ms`);
      last = x;
    }
  });
}

test("each entity moves by its own datagram's tick, in whatever order they come", () => {
  const { client, server, interpolator, arrive, at } = scene({ delayTicks: 3 });
  arrive(500, 10, ship({ slot: 1 }));
  arrive(600, 12);
  server.deliver(datagram(12, 2, state(8, 0)));
  server.deliver(datagram(11, 1, state(8, 1)));
  at(675);
  assert.deepEqual(client.all("Ship").map(interpolator.sample().position), [{ x: 2, y: 0 }, { x: 4, y: 0 }]);
});

test("commands carry the tick that was last shown", () => {
  const { client, server, at } = scene();
  at(525);
  client.send("Steer", 1);
  assert.deepEqual(server.sent, [[2, 1, 3, 0, 0, 0x80, 0x13, 1]]);
});

test("motion resumes at once after the server stood still", () => {
  const { arrive, at } = scene();
  assert.equal(at(9000).x, 0);
  arrive(9000, 11, move(8));
  assert.equal(at(9025).x, 4);
});

test("rotations take the short way", () => {
  const { arrive, at } = scene({ angle: 3 });
  arrive(550, 11, section(2, 1, 0, 2, ...f32(-3)));
  near(at(575).angle, Math.PI);

  const negatedQuarterTurn = { x: 0, y: 0, z: -Math.SQRT1_2, w: -Math.SQRT1_2 };
  const turned = blendRotation({ x: 0, y: 0, z: 0, w: 1 }, negatedQuarterTurn, 1 / 3);
  assert.ok(typeof turned === "object");
  near(2 * Math.atan2(turned.z, turned.w), Math.PI / 6);
});

test("3D positions keep their z", () => {
  assert.deepEqual(blendPosition({ x: 0, y: 0, z: 2 }, { x: 2, y: 0, z: 4 }, 0.5), { x: 1, y: 0, z: 3 });
});

for (const ending of ["stop", "close"]) {
  test(`the loop draws what was there before it, until ${ending}`, () => {
    const { client, server } = joined();
    server.frame(10, ship({ x: 5 }));
    /** @type {(() => void)[]} */
    const due = [];
    /** @type {unknown[]} */
    const drawn = [];
    let nowMs = 0;
    const stop = renderLoop(
      client,
      (moment, seconds) => drawn.push([seconds, ...client.all("Ship").map(moment.position)]),
      { now: () => nowMs, schedule: (step) => due.push(step) },
    );
    nowMs = 20;
    due.pop()?.();
    if (ending === "stop") stop();
    else client.close();
    due.pop()?.();
    assert.deepEqual(drawn, [[0.02, { x: 5, y: 0 }]]);
    assert.equal(due.length, 0);
  });
}
