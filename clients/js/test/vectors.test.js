// The bytes that every client must agree on.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { Reader, Writer } from "../src/bytes.js";
import { schemaOf } from "../src/client.js";
import { ProtocolError } from "../src/errors.js";
import { AXES, codecOf } from "../src/values.js";
import { FakeWebTransport, dialWebTransport } from "./fake-webtransport.js";
import { dial, settle } from "./support.js";

const vectors = JSON.parse(readFileSync(new URL("../../../host/wire/vectors.json", import.meta.url), "utf8"));

/** @param {string} hex */
const bytesOf = (hex) => Uint8Array.from(Buffer.from(hex, "hex"));

/** @param {Uint8Array | number[]} bytes */
const hexOf = (bytes) => Buffer.from(bytes).toString("hex");

/**
 * A value as the schema's JSON writes it.
 * @param {any} value
 * @returns {any}
 */
function json(value) {
  if (typeof value === "bigint") return Number(value);
  if (typeof value !== "object" || value === null) return value;
  if (Symbol.iterator in value) return [...value].map(json);
  const isVector = Object.getPrototypeOf(value) !== null;
  if (isVector) return Object.values(value);
  return Object.fromEntries(Object.entries(value).map(([name, each]) => [name, json(each)]));
}

function welcomed() {
  const parameters = Object.fromEntries(vectors.hello.parameters);
  const { client, server, timers } = dial({ ...vectors.hello, parameters, resume: false });
  server.fire("open");
  server.deliver(bytesOf(vectors.welcome.hex));
  return { client, server, timers };
}

test("values decode and encode", () => {
  assert.ok(vectors.values.length > 0);
  for (const { type, value, hex } of vectors.values) {
    const [reader, writer] = [new Reader(bytesOf(hex)), new Writer()];
    const decoded = codecOf(type).read(reader);
    codecOf(type).write(writer, decoded, "it");
    assert.deepEqual([json(decoded), reader.remaining, hexOf(writer.take())], [value, 0, hex]);
  }
});

test("bad values don't decode", () => {
  assert.ok(vectors.bad_values.length > 0);
  for (const { type, hex } of vectors.bad_values) {
    assert.throws(() => codecOf(type).read(new Reader(bytesOf(hex))), ProtocolError, hex);
  }
});

/**
 * Plays frames and welcomes to a new client, and checks what it sends, holds and tells.
 * @param {any[]} steps
 */
async function follow(steps) {
  const { client, server } = welcomed();
  const { session, tick, seconds_per_tick, room } = vectors.welcome;
  assert.equal(client.room, room);
  assert.deepEqual([client.session, client.tick, client.tickSeconds], [session, tick, seconds_per_tick]);

  /** @type {object[]} */
  const told = [];
  /** @type {object[]} */
  const messages = [];
  /** @type {object[]} */
  const replies = [];
  /** @type {Map<number, string[]>} */
  const changes = new Map();
  /** @type {string[]} */
  const commands = [];
  client.on("schema", () => told.push({ schema: client.generation }));
  client.on("spawn", ({ id }) => told.push({ spawned: id }));
  client.on("change", ({ id }, fields) => changes.set(id, fields));
  client.on("data", (data) => told.push({ data }));
  client.on("remove", ({ id }, why) => told.push({ removed: id, deleted: why === "deleted" }));
  client.on("event", (event, payload, entity) => messages.push({ event, entity: entity?.id ?? 0, payload }));
  client.on("raw", (bytes) => messages.push({ raw: json(bytes) }));
  client.on("refusal", ({ command = "", code, message }) => {
    messages.push({ error: commands.indexOf(command) + 1, code, message });
  });
  client.on("frame", ({ jumped, synced }) => {
    if (synced) told.push({ synced });
    for (const [changed, fields] of changes) {
      told.push({ changed, fields, teleported: [...jumped].some(({ id }) => id === changed) });
    }
    changes.clear();
  });

  /** @param {any} command */
  function send({ name, target, payload, hex }) {
    const sequence = commands.push(name);
    const axes = Array.isArray(payload) && AXES.get(`vec${payload.length}`);
    const value = axes ? Object.fromEntries(axes.map((axis, at) => [axis, payload[at]])) : payload;
    if (!schemaOf(client)?.commands.get(name)?.reply) client.send(name, value, target);
    else client.request(name, value, target).then((reply) => replies.push({ reply: sequence, value: reply }));
    assert.deepEqual(server.sent.splice(0).map(hexOf), [hex]);
  }
  assert.deepEqual(server.sent.splice(0).map(hexOf), [vectors.hello.hex]);
  vectors.commands.forEach(send);

  for (const frame of steps) {
    frame.commands?.forEach(send);
    server.deliver(bytesOf(frame.hex));
    await new Promise(setImmediate);
    const entities = [...client.entities.values()].map(({ id, kind, owner, fields }) => {
      return { id, kind, owner, fields: json(fields) };
    });
    assert.deepEqual([client.tick, entities], [frame.tick, frame.entities], frame.name);
    const isWelcome = "seconds_per_tick" in frame;
    if (isWelcome) assert.equal(client.tickSeconds, frame.seconds_per_tick);
    assert.deepEqual(json(client.data), isWelcome ? { ...json(client.data), ...frame.data } : frame.data);

    // Replies settle promises, so they aren't in order with the messages that go to listeners.
    const inOrder = frame.told.filter((/** @type {object} */ it) => "event" in it || "error" in it || "raw" in it);
    assert.deepEqual(messages, inOrder, frame.name);
    const all = [told, messages, replies].flatMap((list) => list.splice(0));
    assert.deepEqual(new Set(all), new Set(frame.told), frame.name);
  }
  assert.ok(client.checksums.matched > 0);
  assert.equal(client.checksums.mismatched, 0);
}

