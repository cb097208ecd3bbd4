// What happens around each of the game's functions.

#include <stdio.h>
#include <unistd.h>

#include "host.h"

const struct th_failure th_holding = {TH_REFUSED, "only on_connect can return TH_HOLD"};

static bool has_started;
// The command or the letter that is running, and its reply so far.
static const th_role *replying;
static th_bytes reply_bytes;

// The host puts what it hands over here. So does the WASI adapter for its own state, which must last: `start`
// has it do so at once.
__attribute__((export_name("cabi_realloc"))) void *cabi_realloc(void *old, size_t old_size, size_t,
                                                                size_t size) {
    if (!has_started) return th_resize(old_size ? old : nullptr, 1, size);
    void *block = th_reserve(1, size);
    return old_size ? memcpy(block, old, old_size < size ? old_size : size) : block;
}

// The bindings ask for an object file with the world's types. `tickhost build` adds those itself.
void __component_type_object_force_link_game(void) {} // NOLINT(bugprone-reserved-identifier)

static void start(void) {
    // WASI's randomness follows from the room's seed.
    uint32_t seed = 0;
    if (getentropy(&seed, sizeof seed) != 0) th_panic("there is no randomness");
    srand(seed);
    srandom(seed);
    srand48((long)seed);
    (void)setvbuf(stdout, nullptr, _IOLBF, 0);
    th_number_roles();
    has_started = true;
}

void th_enter(th_id current) {
    if (!has_started) start();
    th_hook = (struct th_hook){.current = current};
}

void th_leave(void) { th_release((th_mark){}); }

th_error th_load_settings(void) {
    static bool is_done;
    if (is_done) return TH_OK;
    TH_EACH(each, th_roles[TH_ROLE_SETTINGS]) {
        const th_role *role = *each;
        memcpy(role->settings, role->defaults, role->type->size);
        for (const th_field *field = role->type->fields; field < role->type->fields + role->type->count;
             field++) {
            void *value = th_at(role->settings, field->offset);
            if (field->type->sort == TH_SORT_TEXT && !*(th_text *)value) *(th_text *)value = "";
            th_text text = th_setting(field->name);
            if (text) TH_TRY(th_parse_setting(field, text, value));
        }
    }
    is_done = true;
    return TH_OK;
}

th_error th_run_holding(const th_role *role, const th_role *kind, th_call call) {
    th_id id = th_hook.current;
    if (id == 0) return th_refuse_with(TH_NOT_FOUND, "it needs an entity: start it with `.on`");
    game_list_u8_t before;
    TH_TRY(TH_RAW(tickhost_game_entities_get_all, id, kind->id, &before));
    call.entity = th_reserve(1, kind->type->size);
    th_decode_all(before.ptr, before.len, kind->type, call.entity);

    th_hook.wrote = th_hook.teleported = false;
    th_hook.is_held = true;
    th_error error = role->run(&call);
    th_hook.is_held = false;
    if (error || (th_hook.wrote && !th_exists(id))) return error;

    th_bytes after = th_encoded(kind->type, call.entity);
    if (after.count != before.len || memcmp(after.items, before.ptr, after.count) != 0) {
        TH_TRY(TH_RAW(tickhost_game_entities_set_all, id, kind->id, TH_RAW_BYTES(after)));
    }
    const th_field *position = th_hook.teleported ? th_position_of(kind) : nullptr;
    return position ? th_teleport_to(id, position->type, th_at(call.entity, position->offset)) : TH_OK;
}

th_error th_run(const th_role *role, th_call call, const th_raw_value *payload) {
    call.value = th_reserve(1, role->type->size);
    th_from_raw_value(payload, role->type, call.value);
    return role->target ? th_run_holding(role, role->target, call) : role->run(&call);
}

// Each file has its own copy of a description, and a type can have several names.
static bool is_same_type(const th_type *one, const th_type *other) {
    return one->sort == other->sort && (one->sort < TH_SORT_ENUM || strcmp(one->name, other->name) == 0);
}

th_error th_reply_at(const char *file, int line, const th_type *type, const void *value) {
    if (!replying) th_panic_at(file, line, "only a command or a letter can reply");
    if (!replying->reply || !is_same_type(replying->reply, type)) {
        th_panic_at(file, line, "%s doesn't declare this reply: give it .reply = TH_TYPE(%s)", replying->name,
                    type->name);
    }
    reply_bytes = th_encoded(type, value);
    return TH_OK;
}

th_error th_run_for_reply(const th_role *role, th_call call, const th_raw_value *payload, th_bytes *reply) {
    replying = role;
    reply_bytes = (th_bytes){};
    th_error error = th_run(role, call, payload);
    replying = nullptr;
    if (!error && role->reply && !reply_bytes.items) {
        th_panic("%s declares a reply: end its function with `return th_reply(%s, ..)`", role->name,
                 role->reply->name);
    }
    *reply = reply_bytes;
    return error;
}
