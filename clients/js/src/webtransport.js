// A link over WebTransport: a stream for the ordered lane, a stream per unordered message, and datagrams.

import { CloseCode, ProtocolError, describeFault } from "./errors.js";
import { Deframer, MAX_MESSAGE_BYTES, frame, join } from "./framing.js";
import { Alarm } from "./timers.js";

/** @import { Link, LinkListener } from "./link.js" */
/** @import { Bytes } from "./outgoing.js" */
/** @import { Lane } from "./schema.js" */
/** @import { Timers } from "./timers.js" */

/**
 * What the client needs of a WebTransport. It is spelled out, since a project for Node has no types of the DOM.
 * @typedef {object} Session
 * @property {Promise<unknown>} ready
 * @property {Promise<{closeCode?: number, reason?: string}>} closed
 * @property {(info: {closeCode: number}) => void} close
 * @property {() => Promise<{readable: ReadableStream, writable: WritableStream}>} createBidirectionalStream
 * @property {() => Promise<WritableStream>} createUnidirectionalStream
 * @property {ReadableStream} incomingUnidirectionalStreams
 * @property {{readable: ReadableStream, writable: WritableStream, createWritable?: () => WritableStream}} datagrams
 */

/** @typedef {{serverCertificateHashes?: {algorithm: string, value: Bytes}[]}} SessionOptions */
/** @typedef {new (url: string, options: SessionOptions) => Session} WebTransportConstructor */
/** @typedef {{about: string, session: string}} Urls */

/** Streams fail just before the session tells why it closed, and this is how long that may take. */
const CLOSE_CODE_WAIT_MS = 250;
const FAREWELL_MS = 2000;

/** Several longer ones could fill the server's window, with none of them whole. */
const MAX_UNORDERED_BYTES = 1100;
const MAX_QUEUED_DATAGRAMS = 256;
const MAX_INCOMING_STREAMS = 1024;

function ignore() {}

/**
 * @param {Urls} urls
 * @param {WebTransportConstructor} Session
 * @param {Timers} timers
 * @param {LinkListener} listener
 * @returns {Link}
 */
export function openWebTransport(urls, Session, timers, listener) {
  return new WebTransportLink(urls, Session, timers, listener);
}

class WebTransportLink {
  #listener;
  #alarm;
  #abandon = new AbortController();
  #loss;
  #unwrittenBytes = 0;
  #unwrittenDatagrams = 0;
  #incomingStreams = 0;
  #incomingBytes = 0;

  /** @type {Set<Promise<void>>} */
  #writes = new Set();

  /** @type {Session | undefined} */
  #session;

  /** @type {{ordered: WritableStreamDefaultWriter, datagrams: WritableStreamDefaultWriter} | undefined} */
  #writers;

  /**
   * @param {Urls} urls
   * @param {WebTransportConstructor} Session
   * @param {Timers} timers
   * @param {LinkListener} listener
   */
  constructor(urls, Session, timers, listener) {
    this.#listener = listener;
    this.#alarm = new Alarm(timers);
    this.#loss = `couldn't connect to ${urls.session}`;
    this.#run(urls, Session).then(() => this.#fail(), (error) => this.#fail(error));
  }

