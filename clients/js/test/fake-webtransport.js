// A stand-in WebTransport on real streams, with the server's end in a test's hands.

import { frame } from "../src/framing.js";
import { dial, settle } from "./support.js";

/** @import { TestContext } from "node:test" */
/** @import { Lane, Options } from "../src/index.js" */

/** @template T */
function deferred() {
  /** @type {{resolve: (value: T) => void, reject: (error: Error) => void}} */
  const ends = { resolve() {}, reject() {} };
  /** @type {Promise<T>} */
  const promise = new Promise((resolve, reject) => Object.assign(ends, { resolve, reject }));
  return { promise, ...ends };
}

export function source() {
  /** @type {any} */
  let controller;
  const readable = new ReadableStream({ start: (given) => void (controller = given) });
  return { readable, controller: /** @type {ReadableStreamDefaultController} */ (controller) };
}

export class FakeWebTransport {
  /** @type {FakeWebTransport} */
  static last;

  #ready = deferred();
  #closed = deferred();
  ready = this.#ready.promise;
  closed = this.#closed.promise;

  sources = { ordered: source(), unordered: source(), unreliable: source() };
  incomingUnidirectionalStreams = this.sources.unordered.readable;
  datagrams = { readable: this.sources.unreliable.readable, writable: this.#sink("unreliable") };
  isOutOfStreams = false;

  /** @type {[Lane, number[]][]} */
  sent = [];

  /** @type {number | undefined} */
  closedWith;

  /**
   * @param {string} url
   * @param {WebTransportOptions} options
   */
  constructor(url, options) {
    this.url = url;
    this.options = options;
    FakeWebTransport.last = this;
  }

  async createBidirectionalStream() {
    return { readable: this.sources.ordered.readable, writable: this.#sink("ordered") };
  }

  async createUnidirectionalStream() {
    if (this.isOutOfStreams) throw new Error("no streams are left");
    return this.#sink("unordered");
  }

  /** @param {WebTransportCloseInfo} [info] */
  close(info) {
    this.closedWith = info?.closeCode;
    this.fail();
  }

  async accept() {
    this.#ready.resolve(undefined);
    await settle();
    return this;
  }

  fail() {
    const error = new Error("it failed");
    for (const { controller } of Object.values(this.sources)) controller.error(error);
    this.#ready.reject(error);
    this.#closed.reject(error);
    return settle();
  }

  /**
   * As in a browser, the streams fail before the code is known.
   * @param {number} closeCode
   */
  async end(closeCode) {
    for (const { controller } of Object.values(this.sources)) controller.error(new Error("it closed"));
    await settle();
    this.#closed.resolve({ closeCode, reason: "" });
    await settle();
  }

  /**
   * On a stream, the message comes a byte at a time.
   * @param {Lane} lane
   * @param {Iterable<number>} message
   */
  deliver(lane, message) {
    const [bytes, { controller }] = [Uint8Array.from(message), this.sources[lane]];
    if (lane === "ordered") {
      for (const byte of frame(bytes)) controller.enqueue(Uint8Array.of(byte));
    } else if (lane === "unordered") {
      const stream = source();
      for (const byte of bytes) stream.controller.enqueue(Uint8Array.of(byte));
      stream.controller.close();
      controller.enqueue(stream.readable);
    } else {
      controller.enqueue(bytes);
    }
    return settle();
  }

  /** The messages that were sent since the last call, without their lengths. */
  take() {
    return this.sent.splice(0).map(([lane, bytes]) => bytes.slice(lane === "ordered" ? 4 : 0));
  }

  /** @param {Lane} lane */
  #sink(lane) {
    return new WritableStream({ write: (bytes) => void this.sent.push([lane, [...bytes]]) });
  }
}

/**
 * @param {TestContext} t
 * @param {Options} [options]
 * @param {() => Promise<Response>} about What `fetch` does.
 */
export async function dialWebTransport(t, options, about = async () => Response.json({ hashes: [] })) {
  const fetch = t.mock.method(globalThis, "fetch", about);
  const { client, timers } = dial({ url: "http://127.0.0.1:1/g", WebTransport: FakeWebTransport, ...options });
  await settle();
  return { client, timers, fetch };
}
