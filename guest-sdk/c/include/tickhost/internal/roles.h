// What the macros of `declare.h` tell the SDK: each gives a type a role in the schema.
#pragma once

#include "pass.h"

// When a timer fires, in seconds of game time, as in `(th_when){.after = 3, .on = th_current()}`.
typedef struct {
    // In the first later tick by which this much time has passed.
    double after;
    // If it is positive, again and again at this interval, at most once a tick.
    double every;
    // The entity that it ends with, or 0.
    th_id on;
} th_when;

typedef enum {
    TH_ROLE_KIND,
    TH_ROLE_COMMAND,
    TH_ROLE_EVENT,
    TH_ROLE_DATA,
    TH_ROLE_TIMER,
    TH_ROLE_SIGNAL,
    TH_ROLE_REQUEST,
    TH_ROLE_LETTER,
    TH_ROLE_MIGRATION,
    TH_ROLE_SETTINGS,
    TH_ROLE_COUNT,
} th_role_sort;

// A kind's hooks. The first three are the phases of a contact.
typedef enum { TH_ON_ENTER, TH_ON_STAY, TH_ON_EXIT, TH_ON_SPAWN, TH_ON_REMOVE, TH_ON_TICK } th_kind_hook;

// All that any of the game's functions can take.
typedef struct {
    th_kind_hook hook;
    void *entity;
    void *value;
    th_session session;
    th_timer timer;
    th_text sender;
    th_when when;
    const struct th_contact *contact;
    const struct th_answer *answer;
} th_call;

typedef struct th_role {
    th_role_sort sort;
    // Its place in the schema's list, which is how the host knows it.
    uint32_t id;
    const char *name, *was, *of;
    const th_type *type, *reply;
    const void *defaults;
    th_sync sync;
    uint32_t lane;
    bool input;

    th_error (*run)(const th_call *call);
    // The name of the game's function, for the log.
    const char *function;
    // The kind that the function borrows.
    const struct th_role *target;
    // What a migration's name is: `field`, `kind`, `data` or `timer`.
    const char *place;
    void *settings;

    const struct th_kind_options *kind;
    // A bit for each `th_kind_hook`.
    uint32_t hooks;
    th_row_loop *rows;
    struct th_table *table;
} th_role;

// Runs before the first hook, in the order of the source.
void th_declare(th_role *role);

// A value that is ready for the host.
typedef struct {
    const th_role *role;
    th_bytes bytes;
} th_packed;

th_packed th_pack(const th_role *role, const void *value);

// The linker's error for a role that is missing or is declared twice then names the macro.
#define TH_ROLE_SYMBOL(T, role, macro) extern th_role th_##role##_role_##T __asm__(#macro "(" #T ")");

#define TH_DEFINE_ROLE(variable, T, ...)                                \
    th_role variable;                                                   \
    __attribute__((constructor)) static void variable##_declare(void) { \
        variable = (th_role){__VA_ARGS__, .type = &th_schema_type_##T}; \
        th_declare(&variable);                                          \
    }                                                                   \
    static_assert(true)

// The options of one role, as `th_ROLE_options_T`. `members` are in parentheses.
#define TH_OPTIONS(role, T, members, ...) \
    static const struct {                 \
        const char *name;                 \
        TH_OPEN members                   \
    } th_##role##_options_##T = {.name = #T, __VA_ARGS__};

// `function` as a pointer with these parameters, so that the error for a wrong one shows the right ones.
#define TH_RUNNER(name, function, parameters, ...)             \
    static th_error name(const th_call *th_given) {            \
        th_error(*th_function) parameters = function;          \
        return th_function ? th_function(__VA_ARGS__) : TH_OK; \
    }

#define TH_GIVEN(T) (*(T *)th_given->value)

#define TH_COMMAND_ROLE(T, handler, kind, ...)                                                              \
    TH_OPTIONS(command, T, (const char *was; const th_type *reply; th_lane lane; bool input;), __VA_ARGS__) \
    static_assert(!th_command_options_##T.reply ||                                                          \
                      !(th_command_options_##T.input || th_command_options_##T.lane == TH_UNRELIABLE),      \
                  #T " is unreliable, so it can't have a reply: remove one of the two");                    \
    TH_DEFINE_ROLE(th_command_role_##T, T, TH_ROLE_COMMAND, .name = th_command_options_##T.name,            \
                   .was = th_command_options_##T.was, .reply = th_command_options_##T.reply,                \
                   .lane = th_command_options_##T.lane, .input = th_command_options_##T.input,              \
                   .run = th_run_command_##T, .function = #handler, .target = kind)

#define TH_TIMER_ROLE(T, handler, kind, ...)                                                       \
    TH_OPTIONS(timer, T, (const char *was;), __VA_ARGS__)                                          \
    TH_DEFINE_ROLE(th_timer_role_##T, T, TH_ROLE_TIMER, .name = th_timer_options_##T.name,         \
                   .was = th_timer_options_##T.was, .run = th_run_timer_##T, .function = #handler, \
                   .target = kind)

#define TH_MIGRATION_ROLE(where, old_name, Old, handler, kind)                                     \
    static TH_DEFINE_ROLE(th_migration_role_##handler, Old, TH_ROLE_MIGRATION, .name = old_name,   \
                          .place = where, .run = th_run_migration_##handler, .function = #handler, \
                          .target = kind)
