import assert from "node:assert/strict";
import { test } from "node:test";

import { Interpolator } from "../src/index.js";
import {
  FakeSocket, RESTORED, RESUMABLE, RESUMED, SCHEMA, WENT_BACK, joined, listen, move, section, ship, string, welcome,
  welcomeBack,
} from "./support.js";

const resumable = (options = {}) => joined(SCHEMA, RESUMABLE, options);

test("a passing close gives the link up and keeps the session, and any other is final", () => {
  for (const code of [2, 3, 10, 20, 5, 6, 19]) {
    const { client, server } = resumable();
    server.deliver([3, code, 0]);
    const passes = [2, 3, 10, 20].includes(code);
    assert.deepEqual([client.away, client.closed?.code, server.closedWith], passes ? [true, undefined, 4002] : [false, code, 1000]);
  }
  const { client, server } = resumable({ resume: false });
  server.fire("error");
  assert.equal(client.closed?.name, "lost");
});

test("attempts back off, until time runs out", () => {
  const { client, server, timers } = resumable({ reconnectSeconds: 10 });
  const heard = listen(client, "away", "close");
  const attemptsMs = [];
  for (let failed; !client.closed; timers.pass(0.5)) {
    while (FakeSocket.last !== failed) {
      failed = FakeSocket.last;
      if (failed !== server) attemptsMs.push(timers.nowMs);
      failed.fire("error");
    }
  }
  assert.deepEqual(attemptsMs, [0, 187.5, 562.5, 1312.5, 2812.5, 5812.5, 8812.5]);
  assert.deepEqual([heard.map(([name]) => name), client.away, timers.due.size], [["away", "close"], false, 0]);
});

test("an attempt that hangs is given up, and a refusal ends the session", async () => {
  const { client, server, timers } = resumable();
  const request = client.request("Ask");
  server.fire("error");
  const hanging = FakeSocket.last;
  timers.pass(11_000);
  FakeSocket.last.deliver([3, 19, 0]);
  assert.deepEqual([hanging.closedWith, client.closed?.name], [4002, "gone"]);
  await assert.rejects(request, { name: "ClosedError" });
});

test("a listener may leave when it hears that the client is away", () => {
  const { client, server, timers } = resumable();
  client.on("away", () => client.close());
  server.fire("error");
  assert.deepEqual([FakeSocket.last === server, timers.due.size], [true, 0]);
});

test("five seconds of silence end a link, but not while timers are frozen", () => {
  const { client, server, timers } = resumable();
  timers.pass(4000);
  for (let wake = 0; wake < 10; wake++) {
    timers.nowMs += 60_000;
    timers.pass(0);
  }
  server.frame(11);
  timers.pass(5900);
  assert.equal(client.away, false);
  timers.pass(200);
  assert.deepEqual([client.away, server.closedWith], [true, 4002]);
});

test("a page that goes away leaves", (t) => {
  const page = new EventTarget();
  Object.assign(globalThis, { addEventListener: page.addEventListener.bind(page) });
  t.after(() => Reflect.deleteProperty(globalThis, "addEventListener"));
  const { client, server } = resumable();
  page.dispatchEvent(new Event("pagehide"));
  assert.deepEqual([client.closed?.name, server.closedWith], ["left", 1000]);
});

test("reliable messages wait, up to a limit, and the rest are dropped", async () => {
  const { client, server } = resumable();
  client.send("Steer", 1);
  server.fire("error");
  const request = client.request("Ask");
  assert.equal(client.send("Walk", 1), 0);
  client.send("Wave", new Uint8Array());
  for (let count = 1; count < 768; count++) client.sendRaw(Uint8Array.of(1));
  assert.throws(() => client.send("Steer", 2), { name: "RangeError", message: /while the client is away/ });
  const next = welcomeBack({ handled: 1 });
  assert.deepEqual([next.sent.length, ...next.sent.slice(0, 2)], [768, [2, 2, 3, 1, 0, 0], [3, 3, 1]]);
  client.sendRaw(new Uint8Array(600_000));
  next.frame(20);
  next.frame(21, section(7, 1, ...section(2, 2, ...string("yes"))));
  assert.equal(await request, "yes");
});

test("what a hello says can be sent again is still there at the welcome", () => {
  const { client, server } = resumable();
  for (let count = 0; count < 768; count++) client.send("Steer", 1);
  server.fire("error");
  const next = FakeSocket.last;
  next.fire("open");
  client.send("Steer", 2);
  next.deliver(welcome(SCHEMA, { flags: RESUMED }));
  assert.deepEqual([next.sent.length, next.sent[1]], [1 + 769, [2, 1, 3, 0, 0, 0, 1]]);
});

test("after a restore, commands are encoded afresh or marked as unfit", async () => {
  const { client, server } = resumable();
  client.send("Steer", 1);
  client.send("Steer", -1);
  const request = client.request("Ask");
  server.fire("error");
  const heard = listen(client, "schema", "resume");
  const commands = [{ name: "Ask", reply: "u8" }, { name: "Steer", type: "u8" }];
  const next = welcomeBack({ flags: RESTORED, generation: 1 }, { ...SCHEMA, commands });
  assert.deepEqual(next.sent, [[2, 1, 1, 1, 0, 0, 1], [2, 2, 1, 255, 255, 255, 255, 15, 0, 0], [2, 3, 1, 0, 0, 0]]);
  assert.deepEqual(heard, [["schema", undefined], ["resume", { restored: true, wentBack: false, missed: false }]]);
  next.frame(20, section(7, 1, ...section(2, 3, 42)));
  assert.equal(await request, 42);
});

test("entities that come again are the same objects, and the rest leave when the view is whole", () => {
  const { client, server } = resumable();
  for (const slot of [0, 1, 2]) server.frame(10, ship({ slot }));
  const [moved, still, gone] = client.all("Ship");
  const heard = listen(client, "spawn", "change", "remove", "schema");
  server.fire("error");
  const next = welcomeBack();
  next.frame(20, ship({ x: 5 }));
  assert.equal(client.entities.size, 3);
  next.frame(21, ship({ slot: 1 }), section(10));
  assert.deepEqual(heard, [["change", moved], ["remove", gone]]);
  assert.ok(client.entities.get(100) === moved && client.entities.get(101) === still);
});

test("an id that has gone to another kind is removed before it spawns", () => {
  const schema = { ...SCHEMA, kinds: [...SCHEMA.kinds, { name: "Buoy" }] };
  const { client, server } = joined(schema, RESUMABLE);
  server.frame(10, ship());
  const heard = listen(client, "spawn", "change", "remove");
  server.fire("error");
  welcomeBack({ flags: WENT_BACK }, schema).frame(20, section(5, 1, 0, 100, 1, 0), section(10));
  assert.deepEqual(heard.map(([name, { kind }]) => [name, kind]), [["remove", "Ship"], ["spawn", "Buoy"]]);
});

test("drawing goes on from a tick that went back", () => {
  const { client, server, timers } = resumable();
  const interpolator = new Interpolator(client, { now: timers.now, delayTicks: 1 });
  server.frame(10, ship({ x: 50 }));
  server.fire("error");
  const next = welcomeBack({ flags: WENT_BACK, tick: 3 });
  next.frame(3, ship({ x: 2 }), section(10));
  timers.pass(50);
  next.frame(4, move(8));
  timers.pass(25);
  assert.deepEqual([client.tick, client.all("Ship").map(interpolator.sample().position)], [4, [{ x: 6, y: 0 }]]);
});
