// The calls that know a role by the type of their argument. `TH_STRUCT` makes an overload of each, and the
// header of each topic explains them.
#pragma once

#include "roles.h"

th_error th_create_rows(const th_role *kind, th_session owner, const void *rows, size_t count, th_id *ids);
th_error th_create_row_as(const th_role *kind, th_id id, th_session owner, const void *row);
th_error th_get_row(const th_role *kind, th_id id, void *row);
th_error th_set_row(const th_role *kind, th_id id, const void *row);
th_error th_get_rows(const th_role *kind, void *rows, th_id **ids, size_t *count);
th_error th_send_packed(th_session session, th_packed event);
th_error th_broadcast_packed(th_packed event);
th_error th_send_packed_to_viewers(th_id id, th_packed event);
th_error th_read_data(const th_role *data, void *value);
th_error th_write_data(th_packed data);
th_error th_start_packed_timer(th_when when, th_packed timer, th_timer *handle);
th_error th_send_signal(th_packed signal);
bool th_read_arrival(const th_role *letter, void *value);

// What a request's function gets back. See `th_then`.
typedef struct {
    th_packed packed;
} th_follow_up;

// A letter that is ready to go. See `th_letter`.
typedef struct {
    th_packed packed;
} th_sealed_letter;

#define TH_CALL_FOR_TYPE TH_OVERLOAD TH_INLINE

#define TH_OVERLOADS(T)                                                                                  \
    TH_ROLE_SYMBOL(T, kind, TH_KIND)                                                                     \
    TH_ROLE_SYMBOL(T, command, TH_COMMAND)                                                               \
    TH_ROLE_SYMBOL(T, event, TH_EVENT)                                                                   \
    TH_ROLE_SYMBOL(T, data, TH_DATA)                                                                     \
    TH_ROLE_SYMBOL(T, timer, TH_TIMER)                                                                   \
    TH_ROLE_SYMBOL(T, signal, TH_SIGNAL)                                                                 \
    TH_ROLE_SYMBOL(T, request, TH_REQUEST)                                                               \
    TH_ROLE_SYMBOL(T, letter, TH_LETTER)                                                                 \
    TH_ROLE_SYMBOL(T, settings, TH_SETTINGS)                                                             \
    TH_CALL_FOR_TYPE th_error th_create(T entity, th_id *id) {                                           \
        return th_create_rows(&th_kind_role_##T, 0, &entity, 1, id);                                     \
    }                                                                                                    \
    TH_CALL_FOR_TYPE th_error th_create_owned(th_session owner, T entity, th_id *id) {                   \
        return th_create_rows(&th_kind_role_##T, owner, &entity, 1, id);                                 \
    }                                                                                                    \
    TH_CALL_FOR_TYPE th_error th_create_many(th_session owner, const T *all, size_t count, th_id *ids) { \
        return th_create_rows(&th_kind_role_##T, owner, all, count, ids);                                \
    }                                                                                                    \
    TH_CALL_FOR_TYPE th_error th_create_with_id(th_id id, th_session owner, T entity) {                  \
        return th_create_row_as(&th_kind_role_##T, id, owner, &entity);                                  \
    }                                                                                                    \
    TH_CALL_FOR_TYPE th_error th_get(th_id id, T *entity) {                                              \
        return th_get_row(&th_kind_role_##T, id, entity);                                                \
    }                                                                                                    \
    TH_CALL_FOR_TYPE th_error th_set(th_id id, T entity) {                                               \
        return th_set_row(&th_kind_role_##T, id, &entity);                                               \
    }                                                                                                    \
    TH_CALL_FOR_TYPE th_error th_all(T **all, th_id **ids, size_t *count) {                              \
        return th_get_rows(&th_kind_role_##T, (void *)all, ids, count);                                  \
    }                                                                                                    \
    TH_CALL_FOR_TYPE th_error th_send(th_session session, T event) {                                     \
        return th_send_packed(session, th_pack(&th_event_role_##T, &event));                             \
    }                                                                                                    \
    TH_CALL_FOR_TYPE th_error th_broadcast(T event) {                                                    \
        return th_broadcast_packed(th_pack(&th_event_role_##T, &event));                                 \
    }                                                                                                    \
    TH_CALL_FOR_TYPE th_error th_send_to_viewers(th_id id, T event) {                                    \
        return th_send_packed_to_viewers(id, th_pack(&th_event_role_##T, &event));                       \
    }                                                                                                    \
    TH_CALL_FOR_TYPE th_error th_get_data(T *data) { return th_read_data(&th_data_role_##T, data); }     \
    TH_CALL_FOR_TYPE th_error th_set_data(T data) {                                                      \
        return th_write_data(th_pack(&th_data_role_##T, &data));                                         \
    }                                                                                                    \
    TH_CALL_FOR_TYPE th_error th_start_timer(th_when when, T timer, th_timer *handle) {                  \
        return th_start_packed_timer(when, th_pack(&th_timer_role_##T, &timer), handle);                 \
    }                                                                                                    \
    TH_CALL_FOR_TYPE th_error th_signal(T signal) {                                                      \
        return th_send_signal(th_pack(&th_signal_role_##T, &signal));                                    \
    }                                                                                                    \
    TH_CALL_FOR_TYPE th_follow_up th_then(T request) {                                                   \
        return (th_follow_up){th_pack(&th_request_role_##T, &request)};                                  \
    }                                                                                                    \
    TH_CALL_FOR_TYPE th_sealed_letter th_letter(T letter) {                                              \
        return (th_sealed_letter){th_pack(&th_letter_role_##T, &letter)};                                \
    }                                                                                                    \
    TH_CALL_FOR_TYPE bool th_arrival(T *letter) { return th_read_arrival(&th_letter_role_##T, letter); }
