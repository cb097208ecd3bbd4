// Requests to what is beyond the room.

#include "host.h"

// Null for `TH_NO_ANSWER`.
static tickhost_game_requests_follow_up_t *to_raw(th_follow_up then) {
    if (!then.packed.role) return nullptr;
    tickhost_game_requests_follow_up_t raw = {then.packed.role->id, *TH_RAW_VALUE(then.packed.bytes)};
    return th_copy(&raw, sizeof raw);
}

static th_error need_answer(th_follow_up then) {
    return then.packed.role ? TH_OK
                            : th_refuse_with(TH_INVALID, "a read needs an answer: pass th_then(request)");
}

bool th_is_pending(th_request request) { return tickhost_game_requests_is_pending(request); }

th_error th_store_get(const th_text *keys, size_t count, th_follow_up then, th_request *handle) {
    TH_TRY(need_answer(then));
    game_list_string_t raw = {th_reserve(count, sizeof *raw.ptr), count};
    for (size_t i = 0; i < count; i++) raw.ptr[i] = th_to_raw_text(keys[i]);
    return TH_RAW_OUT(handle, tickhost_game_store_get, &raw, to_raw(then));
}

th_error th_store_scan(th_text prefix, th_text after, uint32_t limit, th_follow_up then, th_request *handle) {
    TH_TRY(need_answer(then));
    return TH_RAW_OUT(handle, tickhost_game_store_scan, TH_RAW_TEXT(prefix), TH_RAW_TEXT(after), limit,
                      to_raw(then));
}

th_error th_store_write(const th_change *changes, size_t count, th_follow_up then, th_request *handle) {
    tickhost_game_store_list_change_t raw = {th_reserve(count, sizeof *raw.ptr), count};
    for (size_t i = 0; i < count; i++) {
        const th_change *change = &changes[i];
        raw.ptr[i] =
            (tickhost_game_store_change_t){.key = th_to_raw_text(change->key),
                                           .expect = {change->if_version, change->version},
                                           .edit = {change->edit, .val.put = *TH_RAW_BYTES(change->value)}};
    }
    return TH_RAW_OUT(handle, tickhost_game_store_write, &raw, to_raw(then));
}

th_error th_call_service(th_http_call call, th_follow_up then, th_request *handle) {
    tickhost_game_services_http_call_t raw = {
        .service = th_to_raw_text(call.service),
        .method = th_to_raw_text(call.method ? call.method : "GET"),
        .path = th_to_raw_text(call.path),
        .content_type = {call.content_type, th_to_raw_text(call.content_type)},
        .body = *TH_RAW_BYTES(call.body),
        .after_save = call.after_save};
    return TH_RAW_OUT(handle, tickhost_game_services_call, &raw, to_raw(then));
}

th_error th_post(th_text address, th_sealed_letter letter, th_follow_up then, th_request *handle) {
    return TH_RAW_OUT(handle, tickhost_game_post_send, TH_RAW_TEXT(address), letter.packed.role->id,
                      TH_RAW_VALUE(letter.packed.bytes), to_raw(then));
}

th_error th_publish(th_text topic, th_sealed_letter letter) {
    return TH_RAW(tickhost_game_post_publish, TH_RAW_TEXT(topic), letter.packed.role->id,
                  TH_RAW_VALUE(letter.packed.bytes));
}

th_error th_subscribe(th_text topic) {
    return TH_RAW(tickhost_game_post_subscribe, TH_RAW_TEXT(topic), true);
}

th_error th_unsubscribe(th_text topic) {
    return TH_RAW(tickhost_game_post_subscribe, TH_RAW_TEXT(topic), false);
}

th_error th_move_session(th_session session, th_text address, th_sealed_letter letter, th_follow_up then,
                         th_request *handle) {
    return TH_RAW_OUT(handle, tickhost_game_post_move_session, session, TH_RAW_TEXT(address),
                      letter.packed.role->id, TH_RAW_VALUE(letter.packed.bytes), to_raw(then));
}

bool th_read_arrival(const th_role *letter, void *value) {
    th_raw_value raw;
    if (!tickhost_game_post_arrival(letter->id, &raw)) return false;
    th_from_raw_value(&raw, letter->type, value);
    return true;
}

th_error th_create_room(th_new_room room, th_follow_up then, th_request *handle) {
    game_list_tuple2_string_string_t raw = {th_reserve(room.settings.count, sizeof *raw.ptr),
                                            room.settings.count};
    for (size_t i = 0; i < raw.len; i++) {
        raw.ptr[i].f0 = th_to_raw_text(room.settings.items[i].key);
        raw.ptr[i].f1 = th_to_raw_text(room.settings.items[i].value);
    }
    return TH_RAW_OUT(handle, tickhost_game_post_create_room, TH_RAW_TEXT(room.address), room.temporary, &raw,
                      to_raw(then));
}
