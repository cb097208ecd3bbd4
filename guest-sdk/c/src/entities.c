// Entities, one at a time or in batches.

#include <inttypes.h>

#include "host.h"

th_error th_before_write_to(th_id id) {
    if (th_hook.is_held && id == th_hook.current) {
        return th_refuse_with(
            TH_DENIED, "entity %" PRIu64 " is in this hook's hands: change it through the hook's pointer",
            id);
    }
    th_before_write();
    return TH_OK;
}

// The host knows a field only by its number, which means another field in another kind.
static th_error check_kind(th_id id, const th_role *kind) {
    uint32_t found;
    if (!tickhost_game_entities_kind_of(id, &found) || found == kind->id) return TH_OK;
    return th_refuse_with(TH_WRONG_TYPE, "entity %" PRIu64 " is not a %s", id, kind->name);
}

th_error th_create_rows(const th_role *kind, th_session owner, const void *rows, size_t count, th_id *ids) {
    th_before_write();
    const th_type *type = kind->type;
    th_id *made = th_reserve(count, sizeof *made);
    void *row = th_reserve(1, type->size);
    th_bytes bytes = {};
    for (size_t sent = 0, next = 0; next < count;) {
        memcpy(row, th_at(rows, next++ * type->size), type->size);
        th_fill_rotations(type, row);
        th_encode(&bytes, type, row);
        if (bytes.count < TH_CALL_BYTES && next < count) continue;
        th_id first;
        th_error error = TH_RAW(tickhost_game_entities_create_many, kind->id, owner, next - sent,
                                TH_RAW_BYTES(bytes), &first);
        if (error) {
            th_delete_many(made, sent);
            return error;
        }
        while (sent < next) made[sent++] = first++;
        bytes.count = 0;
    }
    if (ids) memcpy(ids, made, count * sizeof *ids);
    return TH_OK;
}

th_error th_create_row_as(const th_role *kind, th_id id, th_session owner, const void *row) {
    th_before_write();
    const th_type *type = kind->type;
    void *filled = th_copy(row, type->size);
    th_fill_rotations(type, filled);
    tickhost_game_entities_list_tuple2_field_id_value_t fields = {th_reserve(type->count, sizeof *fields.ptr),
                                                                  type->count};
    for (uint32_t i = 0; i < type->count; i++) {
        th_bytes bytes = th_encoded(type->fields[i].type, th_at(filled, type->fields[i].offset));
        fields.ptr[i].f0 = i;
        fields.ptr[i].f1 = *TH_RAW_VALUE(bytes);
    }
    return TH_RAW(tickhost_game_entities_create_with_id, id, kind->id, owner, &fields);
}

th_error th_reserve_id(th_id *id) { return TH_RAW(tickhost_game_entities_reserve_id, id); }

th_error th_raise_id_counter(th_id next) { return TH_RAW(tickhost_game_entities_raise_id_counter, next); }

th_error th_get_row(const th_role *kind, th_id id, void *row) {
    th_before_read();
    game_list_u8_t bytes;
    TH_TRY(TH_RAW(tickhost_game_entities_get_all, id, kind->id, &bytes));
    th_decode_all(bytes.ptr, bytes.len, kind->type, row);
    return TH_OK;
}

th_error th_set_row(const th_role *kind, th_id id, const void *row) {
    TH_TRY(th_before_write_to(id));
    th_bytes bytes = th_encoded(kind->type, row);
    return TH_RAW(tickhost_game_entities_set_all, id, kind->id, TH_RAW_BYTES(bytes));
}

th_error th_read_field(th_id id, const th_role *kind, uint32_t field, void *value) {
    th_before_read();
    TH_TRY(check_kind(id, kind));
    th_raw_value raw;
    TH_TRY(TH_RAW(tickhost_game_entities_get, id, field, &raw));
    th_from_raw_value(&raw, kind->type->fields[field].type, value);
    return TH_OK;
}

th_error th_write_field(th_id id, const th_role *kind, uint32_t field, const void *value) {
    TH_TRY(th_before_write_to(id));
    TH_TRY(check_kind(id, kind));
    th_bytes bytes = th_encoded(kind->type->fields[field].type, value);
    return TH_RAW(tickhost_game_entities_set, id, field, TH_RAW_VALUE(bytes));
}

th_error th_teleport_to(th_id id, const th_type *type, const void *position) {
    th_bytes bytes = th_encoded(type, position);
    return TH_RAW(tickhost_game_entities_teleport, id, TH_RAW_VALUE(bytes));
}

TH_OVERLOAD th_error th_teleport(th_id id, th_vec2 position) {
    TH_TRY(th_before_write_to(id));
    return th_teleport_to(id, TH_TYPE(th_vec2), &position);
}

TH_OVERLOAD th_error th_teleport(th_id id, th_vec3 position) {
    TH_TRY(th_before_write_to(id));
    return th_teleport_to(id, TH_TYPE(th_vec3), &position);
}

th_error th_delete(th_id id) {
    th_before_write();
    return TH_RAW(tickhost_game_entities_delete, id);
}

size_t th_delete_many(const th_id *ids, size_t count) {
    th_before_write();
    size_t deleted = 0, most = TH_CALL_BYTES / sizeof *ids;
    for (size_t start = 0; start < count; start += most) {
        tickhost_game_entities_list_entity_id_t part = {(th_id *)ids + start,
                                                        count - start < most ? count - start : most};
        deleted += tickhost_game_entities_delete_many(&part);
    }
    return deleted;
}

bool th_exists(th_id id) { return tickhost_game_entities_kind_of(id, &(uint32_t){}); }

bool th_is_of_kind(th_id id, const th_role *kind) {
    uint32_t found;
    return tickhost_game_entities_kind_of(id, &found) && found == kind->id;
}

// These two fail only for a kind that isn't declared, which doesn't link.
size_t th_count_kind(const th_role *kind) {
    uint32_t count;
    TH_MUST(TH_RAW(tickhost_game_entities_count, kind->id, &count));
    return count;
}

th_id_list th_ids_of_kind(const th_role *kind) {
    tickhost_game_entities_list_entity_id_t ids;
    TH_MUST(TH_RAW(tickhost_game_entities_of_kind, kind->id, &ids));
    return TH_FROM_RAW_LIST(th_id_list, ids);
}

th_error th_owner(th_id id, th_session *owner) { return TH_RAW(tickhost_game_entities_owner, id, owner); }

th_error th_set_owner(th_id id, th_session owner) {
    return TH_RAW(tickhost_game_entities_set_owner, id, owner);
}

th_error th_owned_of_kind(th_session session, const th_role *kind, th_id_list *ids) {
    tickhost_game_entities_list_entity_id_t all;
    TH_TRY(TH_RAW(tickhost_game_entities_owned_by, session, &all));
    *ids = (th_id_list){.items = all.ptr};
    for (size_t i = 0; i < all.len; i++) {
        if (!kind || th_is_of_kind(all.ptr[i], kind)) ids->items[ids->count++] = all.ptr[i];
    }
    return TH_OK;
}
