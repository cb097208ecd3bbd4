// The schema. Each macro gives a type of `TH_STRUCT` a role, and stands once in a `.c` file. One type can
// have several roles. The order of the source, with files in the order of their names, is that of the schema.
//
// Every role takes `.name`, which is otherwise the type's. A list of names is one string, as in
// `.was = "Hero, Knight"`.
#pragma once

#include "collision.h"
#include "outside.h"
#include "sessions.h"

// Why there is a new instance. More reasons may appear, and in all but the first the world exists.
typedef enum : uint32_t { TH_FRESH, TH_RECOVERED, TH_SWAPPED, TH_RESTORED } th_load_reason;

// What happens when a user who is in one of the game's rooms joins again.
typedef enum { TH_REPLACE_LOGIN, TH_REFUSE_LOGIN, TH_ALLOW_LOGIN } th_second_login;

// `on_connect` returns this to keep the client waiting for `th_admit`, `th_kick` or the host's time-out.
extern const struct th_failure th_holding;
#define TH_HOLD (&th_holding)

// Only `name` is required. `docs/schema.md` explains the options.
typedef struct {
    const char *name;
    double tick_rate;
    // By default, what the positions have.
    uint32_t dimensions;

    // A session sees only what it watches. Each of the next two implies it.
    bool interest;
    double interest_cell_size;
    // In 3D, distance ignores `y`.
    bool interest_on_ground;

    th_collision collision;
    // Declares `th_terrain` and `th_current_map`, which `th_build_map` needs.
    bool maps;

    // Many rooms. Each of the next four implies it.
    bool rooms;
    uint32_t seats;
    const char *client_settings;
    // These three are true unless you set them.
    bool clients_create;
    bool temporary;
    bool anonymous;
    // The host's default holds unless you set it.
    int32_t grace_seconds;
    th_second_login second_login;

    // What a game grants every mod, and what a mod asks for, as in "write Ship.health, hear Started".
    const char *grants;
    const char *asks;
    bool is_mod;

    // First in every instance, after any migrations. An error stops the room, or refuses the swap.
    th_error (*on_load)(th_load_reason reason);
    // Once, in a new room. An error stops it.
    th_error (*on_start)(void);
    // An error refuses the client, and undoes the hook.
    th_error (*on_connect)(th_session session);
    // The errors of the others are logged.
    th_error (*on_disconnect)(th_session session, th_close_code reason);
    th_error (*on_away)(th_session session);
    th_error (*on_back)(th_session session);
    th_error (*on_message)(th_session session, th_bytes bytes);
    th_error (*on_datagram)(th_session session, th_bytes bytes);
    th_error (*on_frame)(float elapsed);
    th_error (*on_tick_start)(float dt);
    th_error (*on_tick)(float dt);
    th_error (*on_contacts)(const th_contact *contacts, size_t count);
    th_error (*on_tick_end)(float dt);
    // Bytes for the next module's `th_handover`. What it changes in the world is undone.
    th_bytes (*on_hand_over)(void);
} th_game_options;

extern const th_game_options th_game __asm__("TH_GAME(...)");

#define TH_GAME(...)                                                                                     \
    const th_game_options th_game = {                                                                    \
        .clients_create = true, .temporary = true, .anonymous = true, .grace_seconds = -1, __VA_ARGS__}; \
    static_assert(th_game.name != nullptr, "give it a name, as in .name = \"tag\"")

#define TH_MOD(...) TH_GAME(.is_mod = true, __VA_ARGS__)

// `of` is "game" for a kind that a mod borrows. `persistent` is true unless you set it. `collider` is for
// one, and `colliders` for several: TH_ITEMS(th_collider, th_solid(..), th_trigger(..)).
#define TH_KIND_MEMBERS                                 \
    const char *was, *of;                               \
    bool global, leaves_with_owner, persistent, rewind; \
    th_body body;                                       \
    th_collider collider;                               \
    struct {                                            \
        const th_collider *items;                       \
        size_t count;                                   \
    } colliders;

struct th_kind_options {
    TH_KIND_MEMBERS
};

