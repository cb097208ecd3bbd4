// Writes the JSON of `docs/schema.md` from what the game has declared.

#include "json.h"

static const char *const TYPE_NAMES[] = {"bool", "u8",   "u16",    "u32",  "u64",   "i8",
                                         "i16",  "i32",  "i64",    "f32",  "f64",   "vec2",
                                         "vec3", "quat", "entity", "enum", "string"};

static void put_type(th_bytes *out, const char *key, const th_type *type);

// Leaves its object open.
static void open_field(th_bytes *out, const th_field *field) {
    th_json_open(out, nullptr, '{');
    th_json_text(out, "name", field->name);
    th_json_names(out, "was", field->was);
    put_type(out, "type", field->type);
}

static void put_type(th_bytes *out, const char *key, const th_type *type) {
    bool is_bytes = type->sort == TH_SORT_LIST && type->item->sort == TH_SORT_U8;
    if (is_bytes || (type->sort <= TH_SORT_TEXT && type->sort != TH_SORT_ENUM)) {
        th_json_text(out, key, is_bytes ? "bytes" : TYPE_NAMES[type->sort]);
        return;
    }
    th_json_open(out, key, '{');
    if (type->sort == TH_SORT_ENUM) {
        th_json_names(out, "enum", type->cases);
    } else if (type->sort == TH_SORT_MAP) {
        th_json_open(out, "map", '[');
        put_type(out, nullptr, type->item->fields[0].type);
        put_type(out, nullptr, type->item->fields[1].type);
        th_json_close(out, ']');
    } else if (type->sort == TH_SORT_STRUCT) {
        th_json_open(out, "struct", '[');
        for (uint32_t i = 0; i < type->count; i++) {
            open_field(out, &type->fields[i]);
            th_json_close(out, '}');
        }
        th_json_close(out, ']');
    } else {
        put_type(out, type->sort == TH_SORT_LIST ? "list" : "option", type->item);
    }
    th_json_close(out, '}');
}

static void put_flat_value(th_bytes *out, const char *key, const th_type *type, const void *value) {
    if (type->sort == TH_SORT_F32 || type->sort == TH_SORT_F64) {
        th_json_double(out, key, type->sort == TH_SORT_F32 ? *(const float *)value : *(const double *)value);
    } else if (TH_IS_FLOAT(type->sort)) {
        th_json_open(out, key, '[');
        for (size_t i = 0; i < th_lanes(type->sort); i++)
            th_json_double(out, nullptr, ((const float *)value)[i]);
        th_json_close(out, ']');
    } else if (type->sort == TH_SORT_BOOL) {
        th_json_bool(out, key, *(const bool *)value);
    } else if (th_is_signed(type->sort)) {
        th_json_literal(out, key, th_format("%lld", (long long)th_load_integer(type, value)));
    } else if (type->sort == TH_SORT_ENUM) {
        th_text_list cases = th_split(type->cases, ',');
        uint32_t index = *(const uint32_t *)value;
        if (index >= cases.count)
            th_panic("a default is case %u of %s, which has none such", index, type->name);
        th_json_text(out, key, cases.items[index]);
    } else {
        th_json_integer(out, key, th_load_integer(type, value));
    }
}

static void put_value(th_bytes *out, const char *key, const th_type *type, const void *value);

// A map's entry is a pair, and any other struct an object.
static void put_members(th_bytes *out, const char *key, const th_type *type, const void *value,
                        bool is_pair) {
    th_json_open(out, key, is_pair ? '[' : '{');
    for (const th_field *field = type->fields; field < type->fields + type->count; field++) {
        put_value(out, is_pair ? nullptr : field->name, field->type, th_at(value, field->offset));
    }
    th_json_close(out, is_pair ? ']' : '}');
}

static void put_value(th_bytes *out, const char *key, const th_type *type, const void *value) {
    if (TH_IS_FLAT(type->sort)) {
        put_flat_value(out, key, type, value);
    } else if (type->sort == TH_SORT_TEXT) {
        th_json_text(out, key, *(const th_text *)value);
    } else if (type->sort == TH_SORT_STRUCT) {
        put_members(out, key, type, value, false);
    } else if (type->sort != TH_SORT_OPTION) {
        th_bytes list = th_list_at(value);
        th_json_open(out, key, '[');
        for (size_t i = 0; i < list.count; i++) {
            const void *item = list.items + i * type->item->size;
            if (type->sort == TH_SORT_MAP) put_members(out, nullptr, type->item, item, true);
            if (type->sort == TH_SORT_LIST) put_value(out, nullptr, type->item, item);
        }
        th_json_close(out, ']');
    } else if (*(const bool *)value) {
        put_value(out, key, type->item, th_at(value, type->offset));
    } else {
        th_json_literal(out, key, "null");
    }
}

