// Entities in bulk: a kind is a table, with a row per entity and a column per field.

#include "host.h"

static uint32_t count_rows(const th_role *kind) {
    uint32_t rows;
    TH_MUST(TH_RAW(tickhost_game_columns_rows, kind->id, &rows));
    return rows;
}

th_id_list th_row_ids_of_kind(const th_role *kind) {
    tickhost_game_columns_list_entity_id_t ids;
    TH_MUST(TH_RAW(tickhost_game_columns_ids, kind->id, 0, count_rows(kind), &ids));
    return TH_FROM_RAW_LIST(th_id_list, ids);
}

th_error th_read_column(const th_role *kind, uint32_t field, size_t start, size_t count, void *values) {
    th_before_read();
    th_raw_cells cells;
    TH_TRY(TH_RAW(tickhost_game_columns_read, kind->id, field, start, count, &cells));
    void *array = th_from_cells(&cells, kind->type->fields[field].type, count);
    memcpy(values, (const void *)&array, sizeof array);
    return TH_OK;
}

th_error th_read_whole_column(const th_role *kind, uint32_t field, void *values, size_t *count) {
    size_t rows = count_rows(kind);
    TH_TRY(th_read_column(kind, field, 0, rows, values));
    if (count) *count = rows;
    return TH_OK;
}

static th_error write_in_parts(const th_role *kind, uint32_t field, size_t start, const void *values,
                               size_t count) {
    const th_type *type = kind->type->fields[field].type;
    th_raw_cells cells = th_to_cells(type, values, count);
    size_t parts = (th_size_of_cells(&cells) + TH_CALL_BYTES - 1) / TH_CALL_BYTES;
    if (parts <= 1 || count == 1) {
        return TH_RAW(tickhost_game_columns_write, kind->id, field, start, &cells, &(uint64_t){});
    }
    size_t most = (count + parts - 1) / parts;
    for (size_t done = 0; done < count; done += most) {
        size_t rows = count - done < most ? count - done : most;
        TH_TRY(write_in_parts(kind, field, start + done, th_at(values, done * type->size), rows));
    }
    return TH_OK;
}

th_error th_write_column(const th_role *kind, uint32_t field, size_t start, const void *values,
                         size_t count) {
    if (th_hook.is_held && th_is_of_kind(th_hook.current, kind)) {
        tickhost_game_columns_list_entity_id_t ids;
        TH_TRY(TH_RAW(tickhost_game_columns_ids, kind->id, start, count, &ids));
        for (size_t i = 0; i < ids.len; i++) {
            if (ids.ptr[i] == th_hook.current) return th_before_write_to(th_hook.current);
        }
    }
    th_before_write();
    return write_in_parts(kind, field, start, values, count);
}

th_error th_get_rows(const th_role *kind, void *rows, th_id **ids, size_t *count) {
    const th_type *type = kind->type;
    th_id_list all = th_row_ids_of_kind(kind);
    uint8_t *array = th_reserve(all.count, type->size);
    for (uint32_t i = 0; i < type->count; i++) {
        size_t size = type->fields[i].type->size;
        uint8_t *column, *to = array + type->fields[i].offset;
        TH_TRY(th_read_column(kind, i, 0, all.count, (void *)&column));
        for (size_t row = 0; row < all.count; row++) {
            if (all.items[row] == 0) continue;
            memcpy(to, column + row * size, size);
            to += type->size;
        }
    }
    *count = 0;
    TH_EACH(id, all) {
        if (*id) all.items[(*count)++] = *id;
    }
    if (ids) *ids = all.items;
    memcpy(rows, (const void *)&array, sizeof array);
    return TH_OK;
}