// A kind of entity. Its options are those above, `defaults`, and the hooks. Kinds tick in their order.
#define TH_KIND(T, ...)                                                                               \
    TH_OPTIONS(kind, T,                                                                               \
               (void (*tick)(T * self, float dt); th_error(*on_spawn)(T * self);                      \
                th_error(*on_remove)(const T *self);                                                  \
                th_error(*on_enter)(T * self, const th_contact *contact);                             \
                th_error(*on_stay)(T * self, const th_contact *contact);                              \
                th_error(*on_exit)(T * self, const th_contact *contact); T defaults; union {          \
                    struct {                                                                          \
                        TH_KIND_MEMBERS                                                               \
                    };                                                                                \
                    struct th_kind_options th_shared;                                                 \
                };),                                                                                  \
               .persistent = true, __VA_ARGS__)                                                       \
    TH_ROW_LOOP(T, th_kind_options_##T.tick)                                                          \
    static th_error th_run_kind_##T(const th_call *th_given) {                                        \
        auto th_own = &th_kind_options_##T;                                                           \
        switch (th_given->hook) {                                                                     \
        case TH_ON_ENTER: return TH_RUN_HOOK(on_enter, th_given->entity, th_given->contact);          \
        case TH_ON_STAY: return TH_RUN_HOOK(on_stay, th_given->entity, th_given->contact);            \
        case TH_ON_EXIT: return TH_RUN_HOOK(on_exit, th_given->entity, th_given->contact);            \
        case TH_ON_SPAWN: return TH_RUN_HOOK(on_spawn, th_given->entity);                             \
        default: return TH_RUN_HOOK(on_remove, th_given->entity);                                     \
        }                                                                                             \
    }                                                                                                 \
    TH_DEFINE_ROLE(th_kind_role_##T, T, TH_ROLE_KIND, .name = th_kind_options_##T.name,               \
                   .was = th_kind_options_##T.was, .of = th_kind_options_##T.of,                      \
                   .defaults = &th_kind_options_##T.defaults, .kind = &th_kind_options_##T.th_shared, \
                   .run = th_run_kind_##T, .rows = th_rows_of_##T,                                    \
                   .hooks = TH_HAS(T, on_enter, TH_ON_ENTER) | TH_HAS(T, on_stay, TH_ON_STAY) |       \
                            TH_HAS(T, on_exit, TH_ON_EXIT) | TH_HAS(T, on_spawn, TH_ON_SPAWN) |       \
                            TH_HAS(T, on_remove, TH_ON_REMOVE) | TH_HAS(T, tick, TH_ON_TICK))
#define TH_HAS(T, hook, bit) (th_kind_options_##T.hook ? 1U << (bit) : 0)
#define TH_RUN_HOOK(hook, ...) (th_own->hook ? th_own->hook(__VA_ARGS__) : TH_OK)

