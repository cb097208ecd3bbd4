import assert from "node:assert/strict";
import { test } from "node:test";

import { RESUMABLE, SCHEMA, WENT_BACK, f64, joined, varint, welcomeBack } from "./support.js";

/** A client 20 ms from a server that answers pings every 50 ms, and whose game is `game.aheadMs` ahead. */
function pinging() {
  const { client, server, timers } = joined(SCHEMA, RESUMABLE);
  const game = { aheadMs: 7000, server };
  let draws = 0;
  timers.random = () => (++draws * 0.618) % 1;
  /** @param {number} ms */
  function run(ms) {
    for (; ms > 0; ms--) {
      timers.pass(1);
      for (const [, number = 0] of game.server.sent.splice(0).filter(([type]) => type === 7)) {
        const readMs = Math.ceil((timers.nowMs + 20) / 50) * 50;
        const pong = [5, number, 0, ...f64((readMs + game.aheadMs) / 1000), ...varint(1e12 + readMs)];
        timers.after(readMs + 20 - timers.nowMs, () => game.server.deliver(pong));
      }
    }
  }
  return { client, timers, game, run, errorMs: () => client.serverTime() * 1000 - timers.nowMs - game.aheadMs };
}

test("the round trip and the clocks leave out the wait for a tick", () => {
  const { client, timers, run, errorMs } = pinging();
  assert.deepEqual([client.roundTrip, client.serverTime(), client.serverUtcMs()], [0, 0, 0]);
  run(12_000);
  assert.ok(client.roundTrip >= 0.04 && client.roundTrip < 0.05, String(client.roundTrip));
  assert.ok(Math.abs(errorMs()) < 5 && Math.abs(client.serverUtcMs() - 1e12 - timers.nowMs) < 5);
});

test("game time slows down rather than go back, but for a resume", () => {
  const { client, game, run, errorMs } = pinging();
  run(3000);
  game.aheadMs -= 150;
  for (let step = 0; step < 800; step++) {
    const before = client.serverTime();
    run(10);
    assert.ok(Math.abs(client.serverTime() - before - 0.01) < 0.0011);
  }
  assert.ok(Math.abs(errorMs()) < 10);
  game.server.fire("error");
  Object.assign(game, { aheadMs: -5000, server: welcomeBack({ flags: WENT_BACK }) });
  run(200);
  assert.ok(Math.abs(errorMs()) < 30);
});

test("game time stands still in a pause", () => {
  const { client, timers, game, run } = pinging();
  run(1000);
  game.server.deliver([4, 1, 0]);
  const before = client.serverTime();
  timers.pass(2000);
  assert.equal(client.serverTime(), before);
});

test("each ping has an ack, and a close stops them", () => {
  const { client, server, timers } = joined();
  server.frame(10);
  timers.pass(100);
  assert.deepEqual(server.sent, [[7, 1], [6, 10, 0, 0, 0, 0], [7, 2], [6, 10, 0, 0, 0, 0]]);
  client.close();
  assert.equal(timers.due.size, 0);
});
