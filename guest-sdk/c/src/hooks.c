// The component's exports. The host calls only those that the schema asks for.

#include <inttypes.h>

#include "host.h"

#define EXPORT(name) exports_tickhost_game_##name

typedef tickhost_game_types_error_t raw_error;
typedef tickhost_game_collision_contacts_t raw_contacts;

static th_role *role_of(th_role_sort sort, uint32_t id) { return th_roles[sort].items[id]; }

// The bindings free what an export returns, unless it is empty.
static game_list_u8_t to_return(th_bytes bytes) {
    if (bytes.count == 0) return (game_list_u8_t){};
    return (game_list_u8_t){memcpy(th_resize(nullptr, 1, bytes.count), bytes.items, bytes.count),
                            bytes.count};
}

static game_string_t text_to_return(th_text text) {
    game_list_u8_t bytes = to_return(th_utf8_of(text));
    return (game_string_t){bytes.ptr, bytes.len};
}

// Ends a hook whose error goes to the host. Returns whether it succeeded.
static bool leave_with(th_error error, raw_error *raw) {
    if (error) *raw = (raw_error){error->code, text_to_return(error->message)};
    th_leave();
    return !error;
}

// Ends a hook whose error has nowhere else to go.
static void leave_logging(const char *function, th_error error) {
    if (error) th_log(TH_ERROR, "%s failed: %s", function, error->message);
    th_leave();
}

