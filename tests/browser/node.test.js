// The client in Node, against a real server.

import assert from "node:assert/strict";
import { test } from "node:test";

import { connect } from "../../clients/js/src/index.js";
import { PATIENCE, startGame, until } from "./support.js";

test("the mirror matches the server's checksums through a fight", PATIENCE, async (t) => {
  const server = await startGame(t, "arena", "--set=bots=16");
  const client = connect({ url: server.url, name: "Blue", checksums: true });
  const seen = new Set();
  client.on("remove", (_, why) => seen.add(why));
  client.on("event", (name) => seen.add(name));
  await client.ready;

  client.on("frame", () => client.send("Steer", { thrust: { x: 1, y: 0 }, aim: 1, firing: true, zapping: false }));
  await until(client, () => {
    return client.checksums.matched + client.checksums.mismatched >= 200 &&
      ["deleted", "left", "Hit", "Downed"].every((what) => seen.has(what));
  });
  assert.equal(client.checksums.mismatched, 0);
  await server.stop();
});

test("players share a world, but not what is their own", PATIENCE, async (t) => {
  const server = await startGame(t, "arena", "--set=bots=0");
  const [blue, red] = [connect({ url: server.url, name: "Blue" }), connect({ url: server.url, name: "Red" })];
  await Promise.all([blue.ready, red.ready]);
  const { id, fields } = blue.mine("Ship") ?? assert.fail("no ship");
  await until(red, () => red.entities.has(id));
  assert.equal(typeof fields.energy, "number");
  assert.equal(red.entities.get(id)?.fields.name, "Blue");
  assert.equal(red.entities.get(id)?.fields.energy, undefined);

  const refusal = new Promise((resolve) => red.on("refusal", ({ code }) => resolve(code)));
  red.send("Steer", { thrust: { x: 1, y: 0 }, aim: 0, firing: false, zapping: false }, id);
  assert.equal(await refusal, 5);

  blue.close();
  await until(red, () => !red.entities.has(id));

  const closed = new Promise((resolve) => red.on("close", ({ name }) => resolve(name)));
  await server.stop();
  assert.equal(await closed, "shutdown");
});
