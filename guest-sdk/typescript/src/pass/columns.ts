// One field of a table's copy: what the host holds, and which rows differ from that.

import type { Field } from "../fields";
import type { Row } from "../kinds";
import type * as raw from "../raw";
import { Reader, sameBytes, written } from "../values/bytes";
import { pack, type Packed, unpack } from "../values/cells";
import { decode, encode } from "../values/type";
import { OPENED, scope } from "../world/scope";

/** Sending this many unchanged numbers costs about as much as one more call. */
export const GAP_ROWS = 16;

/** An entity's place in its table. */
export const ROW = Symbol("row");

export type KeptRow = Row & { readonly [ROW]: number };

export interface Column {
  readonly field: Field;
  /** How rows have the field. */
  readonly property: PropertyDescriptor;
  resize(rows: number): void;
  /** Takes the host's cells, for the rows from `start` on. */
  load(rows: KeptRow[], start: number, cells: raw.Cells): void;
  /** Takes what these rows' `tick` changed. Returns where each run to write starts and ends. */
  collect(rows: KeptRow[], from: number, to: number): number[];
  pack(from: number, to: number): Packed;
  /** Drops a row's change that wasn't collected. */
  undo(entity: KeptRow): void;
}

/** For values that never change in place. They are plain properties, and a change shows in their identity. */
export class PlainColumn implements Column {
  readonly property = { value: undefined, writable: true, enumerable: true };
  private readonly kept: unknown[] = [];
  /** Makes a value what the host would give back. It leaves one of another type for `pack` to refuse. */
  private readonly settle: ((value: unknown) => unknown) | undefined;

  constructor(readonly field: Field) {
    const { schema, cells } = field.type;
    if (schema === "f32") this.settle = (value) => (typeof value === "number" ? Math.fround(value) : value);
    if (schema === "string")
      this.settle = (value) => (typeof value === "string" ? value.toWellFormed() : value);
    // An integer has no negative zero.
    if (cells === "s32s" || cells === "u32s") this.settle = (value) => (value === 0 ? 0 : value);
  }

  resize(rows: number): void {
    const { kept } = this;
    while (kept.length < rows) kept.push(undefined);
    kept.length = rows;
  }

  load(rows: KeptRow[], start: number, cells: raw.Cells): void {
    const { kept } = this;
    const { key, type } = this.field;
    const values = unpack(type, cells);
    for (let at = 0, count = values.length; at < count; at++, start++) {
      rows[start]![key] = kept[start] = values[at];
    }
  }

  collect(rows: KeptRow[], from: number, to: number): number[] {
    const { kept, settle } = this;
    const { key, type } = this.field;
    // Only numbers are sent along to bridge a gap: an untouched string never crosses.
    const gap = type.cells === "encoded" ? 0 : GAP_ROWS;
    const runs: number[] = [];
    let end = -GAP_ROWS - 1;
    for (let row = from; row < to; row++) {
      let value = rows[row]![key];
      // `===` takes the two zeros for one, and no NaN for another.
      if (value === kept[row] && (value !== 0 || 1 / value === 1 / (kept[row] as number))) continue;
      if (settle) rows[row]![key] = value = settle(value);
      if (typeof value !== "object" && Object.is(value, kept[row])) continue;
      kept[row] = value;
      if (row > end + gap) {
        if (end > 0) runs.push(end);
        runs.push(row);
      }
      end = row + 1;
    }
    if (end > 0) runs.push(end);
    return runs;
  }

  pack(from: number, to: number): Packed {
    return pack(this.field.type, this.kept.slice(from, to));
  }

  undo(entity: KeptRow): void {
    entity[this.field.key] = this.kept[entity[ROW]];
  }
}

/**
 * For lists, maps, structs, options and bytes. They are kept encoded, and decoded for a `tick` that looks at
 * them. So one that isn't used costs nothing, and no two rows or ticks ever share a part.
 */
export class EncodedColumn implements Column {
  readonly property: PropertyDescriptor;
  private readonly kept: Uint8Array[] = [];
  private runs: number[] = [];
  /** The value that the running `tick` has in hand. */
  private open: { value: unknown } | undefined;

  constructor(readonly field: Field) {
    const get = (entity: KeptRow) => {
      if (entity === scope.held && this.open) return this.open.value;
      const value = decode(field.type, this.kept[entity[ROW]]!);
      if (entity === scope.held) set(entity, value);
      return value;
    };
    const set = (entity: KeptRow, value: unknown) => {
      if (entity !== scope.held)
        throw new TypeError("an entity is used after its `tick`: keep its `id` instead");
      this.open = { value };
      scope.effects |= OPENED;
    };
    this.property = {
      enumerable: true,
      get(this: KeptRow) {
        return get(this);
      },
      set(this: KeptRow, value: unknown) {
        set(this, value);
      },
    };
  }

  resize(rows: number): void {
    if (rows < this.kept.length) this.kept.length = rows;
  }

  load(_rows: KeptRow[], start: number, cells: raw.Cells): void {
    const { decode } = this.field.type;
    for (const input = new Reader(cells.val as Uint8Array); !input.isEmpty;) {
      this.kept[start++] = input.taken(decode);
    }
  }

  /** Encodes what a `tick` that has just returned had in hand. It throws if that doesn't fit the type. */
  close(row: number): void {
    const { open, runs } = this;
    if (!open) return;
    this.open = undefined;
    const bytes = encode(this.field.type, open.value);
    if (sameBytes(bytes, this.kept[row]!)) return;
    this.kept[row] = bytes;
    if (runs.at(-1) === row) runs[runs.length - 1] = row + 1;
    else runs.push(row, row + 1);
  }

  collect(): number[] {
    const { runs } = this;
    this.runs = [];
    return runs;
  }

  pack(from: number, to: number): Packed {
    const val = written((out) => this.kept.slice(from, to).forEach((bytes) => out.append(bytes)));
    return { tag: "encoded", val };
  }

  undo(): void {
    this.open = undefined;
  }
}
