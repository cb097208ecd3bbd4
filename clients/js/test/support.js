// A stand-in server that sends whatever bytes a test spells out.

import { Writer } from "../src/bytes.js";
import { connect } from "../src/index.js";

/** @import { Client, Options } from "../src/index.js" */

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
  commands: [
    { name: "Steer", target: "Ship", type: "i8" },
    { name: "Ask", reply: "string" },
    { name: "Walk", target: "Ship", type: "i8", input: true },
    { name: "Wave", type: "bytes", lane: "unreliable" },
    { name: "Chat", type: "u8", lane: "unordered" },
  ],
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

/** A welcome's flags. */
export const [RESUMABLE, RESUMED, RESTORED, WENT_BACK] = [1, 3, 7, 15];

/** @param {unknown} schema */
export function welcome(
  schema,
  { session = SESSION, room = "main", generation = 3, tick = 10, tickSeconds = 0.05, flags = 0, handled = 0 } = {},
) {
  const names = [...string(JSON.stringify(schema)), ...string(room)];
  return [1, 1, session, generation, tick, ...f64(tickSeconds), ...names, 9, flags, 0, handled, 0];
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

/**
 * A section with a state record that puts the ship of a slot at (`x`, 0).
 * @param {number} x
 */
export const state = (x, slot = 0) => section(12, 1, slot, 1, ...zigzag(x * 2), 0);

/**
 * A tick's last state datagram.
 * @param {number} tick
 * @param {number} sequence
 * @param {number[][]} sections
 */
export const datagram = (tick, sequence, ...sections) => [6, ...varint(tick), ...varint(sequence), 10, 1, ...sections.flat()];

/** Lets promises and streams run. */
export const settle = () => new Promise(setImmediate);

export class ManualTimers {
  nowMs = 0;

  /** @type {Set<{ms: number, run: () => void}>} */
  due = new Set();

  now = () => this.nowMs;
  random = () => 0.5;

  /** @type {(ms: number, run: () => void) => () => void} */
  after = (ms, run) => {
    const timer = { ms: this.nowMs + ms, run };
    this.due.add(timer);
    return () => void this.due.delete(timer);
  };

  /** @param {number} ms */
  pass(ms) {
    const endMs = this.nowMs + ms;
    for (;;) {
      const [next] = [...this.due].sort((a, b) => a.ms - b.ms);
      if (!next || next.ms > endMs) break;
      this.due.delete(next);
      this.nowMs = Math.max(this.nowMs, next.ms);
      next.run();
    }
    this.nowMs = endMs;
  }
}

export class FakeSocket extends EventTarget {
  /** @type {FakeSocket} */
  static last;

  binaryType = "blob";

  /** @type {number | undefined} */
  closedWith;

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

  /** @param {number} [status] */
  close(status) {
    this.closedWith = status;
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
  const timers = new ManualTimers();
  const client = connect({ url: "ws://127.0.0.1:1", WebSocket: FakeSocket, timers, ...options });
  return { client, server: FakeSocket.last, timers };
}

/**
 * A client that was welcomed at tick 10.
 * @param {unknown} schema
 * @param {Options} [options]
 */
export function joined(schema = SCHEMA, flags = 0, options) {
  const { client, server, timers } = dial(options);
  server.fire("open");
  server.deliver(welcome(schema, { flags }));
  server.sent = [];
  return { client, server, timers };
}

/**
 * Welcomes back the client that dialled last.
 * @param {Parameters<typeof welcome>[1]} [details]
 * @param {unknown} schema
 */
export function welcomeBack(details, schema = SCHEMA) {
  const server = FakeSocket.last;
  server.fire("open");
  server.sent = [];
  server.deliver(welcome(schema, { tick: 20, flags: RESUMED, ...details }));
  return server;
}

/**
 * A list of what these listeners hear from now on, each by its name and first argument.
 * @param {Client} client
 * @param {Parameters<Client["on"]>[0][]} names
 */
export function listen(client, ...names) {
  /** @type {[string, any][]} */
  const heard = [];
  for (const name of names) client.on(name, (...args) => heard.push([name, args[0]]));
  return heard;
}
