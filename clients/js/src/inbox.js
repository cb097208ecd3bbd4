// Puts frames, state datagrams and batches into the mirror when each may go, and notes which have come.

import { Reader } from "./bytes.js";
import { ProtocolError } from "./errors.js";
import { Section, readMessages, readSections, readSlotList } from "./incoming.js";
import { Mirror } from "./mirror.js";
import { Receipt } from "./receipt.js";

/** @import { Message, Welcome } from "./incoming.js" */
/** @import { Entity } from "./game.js" */
/** @import { Update } from "./mirror.js" */
/** @import { Schema } from "./schema.js" */
/** @import { Value } from "./values.js" */

/**
 * @typedef {object} Listener
 * @property {(update: Update) => void} frame
 * @property {(update: Update) => void} datagram
 * @property {(messages: Message[]) => void} batch
 */

/**
 * A datagram's. It holds only once the mirror has all that the server had sent by then, and nothing later.
 * @typedef {{sum: number, frameTick: number, first: number, last: number}} Checksum
 */

/** Messages that wait for a frame or a welcome. Datagrams may take half. */
const MAX_HELD = 256;
const MAX_HELD_BYTES = 64 << 20;

export class Inbox {
  receipt = new Receipt();

  #entities;
  #listener;
  #owesAck = false;

  /**
   * The current one, and the one before for batches that come late.
   * @type {{generation: number, schema: Schema}[]}
   */
  #schemas;

  /** @type {{length: number, retry: () => void}[]} */
  #held = [];

  /** @type {Checksum | undefined} */
  #checksum;

  /**
   * @param {Welcome} welcome
   * @param {Schema} schema
   * @param {{entities: Map<number, Entity>, data: Record<string, Value>}} view Kept up to date.
   * @param {Listener} listener
   */
  constructor({ session, generation }, schema, { entities, data }, listener) {
    this.mirror = new Mirror(schema, session, entities, data);
    this.#entities = entities;
    this.#listener = listener;
    this.#schemas = [{ generation, schema }];
  }

  /**
   * Takes a later welcome.
   * @param {Welcome} welcome
   * @param {Schema} schema
   */
  welcome({ generation, resumed, batches }, schema) {
    this.#schemas = [{ generation, schema }, ...this.#schemas.slice(0, resumed ? 0 : 1)];
    this.#checksum = undefined;
    this.mirror.adopt(schema);
    if (!resumed) return;
    this.mirror.vacate();
    // The server sends again the messages after this frame, so it stands until the next one has come.
    this.receipt = new Receipt(resumed.restored ? 0 : this.receipt.frameTick, batches);
    this.#held = [];
    this.#owesAck = false;
  }

  /** Whether a connection with datagrams should send the receipt now. Ask once after each message. */
  takeAck() {
    const owed = this.#owesAck;
    this.#owesAck = false;
    return owed;
  }

  /** @param {Uint8Array} body A message without its type, as for `datagram` and `batch`. */
  frame(body) {
    const reader = new Reader(body);
    const [tick, sections] = [reader.varint(), readSections(reader)];
    sections.delete(Section.DATAGRAM_CHECKSUM);
    const update = this.mirror.apply(tick, sections);
    this.receipt.frameTick = tick;
    this.#owesAck ||= sections.has(Section.FULL);
    update.checksum ??= this.#takeChecksum();
    this.#listener.frame(update);
    for (const { retry } of this.#held.splice(0)) retry();
  }

  /** @param {Uint8Array} body */
  datagram(body) {
    const reader = new Reader(body);
    const [tick, sequence, after, last] = [reader.varint(), reader.varint(), reader.varint(), reader.u8()];
    if (after > this.receipt.frameTick) {
      this.#hold(body, MAX_HELD / 2, () => this.datagram(body));
      return;
    }
    this.#owesAck ||= last === 1;
    const sections = readSections(reader);
    if ([...sections.keys()].some((type) => type <= Section.CHECKSUM)) {
      throw new ProtocolError("a datagram has a section that only a frame may have");
    }
    const [states, checksum] = [sections.get(Section.STATES), sections.get(Section.DATAGRAM_CHECKSUM)];
    if (states && !readSlotList(new Reader(states)).every((slot) => this.mirror.isOlder(slot, tick))) return;
    sections.delete(Section.DATAGRAM_CHECKSUM);
    const update = this.mirror.applyStates(tick, sections);
    const { datagrams } = this.receipt;
    datagrams.insert(sequence);
    if (sequence === datagrams.highest) this.#checksum = checksum && readChecksum(new Reader(checksum), sequence);
    update.checksum = this.#takeChecksum();
    this.#listener.datagram(update);
  }

  /** @param {Uint8Array} body */
  batch(body) {
    const reader = new Reader(body);
    const [generation, number] = [reader.varint(), reader.varint()];
    if (this.#schemas.every((known) => known.generation < generation)) {
      const isHeld = this.#hold(body, MAX_HELD, () => this.batch(body));
      if (!isHeld && number !== 0) throw new ProtocolError("too many batches wait for a welcome");
      return;
    }
    if (number !== 0 && this.receipt.batches.has(number) !== false) return;
    this.receipt.batches.insert(number);
    const schema = this.#schemas.find((known) => known.generation === generation)?.schema;
    if (!schema) return;
    const messages = readMessages(reader, schema, this.#entities);
    reader.finish("a batch");
    this.#listener.batch(messages);
  }

  /**
   * Keeps a message until after the next frame, and returns whether there was room.
   * @param {Uint8Array} body
   * @param {number} limit
   * @param {() => void} retry
   */
  #hold({ length }, limit, retry) {
    const bytes = this.#held.reduce((sum, held) => sum + held.length, length);
    const fits = this.#held.length < limit && bytes <= MAX_HELD_BYTES;
    if (fits) this.#held.push({ length, retry });
    return fits;
  }

  #takeChecksum() {
    const checksum = this.#checksum;
    if (checksum?.frameTick !== this.receipt.frameTick) return undefined;
    for (let sequence = checksum.first; sequence <= checksum.last; sequence++) {
      if (!this.receipt.datagrams.has(sequence)) return undefined;
    }
    this.#checksum = undefined;
    return checksum.sum;
  }
}

/**
 * @param {Reader} reader
 * @param {number} last
 * @returns {Checksum}
 */
function readChecksum(reader, last) {
  return { sum: reader.u32(), frameTick: reader.varint(), first: reader.varint(), last };
}
