import assert from "node:assert/strict";
import { test } from "node:test";

import { Reader, Writer } from "../src/bytes.js";
import { ProtocolError } from "../src/errors.js";
import { codecOf } from "../src/values.js";

/**
 * @param {unknown} type
 * @param {unknown} value
 */
function encode(type, value) {
  const writer = new Writer();
  codecOf(type).write(writer, value, "it");
  return writer.take();
}

/**
 * @param {unknown} type
 * @param {Iterable<number>} bytes
 */
const decode = (type, bytes) => codecOf(type).read(new Reader(Uint8Array.from(bytes)));

test("values at their limits come back exactly", () => {
  /** @type {[unknown, unknown[]][]} */
  const cases = [
    ["i8", [-128, 127]],
    ["u32", [0, 2 ** 32 - 1]],
    ["i32", [-(2 ** 31), 2 ** 31 - 1]],
    ["entity", [2 ** 53 - 1]],
    ["u64", [0n, 2n ** 64n - 1n]],
    ["i64", [-(2n ** 63n), -1n, 2n ** 63n - 1n]],
    ["f32", [-0, Infinity, NaN]],
    ["string", ["\ufeffmarked", "🙂", ...[0, 127, 128, 255, 256, 65536].map((length) => "x".repeat(length))]],
    [{ option: "bool" }, [null, false]],
    [{ map: [{ enum: ["a", "b"] }, { list: "bytes" }] }, [new Map([["b", [Uint8Array.of(1)]], ["a", []]])]],
  ];
  for (const [type, values] of cases) {
    for (const value of values) assert.deepEqual(decode(type, encode(type, value)), value);
  }
});

test("a value that doesn't fit is named by its path", () => {
  const type = { struct: [{ name: "path", type: { list: "vec2" } }] };
  assert.throws(() => encode(type, { path: [{ x: 1 }] }), /it\.path\[0\]\.y must be a number, not undefined/);
  assert.throws(() => encode(type, { paht: [] }), /it has no field "paht"/);
  assert.throws(() => encode("u8", 256), /from 0 to 255, not 256/);
  assert.throws(() => encode("u64", 2 ** 60), /a bigint or a safe integer/);
  assert.throws(() => encode({ enum: ["red"] }, "blue"), /one of red, not "blue"/);
  assert.throws(() => encode("string", Object.create(null)), /a string, not an object/);
});

test("bytes that aren't a value are refused", () => {
  /** @type {[unknown, number[]][]} */
  const cases = [
    ["bool", [2]],
    ["u16", [0x80, 0x80, 4]],
    ["entity", [...Array(7).fill(0x80), 0x10]],
    ["u64", [...Array(9).fill(0xff), 2]],
    [{ enum: ["only"] }, [1]],
    [{ map: ["u8", "u8"] }, [2, 1, 1, 1, 2]],
  ];
  for (const [type, bytes] of cases) assert.throws(() => decode(type, bytes), ProtocolError);
});
