import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";

import { ClosedError, CommandError } from "../src/index.js";
import { SCHEMA, dial, joined, listen, section, ship, string, welcome } from "./support.js";

/**
 * Runs a module in a new Node, with `connect` and the test support in scope.
 * @param {string} source
 */
function run(source) {
  const imports = `import { connect } from "${new URL("../src/index.js", import.meta.url)}";
    import * as support from "${new URL("support.js", import.meta.url)}";`;
  return spawnSync(process.execPath, ["--input-type=module", "-e", imports + source], { encoding: "utf8" });
}

test("the hello goes first, and ready waits for the whole state", async () => {
  const { client, server } = dial({ name: "é", token: "t", parameters: { k: "v" }, checksums: true, resume: false });
  server.fire("open");
  assert.throws(() => client.send("Steer", 1), /await client.ready/);
  assert.throws(() => client.sendRaw(new Uint8Array()), /await client.ready/);
  assert.deepEqual(server.sent, [[1, 1, 1, 2, 0xc3, 0xa9, 1, 116, 1, 1, 107, 1, 118]]);
  server.deliver(welcome(SCHEMA));
  server.frame(10);
  assert.equal(await Promise.race([client.ready, "waiting"]), "waiting");
  server.frame(11, section(10));
  assert.equal(await Promise.race([client.ready, "waiting"]), undefined);
});

test("bad options are named", () => {
  assert.throws(() => dial({ name: "é".repeat(33) }), /66 bytes in the name, and the limit is 64/);
  assert.throws(() => dial({ token: "t".repeat(9000) }), /limit is 8192/);
  assert.throws(() => dial({ url: "ftp://127.0.0.1" }), /isn't a game's address/);
  assert.throws(() => dial({ url: undefined }), /give a url/);
  assert.throws(() => dial().client.on(/** @type {any} */ ("spawned"), () => {}), /only for welcome, spawn/);
  assert.throws(() => joined().client.all("Boat"), /no kind "Boat"; it has Ship/);
});

test("the room goes in the URL, and the hello's secrets don't", () => {
  const { server } = dial({ room: "den", create: "always", name: "n", token: "t", parameters: { k: "v" } });
  assert.equal(server.url, "ws://127.0.0.1:1/ws/den?create=always");
});

test("with no WebSocket, the error names the fixes", () => {
  const { stderr } = run('delete globalThis.WebSocket; connect({ url: "ws://127.0.0.1:1" });');
  assert.match(stderr, /Error: there is no global WebSocket.*--experimental-websocket.*WebSocket option/);
});

test("a listener that throws is reported, and the others still run", () => {
  const { stdout } = run(`
    process.on("uncaughtException", (error) => console.log(error.message));
    const { client, server } = support.joined();
    client.on("spawn", () => { throw new Error("first"); });
    client.on("spawn", () => console.log("second"));
    server.frame(10, support.ship());`);
  assert.equal(stdout, "second\nfirst\n");
});

test("answers find their commands", async () => {
  const { client, server } = joined();
  /** @type {CommandError[]} */
  const refusals = [];
  client.on("refusal", (error) => refusals.push(error));
  client.send("Steer", -2, 100);
  const [first, second] = [client.request("Ask"), client.request("Ask")];
  client.sendRaw(Uint8Array.of(5));
  assert.deepEqual(server.sent, [[2, 1, 3, 0, 100, 0, 254], [2, 2, 3, 1, 0, 0], [2, 3, 3, 1, 0, 0], [3, 4, 5]]);
  const answers = [section(3, 1, 5, ...string("not yours")), section(2, 3, ...string("yes")), section(3, 2, 100, 0)];
  server.frame(11, section(7, 3, ...answers.flat()));
  await assert.rejects(first, { name: "CommandError", command: "Ask", code: 100 });
  assert.equal(await second, "yes");
  assert.deepEqual(refusals, [new CommandError("Steer", 5, "not yours")]);
  await assert.rejects(client.request("Steer", 1), /declares no reply/);
});

test("a send that throws uses up no sequence number", () => {
  const { client, server } = joined();
  assert.throws(() => client.send("Steer", "left"), TypeError);
  assert.throws(() => client.send("Steer", 1, -1), /the target of Steer/);
  assert.throws(() => client.send("Wave", new Uint8Array(999)), { name: "RangeError", message: /1001 bytes .* Wave/ });
  assert.throws(() => client.sendRaw(new Uint8Array(1001), { lane: "unreliable" }), /the limit is 1000/);
  assert.throws(() => client.sendRaw(new Uint8Array(), { lane: /** @type {any} */ ("fast") }), /lane must be/);
  client.sendRaw(new Uint8Array());
  assert.deepEqual(server.sent, [[3, 1]]);
});

test("over a WebSocket an input goes once, and its refusal names no command", () => {
  const { client, server } = joined();
  const heard = listen(client, "refusal");
  assert.deepEqual([client.send("Walk", 1), client.send("Walk", 2)], [1, 2]);
  server.frame(11, ship(), section(7, 1, ...section(3, 0, 5, ...string("no"))), section(13, 2));
  assert.deepEqual(server.sent, [[5, 3, 2, 0, 1, 1, 0, 1, 1], [5, 3, 2, 0, 2, 1, 0, 1, 2]]);
  assert.deepEqual([heard, client.acknowledgedInput], [[["refusal", new CommandError(undefined, 5, "no")]], 2]);
});

test("a close gives its reason once, and ends all waiting", async () => {
  const { client, server } = joined();
  /** @type {unknown[]} */
  const closes = [];
  client.on("close", (close) => closes.push(close));
  const request = client.request("Ask");
  server.deliver([3, 5, ...string("cheating")]);
  server.fire("close", { code: 4005, reason: "" });
  assert.deepEqual(closes, [{ code: 5, name: "kicked", reason: "cheating" }]);
  for (const waiting of [request, client.ready, client.request("Ask")]) await assert.rejects(waiting, ClosedError);
  client.send("Steer", 1);
  assert.equal(server.sent.length, 1);
});

test("a close with no message still has a reason", () => {
  const [unreached, broken, coded] = [dial(), joined(), joined()];
  unreached.server.fire("error");
  broken.server.fire("close", { code: 1006, reason: "" });
  coded.server.fire("close", { code: 4090, reason: "new" });
  assert.equal(unreached.client.closed?.reason, "couldn't connect to ws://127.0.0.1:1/ws");
  assert.deepEqual(broken.client.closed, { code: 2, name: "lost", reason: "the connection broke" });
  assert.deepEqual(coded.client.closed, { code: 90, name: "code 90", reason: "new" });
});

test("a pause is told until its listener is removed", () => {
  const { client, server } = joined();
  /** @type {unknown[]} */
  const heard = [];
  const off = client.on("status", (status) => heard.push(status));
  server.deliver([4, 1, ...string("the game failed")]);
  off();
  server.deliver([4, 0, 0]);
  assert.deepEqual(heard, [{ paused: true, reason: "the game failed" }]);
  assert.equal(client.status.paused, false);
});
