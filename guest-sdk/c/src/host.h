// What the SDK's files share, of that which speaks to the host.
#pragma once

#include <tickhost/raw.h>

#include "core.h"

// The most bytes that one call carries, well under the host's default `max_call_bytes`.
enum { TH_CALL_BYTES = 1 << 20 };

typedef tickhost_game_types_value_t th_raw_value;
typedef tickhost_game_columns_cells_t th_raw_cells;

// Makes a call whose result the game may not want.
#define TH_RAW_OUT(out, function, ...) \
    TH_RAW(function, __VA_ARGS__ __VA_OPT__(, )(out) ? (out) : &(typeof(*(out))){})

#define TH_RAW_BYTES(bytes) (&(game_list_u8_t){(bytes).items, (bytes).count})
#define TH_RAW_VALUE(bytes) \
    (&(th_raw_value){TICKHOST_GAME_TYPES_VALUE_ENCODED, .val.encoded = {(bytes).items, (bytes).count}})
#define TH_RAW_VEC2(v) (&(tickhost_game_types_vec2_t){(v).x, (v).y})
#define TH_RAW_VEC3(v) (&(tickhost_game_types_vec3_t){(v).x, (v).y, (v).z})
// For a list whose items have the same layout on both sides.
#define TH_FROM_RAW_LIST(T, raw) ((T){(void *)(raw).ptr, (raw).len, 0})

static inline th_vec2 th_from_raw_vec2(tickhost_game_types_vec2_t v) { return th_v2(v.x, v.y); }
static inline th_vec3 th_from_raw_vec3(tickhost_game_types_vec3_t v) { return th_v3(v.x, v.y, v.z); }

// values.c

void th_from_raw_value(const th_raw_value *raw, const th_type *type, void *value);
// Both may share memory with what they are given.
th_raw_cells th_to_cells(const th_type *type, const void *values, size_t count);
void *th_from_cells(const th_raw_cells *cells, const th_type *type, size_t count);
// What they count for against the limit of a call.
size_t th_size_of_cells(const th_raw_cells *cells);

// pass.c

void th_run_pass(th_role *kind, float dt);
// Comes before each call whose answer depends on an entity's fields.
void th_before_read(void);
// Comes before each call that changes a table.
void th_before_write(void);

// entities.c

th_error th_before_write_to(th_id id);
th_error th_teleport_to(th_id id, const th_type *type, const void *position);

// calls.c

void th_enter(th_id current);
void th_leave(void);
// Calls the role's function with `payload`, and lends it the current entity if it has a target.
th_error th_run(const th_role *role, th_call call, const th_raw_value *payload);
// Lends the current entity to the role's function, and stores its changes if that succeeds.
th_error th_run_holding(const th_role *role, const th_role *kind, th_call call);
// Like `th_run`. `reply` is empty if the role declares none.
th_error th_run_for_reply(const th_role *role, th_call call, const th_raw_value *payload, th_bytes *reply);
th_error th_load_settings(void);
