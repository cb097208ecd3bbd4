// Entities, one at a time and by columns. A dead id, or one of another kind, is an error, so an id from a
// client is safe to use.
//
// While a hook has an entity in hand, these calls show it as it was and refuse writes to its fields. It can
// be deleted; its last changes are then lost.
//
// These take any `Kind`. `owner` may be 0, and `id` and `ids` may be null. `th_create_many` creates all or
// none, and `th_all` gives copies of the living, in row order.
//
//     th_error th_create(Kind entity, th_id *id);
//     th_error th_create_owned(th_session owner, Kind entity, th_id *id);
//     th_error th_create_many(th_session owner, const Kind *all, size_t count, th_id ids[count]);
//     th_error th_create_with_id(th_id id, th_session owner, Kind entity);
//     th_error th_get(th_id id, Kind *entity);
//     th_error th_set(th_id id, Kind entity);
//     th_error th_all(Kind **all, th_id **ids, size_t *count);
#pragma once

#include "types.h"

// The entity that this `tick`, kind's hook, command, timer or migration is for, or 0.
TH_INLINE th_id th_current(void) { return th_hook.current; }

// Makes the move of the entity in hand a jump, which clients don't interpolate.
TH_INLINE void th_mark_teleport(void) { th_hook.teleported = th_hook.needs_care = true; }

// An entity with its kind's `defaults`. A plain `(Kind){...}` has zeros in their place.
#define th_defaults(Kind) (*(const Kind *)th_kind_role_##Kind.defaults)

// The number that contacts and hits know a kind by.
#define th_kind_id(Kind) (+th_kind_role_##Kind.id)

bool th_exists(th_id id);
// Whether the entity is alive and of this kind.
#define th_is(id, Kind) th_is_of_kind(id, &th_kind_role_##Kind)
#define th_count(Kind) th_count_kind(&th_kind_role_##Kind)
// A `th_id_list` of the living, in row order.
#define th_ids(Kind) th_ids_of_kind(&th_kind_role_##Kind)

// One field: `th_get_field(id, Player, health, &health)` and `th_set_field(id, Player, health, 100)`.
#define th_get_field(id, Kind, field, value) \
    th_read_field(id, TH_FIELD_OF(Kind, field), (void *)(TH_TYPE_OF(Kind, field) *){value})
#define th_set_field(id, Kind, field, ...) \
    th_write_field(id, TH_FIELD_OF(Kind, field), (const void *)(TH_TYPE_OF(Kind, field)[]){__VA_ARGS__})

// Sets the position as a jump.
TH_OVERLOAD th_error th_teleport(th_id id, th_vec2 position);
TH_OVERLOAD th_error th_teleport(th_id id, th_vec3 position);

th_error th_delete(th_id id);
// Deletes those that exist, and returns how many did.
size_t th_delete_many(const th_id *ids, size_t count);

// Sets an id aside for `th_create_with_id`, so that entities can refer to one another.
th_error th_reserve_id(th_id *id);
// Makes sure that no id below `next` is handed out from now on.
th_error th_raise_id_counter(th_id next);

th_error th_owner(th_id id, th_session *owner);
th_error th_set_owner(th_id id, th_session owner);
// What a session owns, by rising id: of one kind, and of any.
#define th_owned_by(session, Kind, ids) th_owned_of_kind(session, &th_kind_role_##Kind, ids)
#define th_all_owned_by(session, ids) th_owned_of_kind(session, nullptr, ids)

// A `th_id_list` with the entity in each row of a kind's table. Rows don't move during a tick: a new entity
// takes one at the end, and a deleted one keeps its row, with the id 0.
#define th_row_ids(Kind) th_row_ids_of_kind(&th_kind_role_##Kind)

// An array with one field of each row: `th_column(Player, at, &places, &count)`.
#define th_column(Kind, field, values, count) \
    th_read_whole_column(TH_FIELD_OF(Kind, field), (void *)(TH_TYPE_OF(Kind, field) **){values}, count)
#define th_column_range(Kind, field, start, count, values) \
    th_read_column(TH_FIELD_OF(Kind, field), start, count, (void *)(TH_TYPE_OF(Kind, field) **){values})

// Writes the rows from `start` on, but for deleted ones. Up to 1 MiB is written all or none.
#define th_set_column(Kind, field, start, values, count) \
    th_write_column(TH_FIELD_OF(Kind, field), start,     \
                    (const void *)(const TH_TYPE_OF(Kind, field) *){values}, count)

// What the macros above call.
#define TH_FIELD_OF(Kind, field) &th_kind_role_##Kind, th_field_##Kind##_##field
#define TH_TYPE_OF(Kind, field) typeof((Kind){}.field)
bool th_is_of_kind(th_id id, const th_role *kind);
size_t th_count_kind(const th_role *kind);
th_id_list th_ids_of_kind(const th_role *kind);
th_id_list th_row_ids_of_kind(const th_role *kind);
th_error th_owned_of_kind(th_session session, const th_role *kind, th_id_list *ids);
th_error th_read_field(th_id id, const th_role *kind, uint32_t field, void *value);
th_error th_write_field(th_id id, const th_role *kind, uint32_t field, const void *value);
th_error th_read_column(const th_role *kind, uint32_t field, size_t start, size_t count, void *values);
th_error th_read_whole_column(const th_role *kind, uint32_t field, void *values, size_t *count);
th_error th_write_column(const th_role *kind, uint32_t field, size_t start, const void *values, size_t count);