#define RUN_HOOK(hook, ...)                              \
    do {                                                 \
        th_enter(0);                                     \
        leave_logging(#hook, th_game.hook(__VA_ARGS__)); \
    } while (0)

void EXPORT(setup_describe)(game_string_t *schema) {
    th_enter(0);
    *schema = text_to_return(th_schema_json());
    th_leave();
}

bool EXPORT(setup_on_load)(uint32_t reason, raw_error *raw) {
    th_enter(0);
    th_error error = th_load_settings();
    if (!error && th_game.on_load) error = th_game.on_load(reason);
    if (!error && th_game.on_start && reason == TH_FRESH) error = th_game.on_start();
    return leave_with(error, raw);
}

void EXPORT(tick_hooks_on_frame)(double elapsed) { RUN_HOOK(on_frame, (float)elapsed); }

void EXPORT(tick_hooks_on_tick_start)(double dt) { RUN_HOOK(on_tick_start, (float)dt); }

void EXPORT(tick_hooks_on_tick)(double dt) { RUN_HOOK(on_tick, (float)dt); }

void EXPORT(tick_hooks_on_tick_end)(double dt) { RUN_HOOK(on_tick_end, (float)dt); }

void EXPORT(tick_hooks_tick)(uint32_t kind, double dt) {
    th_enter(0);
    th_run_pass(role_of(TH_ROLE_KIND, kind), (float)dt);
    th_leave();
}

bool EXPORT(session_hooks_on_connect)(th_session session, bool *admits, raw_error *raw) {
    th_enter(0);
    th_error error = th_game.on_connect(session);
    *admits = error != TH_HOLD;
    return leave_with(*admits ? error : TH_OK, raw);
}

void EXPORT(session_hooks_on_disconnect)(th_session session, uint32_t reason) {
    RUN_HOOK(on_disconnect, session, reason);
}

void EXPORT(session_hooks_on_message)(th_session session, game_list_u8_t *bytes) {
    RUN_HOOK(on_message, session, TH_FROM_RAW_LIST(th_bytes, *bytes));
}

void EXPORT(connection_hooks_on_datagram)(th_session session, game_list_u8_t *bytes) {
    RUN_HOOK(on_datagram, session, TH_FROM_RAW_LIST(th_bytes, *bytes));
}

void EXPORT(connection_hooks_on_away)(th_session session) { RUN_HOOK(on_away, session); }

void EXPORT(connection_hooks_on_back)(th_session session) { RUN_HOOK(on_back, session); }

static bool leave_replying(const th_role *role, th_call call, const th_raw_value *payload, bool *has_reply,
                           th_raw_value *reply, raw_error *raw) {
    th_bytes bytes;
    th_error error = th_run_for_reply(role, call, payload, &bytes);
    *has_reply = !error && role->reply;
    if (*has_reply)
        *reply = (th_raw_value){TICKHOST_GAME_TYPES_VALUE_ENCODED, .val.encoded = to_return(bytes)};
    return leave_with(error, raw);
}

bool EXPORT(session_hooks_on_command)(th_session session, uint32_t command, th_id target,
                                      th_raw_value *payload, EXPORT(session_hooks_option_value_t) * reply,
                                      raw_error *raw) {
    th_enter(target);
    return leave_replying(role_of(TH_ROLE_COMMAND, command), (th_call){.session = session}, payload,
                          &reply->is_some, &reply->val, raw);
}

bool EXPORT(outside_hooks_on_letter)(uint32_t letter, game_string_t *sender, th_raw_value *payload,
                                     EXPORT(outside_hooks_option_value_t) * reply, raw_error *raw) {
    th_enter(0);
    return leave_replying(role_of(TH_ROLE_LETTER, letter), (th_call){.sender = th_from_raw_text(*sender)},
                          payload, &reply->is_some, &reply->val, raw);
}

void EXPORT(timer_hooks_on_timer)(uint32_t timer, th_timer handle, th_id entity, th_raw_value *payload) {
    th_enter(entity);
    const th_role *role = role_of(TH_ROLE_TIMER, timer);
    leave_logging(role->function, th_run(role, (th_call){.timer = handle}, payload));
}

void EXPORT(signal_hooks_on_signal)(uint32_t signal, game_string_t *sender, th_raw_value *payload) {
    th_enter(0);
    const th_role *role = role_of(TH_ROLE_SIGNAL, signal);
    leave_logging(role->function, th_run(role, (th_call){.sender = th_from_raw_text(*sender)}, payload));
}

void EXPORT(outside_hooks_on_answer)(uint32_t request, th_request handle, th_raw_value *context,
                                     EXPORT(outside_hooks_result_answer_error_t) * outcome) {
    th_enter(0);
    th_answer answer = {.handle = handle};
    if (outcome->is_err) {
        answer.error = th_from_raw_error(&outcome->val.err);
    } else {
        const tickhost_game_requests_answer_t *raw = &outcome->val.ok;
        answer.number = raw->number;
        answer.body = TH_FROM_RAW_LIST(th_bytes, raw->body);
        for (auto entry = raw->entries.ptr; entry < raw->entries.ptr + raw->entries.len; entry++) {
            th_push(&answer.entries,
                    {th_from_raw_text(entry->key), entry->version, TH_FROM_RAW_LIST(th_bytes, entry->value)});
        }
    }
    const th_role *role = role_of(TH_ROLE_REQUEST, request);
    leave_logging(role->function, th_run(role, (th_call){.answer = &answer}, context));
}

static void run_kind_hook(const th_role *kind, th_id id, th_call call) {
    static const char *const NAMES[] = {"on_enter", "on_stay", "on_exit", "on_spawn", "on_remove"};
    th_mark mark = th_mark_memory();
    th_hook.current = id;
    th_error error = TH_OK;
    if (call.hook == TH_ON_REMOVE) {
        call.entity = th_reserve(1, kind->type->size);
        error = th_get_row(kind, id, call.entity);
        if (!error) error = kind->run(&call);
    } else if (th_exists(id)) { // An earlier entity's hook may have deleted it.
        error = th_run_holding(kind, kind, call);
    }
    if (error) {
        th_log(TH_ERROR, "%s.%s of entity %" PRIu64 " failed: %s", kind->name, NAMES[call.hook], id,
               error->message);
    }
    th_release(mark);
}

static void run_for_each(uint32_t kind, th_kind_hook hook, const th_id *ids, size_t count) {
    th_enter(0);
    for (size_t i = 0; i < count; i++)
        run_kind_hook(role_of(TH_ROLE_KIND, kind), ids[i], (th_call){.hook = hook});
    th_leave();
}

void EXPORT(entity_hooks_on_spawn)(uint32_t kind, EXPORT(entity_hooks_list_entity_id_t) * ids) {
    run_for_each(kind, TH_ON_SPAWN, ids->ptr, ids->len);
}

void EXPORT(entity_hooks_on_remove)(uint32_t kind, EXPORT(entity_hooks_list_entity_id_t) * ids) {
    run_for_each(kind, TH_ON_REMOVE, ids->ptr, ids->len);
}

static th_contact contact_at(const raw_contacts *raw, size_t row) {
    const float *normal = raw->normals.ptr + 3 * row, *point = raw->points.ptr + 3 * row;
    return (th_contact){.phase = raw->phases.ptr[row],
                        .entity = raw->entities.ptr[2 * row],
                        .other = raw->entities.ptr[2 * row + 1],
                        .kind = raw->kinds.ptr[2 * row],
                        .other_kind = raw->kinds.ptr[2 * row + 1],
                        .collider = raw->colliders.ptr[2 * row],
                        .other_collider = raw->colliders.ptr[2 * row + 1],
                        .trigger = raw->triggers.ptr[row] != 0,
                        .normal = {normal[0], normal[1], normal[2]},
                        .point = {point[0], point[1], point[2]},
                        .depth = raw->depths.ptr[row],
                        .impulse = raw->impulses.ptr[row]};
}

void EXPORT(contact_hooks_on_contact)(uint32_t kind, raw_contacts *raw) {
    th_enter(0);
    for (size_t row = 0; row < raw->phases.len; row++) {
        th_contact contact = contact_at(raw, row);
        th_call call = {.hook = (th_kind_hook)contact.phase, .contact = &contact};
        run_kind_hook(role_of(TH_ROLE_KIND, kind), contact.entity, call);
    }
    th_leave();
}

void EXPORT(contact_hooks_on_contacts)(raw_contacts *raw) {
    th_contact *contacts = th_reserve(raw->phases.len, sizeof *contacts);
    for (size_t row = 0; row < raw->phases.len; row++) contacts[row] = contact_at(raw, row);
    RUN_HOOK(on_contacts, contacts, raw->phases.len);
}

static th_error migrate(const th_role *role, const EXPORT(swap_hooks_leftover_t) * old) {
    // An earlier call may have deleted the entity, and its fields went with it.
    if (role->target && !th_exists(old->entity)) return TH_OK;
    th_mark mark = th_mark_memory();
    th_hook.current = old->entity;
    th_call call = {.session = old->owner, .when = {old->remaining, old->interval, old->entity}};
    th_error error = th_run(role, call, &old->value);
    if (error) {
        th_text which = old->entity ? th_format(" for entity %" PRIu64, old->entity) : "";
        return th_refuse_with(error->code, "the migration `%s` failed%s: %s", role->function, which,
                              error->message);
    }
    th_release(mark);
    return TH_OK;
}

bool EXPORT(swap_hooks_on_migrate)(uint32_t migration, EXPORT(swap_hooks_list_leftover_t) * leftovers,
                                   raw_error *raw) {
    th_enter(0);
    th_error error = th_load_settings();
    for (size_t i = 0; i < leftovers->len && !error; i++) {
        error = migrate(role_of(TH_ROLE_MIGRATION, migration), &leftovers->ptr[i]);
    }
    return leave_with(error, raw);
}

void EXPORT(swap_hooks_on_hand_over)(game_list_u8_t *bytes) {
    th_enter(0);
    *bytes = to_return(th_game.on_hand_over());
    th_leave();
}
