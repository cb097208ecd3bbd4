// The layout of the messages that a server sends.

import { Reader } from "./bytes.js";
import { ProtocolError } from "./errors.js";
import { VERSION } from "./outgoing.js";
import { declared } from "./schema.js";

/** @import { Entity } from "./game.js" */
/** @import { Schema } from "./schema.js" */
/** @import { Value } from "./values.js" */

/**
 * A reply stays as bytes, because only the sender knows which command it answers.
 * @typedef {{type: "event", name: string, payload: Value, entity: Entity | undefined}
 *   | {type: "reply", sequence: number, bytes: Uint8Array}
 *   | {type: "error", sequence: number, code: number, message: string}
 *   | {type: "raw", bytes: Uint8Array}} Message
 */

/**
 * What became of a session while its client was away.
 * @typedef {object} Resumed
 * @property {boolean} restored The room has been loaded from a save since.
 * @property {boolean} wentBack That save is older than what the client has seen.
 * @property {boolean} missed Reliable messages may be missing, in either direction.
 */

/** @typedef {ReturnType<typeof readWelcome>} Welcome */
/** @typedef {ReturnType<typeof readPong>} Pong */

export const Type = Object.freeze({ WELCOME: 1, FRAME: 2, CLOSE: 3, STATUS: 4, PONG: 5, DATAGRAM: 6, BATCH: 7 });

export const Section = Object.freeze({
  DENSE: 1, SPARSE: 2, OWNER: 3, JUMPS: 4, FULL: 5, DATA: 6, MESSAGES: 7, REMOVALS: 8, EXITS: 9, SYNCED: 10,
  CHECKSUM: 11, STATES: 12, INPUT: 13, DATAGRAM_CHECKSUM: 14,
});

/** @type {number[]} */
const ORDER = [
  Section.DENSE, Section.SPARSE, Section.OWNER, Section.STATES, Section.JUMPS, Section.FULL, Section.DATA,
  Section.MESSAGES, Section.REMOVALS, Section.EXITS, Section.INPUT, Section.SYNCED, Section.CHECKSUM,
  Section.DATAGRAM_CHECKSUM,
];
const MessageType = Object.freeze({ EVENT: 1, REPLY: 2, ERROR: 3, RAW: 4 });
const Flag = Object.freeze({ RESUMABLE: 1, RESUMED: 2, RESTORED: 4, WENT_BACK: 8, MISSED: 16 });

/** @param {Reader} reader */
export function readWelcome(reader) {
  const version = reader.varint();
  if (version !== VERSION) throw new ProtocolError(`it speaks version ${version}, and this client ${VERSION}`);
  const [session, generation, tick] = [reader.varint(), reader.varint(), reader.varint()];
  const tickSeconds = reader.f64();
  if (!(tickSeconds > 0)) throw new ProtocolError(`a tick can't last ${tickSeconds} seconds`);
  const [schemaText, room] = [reader.string(), reader.string()];
  const [life, flags, batches, floor] = [reader.varint(), reader.varint(), reader.varint(), reader.varint()];
  const above = new Set(Array.from({ length: reader.count() }, () => reader.varint()));
  const has = (/** @type {number} */ flag) => (flags & flag) !== 0;
  /** @type {Resumed} */
  const resumed = { restored: has(Flag.RESTORED), wentBack: has(Flag.WENT_BACK), missed: has(Flag.MISSED) };
  return {
    session, generation, tick, tickSeconds, schemaText, room, life, batches,
    resumable: has(Flag.RESUMABLE),
    resumed: has(Flag.RESUMED) ? resumed : undefined,
    isHandled: (/** @type {number} */ sequence) => sequence <= floor || above.has(sequence),
  };
}

/**
 * Throws unless a welcome can follow another.
 * @param {Welcome} welcome
 * @param {Welcome} before
 * @param {boolean} resumes Whether the client asked to resume.
 */
export function checkLaterWelcome({ session, generation, resumed }, before, resumes) {
  if (session !== before.session) {
    throw new ProtocolError(`a welcome for session ${session} came to session ${before.session}`);
  }
  if (resumes && !resumed) throw new ProtocolError("the welcome after a resume doesn't resume the session");
  if (!resumed && generation <= before.generation) {
    throw new ProtocolError(`schema generation ${generation} came after ${before.generation}`);
  }
}

/** @param {Reader} reader */
export function readPong(reader) {
  return { number: reader.varint(), tick: reader.varint(), seconds: reader.f64(), utcMs: reader.varint() };
}

/**
 * The rest of a frame or a datagram: the sections that this client knows, by type and in their order.
 * @param {Reader} reader
 */
export function readSections(reader) {
  /** @type {Map<number, Uint8Array>} */
  const sections = new Map();
  let last = -1;
  while (reader.remaining > 0) {
    const [type, bytes] = [reader.u8(), reader.bytes()];
    const place = ORDER.indexOf(type);
    if (place < 0) continue;
    // States stand in for all three sorts of change, and dense changes for sparse ones.
    const isRival = (type === Section.STATES || type === Section.SPARSE) && last >= 0;
    if (place <= last || isRival) throw new ProtocolError(`section ${type} is repeated or out of order`);
    last = place;
    sections.set(type, bytes);
  }
  return sections;
}

/** @param {Reader} reader */
export function readSlotList(reader) {
  let slot = -1;
  return Array.from({ length: reader.count() }, () => (slot += reader.varint() + 1));
}

/** @param {Reader} reader */
export function readSlotBitmap(reader) {
  const offset = reader.varint();
  /** @type {number[]} */
  const slots = [];
  reader.bytes().forEach((byte, index) => {
    for (let bit = 0; byte >> bit !== 0; bit++) {
      if ((byte >> bit) & 1) slots.push(8 * (offset + index) + bit);
    }
  });
  return slots;
}

/**
 * The messages of a frame or a batch, from their count on.
 * @param {Reader} reader
 * @param {Schema} schema
 * @param {Map<number, Entity>} entities
 */
export function readMessages(reader, schema, entities) {
  const read = () => readMessage(reader.u8(), new Reader(reader.bytes()), schema, entities);
  return Array.from({ length: reader.count() }, read).filter((message) => message !== undefined);
}

/**
 * @param {number} type
 * @param {Reader} reader
 * @param {Schema} schema
 * @param {Map<number, Entity>} entities
 * @returns {Message | undefined}
 */
function readMessage(type, reader, schema, entities) {
  switch (type) {
    case MessageType.EVENT: {
      const { name, codec } = declared(schema.events, reader.varint(), "event");
      const entity = entities.get(reader.varint());
      const payload = codec.read(reader);
      reader.finish(`the event "${name}"`);
      return { type: "event", name, payload, entity };
    }
    case MessageType.REPLY:
      return { type: "reply", sequence: reader.varint(), bytes: reader.take(reader.remaining) };
    case MessageType.ERROR:
      return { type: "error", sequence: reader.varint(), code: reader.varint(), message: reader.string() };
    case MessageType.RAW:
      return { type: "raw", bytes: new Uint8Array(reader.take(reader.remaining)) };
    default:
      return undefined;
  }
}
