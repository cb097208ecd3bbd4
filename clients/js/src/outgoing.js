// The messages that a client sends.

import { Writer } from "./bytes.js";
import { codecOf } from "./values.js";

/** @import { Command } from "./schema.js" */

export const VERSION = 1;

const Type = Object.freeze({ HELLO: 1, COMMAND: 2, RAW: 3 });
const MAX_HELLO_BYTES = 8192;
const MAX_NAME_BYTES = 64;
const MAX_PARAMETERS = 32;
const STRING = codecOf("string");
const ENTITY = codecOf("entity");

/**
 * @typedef {object} Hello
 * @property {string} [name] The player's name, at most 64 bytes of UTF-8.
 * @property {string} [token] For the game to check.
 * @property {Record<string, string>} [parameters] For the game to read, at most 32.
 * @property {boolean} [checksums] Whether to check the mirror against the server's checksums.
 */

/** @param {Hello} hello */
export function encodeHello({ name = "", token = "", parameters = {}, checksums = false }) {
  const pairs = Object.entries(parameters);
  atMost(new TextEncoder().encode(name).length, MAX_NAME_BYTES, "bytes in the name");
  atMost(pairs.length, MAX_PARAMETERS, "parameters");
  const writer = new Writer();
  writer.u8(Type.HELLO);
  writer.varint(VERSION);
  writer.varint(checksums ? 1 : 0);
  STRING.write(writer, name, "the name");
  STRING.write(writer, token, "the token");
  writer.varint(pairs.length);
  for (const [key, value] of pairs) {
    writer.string(key);
    STRING.write(writer, value, `the parameter "${key}"`);
  }
  const bytes = writer.take();
  atMost(bytes.length, MAX_HELLO_BYTES, "bytes in the name, token and parameters");
  return bytes;
}

/**
 * @param {{sequence: number, generation: number, name: string, command: Command, target: number}} header
 * @param {unknown} payload
 */
export function encodeCommand({ sequence, generation, name, command, target }, payload) {
  const writer = new Writer();
  writer.u8(Type.COMMAND);
  writer.varint(sequence);
  writer.varint(generation);
  writer.varint(command.index);
  ENTITY.write(writer, target, `the target of ${name}`);
  command.codec.write(writer, payload, name);
  return writer.take();
}

/** @param {Uint8Array} bytes */
export function encodeRaw(bytes) {
  if (!(bytes instanceof Uint8Array)) throw new TypeError("raw bytes must be a Uint8Array");
  const writer = new Writer();
  writer.u8(Type.RAW);
  writer.raw(bytes);
  return writer.take();
}

/**
 * @param {number} count
 * @param {number} limit
 * @param {string} what
 */
function atMost(count, limit, what) {
  if (count > limit) throw new RangeError(`there are ${count} ${what}, and the limit is ${limit}`);
}