// Zero, empty, none and the first case need no mention, and are all encoded as zeros.
static void put_default(th_bytes *out, const th_type *type, const void *given) {
    void *value = th_copy(given, type->size);
    th_fill_rotations(type, value);
    th_bytes bytes = th_encoded(type, value);
    bool is_zero = true;
    TH_EACH(byte, bytes) is_zero &= *byte == 0;
    if (is_zero) return;
    // The way there and back sorts the maps, and leaves no text null.
    th_decode_all(bytes.items, bytes.count, type, value);
    put_value(out, "default", type, value);
}

static void put_sync(th_bytes *out, th_sync sync) {
    if (sync != TH_EVERY_TICK) th_json_text(out, "sync", sync == TH_ONCE ? "once" : "never");
}

static void put_flag(th_bytes *out, const char *key, bool value, bool usual) {
    if (value != usual) th_json_bool(out, key, value);
}

static void put_fields(th_bytes *out, const th_role *kind) {
    const th_field *fields = kind->type->fields, *end = fields + kind->type->count;
    const char *position = nullptr, *rotation = nullptr;
    th_json_open(out, "fields", '[');
    for (const th_field *field = fields; field < end; field++) {
        if ((field->position && position) || (field->rotation && rotation)) {
            th_panic("%s.%s is a second position or rotation: remove that option", kind->name, field->name);
        }
        if (field->position) position = field->name;
        if (field->rotation) rotation = field->name;
        open_field(out, field);
        put_sync(out, field->sync);
        if (field->owner_only) th_json_text(out, "audience", "owner");
        if (field->step != 0) th_json_double(out, "step", field->step);
        put_default(out, field->type, th_at(kind->defaults, field->offset));
        th_json_close(out, '}');
    }
    th_json_close(out, ']');
    th_json_text(out, "position", position);
    th_json_text(out, "rotation", rotation);
}

static void put_kind(th_bytes *out, const th_role *kind) {
    const struct th_kind_options *options = kind->kind;
    put_fields(out, kind);
    put_flag(out, "tick", kind->hooks & 1 << TH_ON_TICK, false);
    put_flag(out, "on_spawn", kind->hooks & 1 << TH_ON_SPAWN, false);
    put_flag(out, "on_remove", kind->hooks & 1 << TH_ON_REMOVE, false);
    put_flag(out, "global", options->global, false);
    put_flag(out, "leaves_with_owner", options->leaves_with_owner, false);
    put_flag(out, "rewind", options->rewind, false);
    put_flag(out, "persistent", options->persistent, true);
    if (options->body.mode != TH_DRIVEN || options->body.fast) th_json_body(out, "body", &options->body);
    th_json_open(out, "colliders", '[');
    if (options->collider.shape.form) th_json_collider(out, &options->collider);
    TH_EACH(collider, options->colliders) th_json_collider(out, collider);
    th_json_close(out, ']');
    th_json_open(out, "contacts", '[');
    if (kind->hooks & 1 << TH_ON_ENTER) th_json_text(out, nullptr, "enter");
    if (kind->hooks & 1 << TH_ON_STAY) th_json_text(out, nullptr, "stay");
    if (kind->hooks & 1 << TH_ON_EXIT) th_json_text(out, nullptr, "exit");
    th_json_close(out, ']');
}

static void put_message(th_bytes *out, const th_role *role) {
    if (role->target && role->sort == TH_ROLE_COMMAND) th_json_text(out, "target", role->target->name);
    if (role->target && role->sort == TH_ROLE_MIGRATION) th_json_text(out, "kind", role->target->name);
    put_type(out, "type", role->type);
    if (role->reply) put_type(out, "reply", role->reply);
    if (role->lane) th_json_text(out, "lane", role->lane == TH_UNORDERED ? "unordered" : "unreliable");
    put_flag(out, "input", role->input, false);
    put_sync(out, role->sync);
    if (role->defaults) put_default(out, role->type, role->defaults);
    if (role->sort == TH_ROLE_SIGNAL || role->sort == TH_ROLE_LETTER) th_json_bool(out, "hears", role->run);
}

static void put_roles(th_bytes *out, const char *key, th_role_sort sort) {
    if (th_roles[sort].count == 0) return;
    th_json_open(out, key, '[');
    TH_EACH(each, th_roles[sort]) {
        const th_role *role = *each;
        th_json_open(out, nullptr, '{');
        th_json_text(out, role->place ? role->place : "name", role->name);
        th_json_names(out, "was", role->was);
        th_json_text(out, "of", role->of);
        (sort == TH_ROLE_KIND ? put_kind : put_message)(out, role);
        th_json_close(out, '}');
    }
    th_json_close(out, ']');
}

