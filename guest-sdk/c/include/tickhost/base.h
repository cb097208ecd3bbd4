// Errors, memory, text and the log.
//
// One rule covers memory. All that the SDK gives you lives until your hook returns, and you free none of it.
// All that you give the SDK is copied.
#pragma once

#include <stddef.h>
#include <stdint.h>

// The SDK's macros list the defaults first, and the game's options override them.
#pragma clang diagnostic ignored "-Winitializer-overrides"

#define TH_OVERLOAD __attribute__((overloadable))
#define TH_INLINE __attribute__((always_inline, unused)) static inline
#define TH_PRINTF(at) __attribute__((format(printf, at, (at) + 1)))

// An entity, or 0. Ids are never reused.
typedef uint64_t th_id;
// A client, from `on_connect` until `on_disconnect` returns, or 0.
typedef uint64_t th_session;
// UTF-8. A null pointer is stored as "", and a byte that isn't UTF-8 as U+FFFD.
// A U+0000 in a client's text comes as the bytes C0 80, and goes back as it was.
typedef const char *th_text;

// The codes that `wit/types.wit` explains. A game may use any from 100 up.
enum : uint32_t {
    TH_NOT_FOUND = 1,
    TH_WRONG_TYPE,
    TH_INVALID,
    TH_QUOTA,
    TH_DENIED,
    TH_UNDECLARED,
    TH_FAILED,
    TH_CONFLICT,
    TH_UNAVAILABLE,
    TH_TIMED_OUT,
    TH_UNKNOWN,
    TH_REFUSED = 100,
};

struct th_failure {
    uint32_t code;
    th_text message;
};

// A mistake that the game can handle, or `TH_OK`. A call that fails leaves its outputs alone.
typedef const struct th_failure *th_error __attribute__((warn_unused_result));
#define TH_OK ((th_error) nullptr)

// The game's own error. From a command or `on_connect`, it undoes the hook and goes to the client.
#define th_refuse(...) th_refuse_with(TH_REFUSED, __VA_ARGS__)
TH_PRINTF(2) th_error th_refuse_with(uint32_t code, const char *format, ...);

// An error's code, or 0.
TH_INLINE uint32_t th_code(th_error error) { return error ? error->code : 0; }

// Returns from this function if the call fails.
#define TH_TRY(...)                        \
    do {                                   \
        th_error th_tried = (__VA_ARGS__); \
        if (th_tried) return th_tried;     \
    } while (0)

// Panics if the call fails.
#define TH_MUST(...)                                     \
    do {                                                 \
        th_error th_tried = (__VA_ARGS__);               \
        if (th_tried) th_panic("%s", th_tried->message); \
    } while (0)

// For a bug: logs the file, the line and the message, and undoes the tick. So does a failed `assert`.
#define th_panic(...) th_panic_at(__FILE__, __LINE__, __VA_ARGS__)
[[noreturn]] TH_PRINTF(3) void th_panic_at(const char *file, int line, const char *format, ...);

// Zeroed memory that lives until the hook returns.
void *th_alloc(size_t count, size_t size) __attribute__((returns_nonnull));
TH_PRINTF(1) th_text th_format(const char *format, ...);
// The first characters of a text. Unlike `%.16s`, it cuts none in half.
th_text th_truncate(th_text text, size_t characters);

typedef enum { TH_ERROR = 1, TH_WARNING, TH_INFO, TH_DEBUG } th_log_level;
TH_PRINTF(2) void th_log(th_log_level level, const char *format, ...);

// The SDK's own record of the running hook. It is here so that `tick` needs no call for it.
extern struct th_hook {
    uint64_t random;
    th_id current;
    bool is_seeded;
    // Whether the game has the current entity's fields in hand.
    bool is_held;
    // Whether there is memory to release, or one of the next two to follow up on.
    bool needs_care;
    bool wrote;
    bool teleported;
} th_hook;
