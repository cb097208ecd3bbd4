// Sessions, their views, and events.

#include "host.h"

th_session_list th_sessions(void) {
    tickhost_game_sessions_list_session_id_t all;
    tickhost_game_sessions_all(&all);
    return TH_FROM_RAW_LIST(th_session_list, all);
}

th_text th_session_name(th_session session) {
    game_string_t name;
    return TH_RAW(tickhost_game_sessions_name, session, &name) ? "" : th_from_raw_text(name);
}

th_text th_session_token(th_session session) {
    game_string_t token;
    return TH_RAW(tickhost_game_sessions_token, session, &token) ? "" : th_from_raw_text(token);
}

static th_text text_or_null(th_error error, const game_option_string_t *text) {
    return error || !text->is_some ? nullptr : th_from_raw_text(text->val);
}

th_text th_session_parameter(th_session session, th_text key) {
    game_option_string_t text;
    return text_or_null(TH_RAW(tickhost_game_sessions_parameter, session, TH_RAW_TEXT(key), &text), &text);
}

th_text th_session_user(th_session session) {
    game_option_string_t text;
    return text_or_null(TH_RAW(tickhost_game_sessions_user, session, &text), &text);
}

th_text th_session_claims(th_session session) {
    game_option_string_t text;
    return text_or_null(TH_RAW(tickhost_game_sessions_claims, session, &text), &text);
}

th_text th_session_claim(th_session session, th_text key) {
    game_option_string_t text;
    return text_or_null(TH_RAW(tickhost_game_sessions_claim, session, TH_RAW_TEXT(key), &text), &text);
}

bool th_is_away(th_session session) {
    bool is_away;
    return !TH_RAW(tickhost_game_sessions_is_away, session, &is_away) && is_away;
}

th_error th_set_budget(th_session session, uint32_t bytes_per_tick) {
    return TH_RAW(tickhost_game_sessions_set_budget, session, bytes_per_tick);
}

th_error th_admit(th_session session) { return TH_RAW(tickhost_game_sessions_admit, session); }

th_error th_kick(th_session session, th_text reason) {
    return TH_RAW(tickhost_game_sessions_kick, session, TH_RAW_TEXT(reason));
}

th_error th_send_packed(th_session session, th_packed event) {
    return TH_RAW(tickhost_game_events_send, session, event.role->id, TH_RAW_VALUE(event.bytes));
}

th_error th_broadcast_packed(th_packed event) {
    return TH_RAW(tickhost_game_events_broadcast, event.role->id, TH_RAW_VALUE(event.bytes));
}

th_error th_send_packed_to_viewers(th_id id, th_packed event) {
    return TH_RAW(tickhost_game_events_send_to_viewers, id, event.role->id, TH_RAW_VALUE(event.bytes));
}

th_error th_send_bytes(th_session session, th_lane lane, th_bytes bytes) {
    if (lane == TH_ORDERED) return TH_RAW(tickhost_game_events_send_raw, session, TH_RAW_BYTES(bytes));
    return TH_RAW(tickhost_game_events_send_raw_on, session, lane, TH_RAW_BYTES(bytes));
}

th_error th_broadcast_bytes(th_lane lane, th_bytes bytes) {
    if (lane == TH_ORDERED) return TH_RAW(tickhost_game_events_broadcast_raw, TH_RAW_BYTES(bytes));
    return TH_RAW(tickhost_game_events_broadcast_raw_on, lane, TH_RAW_BYTES(bytes));
}

th_error th_watch(th_session session, th_id anchor, float radius, float margin) {
    return TH_RAW(tickhost_game_interest_watch_entity, session, anchor, radius, margin);
}

TH_OVERLOAD th_error th_watch_point(th_session session, th_vec3 point, float radius, float margin) {
    return TH_RAW(tickhost_game_interest_watch_point, session, TH_RAW_VEC3(point), radius, margin);
}

th_error th_watch_everything(th_session session) {
    return TH_RAW(tickhost_game_interest_watch_everything, session);
}

th_error th_unwatch(th_session session) { return TH_RAW(tickhost_game_interest_unwatch, session); }

th_error th_set_group(th_id id, uint32_t group) {
    return TH_RAW(tickhost_game_interest_set_group, id, group);
}

th_error th_group(th_id id, uint32_t *group) { return TH_RAW(tickhost_game_interest_group, id, group); }

th_error th_set_session_groups(th_session session, const uint32_t *groups, size_t count) {
    game_list_u32_t list = {(uint32_t *)groups, count};
    return TH_RAW(tickhost_game_interest_set_session_groups, session, &list);
}

th_error th_session_groups(th_session session, th_u32_list *groups) {
    game_list_u32_t list;
    TH_TRY(TH_RAW(tickhost_game_interest_session_groups, session, &list));
    *groups = TH_FROM_RAW_LIST(th_u32_list, list);
    return TH_OK;
}

th_error th_viewers(th_id id, th_session_list *viewers) {
    tickhost_game_interest_list_session_id_t list;
    TH_TRY(TH_RAW(tickhost_game_interest_viewers, id, &list));
    *viewers = TH_FROM_RAW_LIST(th_session_list, list);
    return TH_OK;
}