// What clients send. Options: `was`, `lane`, `input`, and `.reply = TH_TYPE(uint32_t)`.
#define TH_COMMAND(T, function, ...)                                                         \
    TH_RUNNER(th_run_command_##T, function, (th_session, T), th_given->session, TH_GIVEN(T)) \
    TH_COMMAND_ROLE(T, function, nullptr, __VA_ARGS__)

// A command that is aimed at an entity of the sender's. Its changes are stored if the function succeeds.
#define TH_COMMAND_ON(Kind, T, function, ...)                                                             \
    TH_RUNNER(th_run_command_##T, function, (Kind *, th_session, T), th_given->entity, th_given->session, \
              TH_GIVEN(T))                                                                                \
    TH_COMMAND_ROLE(T, function, &th_kind_role_##Kind, __VA_ARGS__)

// How a command or a letter with `.reply` succeeds: `return th_reply(uint32_t, gold);`.
#define th_reply(T, ...) th_reply_at(__FILE__, __LINE__, &th_schema_type_##T, (T[]){__VA_ARGS__})
th_error th_reply_at(const char *file, int line, const th_type *type, const void *value);

// What the game sends to clients. Options: `was` and `lane`.
#define TH_EVENT(T, ...)                                                                   \
    TH_OPTIONS(event, T, (const char *was; th_lane lane;), __VA_ARGS__)                    \
    TH_DEFINE_ROLE(th_event_role_##T, T, TH_ROLE_EVENT, .name = th_event_options_##T.name, \
                   .was = th_event_options_##T.was, .lane = th_event_options_##T.lane)

// A value of which the room has one. Options: `was`, `sync`, `defaults`, and for a mod `.of = "game"`.
#define TH_DATA(T, ...)                                                                 \
    TH_OPTIONS(data, T, (const char *was, *of; th_sync sync; T defaults;), __VA_ARGS__) \
    TH_DEFINE_ROLE(th_data_role_##T, T, TH_ROLE_DATA, .name = th_data_options_##T.name, \
                   .was = th_data_options_##T.was, .of = th_data_options_##T.of,        \
                   .sync = th_data_options_##T.sync, .defaults = &th_data_options_##T.defaults)

// What a timer carries. Option: `was`.
#define TH_TIMER(T, function, ...)                                                     \
    TH_RUNNER(th_run_timer_##T, function, (th_timer, T), th_given->timer, TH_GIVEN(T)) \
    TH_TIMER_ROLE(T, function, nullptr, __VA_ARGS__)

// A timer whose function borrows the entity that it is `on`.
#define TH_TIMER_ON(Kind, T, function, ...)                                                         \
    TH_RUNNER(th_run_timer_##T, function, (Kind *, th_timer, T), th_given->entity, th_given->timer, \
              TH_GIVEN(T))                                                                          \
    TH_TIMER_ROLE(T, function, &th_kind_role_##Kind, __VA_ARGS__)

// A message between the game and its mods. Options: `hear`, and `of` if it is another module's.
#define TH_SIGNAL(T, ...)                                                                                 \
    TH_OPTIONS(signal, T, (const char *of; th_error(*hear)(th_text sender, T signal);), __VA_ARGS__)      \
    TH_RUNNER(th_run_signal_##T, th_signal_options_##T.hear, (th_text, T), th_given->sender, TH_GIVEN(T)) \
    TH_DEFINE_ROLE(th_signal_role_##T, T, TH_ROLE_SIGNAL, .name = th_signal_options_##T.name,             \
                   .of = th_signal_options_##T.of, .function = #T,                                        \
                   .run = th_signal_options_##T.hear ? th_run_signal_##T : nullptr)

// A message between rooms. Options: `hear` and `reply`. The sender is an address, or "" for the admin API.
#define TH_LETTER(T, ...)                                                                                  \
    TH_OPTIONS(letter, T, (const th_type *reply; th_error(*hear)(th_text sender, T letter);), __VA_ARGS__) \
    TH_RUNNER(th_run_letter_##T, th_letter_options_##T.hear, (th_text, T), th_given->sender, TH_GIVEN(T))  \
    TH_DEFINE_ROLE(th_letter_role_##T, T, TH_ROLE_LETTER, .name = th_letter_options_##T.name,              \
                   .reply = th_letter_options_##T.reply, .function = #T,                                   \
                   .run = th_letter_options_##T.hear ? th_run_letter_##T : nullptr)

// What a request to the outside remembers, and the function that gets it back with the answer.
#define TH_REQUEST(T, handler, ...)                                                               \
    TH_OPTIONS(request, T, (), __VA_ARGS__)                                                       \
    TH_RUNNER(th_run_request_##T, handler, (T, const th_answer *), TH_GIVEN(T), th_given->answer) \
    TH_DEFINE_ROLE(th_request_role_##T, T, TH_ROLE_REQUEST, .name = th_request_options_##T.name,  \
                   .run = th_run_request_##T, .function = #handler)

// A field for each setting: a bool, a number, an enum or a text. Option: `defaults`.
// A key that isn't here, or a value that doesn't parse, stops the room from starting.
#define TH_SETTINGS(T, ...)                                               \
    TH_OPTIONS(settings, T, (T defaults;), __VA_ARGS__)                   \
    static T th_settings_of_##T;                                          \
    TH_DEFINE_ROLE(th_settings_role_##T, T, TH_ROLE_SETTINGS, .name = #T, \
                   .defaults = &th_settings_options_##T.defaults, .settings = &th_settings_of_##T)

// Migrations run in their order, before `on_load`. `Old` is the type that the value had, or `th_nothing`.
// `th_current()` is the entity. An error refuses the swap or the restore.

// For each entity that had the field.
#define TH_MIGRATE_FIELD(Kind, name, Old, function)                                                  \
    TH_RUNNER(th_run_migration_##function, function, (Kind *, Old), th_given->entity, TH_GIVEN(Old)) \
    TH_MIGRATION_ROLE("field", name, Old, function, &th_kind_role_##Kind)

// For each entity of a kind that is gone, with its owner. `Old` is a struct of some of its fields.
#define TH_MIGRATE_KIND(name, Old, function)                                                              \
    TH_RUNNER(th_run_migration_##function, function, (th_session, Old), th_given->session, TH_GIVEN(Old)) \
    TH_MIGRATION_ROLE("kind", name, Old, function, nullptr)

#define TH_MIGRATE_DATA(name, Old, function)                               \
    TH_RUNNER(th_run_migration_##function, function, (Old), TH_GIVEN(Old)) \
    TH_MIGRATION_ROLE("data", name, Old, function, nullptr)

// For each running timer, which is then cancelled. The `th_when` restarts it.
#define TH_MIGRATE_TIMER(name, Old, function)                                                       \
    TH_RUNNER(th_run_migration_##function, function, (th_when, Old), th_given->when, TH_GIVEN(Old)) \
    TH_MIGRATION_ROLE("timer", name, Old, function, nullptr)
