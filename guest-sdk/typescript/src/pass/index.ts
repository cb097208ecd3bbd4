// Runs `tick` over a kind at close to the speed of its columns.
//
// A copy of the kind's table stays in guest memory from tick to tick. Two rules keep it true:
//
// - Finished rows are saved before any call that could see or change them, so the host is behind only while
//   nobody looks.
// - After a row whose `tick` wrote through `world`, the copy catches up before the next row runs. So when a
//   later save returns the table's version, the copy has every change up to that version.

import { orElse } from "../errors";
import { report } from "../runtime/failures";
import { world } from "../world";
import { roomRandom } from "../world/room";
import { OPENED, scope, TELEPORTED, WROTE } from "../world/scope";
import { type KeptRow, ROW } from "./columns";
import type { Table } from "./table";

/** How many rows run between saves: few enough that they are still in the CPU's cache when saved. */
const BATCH_ROWS = 512;

export class Pass {
  /** The host has the rows before this one. */
  private saved = 0;

  constructor(private readonly table: Table) {}

  run(dt: number): void {
    const { table } = this;
    table.catchUp();
    roomRandom.seed();
    this.saved = 0;
    scope.saveFinished = () => this.saveUpTo((scope.held as KeptRow)[ROW]);
    for (let start = 0, count = table.rows.length; start < count; start += BATCH_ROWS) {
      const end = Math.min(count, start + BATCH_ROWS);
      this.runRows(start, end, dt);
      this.saveUpTo(end);
    }
    table.reportRefusals();
  }

  /** The hot loop. The interpreter reaches a local sooner than a module's variable. */
  private runRows(start: number, end: number, dt: number): void {
    const { rows } = this.table;
    const state = scope;
    const room = world;
    for (let row = start; row < end; row++) {
      const entity = rows[row]!;
      if (entity.id === 0) continue;
      state.held = entity;
      try {
        entity.tick!(room, dt);
      } catch (error) {
        report(`${this.table.kind.name}.tick of entity ${entity.id}`, error);
        this.table.undo(entity);
        state.effects &= WROTE;
      }
      if (state.effects !== 0) this.followUp(entity, row);
    }
  }

  private followUp(entity: KeptRow, row: number): void {
    const { table } = this;
    const { effects } = scope;
    scope.effects = 0;
    if (effects & OPENED) table.close(row);
    // If the position is refused, saving the row reports it.
    if (effects & TELEPORTED) orElse(() => table.kind.teleport(entity), undefined);
    if (effects & WROTE) {
      table.save(row, (this.saved = row + 1), false);
      table.catchUp();
    }
  }

  private saveUpTo(end: number): void {
    this.table.save(this.saved, end, true);
    this.saved = end;
  }
}
