// The inner loop of `tick`. It is compiled with the game, so that the game's function is inlined into it,
// and a field that it never touches costs nothing. `src/pass.c` has the rest.
#pragma once

#include "describe.h"

// The instance's copy of one field of a kind.
typedef struct {
    // A number or a vector for each row, a `th_text` of its own, or else its encoding as `th_bytes`.
    void *cells;
    // The changed rows that the next change may extend. `end` is 0 when there are none.
    uint32_t start, end;
    const th_type *type;
    // Earlier runs, as pairs of start and end.
    uint32_t *runs;
    size_t run_count, run_capacity;
} th_kept_column;

// Sending this many unchanged numbers costs about as much as one more call.
enum { TH_GAP_ROWS = 64 };

void th_start_run(th_kept_column *column, uint32_t row);
void th_load_encoded(const th_kept_column *column, uint32_t row, void *value);
void th_store_encoded(th_kept_column *column, uint32_t row, const void *value);

TH_INLINE void th_mark_changed(th_kept_column *column, uint32_t row, uint32_t gap) {
    if (__builtin_expect(column->end == 0 || row > column->end + gap, 0)) th_start_run(column, row);
    column->end = row + 1;
}

// Each call gets a copy, so that the entity itself can stay in registers.
#define TH_LOAD_FIELD(T, Type, member, ...)                                           \
    if (th_schema_type_##Type.sort <= TH_SORT_TEXT) {                                 \
        th_self.member = ((Type *)th_columns[th_field_##T##_##member].cells)[th_row]; \
    } else {                                                                          \
        Type th_copy;                                                                 \
        th_load_encoded(&th_columns[th_field_##T##_##member], th_row, &th_copy);      \
        th_self.member = th_copy;                                                     \
    }

// A kept text is const, so it is the same for as long as its pointer is. A vec3 has four bytes of padding.
#define TH_STORE_FIELD(T, Type, member, ...)                                                     \
    if (th_schema_type_##Type.sort > TH_SORT_TEXT ||                                             \
        __builtin_memcmp(&th_before->member, &th_after->member,                                  \
                         th_schema_type_##Type.sort == TH_SORT_VEC3 ? 12 : sizeof(Type)) != 0) { \
        th_kept_column *th_column = &th_columns[th_field_##T##_##member];                        \
        if (TH_IS_FLAT(th_schema_type_##Type.sort)) {                                            \
            ((Type *)th_column->cells)[th_row] = th_after->member;                               \
            th_mark_changed(th_column, th_row, TH_GAP_ROWS);                                     \
        } else {                                                                                 \
            Type th_copy = th_after->member;                                                     \
            th_store_encoded(th_column, th_row, &th_copy);                                       \
        }                                                                                        \
    }

#define TH_UNCHECKED __attribute__((no_sanitize("null")))

#define TH_ROW_FUNCTIONS(T, ...)                                                            \
    TH_UNCHECKED TH_INLINE T th_load_##T([[maybe_unused]] const th_kept_column *th_columns, \
                                         [[maybe_unused]] uint32_t th_row) {                \
        T th_self = {};                                                                     \
        TH_FOR_FIELDS(TH_LOAD_FIELD, T, __VA_ARGS__)                                        \
        return th_self;                                                                     \
    }                                                                                       \
    TH_UNCHECKED TH_INLINE void th_store_##T(                                               \
        [[maybe_unused]] th_kept_column *th_columns, [[maybe_unused]] uint32_t th_row,      \
        [[maybe_unused]] const T *th_before, [[maybe_unused]] const T *th_after) {          \
        TH_FOR_FIELDS(TH_STORE_FIELD, T, __VA_ARGS__)                                       \
    }

// Runs rows up to `end`. Returns the first that needs care, or `end`.
typedef uint32_t th_row_loop(th_kept_column *columns, const th_id *ids, uint32_t row, uint32_t end, float dt);

#define TH_ROW_LOOP(T, function)                                                                      \
    TH_UNCHECKED static uint32_t th_rows_of_##T(th_kept_column *th_columns, const th_id *th_row_id,   \
                                                uint32_t th_row, uint32_t th_end, float th_seconds) { \
        for (; function && th_row < th_end; th_row++) {                                               \
            if (!th_row_id[th_row]) continue;                                                         \
            th_hook.current = th_row_id[th_row];                                                      \
            T th_before = th_load_##T(th_columns, th_row), th_after = th_before;                      \
            function(&th_after, th_seconds);                                                          \
            th_store_##T(th_columns, th_row, &th_before, &th_after);                                  \
            if (th_hook.needs_care) return th_row;                                                    \
        }                                                                                             \
        return th_end;                                                                                \
    }
