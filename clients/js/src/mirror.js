// The client's copy of what it can see. Frames go in and updates come out; there is no socket or clock here.

import { Reader, Writer } from "./bytes.js";
import { ProtocolError } from "./errors.js";
import { Row } from "./records.js";
import { declared } from "./schema.js";

/** @import { Kind, Schema } from "./schema.js" */
/** @import { Value } from "./values.js" */

/**
 * The same object stands for an entity for as long as it stays in view. Read it and don't write to it.
 * @typedef {object} Entity
 * @property {number} id
 * @property {string} kind It may change after a new schema.
 * @property {number} owner A session, or 0.
 * @property {boolean} mine Whether this client's session is the owner.
 * @property {Record<string, Value>} fields
 */

/**
 * A reply stays as bytes, because only the sender knows which command it answers.
 * @typedef {{type: "event", name: string, payload: Value, entity: Entity | undefined}
 *   | {type: "reply", sequence: number, bytes: Uint8Array}
 *   | {type: "error", sequence: number, code: number, message: string}
 *   | {type: "raw", bytes: Uint8Array}} Message
 */

/**
 * What one frame did.
 * @typedef {object} Update
 * @property {number} tick
 * @property {Entity[]} spawned
 * @property {Map<Entity, string[]>} changed With the names of the fields.
 * @property {Map<Entity, number>} reowned With the owner before.
 * @property {Set<Entity>} jumped
 * @property {string[]} data The names of the world data that it carried.
 * @property {Message[]} messages
 * @property {Map<Entity, "deleted" | "left">} removed
 * @property {boolean} synced
 * @property {number | undefined} checksum The server's.
 */

/**
 * `kind` and `row` are of the schema under which the entity was last sent in full.
 * @typedef {{slot: number, entity: Entity, kind: Kind, row: Row}} Held
 */

const Section = Object.freeze({
  DENSE: 1, SPARSE: 2, OWNER: 3, JUMPS: 4, FULL: 5, DATA: 6, MESSAGES: 7, REMOVALS: 8, EXITS: 9, SYNCED: 10,
  CHECKSUM: 11,
});
const MessageType = Object.freeze({ EVENT: 1, REPLY: 2, ERROR: 3, RAW: 4 });

/** @type {WeakMap<Entity, Kind>} */
const kinds = new WeakMap();

/**
 * The kind that describes an entity's `fields`. After a new schema, that isn't the client's until the entity
 * is replaced.
 * @param {Entity} entity
 */
export function kindOf(entity) {
  return kinds.get(entity);
}

export class Mirror {
  #schema;
  #session;
  #entities;
  #data;

  /** @type {Map<number, Held>} */
  #slots = new Map();

  /** Whether `#data` is still an earlier schema's. A page may draw between a welcome and its frame. */
  #dataIsOutdated = false;

  /**
   * @param {Schema} schema
   * @param {number} session
   * @param {Map<number, Entity>} entities Kept up to date, by id.
   * @param {Record<string, Value>} data Kept up to date, by name.
   */
  constructor(schema, session, entities, data) {
    this.#schema = schema;
    this.#session = session;
    this.#entities = entities;
    this.#data = data;
  }

  /**
   * Reads later frames under a new schema. What is held stays as it is until they replace it.
   * @param {Schema} schema
   */
  adopt(schema) {
    this.#schema = schema;
    this.#dataIsOutdated = true;
  }

