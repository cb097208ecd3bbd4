#include "table.h"

#include <inttypes.h>
#include <stdio.h>

// The field that stands for the ids in `columns.stale`.
#define IDS UINT32_MAX

typedef struct {
    uint32_t field, start, count;
} range;

static size_t cell_size(const th_type *type) {
    return type->sort <= TH_SORT_TEXT ? type->size : sizeof(th_bytes);
}

static void *cell_at(const th_kept_column *column, uint32_t row) {
    return th_at(column->cells, row * cell_size(column->type));
}

// The block of a cell that isn't flat: a text, or the `items` that `th_bytes` starts with.
static void *block_at(const th_kept_column *column, uint32_t row) { return *(void **)cell_at(column, row); }

// Replaces a cell that isn't flat. The caller frees the old one.
static void keep(th_kept_column *column, uint32_t row, const void *bytes, size_t size) {
    void *block = memcpy(th_resize(nullptr, 1, size), bytes, size);
    if (column->type->sort == TH_SORT_TEXT) {
        *(th_text *)cell_at(column, row) = block;
    } else {
        *(th_bytes *)cell_at(column, row) = (th_bytes){block, size, 0};
    }
}

void th_start_run(th_kept_column *column, uint32_t row) {
    if (column->end != 0) {
        if (column->run_count == column->run_capacity) {
            column->run_capacity = 2 * column->run_capacity + 16;
            column->runs = th_resize(column->runs, column->run_capacity, sizeof *column->runs);
        }
        column->runs[column->run_count++] = column->start;
        column->runs[column->run_count++] = column->end;
    }
    column->start = row;
}

void th_load_encoded(const th_kept_column *column, uint32_t row, void *value) {
    const th_bytes *bytes = cell_at(column, row);
    th_decode_all(bytes->items, bytes->count, column->type, value);
}

void th_store_encoded(th_kept_column *column, uint32_t row, const void *value) {
    void *old = block_at(column, row);
    if (column->type->sort == TH_SORT_TEXT) {
        // As the host will hold it, so that a new instance would see the same.
        th_text text = th_text_of(th_utf8_of(*(const th_text *)value));
        if (strcmp(text, old) == 0) return;
        keep(column, row, text, strlen(text) + 1);
    } else {
        th_bytes after = th_encoded(column->type, value), *before = cell_at(column, row);
        if (after.count == before->count && memcmp(after.items, old, after.count) == 0) return;
        keep(column, row, after.items, after.count);
    }
    // Another field that is still to be stored may point to it.
    th_free_later(old);
    // Only numbers are sent along to bridge a gap: an untouched text never crosses.
    th_mark_changed(column, row, 0);
}

th_table *th_new_table(const th_role *kind) {
    th_table *table = th_resize(nullptr, 1, sizeof *table);
    *table =
        (th_table){.kind = kind, .columns = th_resize(nullptr, kind->type->count, sizeof(th_kept_column))};
    for (uint32_t i = 0; i < kind->type->count; i++) {
        table->columns[i] = (th_kept_column){.type = kind->type->fields[i].type};
    }
    return table;
}

static void resize(th_table *table, uint32_t rows) {
    bool grows = rows > table->capacity;
    if (grows) {
        table->capacity = rows + rows / 2;
        table->ids = th_resize(table->ids, table->capacity, sizeof(th_id));
    }
    for (uint32_t row = table->rows; row < rows; row++) table->ids[row] = 0;
    for (th_kept_column *column = table->columns; column < table->columns + table->kind->type->count;
         column++) {
        size_t size = cell_size(column->type);
        if (grows) column->cells = th_resize(column->cells, table->capacity, size);
        if (rows > table->rows) memset(cell_at(column, table->rows), 0, (rows - table->rows) * size);
        if (TH_IS_FLAT(column->type->sort)) continue;
        for (uint32_t row = rows; row < table->rows; row++) free(block_at(column, row));
    }
    table->rows = rows;
}

static void take_cells(th_kept_column *column, uint32_t start, uint32_t count, const th_raw_cells *cells) {
    const th_type *type = column->type;
    if (TH_IS_FLAT(type->sort)) {
        memcpy(cell_at(column, start), th_from_cells(cells, type, count), count * type->size);
        return;
    }
    th_reader in = {cells->val.encoded.ptr, cells->val.encoded.ptr + cells->val.encoded.len};
    void *value = th_reserve(1, type->size);
    th_mark mark = th_mark_memory();
    for (uint32_t row = start; row < start + count; row++) {
        const uint8_t *first = in.next;
        th_decode(&in, type, value);
        free(block_at(column, row));
        if (type->sort == TH_SORT_TEXT) {
            keep(column, row, *(th_text *)value, strlen(*(th_text *)value) + 1);
        } else {
            keep(column, row, first, (size_t)(in.next - first));
        }
        th_release(mark);
    }
}

