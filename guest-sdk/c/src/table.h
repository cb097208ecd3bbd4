// The instance's copy of one kind's table, which stays from tick to tick.
#pragma once

#include "host.h"

typedef struct {
    uint32_t field, row;
} th_place;

typedef struct th_table {
    const th_role *kind;
    // The copy has every change up to this version, but for the cells in `doubtful`.
    uint64_t version;
    uint32_t rows, capacity;
    // 0 where the entity was deleted in this tick.
    th_id *ids;
    th_kept_column *columns;
    // To read again when the pass is over.
    th_place *doubtful;
    size_t doubtful_count;
    // The first refusal of this pass, and how many there were.
    char refusal[400];
    uint32_t refusals;
} th_table;

#define TH_NO_ROW UINT32_MAX

th_table *th_new_table(const th_role *kind);
// Reads what changed on the host. `unsaved` is the one row whose changes the host doesn't have yet.
void th_catch_up(th_table *table, uint32_t unsaved);
// Sends the host the rows that have changed.
void th_save_rows(th_table *table);
// Saves the last rows, takes back what the host refused, and reports it.
void th_finish_pass(th_table *table);