static void put_hooks(th_bytes *out) {
    const struct {
        const char *name;
        bool is_there;
    } hooks[] = {
        {"on-hand-over", th_game.on_hand_over},
        {"on-frame", th_game.on_frame},
        {"on-tick-start", th_game.on_tick_start},
        {"on-tick", th_game.on_tick},
        {"on-contacts", th_game.on_contacts},
        {"on-tick-end", th_game.on_tick_end},
        {"on-connect", th_game.on_connect},
        {"on-message", th_game.on_message},
        {"on-datagram", th_game.on_datagram},
        {"on-away", th_game.on_away},
        {"on-back", th_game.on_back},
        {"on-disconnect", th_game.on_disconnect},
    };
    th_json_open(out, "hooks", '[');
    for (size_t i = 0; i < sizeof hooks / sizeof *hooks; i++) {
        if (hooks[i].is_there) th_json_text(out, nullptr, hooks[i].name);
    }
    th_json_close(out, ']');
}

static void put_space(th_bytes *out) {
    if (th_game.dimensions || th_dimensions() != 2) th_json_integer(out, "dimensions", th_dimensions());
    if (th_game.interest || th_game.interest_cell_size != 0 || th_game.interest_on_ground) {
        th_json_open(out, "interest", '{');
        if (th_game.interest_cell_size != 0) th_json_double(out, "cell_size", th_game.interest_cell_size);
        if (th_game.interest_on_ground) th_json_text(out, "shape", "ground");
        th_json_close(out, '}');
    }
    if (th_game.collision.backend) th_json_collision(out, "collision", &th_game.collision);
    if (th_game.maps) {
        th_json_open(out, "map", '{');
        if (th_kind_id(th_terrain) < th_roles[TH_ROLE_KIND].count) th_json_text(out, "terrain", "Terrain");
        th_json_text(out, "data", "CurrentMap");
        th_json_close(out, '}');
    }
}

static void put_rooms_and_players(th_bytes *out) {
    if (th_game.rooms || th_game.seats || th_game.client_settings || !th_game.clients_create ||
        !th_game.temporary) {
        th_json_open(out, "rooms", '{');
        if (th_game.seats) th_json_integer(out, "seats", th_game.seats);
        th_json_names(out, "client_settings", th_game.client_settings);
        put_flag(out, "clients_create", th_game.clients_create, true);
        put_flag(out, "temporary", th_game.temporary, true);
        th_json_close(out, '}');
    }
    if (!th_game.anonymous || th_game.grace_seconds >= 0 || th_game.second_login) {
        th_json_open(out, "players", '{');
        put_flag(out, "anonymous", th_game.anonymous, true);
        if (th_game.grace_seconds >= 0)
            th_json_integer(out, "grace_seconds", (uint64_t)th_game.grace_seconds);
        if (th_game.second_login) {
            th_json_text(out, "second_login", th_game.second_login == TH_REFUSE_LOGIN ? "refuse" : "allow");
        }
        th_json_close(out, '}');
    }
}

static void put_settings(th_bytes *out) {
    if (th_roles[TH_ROLE_SETTINGS].count == 0) return;
    th_json_open(out, "settings", '[');
    TH_EACH(role, th_roles[TH_ROLE_SETTINGS]) {
        const th_type *type = (*role)->type;
        for (const th_field *field = type->fields; field < type->fields + type->count; field++) {
            th_sort sort = field->type->sort;
            if (!TH_IS_KEY(sort) && sort != TH_SORT_F32 && sort != TH_SORT_F64) {
                th_panic("%s.%s can't be a setting: make it a bool, a number, an enum or a th_text",
                         type->name, field->name);
            }
            th_json_text(out, nullptr, field->name);
        }
    }
    th_json_close(out, ']');
}

th_text th_schema_json(void) {
    // In the order of `th_role_sort`.
    static const char *const LISTS[] = {"kinds",   "commands", "events",  "data",      "timers",
                                        "signals", "requests", "letters", "migrations"};
    th_bytes out = {};
    th_json_open(&out, nullptr, '{');
    th_json_text(&out, "name", th_game.name);
    if (th_game.tick_rate != 0) th_json_double(&out, "tick_rate", th_game.tick_rate);
    put_hooks(&out);
    put_space(&out);
    put_rooms_and_players(&out);
    put_settings(&out);
    for (th_role_sort sort = 0; sort < TH_ROLE_SETTINGS; sort++) put_roles(&out, LISTS[sort], sort);
    th_json_names(&out, "grants", th_game.grants);
    if (th_game.is_mod) {
        th_json_open(&out, "mod", '{');
        th_json_names(&out, "asks", th_game.asks ? th_game.asks : "");
        th_json_close(&out, '}');
    }
    th_json_close(&out, '}');
    return th_text_of(out);
}
