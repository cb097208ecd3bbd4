import assert from "node:assert/strict";
import { test } from "node:test";

import { Predictor } from "../src/index.js";
import { RESUMABLE, SCHEMA, SESSION, joined, section, ship, state, welcomeBack } from "./support.js";

/** A ship that goes 10 a tick while a key is held, or for one tick after a tap. */
function walking() {
  const { client, server } = joined(SCHEMA, RESUMABLE);
  const key = { held: true, tapped: false };
  const predictor = new Predictor(client, {
    command: "Walk",
    read(consume) {
      const direction = Number(key.held || key.tapped);
      if (consume) key.tapped = false;
      return direction;
    },
    step: (fields, direction, dt) => void (fields.at.x += direction * 200 * dt),
  });
  assert.equal(predictor.update(1), undefined);
  server.frame(10, ship({ owner: SESSION }));
  const after = (/** @type {number} */ ms) => Math.round(predictor.update(ms / 1000)?.at.x * 10) / 10;
  return { client, server, key, after };
}

test("a press shows in the next frame, and the server's agreement changes nothing", () => {
  const { client, server, after } = walking();
  assert.deepEqual([after(10), server.sent.length], [2, 0]);
  assert.deepEqual([after(100), server.sent.length], [22, 2]);
  server.frame(11, state(10), section(13, 1));
  assert.deepEqual([after(10), client.mine("Ship")?.fields.at.x], [24, 10]);
});

test("a tap between two inputs is sent once", () => {
  const { server, key, after } = walking();
  Object.assign(key, { held: false, tapped: true });
  assert.deepEqual([after(20), after(20), after(20), after(50)], [4, 8, 10, 10]);
  assert.deepEqual(server.sent.map((message) => message.at(-1)), [1, 0]);
});

test("a correction fades, and a teleport doesn't", () => {
  const { server, key, after } = walking();
  after(50);
  key.held = false;
  server.frame(11, state(0), section(13, 1));
  assert.deepEqual([after(0), after(25), after(75), after(200)], [10, 4.9, 0.6, 0]);
  server.frame(12, state(300), section(4, 1, 0));
  assert.equal(after(0), 300);
});

test("catching up and the pending inputs are bounded", () => {
  const { server, after } = walking();
  assert.deepEqual([after(10_000), server.sent.length], [40, 4]);
  for (let tick = 0; tick < 200; tick++) after(50);
  assert.ok(after(50) < 420);
});

test("nothing is sent in a pause or while away, and a resume forgets what was pending", () => {
  const { server, after } = walking();
  assert.equal(after(60), 12);
  server.deliver([4, 1, 0]);
  assert.equal(after(500), 12);
  server.fire("error");
  assert.deepEqual([after(500), server.sent.length], [12, 1]);
  const next = welcomeBack();
  next.frame(20, ship({ owner: SESSION, x: 100 }));
  assert.deepEqual([after(50), next.sent], [112, [[5, 3, 2, 0, 2, 1, 0, 1, 1]]]);
});

test("a command that isn't an input is named", () => {
  const predictor = new Predictor(joined().client, { command: "Steer", read: () => 0, step() {} });
  assert.throws(() => predictor.update(0), /"Steer" can't be predicted/);
});