  /**
   * @param {Lane} lane
   * @param {Bytes} message
   */
  send(lane, message) {
    if (this.#isClosed) return;
    if (lane === "unreliable") {
      if (this.#unwrittenDatagrams >= MAX_QUEUED_DATAGRAMS) return;
      this.#unwrittenDatagrams++;
      this.#writers?.datagrams.write(message).catch(ignore).then(() => this.#unwrittenDatagrams--);
      return;
    }
    this.#unwrittenBytes += message.length;
    if (this.#unwrittenBytes > MAX_MESSAGE_BYTES) return this.#fail();
    const isOrdered = lane === "ordered" || message.length > MAX_UNORDERED_BYTES;
    const written = isOrdered ? this.#writeOrdered(message) : this.#writeUnordered(message);
    this.#writes.add(written);
    written.catch((error) => this.#fail(error)).then(() => {
      this.#unwrittenBytes -= message.length;
      this.#writes.delete(written);
    });
  }

  welcomed() {
    const session = this.#session;
    if (!session) return;
    const fail = (/** @type {unknown} */ error) => this.#fail(error);
    this.#each(session.datagrams.readable, (datagram) => this.#deliver(datagram)).catch(fail);
    this.#each(session.incomingUnidirectionalStreams, (stream) => this.#readWhole(stream).catch(fail)).catch(fail);
  }

  /**
   * @param {boolean} leaves
   * @param {boolean} hurries
   */
  close(leaves, hurries) {
    this.#abandon.abort();
    const ordered = this.#writers?.ordered;
    if (hurries || !ordered) return this.#hangUp(leaves);
    // Closing a session drops what hasn't arrived yet.
    const hangUp = () => this.#hangUp(leaves);
    this.#alarm.set(FAREWELL_MS, hangUp);
    Promise.allSettled(this.#writes).then(() => ordered.close()).then(hangUp, hangUp);
  }

  /** @param {boolean} leaves */
  #hangUp(leaves) {
    this.#alarm.clear();
    try {
      this.#session?.close({ closeCode: leaves ? CloseCode.LEFT : CloseCode.LOST });
    } catch {
      // Some browsers throw for a session that is still connecting, or has failed.
    }
  }

  get #isClosed() {
    return this.#abandon.signal.aborted;
  }

  /**
   * Connects, and reads the ordered lane to its end.
   * @param {Urls} urls
   * @param {WebTransportConstructor} Session
   */
  async #run(urls, Session) {
    const options = await certificateOptions(urls.about, this.#abandon.signal);
    if (this.#isClosed) return;
    const session = (this.#session = new Session(urls.session, options));
    session.closed.then(
      (info) => this.#listener.close(info?.closeCode || CloseCode.LOST, info?.reason || this.#loss),
      () => this.#listener.close(CloseCode.LOST, this.#loss),
    );
    await session.ready;
    const { readable, writable } = await session.createBidirectionalStream();
    if (this.#isClosed) return;
    const { datagrams } = session;
    // A browser may queue a single datagram by default, and a tick can bring dozens at once.
    Reflect.set(datagrams, "incomingHighWaterMark", MAX_QUEUED_DATAGRAMS);
    const unreliable = datagrams.createWritable?.() ?? datagrams.writable;
    this.#writers = { ordered: writable.getWriter(), datagrams: unreliable.getWriter() };
    this.#loss = "the connection broke";
    this.#listener.open();
    const deframer = new Deframer((message) => this.#deliver(message));
    await this.#each(readable, (chunk) => deframer.push(chunk));
  }

  /** @param {Bytes} message */
  async #writeOrdered(message) {
    await this.#writers?.ordered.write(frame(message));
  }

  /** @param {Bytes} message */
  async #writeUnordered(message) {
    try {
      const writer = (await this.#session?.createUnidirectionalStream())?.getWriter();
      await Promise.all([writer?.write(message), writer?.close()]);
    } catch {
      // A browser may refuse when it is out of streams. The server handles a message once, however often it comes.
      await this.#writeOrdered(message);
    }
  }

  /** @param {ReadableStream<Uint8Array>} stream */
  async #readWhole(stream) {
    if (++this.#incomingStreams > MAX_INCOMING_STREAMS) throw new ProtocolError("too many streams are unfinished");
    /** @type {Uint8Array[]} */
    const chunks = [];
    await this.#each(stream, (chunk) => {
      this.#incomingBytes += chunk.length;
      if (this.#incomingBytes > MAX_MESSAGE_BYTES) {
        throw new ProtocolError(`unfinished streams have over ${MAX_MESSAGE_BYTES} bytes`);
      }
      chunks.push(chunk);
    });
    const message = join(chunks);
    this.#incomingStreams--;
    this.#incomingBytes -= message.length;
    this.#deliver(message);
  }

  /**
   * Not every browser's streams are async iterables.
   * @param {ReadableStream} stream
   * @param {(value: any) => void} take
   */
  async #each(stream, take) {
    const reader = stream.getReader();
    for (let next = await reader.read(); !next.done && !this.#isClosed; next = await reader.read()) take(next.value);
  }

  /** @param {Uint8Array} message */
  #deliver(message) {
    try {
      if (!this.#isClosed) this.#listener.message(message);
    } catch (error) {
      // It would otherwise pass for a broken stream, and nobody would see it.
      queueMicrotask(() => {
        throw error;
      });
    }
  }

  /** @param {unknown} [error] */
  #fail(error) {
    if (this.#isClosed) return;
    const lose = () => this.#listener.close(CloseCode.LOST, this.#loss);
    if (error instanceof ProtocolError) this.#listener.close(CloseCode.MALFORMED, describeFault(error.message));
    else if (!this.#writers) lose();
    else if (!this.#alarm.isSet) this.#alarm.set(CLOSE_CODE_WAIT_MS, lose);
  }
}

/**
 * Asks the server how to trust its certificate. It rejects if the server has no WebTransport.
 * @param {string} url
 * @param {AbortSignal} signal
 * @returns {Promise<SessionOptions>}
 */
async function certificateOptions(url, signal) {
  const response = await fetch(url, { signal, cache: "no-store" });
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  /** @type {{hashes: string[]}} */
  const { hashes } = await response.json();
  const serverCertificateHashes = hashes.map((hex) => {
    return { algorithm: "sha-256", value: Uint8Array.from(hex.match(/../g) ?? [], (pair) => parseInt(pair, 16)) };
  });
  return hashes.length > 0 ? { serverCertificateHashes } : {};
}