// With part of a table unread, no result could be right. So an error is a panic, which undoes the tick.
static void read_rows(th_table *table, uint32_t field, uint32_t start, uint32_t end) {
    if (start == end) return;
    th_mark mark = th_mark_memory();
    if (field == IDS) {
        tickhost_game_columns_list_entity_id_t ids;
        TH_MUST(TH_RAW(tickhost_game_columns_ids, table->kind->id, start, end - start, &ids));
        memcpy(table->ids + start, ids.ptr, ids.len * sizeof(th_id));
    } else {
        th_raw_cells cells;
        TH_MUST(TH_RAW(tickhost_game_columns_read, table->kind->id, field, start, end - start, &cells));
        take_cells(&table->columns[field], start, end - start, &cells);
    }
    th_release(mark);
}

static void doubt(th_table *table, uint32_t field, uint32_t row) {
    size_t count = table->doubtful_count++;
    // It is full at each power of two.
    if ((count & (count - 1)) == 0)
        table->doubtful = th_resize(table->doubtful, 2 * count + 1, sizeof(th_place));
    table->doubtful[count] = (th_place){field, row};
}

static int compare_ranges(const void *one, const void *other) {
    const range *a = one, *b = other;
    if (a->field != b->field) return a->field < b->field ? -1 : 1;
    return (a->start > b->start) - (a->start < b->start);
}

void th_catch_up(th_table *table, uint32_t unsaved) {
    tickhost_game_columns_staleness_t stale;
    TH_MUST(TH_RAW(tickhost_game_columns_stale, table->kind->id, table->version, &stale));
    resize(table, stale.rows);
    range *next = (range *)stale.ranges.ptr, *last = next + stale.ranges.len / 3;
    qsort(next, stale.ranges.len / 3, sizeof *next, compare_ranges);
    while (next < last) {
        uint32_t field = next->field, start = next->start, end = start;
        // Ranges of numbers that lie near one another, as those of a tick's commands do, are read as one.
        uint32_t gap = field == IDS || TH_IS_FLAT(table->columns[field].type->sort) ? TH_GAP_ROWS : 0;
        for (; next < last && next->field == field && next->start <= end + gap; next++) {
            if (next->start + next->count > end) end = next->start + next->count;
        }
        if (field != IDS && unsaved >= start && unsaved < end) {
            read_rows(table, field, start, unsaved);
            doubt(table, field, unsaved);
            start = unsaved + 1;
        }
        read_rows(table, field, start, end);
    }
    table->version = stale.version;
}

static th_raw_cells gather(const th_kept_column *column, uint32_t start, uint32_t end) {
    if (column->type->sort <= TH_SORT_TEXT)
        return th_to_cells(column->type, cell_at(column, start), end - start);
    th_bytes out = {};
    for (const th_bytes *cell = cell_at(column, start); cell != cell_at(column, end); cell++) {
        th_append(&out, cell->items, cell->count);
    }
    return (th_raw_cells){TICKHOST_GAME_COLUMNS_CELLS_ENCODED, .val.encoded = {out.items, out.count}};
}

static void note_refusal(th_table *table, uint32_t field, uint32_t row, th_text reason) {
    doubt(table, field, row);
    if (table->ids[row] == 0 || table->refusals++ > 0) return;
    (void)snprintf(table->refusal, sizeof table->refusal,
                   "%s.tick: `%s` of entity %" PRIu64 " keeps its old value: %s", table->kind->name,
                   table->kind->type->fields[field].name, table->ids[row], reason);
}

// A run that is too large or is refused is halved, so that one bad value costs only its own cell.
static void write_rows(th_table *table, uint32_t field, uint32_t start, uint32_t end) {
    th_mark mark = th_mark_memory();
    th_raw_cells cells = gather(&table->columns[field], start, end);
    bool is_done = end - start == 1;
    if (is_done || th_size_of_cells(&cells) <= TH_CALL_BYTES) {
        th_error error =
            TH_RAW(tickhost_game_columns_write, table->kind->id, field, start, &cells, &table->version);
        if (error && is_done) note_refusal(table, field, start, error->message);
        is_done |= !error;
    }
    th_release(mark);
    if (is_done) return;
    uint32_t middle = start + (end - start) / 2;
    write_rows(table, field, start, middle);
    write_rows(table, field, middle, end);
}

void th_save_rows(th_table *table) {
    for (uint32_t field = 0; field < table->kind->type->count; field++) {
        th_kept_column *column = &table->columns[field];
        for (size_t i = 0; i < column->run_count; i += 2)
            write_rows(table, field, column->runs[i], column->runs[i + 1]);
        if (column->end != 0) write_rows(table, field, column->start, column->end);
        column->run_count = column->end = 0;
    }
}

void th_finish_pass(th_table *table) {
    th_save_rows(table);
    for (size_t i = 0; i < table->doubtful_count; i++) {
        read_rows(table, table->doubtful[i].field, table->doubtful[i].row, table->doubtful[i].row + 1);
    }
    if (table->refusals == 1) th_log(TH_ERROR, "%s", table->refusal);
    if (table->refusals > 1)
        th_log(TH_ERROR, "%s (the first of %u refused writes)", table->refusal, table->refusals);
    table->doubtful_count = table->refusals = 0;
}
