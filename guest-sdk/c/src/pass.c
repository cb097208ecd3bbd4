// Runs `tick` over a kind at the speed of its columns. Two rules keep the instance's copy of the table true:
//
// - Finished rows are saved before any call that could see or change them, so the host is behind only while
//   nobody looks.
// - After a row whose `tick` wrote through the SDK, the copy catches up before anything else is saved. So
//   when a save returns the table's version, the copy has every change up to that version.

#include "table.h"

// How many rows run between saves: few enough that they are still in the CPU's cache when saved.
enum { BATCH_ROWS = 4096 };

static th_table *running;

void th_before_read(void) {
    if (running) th_save_rows(running);
}

void th_before_write(void) {
    th_before_read();
    th_hook.wrote = th_hook.needs_care = true;
}

void th_before_raw(void) { th_before_write(); }

static void follow_up(th_table *table, uint32_t row) {
    if (th_hook.wrote) th_catch_up(table, row);
    const th_field *position = th_hook.teleported ? th_position_of(table->kind) : nullptr;
    if (position) {
        const th_kept_column *column = &table->columns[position - table->kind->type->fields];
        // If the position is refused, saving the row reports it.
        (void)th_teleport_to(table->ids[row], column->type, th_at(column->cells, row * column->type->size));
    }
}

void th_run_pass(th_role *kind, float dt) {
    if (!kind->table) kind->table = th_new_table(kind);
    th_table *table = running = kind->table;
    th_mark mark = th_mark_memory();
    th_catch_up(table, TH_NO_ROW);
    th_seed_random();
    th_hook.is_held = true;
    for (uint32_t row = 0, rows = table->rows; row < rows;) {
        uint32_t end = rows - row > BATCH_ROWS ? row + BATCH_ROWS : rows;
        while (row < end) {
            th_release(mark);
            th_hook.needs_care = th_hook.wrote = th_hook.teleported = false;
            row = kind->rows(table->columns, table->ids, row, end, dt);
            if (row < end) follow_up(table, row++);
        }
        th_save_rows(table);
    }
    th_finish_pass(table);
    running = nullptr;
}
