// Entities in bulk: a kind is a table, with a row per entity and a column per field.

import type { Entity, Id, Kind } from "../entity";
import { ErrorCode, GameError } from "../errors";
import type { Field, FieldName } from "../fields";
import type { KindInfo } from "../kinds";
import * as raw from "../raw";
import { kindOf } from "../registry";
import { CALL_BYTES, pack, type Packed, packNumbers, unpack } from "../values/cells";
import { Entities } from "./entities";
import { beforeRead, beforeWrite, beforeWriteTo, scope } from "./scope";

/** Some of a table's rows. The default is all of them. */
export interface Rows {
  start?: number;
  count?: number;
}

function read(kind: KindInfo, field: Field, { start = 0, count }: Rows): raw.Cells {
  beforeRead();
  return raw.columns.read(
    kind.id,
    field.index,
    start,
    count ?? Math.max(0, raw.columns.rows(kind.id) - start),
  );
}

/** `part` packs the values from one place up to another. */
function write(
  kind: KindInfo,
  field: Field,
  start: number,
  count: number,
  part: (from: number, to: number) => Packed,
) {
  const { held } = scope;
  if (held instanceof kind.of && raw.columns.ids(kind.id, start, count).includes(BigInt(held.id))) {
    beforeWriteTo(held.id);
  }
  beforeWrite();
  function send(from: number, to: number): void {
    const cells = part(from, to);
    const parts = Math.ceil(cells.val.byteLength / CALL_BYTES);
    if (parts <= 1 || to - from === 1)
      return void raw.columns.write(kind.id, field.index, start + from, cells);
    const rows = Math.ceil((to - from) / parts);
    for (; from < to; from += rows) send(from, Math.min(to, from + rows));
  }
  send(0, count);
}

function floatField(kind: KindInfo, key: string): Field {
  const field = kind.field(key);
  if (field.type.cells === "f32s" || field.type.cells === "f64s") return field;
  throw new TypeError(
    `${kind.name}.${key} is neither a float nor a vector: use \`column\` and \`setColumn\``,
  );
}

export class Columns extends Entities {
  /** A copy of each living entity of a kind, in row order. It costs one call per field. */
  all<E extends Entity>(kind: Kind<E>): Readonly<E>[] {
    const info = kindOf(kind);
    const rows = this.rowIds(kind).map((id) => info.blank(id));
    for (const field of info.fields) {
      const values = unpack(field.type, read(info, field, { count: rows.length }));
      for (let row = 0, { key } = field; row < values.length; row++) rows[row]![key] = values[row];
    }
    return rows.filter(({ id }) => id !== 0) as Entity[] as E[];
  }

  /**
   * The entity in each row. Rows don't move during a tick: a new entity takes a row at the end, and a deleted
   * one keeps its row, as 0, until the tick is over.
   */
  rowIds(kind: Kind): Id[] {
    const { id } = kindOf(kind);
    return raw.columns.ids(id, 0, raw.columns.rows(id)).map(Number);
  }

  /** One field of each row, in the order of `rowIds`. */
  column<E extends Entity, Key extends FieldName<E>>(kind: Kind<E>, key: Key, rows: Rows = {}): E[Key][] {
    const info = kindOf(kind);
    const field = info.field(key);
    return unpack(field.type, read(info, field, rows)) as E[Key][];
  }

  /**
   * Writes one field of the rows from `start` on, and skips deleted ones. Up to 1 MiB is written all or none.
   * More goes in parts, and those before a refused one stay written.
   */
  setColumn<E extends Entity, Key extends FieldName<E>>(
    kind: Kind<E>,
    key: Key,
    values: readonly E[Key][],
    start = 0,
  ): void {
    const info = kindOf(kind);
    const field = info.field(key);
    write(info, field, start, values.length, (from, to) => pack(field.type, values.slice(from, to)));
  }

  /** A column of floats or vectors as plain numbers, such as `x, y, x, y`. It is the fastest way to read one. */
  floats<E extends Entity>(kind: Kind<E>, key: FieldName<E>, rows: Rows = {}): number[] {
    const info = kindOf(kind);
    return read(info, floatField(info, key), rows).val as number[];
  }

  /** `setColumn`, for the numbers that `floats` gives. */
  setFloats<E extends Entity>(kind: Kind<E>, key: FieldName<E>, numbers: ArrayLike<number>, start = 0): void {
    const info = kindOf(kind);
    const field = floatField(info, key);
    const width = field.type.vector?.width ?? 1;
    if (numbers.length % width !== 0) {
      throw new GameError(`${info.name}.${key} takes ${width} numbers a row`, ErrorCode.wrongType);
    }
    const { tag, val } = packNumbers(field.type, numbers);
    write(info, field, start, numbers.length / width, (from, to) => {
      return { tag, val: (val as Float32Array).subarray(from * width, to * width) } as Packed;
    });
  }
}
