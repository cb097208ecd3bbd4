import assert from "node:assert/strict";
import { test } from "node:test";

import { SESSION, bits, f32, joined, move, section, ship, string, zigzag } from "./support.js";

test("listeners hear of a frame in order, once all of it is applied", () => {
  const { client, server } = joined();
  server.frame(10, ship());
  /** @type {unknown[]} */
  const heard = [];
  client.on("spawn", (entity) => heard.push(["spawn", entity.id, client.data.round, client.entities.size]));
  client.on("change", (entity, fields) => heard.push(["change", fields, entity.fields.at]));
  client.on("data", (name, value) => heard.push([name, value]));
  client.on("event", (name, payload, entity) => heard.push([name, payload, entity?.id]));
  client.on("raw", (bytes) => heard.push([...bytes]));
  client.on("remove", (entity, why) => heard.push([why, entity.id]));
  const messages = section(7, 2, ...section(1, 0, 100, 9), ...section(4, 1, 2));
  server.frame(11, move(3), ship({ slot: 1 }), section(6, 1, 0, 4), messages, section(8, 1, 0));
  server.frame(12, section(9, 1, 1));
  assert.deepEqual(heard, [
    ["spawn", 101, 4, 1], ["change", ["at"], { x: 3, y: 0 }], ["round", 4], ["Hit", 9, 100], [1, 2],
    ["deleted", 100], ["left", 101],
  ]);
  assert.equal(client.entities.size, 0);
});

test("a dense section names slots by bitmap", () => {
  const { client, server } = joined();
  for (const slot of [8, 9, 23]) server.frame(10, ship({ slot }));
  server.frame(11, section(1, 1, 2, 0b10, 0b10000000, 2, ...f32(1), 2, ...f32(2)));
  assert.deepEqual(client.all("Ship").map(({ fields }) => fields.angle), [0, 1, 2]);
});

test("a quantised field crosses its whole range exactly", () => {
  const { client, server } = joined();
  server.frame(10, ship({ x: -(2 ** 49) }));
  server.frame(11, section(2, 1, 0, ...bits([1, 2], [15, 4], [53, 6], [2 ** 52, 53], [1, 53])));
  assert.deepEqual(client.entities.get(100)?.fields.at, { x: 2 ** 49, y: -0.5 });
});

test("owner-only fields come and go with ownership, on the same entity", () => {
  const { client, server } = joined();
  server.frame(10, ship());
  const entity = client.entities.get(100);
  /** @type {unknown[]} */
  const heard = [];
  client.on("owner", (_, previous) => heard.push(previous));
  client.on("change", ({ fields }, names) => heard.push([names, fields.fuel]));
  server.frame(11, ship({ owner: SESSION }));
  assert.equal(client.mine("Ship"), entity);
  server.frame(12, move(1), section(3, 1, 0, 1, 50));
  server.frame(13, ship({ owner: 8, x: 1 }));
  assert.equal(client.mine("Ship"), undefined);
  assert.deepEqual(heard, [0, [["fuel"], 99], [["at", "fuel"], 50], SESSION, [["fuel"], undefined]]);
});

test("names from the schema are only keys", () => {
  const type = { struct: [{ name: "__proto__", type: "vec2" }] };
  const { client, server } = joined({
    name: "names",
    kinds: [{ name: "constructor", fields: [{ name: "__proto__", type }] }],
    commands: [{ name: "toString", type: { struct: [{ name: "constructor", type: { option: "u8" } }] } }],
    data: [{ name: "__proto__", type: "vec2" }],
  });
  const vector = [...f32(1), ...f32(2)];
  server.frame(10, section(5, 1, 0, 1, 0, 0, ...vector), section(6, 1, 0, ...vector));
  assert.equal(JSON.stringify(client.entities.get(1)?.fields), '{"__proto__":{"__proto__":{"x":1,"y":2}}}');
  assert.deepEqual(Object.keys(client.data), ["__proto__"]);
  assert.equal(client.data.x, undefined);
  client.send("toString", {});
  assert.deepEqual(server.sent, [[2, 1, 3, 0, 0, 0, 0]]);
  assert.throws(() => client.send("__proto__"), /no command "__proto__"; it has toString/);
});

test("unknown messages and sections are skipped", () => {
  const { client, server } = joined();
  server.deliver([99, 1, 2]);
  server.frame(10, section(40, 1), ship(), section(7, 1, ...section(77, 5)), section(41));
  assert.equal(client.closed, undefined);
  assert.equal(client.entities.size, 1);
});

test("a wrong checksum is reported", () => {
  const { client, server } = joined();
  /** @type {number[]} */
  const ticks = [];
  client.on("desync", (tick) => ticks.push(tick));
  server.frame(10, section(11, 0, 0, 0, 0));
  server.frame(11, ship(), section(11, 0, 0, 0, 0));
  assert.deepEqual(ticks, [11]);
  assert.deepEqual(client.checksums, { matched: 1, mismatched: 1 });
});

/** @type {[number[], RegExp][]} */
const BAD_FRAMES = [
  [section(8, 1, 5), /slot 5 is empty/],
  [section(8, 0xff, 0xff, 0xff, 0x7f), /beyond the message's end/],
  [section(8, 0x80, 0), /shortest form/],
  [section(10, 0), /1 bytes too many/],
  [[...section(10), ...section(9, 0)], /out of order/],
  [[...section(1, 0, 0), ...section(2, 0)], /repeated/],
  [[...section(12, 0), ...section(3, 0)], /section 3 is repeated/],
  [section(5, 1, 1, 1, 4, 0), /no kind 4/],
  [section(5, 1, 0, 1, 0, 0, 0, 0, ...f32(0), ...string("")), /holds another entity/],
  [section(5, 1, 1, 100, 0, 0, 0, 0, ...f32(0), ...string("")), /second slot/],
  [section(5, 1, 1, 1, 0, 0, 0, 0, ...f32(0), 1, 0xff), /UTF-8/],
  [section(5, 1, 1, 1, 0, 0, ...zigzag(2 ** 51), 0), /2\^50 steps/],
  [section(3, 1, 0, 1, 5), /not ours/],
  [section(2, 1, 0, 0x80), /padding/],
  [move(1).slice(0, -1), /cut short/],
];
for (const [bytes, reason] of BAD_FRAMES) {
  test(`a bad frame closes the client and tells no listener: ${reason.source}`, () => {
    const { client, server } = joined();
    server.frame(10, ship());
    let frames = 0;
    client.on("frame", () => frames++);
    server.frame(11, bytes);
    assert.equal(client.closed?.name, "malformed");
    assert.match(client.closed.reason, reason);
    assert.equal(frames, 0);
    assert.equal(server.closedWith, 1000);
  });
}

test("a bad schema closes the client", () => {
  /** @param {unknown} type */
  const holding = (type) => ({ name: "bad", data: [{ name: "it", type }] });
  const deep = Array.from({ length: 40 }).reduce((type) => ({ list: type }), "u8");
  for (const schema of [
    null, { name: "bad", kinds: 3 }, { name: "bad", kinds: [null] }, holding("u128"), holding(deep),
    holding({ list: { struct: [] } }), { name: "bad", data: [{ name: "it", type: "string", step: 1 }] },
  ]) {
    assert.match(joined(schema).client.closed?.reason ?? "", /the schema/, JSON.stringify(schema));
  }
});
