// The messages that a client sends.

import { Writer } from "./bytes.js";
import { codecOf } from "./values.js";

/** @import { Receipt } from "./receipt.js" */
/** @import { Command } from "./schema.js" */

export const VERSION = 1;

const Type = Object.freeze({ HELLO: 1, COMMAND: 2, RAW: 3, DATAGRAM: 4, INPUTS: 5, ACK: 6, PING: 7 });
const Flag = Object.freeze({ CHECKSUMS: 1, KEY: 2, RESUME: 4 });
const KEY_BYTES = 16;

/** Seven varints and two full windows. A first hello leaves room for them. */
const MAX_RESUME_BYTES = 7 * 8 + 2 * 33;
const MAX_UNRELIABLE_BYTES = 1000;
const SEEN_PER_TICK = 256;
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

/** @typedef {Uint8Array<ArrayBuffer>} Bytes */

/**
 * Where a client left off.
 * @typedef {{session: number, life: number, tick: number, oldest: number, receipt: Receipt}} Resume
 */

/**
 * A command or an input, but for its number. `seen` is a tick with a fraction.
 * @typedef {{command: Command, generation: number, target: number, seen: number, payload: Uint8Array}} Call
 */

/** The secret that lets a client resume its session. */
export function newKey() {
  return crypto.getRandomValues(new Uint8Array(KEY_BYTES));
}

/**
 * @param {Hello} hello
 * @param {Uint8Array} [key]
 * @param {Resume} [resume] It needs the key.
 */
export function encodeHello({ name = "", token = "", parameters = {}, checksums = false }, key, resume) {
  const pairs = Object.entries(parameters);
  atMost(new TextEncoder().encode(name).length, MAX_NAME_BYTES, "bytes in the name");
  atMost(pairs.length, MAX_PARAMETERS, "parameters");
  const flags = (checksums ? Flag.CHECKSUMS : 0) | (key ? Flag.KEY : 0) | (resume ? Flag.RESUME : 0);
  const writer = start(Type.HELLO, VERSION, flags);
  STRING.write(writer, name, "the name");
  STRING.write(writer, token, "the token");
  writer.varint(pairs.length);
  for (const [parameter, value] of pairs) {
    writer.string(parameter);
    STRING.write(writer, value, `the parameter "${parameter}"`);
  }
  if (key) writer.raw(key);
  if (resume) {
    for (const number of [resume.session, resume.life, resume.tick, resume.oldest]) writer.varint(number);
    resume.receipt.write(writer);
  }
  const bytes = writer.take();
  atMost(bytes.length + (key && !resume ? MAX_RESUME_BYTES : 0), MAX_HELLO_BYTES, "bytes in the name, token and parameters");
  return bytes;
}

/**
 * @param {Command} command
 * @param {unknown} value
 */
export function encodePayload({ name, codec, lane }, value) {
  const writer = new Writer();
  codec.write(writer, value, name);
  const payload = writer.take();
  if (lane === "unreliable") atMost(payload.length, MAX_UNRELIABLE_BYTES, `bytes in the unreliable command ${name}`);
  return payload;
}

/**
 * Gives `target` back if it can be an entity's id.
 * @param {Command} command
 * @param {number} target
 */
export function checkTarget({ name }, target) {
  ENTITY.write(new Writer(), target, `the target of ${name}`);
  return target;
}

/**
 * @param {number} sequence
 * @param {Call} call
 */
export function encodeCommand(sequence, { generation, command, target, seen, payload }) {
  const writer = start(Type.COMMAND, sequence, generation, command.index, target, encodeSeen(seen));
  writer.raw(payload);
  return writer.take();
}

/**
 * @param {number} first The first one's number.
 * @param {Call} like What they have in common.
 * @param {Call[]} inputs
 */
export function encodeInputs(first, { generation, command, target }, inputs) {
  const writer = start(Type.INPUTS, generation, command.index, target, first, inputs.length);
  for (const { seen, payload } of inputs) {
    writer.varint(encodeSeen(seen));
    writer.bytes(payload);
  }
  return writer.take();
}

/**
 * @param {number} sequence
 * @param {Uint8Array} bytes
 */
export function encodeRaw(sequence, bytes) {
  const writer = start(Type.RAW, sequence);
  writer.raw(bytes);
  return writer.take();
}

/** @param {Uint8Array} bytes */
export function encodeDatagram(bytes) {
  atMost(bytes.length, MAX_UNRELIABLE_BYTES, "bytes in an unreliable message");
  const writer = start(Type.DATAGRAM);
  writer.raw(bytes);
  return writer.take();
}

/** @param {Receipt} receipt */
export function encodeAck(receipt) {
  const writer = start(Type.ACK);
  receipt.write(writer);
  return writer.take();
}

/** @param {number} number */
export function encodePing(number) {
  return start(Type.PING, number).take();
}

/** @param {number} tick */
function encodeSeen(tick) {
  const seen = Math.round(tick * SEEN_PER_TICK);
  return Number.isSafeInteger(seen) && seen > 0 ? seen : 0;
}

/**
 * @param {number} type
 * @param {number[]} numbers
 */
function start(type, ...numbers) {
  const writer = new Writer();
  writer.u8(type);
  for (const number of numbers) writer.varint(number);
  return writer;
}

/**
 * @param {number} count
 * @param {number} limit
 * @param {string} what
 */
function atMost(count, limit, what) {
  if (count > limit) throw new RangeError(`there are ${count} ${what}, and the limit is ${limit}`);
}
