// Entities, one at a time or in batches.

import type { Entity, Id, Kind } from "../entity";
import { within } from "../errors";
import type { FieldName, Fields } from "../fields";
import type { Row } from "../kinds";
import * as raw from "../raw";
import { kindOf } from "../registry";
import { optionalSession, Session } from "../session";
import { written } from "../values/bytes";
import { CALL_BYTES } from "../values/cells";
import { fromRaw, toRaw } from "../values/type";
import { Vec3, type Vector } from "../vectors";
import { beforeRead, beforeWrite, beforeWriteTo, currentId, scope, TELEPORTED } from "./scope";

export interface Owned {
  /** It always sees the entity, and can aim commands at it. */
  owner?: Session | undefined;
}

const IDS_PER_CALL = CALL_BYTES / 8;

function ownerId({ owner }: Owned): bigint {
  return BigInt(owner?.id ?? 0);
}

export class Entities {
  /** The entity that this hook, command, timer or migration is for, or 0. */
  get current(): Id {
    return currentId();
  }

  /** Fields that are left out take their defaults. An `id` must be reserved, or beyond the counter. */
  create<E extends Entity>(kind: Kind<E>, fields: Fields<E> = {}, options: Owned & { id?: Id } = {}): Id {
    const info = kindOf(kind);
    const row = written((out) => info.write(out, fields, true));
    beforeWrite();
    if (options.id === undefined) return Number(raw.entities.createMany(info.id, ownerId(options), 1, row));
    const whole = info.decode(options.id, row);
    const values = info.fields.map(({ index, key, type }): [number, raw.Value] => [
      index,
      toRaw(type, whole[key]),
    ]);
    raw.entities.createWithId(BigInt(options.id), info.id, ownerId(options), values);
    return options.id;
  }

  /** Creates entities with one call per MiB. If any is refused, those made so far are deleted again. */
  createMany<E extends Entity>(kind: Kind<E>, entities: readonly Fields<E>[], options: Owned = {}): Id[] {
    const info = kindOf(kind);
    const ids: Id[] = [];
    beforeWrite();
    try {
      while (ids.length < entities.length) {
        let next = ids.length;
        const rows = written((out) => {
          const limit = out.length + CALL_BYTES;
          while (next < entities.length && out.length < limit) info.write(out, entities[next++]!, true);
        });
        let id = Number(raw.entities.createMany(info.id, ownerId(options), next - ids.length, rows));
        while (ids.length < next) ids.push(id++);
      }
    } catch (error) {
      this.deleteMany(ids);
      throw error;
    }
    return ids;
  }

  /** Sets an id aside for `create`, so that entities can refer to one another. */
  reserveId(): Id {
    return Number(raw.entities.reserveId());
  }

  /** Makes sure that no id below `next` is handed out from now on. */
  raiseIdCounter(next: Id): void {
    raw.entities.raiseIdCounter(BigInt(next));
  }

  /** A copy of the whole entity. To change the entity, use `set` or `update`. */
  get<E extends Entity>(kind: Kind<E>, id: Id): Readonly<E> {
    beforeRead();
    return kindOf(kind).load(id) as Entity as E;
  }

  getField<E extends Entity, Key extends FieldName<E>>(kind: Kind<E>, id: Id, key: Key): E[Key] {
    const info = kindOf(kind);
    const { index, type } = info.field(key);
    info.check(id);
    beforeRead();
    return fromRaw(type, raw.entities.get(BigInt(id), index)) as E[Key];
  }

  /** Writes some fields, all or none, as in `world.set(Player, id, { health: 100 })`. */
  set<E extends Entity>(kind: Kind<E>, id: Id, fields: Fields<E>): void {
    const entries = Object.entries(fields);
    if (entries.length !== 1) return void this.update(kind, id, (entity) => Object.assign(entity, fields));
    const info = kindOf(kind);
    const [key, value] = entries[0]!;
    const { index, type } = info.field(key);
    beforeWriteTo(id);
    info.check(id);
    try {
      raw.entities.set(BigInt(id), index, toRaw(type, value));
    } catch (error) {
      throw within(`${info.name}.${key}`, error);
    }
  }

  /** Stores what `change` does to a copy of the entity, and returns what it returns. */
  update<E extends Entity, R>(kind: Kind<E>, id: Id, change: (entity: E) => R): R {
    const info = kindOf(kind);
    beforeWriteTo(id);
    const row: Row = info.load(id);
    const result = change(row as Entity as E);
    raw.entities.setAll(BigInt(id), info.id, info.encode(row));
    return result;
  }

  /** Sets the position as a jump, which clients don't interpolate. */
  teleport(id: Id, position: Vector): void {
    beforeWriteTo(id);
    const value: raw.Value =
      position instanceof Vec3 ? { tag: "vec3", val: position } : { tag: "vec2", val: position };
    raw.entities.teleport(BigInt(id), value);
  }

  /** Makes the move of the entity that this hook has in hand a jump. */
  markTeleport(): void {
    scope.effects |= TELEPORTED;
  }

  delete(id: Id): void {
    beforeWrite();
    raw.entities.delete(BigInt(id));
  }

  /** Deletes those that exist, and returns how many did. */
  deleteMany(ids: readonly Id[]): number {
    beforeWrite();
    let count = 0;
    for (let start = 0; start < ids.length; start += IDS_PER_CALL) {
      count += raw.entities.deleteMany(ids.slice(start, start + IDS_PER_CALL).map(BigInt));
    }
    return count;
  }

  exists(id: Id): boolean {
    return raw.entities.kindOf(BigInt(id)) !== undefined;
  }

  /** Whether the entity is alive and of this kind. Ask before you trust an id from a client. */
  is(kind: Kind, id: Id): boolean {
    return raw.entities.kindOf(BigInt(id)) === kindOf(kind).id;
  }

  /** The living entities of a kind, in row order. */
  ids(kind: Kind): Id[] {
    return raw.entities.ofKind(kindOf(kind).id).map(Number);
  }

  count(kind: Kind): number {
    return raw.entities.count(kindOf(kind).id);
  }

  owner(id: Id): Session | undefined {
    return optionalSession(raw.entities.owner(BigInt(id)));
  }

  setOwner(id: Id, owner: Session | undefined): void {
    raw.entities.setOwner(BigInt(id), ownerId({ owner }));
  }

  /** What a session owns, of one kind or of any, by rising id. */
  ownedBy(session: Session, kind?: Kind): Id[] {
    const ids = raw.entities.ownedBy(BigInt(session.id)).map(Number);
    return kind ? ids.filter((id) => this.is(kind, id)) : ids;
  }

  /** Shows the entity only to its owner and to sessions in `group`. Everyone is in group 0, the default. */
  setGroup(id: Id, group: number): void {
    raw.interest.setGroup(BigInt(id), group);
  }

  group(id: Id): number {
    return raw.interest.group(BigInt(id));
  }

  /** The sessions that saw the entity at the end of the last tick, by rising id. */
  viewers(id: Id): Session[] {
    return raw.interest.viewers(BigInt(id)).map(Session.of);
  }

  /**
   * Runs calls to `raw` that read or write entities. Within a `tick` they must be in here to see the entities
   * that ran before, and must leave the current entity's fields alone.
   */
  withRaw<R>(calls: () => R): R {
    beforeWrite();
    return calls();
  }
}
