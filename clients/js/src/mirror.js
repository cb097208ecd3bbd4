// The client's copy of what it can see. Frames go in and updates come out; there is no socket or clock here.

import { Reader, Writer } from "./bytes.js";
import { ProtocolError } from "./errors.js";
import { Section, readMessages, readSlotBitmap, readSlotList } from "./incoming.js";
import { Row } from "./records.js";
import { declared } from "./schema.js";

/** @import { Frame } from "./events.js" */
/** @import { Entity } from "./game.js" */
/** @import { Message } from "./incoming.js" */
/** @import { Kind, Schema } from "./schema.js" */
/** @import { Value } from "./values.js" */

/**
 * What one frame or state datagram did, with the parts that only the client itself reads.
 * @typedef {Frame & Internals} Update
 */

/**
 * @typedef {object} Internals
 * @property {Set<Entity>} stated Those with a state record, whether or not it changed them.
 * @property {Message[]} messages
 * @property {number} input The last input that the game has had, or 0 if it doesn't say.
 * @property {number | undefined} checksum The server's.
 */

/**
 * `kind` and `row` are of the schema under which the entity was last sent in full. `asOf` is the tick of its
 * last full state or state record.
 * @typedef {{slot: number, entity: Entity, kind: Kind, row: Row, asOf: number}} Held
 */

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

  /**
   * By id, what was in view before a resume and hasn't come again. The application still has these.
   * @type {Map<number, Held>}
   */
  #unconfirmed = new Map();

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

  /** Empties the slots, for a view that arrives anew. */
  vacate() {
    for (const held of this.#slots.values()) this.#unconfirmed.set(held.entity.id, held);
    this.#slots.clear();
  }

  /**
   * Whether a slot can take a state of this tick.
   * @param {number} slot
   * @param {number} tick
   */
  isOlder(slot, tick) {
    const held = this.#slots.get(slot);
    return held !== undefined && held.asOf < tick && !this.#isOutdated(held);
  }

  /**
   * Applies a frame. After a `ProtocolError` the mirror is of no more use.
   * @param {number} tick
   * @param {Map<number, Uint8Array>} sections
   */
  apply(tick, sections) {
    if (this.#dataIsOutdated) for (const name of Object.keys(this.#data)) delete this.#data[name];
    this.#dataIsOutdated = false;
    return this.applyStates(tick, sections);
  }

  /**
   * Applies a datagram, which unlike a frame leaves an earlier schema's world data alone.
   * @param {number} tick
   * @param {Map<number, Uint8Array>} sections
   */
  applyStates(tick, sections) {
    /** @type {Update} */
    const update = {
      tick, spawned: [], changed: new Map(), reowned: new Map(), jumped: new Set(), stated: new Set(), data: [],
      messages: [], removed: new Map(), input: 0, synced: false, checksum: undefined,
    };
    for (const [type, bytes] of sections) {
      const reader = new Reader(bytes);
      this.#section(type, reader, update);
      reader.finish(`section ${type}`);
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
      case Section.STATES:
        for (const held of this.#list(reader)) {
          const { entity, row } = this.#replaced(held, "a state");
          noteChange(update, entity, row.setState(reader));
          held.asOf = update.tick;
          update.stated.add(entity);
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
        update.messages = readMessages(reader, this.#schema, this.#entities);
        break;
      case Section.REMOVALS:
      case Section.EXITS:
        for (const { slot, entity } of this.#list(reader)) {
          this.#slots.delete(slot);
          this.#entities.delete(entity.id);
          update.removed.set(entity, type === Section.REMOVALS ? "deleted" : "left");
        }
        break;
      case Section.INPUT:
        update.input = reader.varint();
        break;
      case Section.SYNCED:
        for (const held of this.#slots.values()) this.#replaced(held, '"synced"');
        for (const { entity } of this.#unconfirmed.values()) this.#abandon(entity, update);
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
    const held = this.#slots.get(slot) ?? this.#confirm(slot, id, kind, update);
    if (!held) {
      if (this.#entities.has(id)) throw new ProtocolError(`entity ${id} came in a second slot`);
      const entity = { id, kind: kind.name, owner, mine, fields: row.fields };
      this.#slots.set(slot, { slot, entity, kind, row, asOf: update.tick });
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
    Object.assign(held, { kind, row, asOf: update.tick });
    kinds.set(entity, kind);
  }

  /**
   * Puts an entity from before a resume into its new slot, if there is one with this id.
   * @param {number} slot
   * @param {number} id
   * @param {Kind} kind
   * @param {Update} update
   */
  #confirm(slot, id, kind, update) {
    const held = this.#unconfirmed.get(id);
    if (!held) return undefined;
    // A room that went back gives out the ids that it lost again.
    if (held.kind !== kind && !this.#isOutdated(held)) return void this.#abandon(held.entity, update);
    this.#unconfirmed.delete(id);
    held.slot = slot;
    this.#slots.set(slot, held);
    update.jumped.add(held.entity);
    return held;
  }

  /**
   * @param {Entity} entity
   * @param {Update} update
   */
  #abandon(entity, update) {
    this.#unconfirmed.delete(entity.id);
    this.#entities.delete(entity.id);
    update.removed.set(entity, "left");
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

  /** @param {Reader} reader */
  #list(reader) {
    return readSlotList(reader).map((slot) => this.#held(slot));
  }

  /** @param {Reader} reader */
  #bitmap(reader) {
    return readSlotBitmap(reader).map((slot) => this.#held(slot));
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
