import assert from "node:assert/strict";
import { test } from "node:test";

import {
  Agent,
  decodeText,
  encodeText,
  ErrorCode,
  Quat,
  Random,
  Session,
  t,
  type Type,
  Vec2,
  Vec3,
} from "../src";
import { Decimal, shortest, toJson } from "../src/json";
import { parseSetting } from "../src/settings";
import { pack, unpack } from "../src/values/cells";
import { decode, encode, settled } from "../src/values/type";

function hasBytes<T>(type: Type<T>, value: T, hex: string): void {
  assert.equal(Buffer.from(encode(type, value)).toString("hex"), hex);
  assert.deepEqual(decode(type, Uint8Array.from(Buffer.from(hex, "hex"))), value);
  const cells = pack(type, [value, value]);
  const asGiven = cells.tag === "encoded" ? cells : { ...cells, val: Array.from<unknown>(cells.val) };
  assert.deepEqual(unpack(type, asGiven as typeof cells), [value, value]);
}

test("each type has the protocol's encoding, and comes back from a column", () => {
  hasBytes(t.bool, true, "01");
  hasBytes(t.u8, 200, "c8");
  hasBytes(t.i8, -128, "80");
  hasBytes(t.u16, 300, "ac02");
  hasBytes(t.i16, -2, "03");
  hasBytes(t.u32, 2 ** 32 - 1, "ffffffff0f");
  hasBytes(t.i32, -(2 ** 31), "ffffffff0f");
  hasBytes(t.u64, 2n ** 64n - 1n, "ffffffffffffffffff01");
  hasBytes(t.i64, -(2n ** 63n), "ffffffffffffffffff01");
  hasBytes(t.f32, -0, "00000080");
  hasBytes(t.f64, 1, "000000000000f03f");
  hasBytes(t.vec2, new Vec2(1, -2), "0000803f000000c0");
  hasBytes(t.vec3, Vec3.Z, "00000000000000000000803f");
  hasBytes(t.quat, Quat.IDENTITY, "0000000000000000000000000000803f");
  hasBytes(t.string, "é🙂", "06c3a9f09f9982");
  hasBytes(t.bytes, Uint8Array.of(0, 255), "0200ff");
  hasBytes(t.id, 2 ** 53 - 1, "ffffffffffffff0f");
  hasBytes(t.session, Session.of(7), "07");
  hasBytes(t.enum("red", "blue"), "blue", "01");
  hasBytes(t.option(t.u8), undefined, "00");
  hasBytes(t.list(t.option(t.u8)), [0, undefined], "02010000");
  hasBytes(t.struct({ b: t.u8, a: t.bool }), { a: true, b: 9 }, "0901");
});

test("a map is sorted by its keys' UTF-8, which isn't the order of JavaScript's strings", () => {
  const entries = new Map(["🙂", "\uffff", "a"].map((key) => [key, true]));
  assert.deepEqual([...settled(t.map(t.string, t.bool), entries).keys()], ["a", "\uffff", "🙂"]);
});

test("a value that doesn't fit is refused, with the way to it", () => {
  for (const value of [256, -1, 0.5, NaN])
    assert.throws(() => encode(t.u8, value), { code: ErrorCode.invalid });
  assert.throws(() => encode(t.u64, -1n), { code: ErrorCode.invalid });
  const bag = t.struct({ item: t.struct({ name: t.string }) });
  const wrong = { code: ErrorCode.wrongType, message: "item: name: 1 isn't a string" };
  assert.throws(() => encode(bag, { item: { name: 1 as never } }), wrong);
});

test("bytes that are too few or too many are refused", () => {
  assert.throws(() => decode(t.string, Uint8Array.of(2, 65)), /cut short/);
  assert.throws(() => decode(t.u8, Uint8Array.of(1, 2)), /left over/);
});

test("a struct with a class comes back as that class", () => {
  const agent = new Agent({ speed: 2 });
  agent.goTo(Vec2.X);
  assert.deepEqual(settled(Agent.type, agent), agent);
});

test("text agrees with Node's, also where it is broken", () => {
  const random = new Random(1);
  const edges = [
    0x00, 0x41, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbf, 0xc0, 0xc2, 0xe0, 0xed, 0xef, 0xf0, 0xf4, 0xff,
  ];
  for (let round = 0; round < 5000; round++) {
    const bytes = Uint8Array.from({ length: 5 }, () => random.pick(edges)!);
    assert.equal(decodeText(bytes), Buffer.from(bytes).toString());
  }
  assert.deepEqual(encodeText("a%\ud800é"), new TextEncoder().encode("a%\ud800é"));
});

test("the generator is SplitMix64", () => {
  const random = new Random(0);
  assert.deepEqual([random.u64(), random.u64()], [0xe220_a839_7b1d_cdafn, 0x6e78_9e6a_a1b9_65f4n]);
});

test("JSON keeps every number", () => {
  assert.equal(toJson([1, new Decimal(1), new Decimal(1e21)]), "[1,1.0,1e+21]");
  const numbers = [2n ** 64n - 1n, -0, NaN, -Infinity, shortest(Math.fround(0.1))];
  assert.equal(
    toJson({ numbers, none: undefined }),
    '{"numbers":[18446744073709551615,-0.0,"NaN","-inf",0.1]}',
  );
});

test("a setting is parsed by its type", () => {
  assert.equal(parseSetting("scale", t.f32, "0.1"), Math.fround(0.1));
  assert.equal(parseSetting("hard", t.bool, "false"), false);
  assert.throws(() => parseSetting("lives", t.u8, "256"), /the setting `lives` can't be "256"/);
  assert.throws(() => parseSetting("lives", t.u8, ""), /its type is "u8"/);
});

test("vectors round to 32 bits, and have no direction when they are zero", () => {
  assert.equal(new Vec2(0.1, 0).x, Math.fround(0.1));
  assert.equal(Vec2.ZERO.normalize(), Vec2.ZERO);
  assert.deepEqual(new Vec2(0, 8).clampLength(2), new Vec2(0, 2));
  assert.deepEqual(Vec2.ZERO.moveTowards(new Vec2(3, 0), 5), new Vec2(3, 0));
  const quarter = Quat.fromAxisAngle(Vec3.Z, Math.PI / 2);
  assert(quarter.rotate(Vec3.X).distance(Vec3.Y) < 1e-6);
  assert(quarter.multiply(quarter).rotate(Vec3.X).distance(Vec3.X.scale(-1)) < 1e-6);
});
