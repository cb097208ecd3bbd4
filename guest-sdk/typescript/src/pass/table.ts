// The guest's copy of one kind's table.

import { GameError } from "../errors";
import type { KindInfo } from "../kinds";
import { log } from "../log";
import * as raw from "../raw";
import { CALL_BYTES } from "../values/cells";
import { type Column, EncodedColumn, GAP_ROWS, type KeptRow, PlainColumn, ROW } from "./columns";

/** The field that stands for the ids in `columns.stale`. */
const IDS = 0xffff_ffff;

type Range = [field: number, start: number, end: number];

export class Table {
  /** The id is 0 where the entity was deleted in this tick. */
  readonly rows: KeptRow[] = [];
  /** The copy has every change up to this version. */
  private version = 0n;
  private readonly columns: Column[];
  private readonly encoded: EncodedColumn[];
  private readonly properties: PropertyDescriptorMap;
  /** The first refusal of this pass, and how many there were. */
  private refused: { first: string; count: number } | undefined;

  constructor(readonly kind: KindInfo) {
    this.columns = kind.fields.map((field) => {
      const isPlain = field.type.cells !== "encoded" || field.type.schema === "string";
      return isPlain ? new PlainColumn(field) : new EncodedColumn(field);
    });
    this.encoded = this.columns.filter((column) => column instanceof EncodedColumn);
    this.properties = {
      id: { value: 0, writable: true, enumerable: true },
      ...Object.fromEntries(this.columns.map(({ field, property }) => [field.key, property])),
    };
  }

  /** Reads what changed on the host. */
  catchUp(): void {
    const { rows } = this;
    const stale = raw.columns.stale(this.kind.id, this.version);
    if (stale.rows !== rows.length) {
      while (rows.length < stale.rows) {
        const row = Object.create(this.kind.of.prototype, this.properties);
        rows.push(Object.preventExtensions(Object.defineProperty(row, ROW, { value: rows.length })));
      }
      rows.length = stale.rows;
      for (const column of this.columns) column.resize(stale.rows);
    }
    if (stale.ranges.length > 0) for (const range of this.bridged(stale.ranges)) this.read(...range);
    this.version = stale.version;
  }

  /** Joins ranges that lie near one another, as those of a tick's commands do. */
  private bridged(triples: number[]): Range[] {
    const ranges: Range[] = [];
    for (let at = 0; at < triples.length; at += 3) {
      ranges.push([triples[at]!, triples[at + 1]!, triples[at + 1]! + triples[at + 2]!]);
    }
    const joined: Range[] = [];
    for (const range of ranges.sort((one, other) => one[0] - other[0] || one[1] - other[1])) {
      const last = joined.at(-1);
      const gap = this.columns[range[0]]?.field.type.cells === "encoded" ? 0 : GAP_ROWS;
      if (last?.[0] === range[0] && range[1] <= last[2] + gap) last[2] = Math.max(last[2], range[2]);
      else joined.push(range);
    }
    return joined;
  }

  private read(field: number, start: number, end: number): void {
    const { rows, kind } = this;
    if (field === IDS) {
      for (const id of raw.columns.ids(kind.id, start, end - start)) rows[start++]!.id = Number(id);
    } else {
      this.columns[field]!.load(rows, start, raw.columns.read(kind.id, field, start, end - start));
    }
  }

  /** Sends what these rows changed. `isCurrent` says that the copy has missed none of the host's changes. */
  save(from: number, to: number, isCurrent: boolean): void {
    if (from >= to) return;
    const { version } = this;
    for (const column of this.columns) {
      const runs = column.collect(this.rows, from, to);
      for (let at = 0; at < runs.length; at += 2) this.write(column, runs[at]!, runs[at + 1]!);
    }
    if (!isCurrent) this.version = version;
  }

  /** A run that is too large or is refused is halved, so that one bad value costs only its own cell. */
  private write(column: Column, from: number, to: number): void {
    const isOne = to - from === 1;
    try {
      const cells = column.pack(from, to);
      if (isOne || cells.val.byteLength <= CALL_BYTES) {
        this.version = raw.columns.write(this.kind.id, column.field.index, from, cells);
        return;
      }
    } catch (error) {
      if (!isOne && !(error instanceof GameError)) throw error;
      if (isOne) return this.refuse(column, from, error);
    }
    const middle = (from + to) >>> 1;
    this.write(column, from, middle);
    this.write(column, middle, to);
  }

  private refuse({ field }: Column, row: number, error: unknown): void {
    if (!(error instanceof GameError)) throw error;
    this.read(field.index, row, row + 1);
    const [id] = raw.columns.ids(this.kind.id, row, 1);
    if (id === 0n) return;
    const first = `${this.kind.name}.tick: \`${field.key}\` of entity ${id} keeps its old value: ${error.message}`;
    (this.refused ??= { first, count: 0 }).count++;
  }

  /** Takes back the encoded fields that a row's `tick` looked at. */
  close(row: number): void {
    for (const column of this.encoded) {
      try {
        column.close(row);
      } catch (error) {
        this.refuse(column, row, error);
      }
    }
  }

  undo(entity: KeptRow): void {
    for (const column of this.columns) column.undo(entity);
  }

  reportRefusals(): void {
    if (!this.refused) return;
    const { first, count } = this.refused;
    this.refused = undefined;
    log.error(count === 1 ? first : `${first} (the first of ${count} refused writes)`);
  }
}