  /**
   * Applies a frame, given from its tick on. After a `ProtocolError` the mirror is of no more use.
   * @param {Reader} reader
   */
  apply(reader) {
    /** @type {Update} */
    const update = {
      tick: reader.varint(), spawned: [], changed: new Map(), reowned: new Map(), jumped: new Set(), data: [],
      messages: [], removed: new Map(), synced: false, checksum: undefined,
    };
    if (this.#dataIsOutdated) for (const name of Object.keys(this.#data)) delete this.#data[name];
    this.#dataIsOutdated = false;
    let last = 0;
    while (reader.remaining > 0) {
      const type = reader.u8();
      const section = new Reader(reader.bytes());
      if (type < Section.DENSE || type > Section.CHECKSUM) continue;
      if (type <= last) throw new ProtocolError(`section ${type} is repeated or out of order`);
      last = Math.max(type, Section.SPARSE);
      this.#section(type, section, update);
      section.finish(`section ${type}`);
    }
    return update;
  }

  /** The checksum of what is held. It costs about as much as decoding all of it. */
  checksum() {
    const writer = new Writer();
    let sum = 0;
    for (const { entity, kind, row } of this.#slots.values()) {
      writer.varint(entity.id);
      writer.varint(kind.index);
      writer.varint(entity.owner);
      for (const field of row.layout) if (field.ticks) row.write(field, writer);
      sum = (sum + fnv1a(writer.take())) >>> 0;
    }
    for (const { name, index, ticks, codec } of this.#schema.data) {
      if (!ticks || !(name in this.#data)) continue;
      writer.varint(index);
      codec.write(writer, this.#data[name], name);
      sum = (sum + fnv1a(writer.take())) >>> 0;
    }
    return sum;
  }

  /**
   * @param {number} type
   * @param {Reader} reader
   * @param {Update} update
   */
  #section(type, reader, update) {
    switch (type) {
      case Section.DENSE:
      case Section.SPARSE:
        for (const held of type === Section.DENSE ? this.#bitmap(reader) : this.#list(reader)) {
          const { entity, kind, row } = this.#replaced(held, "a change");
          noteChange(update, entity, row.change(kind.publicChanges, reader));
        }
        break;
      case Section.OWNER:
        for (const held of this.#list(reader)) {
          const { entity, kind, row } = this.#replaced(held, "a change");
          if (!entity.mine) throw new ProtocolError(`an owner's change came for entity ${entity.id}, not ours`);
          noteChange(update, entity, row.change(kind.ownerChanges, reader));
        }
        break;
      case Section.JUMPS:
        for (const { entity } of this.#list(reader)) update.jumped.add(entity);
        break;
      case Section.FULL:
        for (let left = reader.count(); left > 0; left--) this.#fullState(reader, update);
        break;
      case Section.DATA:
        for (let left = reader.count(); left > 0; left--) {
          const { name, codec } = declared(this.#schema.data, reader.varint(), "world datum");
          this.#data[name] = codec.read(reader);
          update.data.push(name);
        }
        break;
      case Section.MESSAGES:
        for (let left = reader.count(); left > 0; left--) {
          const message = this.#message(reader.u8(), new Reader(reader.bytes()));
          if (message) update.messages.push(message);
        }
        break;
      case Section.REMOVALS:
      case Section.EXITS:
        for (const { slot, entity } of this.#list(reader)) {
          this.#slots.delete(slot);
          this.#entities.delete(entity.id);
          update.removed.set(entity, type === Section.REMOVALS ? "deleted" : "left");
        }
        break;
      case Section.SYNCED:
        for (const held of this.#slots.values()) this.#replaced(held, '"synced"');
        update.synced = true;
        break;
      case Section.CHECKSUM:
        update.checksum = reader.u32();
        break;
    }
  }

  /**
   * @param {Reader} reader
   * @param {Update} update
   */
  #fullState(reader, update) {
    const slot = reader.varint();
    const id = reader.varint();
    const kind = declared(this.#schema.kinds, reader.varint(), "kind");
    const owner = reader.varint();
    const mine = owner === this.#session;
    const row = new Row(kind, mine, reader);
    const held = this.#slots.get(slot);
    if (!held) {
      if (this.#entities.has(id)) throw new ProtocolError(`entity ${id} came in a second slot`);
      const entity = { id, kind: kind.name, owner, mine, fields: row.fields };
      this.#slots.set(slot, { slot, entity, kind, row });
      this.#entities.set(id, entity);
      kinds.set(entity, kind);
      update.spawned.push(entity);
      return;
    }
    const { entity } = held;
    const outdated = this.#isOutdated(held);
    if (entity.id !== id || (held.kind !== kind && !outdated)) {
      throw new ProtocolError(`slot ${slot} holds another entity`);
    }
    if (entity.owner !== owner) update.reowned.set(entity, entity.owner);
    // Fields of two schemas can't be compared, and even an entity with none may have another kind.
    if (outdated) update.changed.set(entity, row.names());
    else noteChange(update, entity, row.differences(held.row));
    Object.assign(entity, { kind: kind.name, owner, mine, fields: row.fields });
    Object.assign(held, { kind, row });
    kinds.set(entity, kind);
  }

  /** @param {Held} held */
  #isOutdated({ kind }) {
    return this.#schema.kinds[kind.index] !== kind;
  }

  /**
   * Gives `held` back, unless it still awaits its full state under the current schema.
   * @param {Held} held
   * @param {string} what
   */
  #replaced(held, what) {
    if (!this.#isOutdated(held)) return held;
    throw new ProtocolError(`${what} came while entity ${held.entity.id} has an earlier schema`);
  }

  /**
   * @param {number} type
   * @param {Reader} reader
   * @returns {Message | undefined}
   */
  #message(type, reader) {
    switch (type) {
      case MessageType.EVENT: {
        const { name, codec } = declared(this.#schema.events, reader.varint(), "event");
        const entity = this.#entities.get(reader.varint());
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

  /** @param {Reader} reader */
  #list(reader) {
    let slot = -1;
    return Array.from({ length: reader.count() }, () => this.#held((slot += reader.varint() + 1)));
  }

  /** @param {Reader} reader */
  #bitmap(reader) {
    const offset = reader.varint();
    /** @type {Held[]} */
    const found = [];
    reader.bytes().forEach((byte, index) => {
      for (let bit = 0; byte >> bit !== 0; bit++) {
        if ((byte >> bit) & 1) found.push(this.#held(8 * (offset + index) + bit));
      }
    });
    return found;
  }

  /** @param {number} slot */
  #held(slot) {
    const held = this.#slots.get(slot);
    if (!held) throw new ProtocolError(`slot ${slot} is empty`);
    return held;
  }
}

/**
 * @param {Update} update
 * @param {Entity} entity
 * @param {string[]} names
 */
function noteChange(update, entity, names) {
  const earlier = update.changed.get(entity);
  if (names.length > 0) update.changed.set(entity, earlier ? [...new Set([...earlier, ...names])] : names);
}

/** @param {Uint8Array} bytes */
function fnv1a(bytes) {
  let hash = 0x811c9dc5;
  for (const byte of bytes) hash = Math.imul(hash ^ byte, 0x01000193);
  return hash >>> 0;
}