test("a session sends, holds and tells what it should", () => follow(vectors.frames));

test("a session carries on through new schemas", () => follow([vectors.frames[0], ...vectors.swap]));

test("a session takes datagrams in any order, and resumes", async (t) => {
  t.mock.method(crypto, "getRandomValues", (/** @type {Uint8Array} */ key) => key.map((_, index) => index));
  const { client } = await dialWebTransport(t, { name: "Ada" });
  let server = await FakeWebTransport.last.accept();
  await server.deliver("ordered", bytesOf(vectors.connection_welcome.hex));
  server.take();

  /** @type {object[]} */
  const told = [];
  client.on("spawn", ({ id }) => told.push({ spawned: id }));
  client.on("change", ({ id }, fields) => told.push({ changed: id, fields, teleported: false }));
  client.on("remove", ({ id }, why) => told.push({ removed: id, deleted: why === "deleted" }));
  client.on("event", (event, payload, entity) => told.push({ event, entity: entity?.id ?? 0, payload }));
  client.on("raw", (bytes) => told.push({ raw: json(bytes) }));
  client.on("frame", ({ synced }) => synced && told.push({ synced }));
  client.on("schema", () => told.push({ schema: client.generation }));
  client.on("resume", ({ restored, wentBack, missed }) => told.push({ resumed: { restored, went_back: wentBack, missed } }));

  // The vectors remove every entity at a resume, and spawn it again. This client keeps those that come again.
  const differs = (/** @type {object} */ it) => "removed" in it || "spawned" in it || "changed" in it;
  let [sequence, isResuming] = [0, false];
  for (const step of vectors.connection) {
    client.seen = step.seen ?? client.seen;
    for (const { name, payload } of step.commands ?? []) {
      if (name !== "Ask") client.send(name, payload);
      else ask(++sequence);
    }
    await settle();
    assert.deepEqual(server.take().map(hexOf), step.commands?.map((/** @type {any} */ it) => it.hex) ?? [], step.name);
    if (step.resends) {
      await server.end(2);
      server = await FakeWebTransport.last.accept();
      const [hello = []] = server.take();
      if (step.hello) assert.equal(hexOf(hello), step.hello);
    }
    await server.deliver(step.hex.startsWith("06") ? "unreliable" : "ordered", bytesOf(step.hex));

    assert.deepEqual(server.take().map(hexOf), step.resends ?? (step.ack ? [step.ack] : []), step.name);
    const entities = [...client.entities.values()].map(({ id, kind, owner, fields }) => {
      return { id, kind, owner, fields: json(fields) };
    });
    if (!step.resends) assert.deepEqual(entities, step.entities, step.name);
    const compared = (/** @type {object[]} */ all) => new Set(all.filter((it) => !(isResuming || step.resends) || !differs(it)));
    assert.deepEqual(compared(told.splice(0)), compared(step.told), step.name);
    assert.equal(client.tick, step.tick);
    assert.equal(client.acknowledgedInput, step.input ?? client.acknowledgedInput);
    assert.deepEqual(client.checksums, { matched: step.checksums ?? client.checksums.matched, mismatched: 0 });
    isResuming = Boolean(step.resends);
  }

  /** @param {number} number */
  function ask(number) {
    client.request("Ask").then(
      (value) => told.push({ reply: number, value }),
      ({ code, message }) => told.push({ error: number, code, message }),
    );
  }
});

test("a ping encodes, and a pong decodes", () => {
  const { client, server, timers } = welcomed();
  timers.pass(200);
  assert.equal(server.sent.map(hexOf).at(-2), vectors.ping.hex);
  server.deliver(bytesOf(vectors.pong.hex));
  assert.deepEqual([client.serverTime(), client.serverUtcMs()], [vectors.pong.time, vectors.pong.utc_ms]);
});

for (const { name, after, hex } of vectors.bad_swaps) {
  test(`a swap is malformed with ${name}`, () => {
    const { client, server } = welcomed();
    for (const step of [vectors.frames[0], ...vectors.swap.slice(0, after)]) server.deliver(bytesOf(step.hex));
    assert.ok(!client.closed?.reason);
    server.deliver(bytesOf(hex));
    assert.equal(client.closed?.name, "malformed");
  });
}

for (const { name, hex } of vectors.bad_frames) {
  test(`a frame fails with ${name}`, () => {
    const { client, server } = welcomed();
    const failed = () => client.closed?.name === "malformed" || client.checksums.mismatched > 0;
    server.deliver(bytesOf(vectors.frames[0].hex));
    assert.ok(!failed());
    server.deliver(bytesOf(hex));
    assert.ok(failed());
  });
}

test("close codes have their names", () => {
  for (const [index, name] of vectors.close_names.entries()) {
    const { client, server } = dial();
    server.deliver([3, index + 1, 0]);
    assert.equal(client.closed?.name, name);
  }
});

test("status and close decode", () => {
  const { client, server } = welcomed();
  const { status, running, close } = vectors;
  /** @type {unknown[]} */
  const heard = [];
  client.on("status", (each) => heard.push(each));
  for (const { hex } of [status, running, close]) server.deliver(bytesOf(hex));
  assert.deepEqual(heard, [status, running].map(({ paused, reason }) => ({ paused, reason })));
  assert.equal(client.status, heard[1]);
  assert.deepEqual([client.closed?.code, client.closed?.reason], [close.code, close.reason]);
});
