// A stand-in server that sends whatever bytes a test spells out.

import { Writer } from "../src/bytes.js";
import { connect } from "../src/index.js";

/** @import { Options } from "../src/index.js" */

export const SESSION = 7;

/** The slots, kinds and so on of these tests are small, so most varints are written as plain bytes. */
export const SCHEMA = {
  name: "test",
  kinds: [{
    name: "Ship",
    position: "at",
    rotation: "angle",
    fields: [
      { name: "at", type: "vec2", step: 0.5 },
      { name: "fuel", type: "u8", audience: "owner" },
      { name: "angle", type: "f32" },
      { name: "name", type: "string", sync: "once" },
    ],
  }],
  commands: [{ name: "Steer", target: "Ship", type: "i8" }, { name: "Ask", reply: "string" }],
  events: [{ name: "Hit", type: "u8" }],
  data: [{ name: "round", type: "u32" }],
};

/**
 * @param {"varint" | "zigzag" | "f32" | "f64" | "string"} method
 * @returns {(value: any) => number[]}
 */
const encoder = (method) => (value) => {
  const writer = new Writer();
  writer[method](/** @type {never} */ (value));
  return [...writer.take()];
};
export const varint = encoder("varint");
export const zigzag = encoder("zigzag");
export const f32 = encoder("f32");
export const f64 = encoder("f64");
export const string = encoder("string");

/**
 * A section, or a message of section 7.
 * @param {number} type
 * @param {number[]} content
 */
export const section = (type, ...content) => [type, ...varint(content.length), ...content];

/** @param {unknown} schema */
export function welcome(schema, { generation = 3, tick = 10, tickSeconds = 0.05 } = {}) {
  return [1, 1, SESSION, generation, tick, ...f64(tickSeconds), ...string(JSON.stringify(schema)), ...string("main")];
}

/** A section with one full state: a ship whose id is its slot plus 100, at (`x`, 0). */
export function ship({ slot = 0, owner = 0, x = 0, angle = 0 } = {}) {
  const fuel = owner === SESSION ? [99] : [];
  return section(5, 1, slot, slot + 100, 0, owner, ...zigzag(x * 2), 0, ...f32(angle), ...string("a"), ...fuel);
}

/**
 * Packs numbers of the given widths, lowest bit first.
 * @param {[value: number, width: number][]} numbers
 */
export function bits(...numbers) {
  let [all, length] = [0n, 0];
  for (const [value, width] of numbers) {
    all |= BigInt(value) << BigInt(length);
    length += width;
  }
  return Array.from({ length: Math.ceil(length / 8) }, (_, index) => Number((all >> BigInt(8 * index)) & 255n));
}

/**
 * A section that moves the ship in slot 0 along x.
 * @param {number} distance From 0 to 63.
 */
export const move = (distance) => section(2, 1, 0, ...bits([1, 2], [8, 4], [distance * 4, 8], [0, 8]));

export class FakeSocket extends EventTarget {
  /** @type {FakeSocket} */
  static last;

  binaryType = "blob";
  isClosed = false;

  /** @type {number[][]} */
  sent = [];

  /** @param {string} url */
  constructor(url) {
    super();
    this.url = url;
    FakeSocket.last = this;
  }

  /** @param {Uint8Array} bytes */
  send(bytes) {
    this.sent.push([...bytes]);
  }

  close() {
    this.isClosed = true;
  }

  /**
   * @param {string} type
   * @param {object} [details]
   */
  fire(type, details) {
    this.dispatchEvent(Object.assign(new Event(type), details));
  }

  /** @param {Iterable<number>} bytes */
  deliver(bytes) {
    this.fire("message", { data: Uint8Array.from(bytes).buffer });
  }

  /**
   * @param {number} tick
   * @param {number[][]} sections
   */
  frame(tick, ...sections) {
    this.deliver([2, ...varint(tick), ...sections.flat()]);
  }
}

/** @param {Options} [options] */
export function dial(options) {
  const client = connect({ url: "ws://127.0.0.1:1", WebSocket: FakeSocket, ...options });
  return { client, server: FakeSocket.last };
}

/**
 * A client that was welcomed at tick 10.
 * @param {unknown} schema
 */
export function joined(schema = SCHEMA) {
  const { client, server } = dial();
  server.fire("open");
  server.deliver(welcome(schema));
  server.sent = [];
  return { client, server };
}
