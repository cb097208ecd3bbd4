// The types that the host can store. Each macro makes a C type, and a description of it for the schema.
// They may be in a header. A type's name is one word: `bool`, `uint8_t` to `int64_t`, `int`, `float`,
// `double`, `th_vec2`, `th_vec3`, `th_quat`, `th_text`, `th_bytes`, `th_id`, `th_session`, `th_timer`,
// `th_request`, or one that these macros made.
#pragma once

#include "internal/overloads.h"
#include "internal/pass.h"

// TH_STRUCT(Player, (th_vec2, at, .position = true), (uint32_t, score));
// Each field is a type, a name, and any options of `th_field`. There may be up to 80.
#define TH_STRUCT(T, ...)                                             \
    typedef struct T {                                                \
        TH_FOR_FIELDS(TH_MEMBER, T, __VA_ARGS__)                      \
    } T;                                                              \
    enum { TH_FOR_FIELDS(TH_INDEX, T, __VA_ARGS__) th_count_of_##T }; \
    TH_FOR_FIELDS(TH_CHECK_FIELD, T, __VA_ARGS__)                     \
    TH_ROW_FUNCTIONS(T, __VA_ARGS__)                                  \
    TH_OVERLOADS(T)                                                   \
    TH_DESCRIBE(                                                      \
        T, TH_SORT_STRUCT, .count = th_count_of_##T,                  \
        .fields = (const th_field[]) { TH_FOR_FIELDS(TH_FIELD, T, __VA_ARGS__) })

// TH_ENUM(Team, Red, Blue) has the constants `Team_Red` and `Team_Blue`.
#define TH_ENUM(T, ...)                                            \
    typedef enum : uint32_t { TH_FOR(TH_CASE, T, __VA_ARGS__) } T; \
    TH_DESCRIBE(T, TH_SORT_ENUM, .cases = #__VA_ARGS__)

// Has `items` and `count`. `capacity` is for `th_push`: leave it 0 when you set `items` yourself.
#define TH_LIST(T, Item)     \
    TH_LIST_STRUCT(T, Item); \
    TH_DESCRIBE(T, TH_SORT_LIST, .item = &th_schema_type_##Item)

// Has `some` and `value`.
#define TH_OPTION(T, Value) \
    typedef struct T {      \
        bool some;          \
        Value value;        \
    } T;                    \
    TH_DESCRIBE(T, TH_SORT_OPTION, .item = &th_schema_type_##Value, .offset = offsetof(T, value))

// A list of `T_entry`, each with `key` and `value`. It is stored in the order of its keys, which must differ.
#define TH_MAP(T, Key, Value)                                                          \
    TH_STRUCT(T##_entry, (Key, key), (Value, value));                                      \
    TH_LIST_STRUCT(T, T##_entry);                                                      \
    static_assert(TH_IS_KEY(th_schema_type_##Key.sort),                                \
                  "a map's key is an integer, a bool, a th_text, an enum or a th_id"); \
    TH_DESCRIBE(T, TH_SORT_MAP, .item = &th_schema_type_##T##_entry)

// A message or world datum that is one bare `value` in the schema, rather than a struct.
#define TH_WRAPPER(T, Value) \
    typedef struct T {       \
        Value value;         \
    } T;                     \
    TH_OVERLOADS(T)          \
    [[maybe_unused]] static const th_type th_schema_type_##T = th_schema_type_##Value

// The description of a type, for a `.reply`.
#define TH_TYPE(T) (&th_schema_type_##T)

// `items` and `count` for a list, as in `.marks = TH_ITEMS(uint32_t, 1, 2, 3)`. They live to the block's end.
#define TH_ITEMS(T, ...) {.items = (T[]){__VA_ARGS__}, .count = sizeof((T[]){__VA_ARGS__}) / sizeof(T)}

// Loops over a list with a pointer to each item. It evaluates `list` again in each round.
#define TH_EACH(item, list) for (auto item = (list).items; item != (list).items + (list).count; item++)

// Adds an item to a list or an entry to a map: `th_push(&self->marks, 7)`.
#define th_push(list, ...)                                                                               \
    do {                                                                                                 \
        auto th_list = (list);                                                                           \
        typeof(*th_list->items) th_item = __VA_ARGS__;                                                   \
        th_list->items = th_grow(th_list->items, th_list->count, 1, sizeof th_item, &th_list->capacity); \
        th_list->items[th_list->count++] = th_item;                                                      \
    } while (0)

// A pointer to the value that a map has for a key, or null.
#define th_lookup(map, wanted)                                                      \
    ({                                                                              \
        auto th_map = (map);                                                        \
        typeof(th_map.items->key) th_key = (wanted);                                \
        typeof(th_map.items->value) *th_found = nullptr;                            \
        TH_EACH(th_entry, th_map) {                                                 \
            if (th_is_same_key(th_entry->key, th_key)) th_found = &th_entry->value; \
        }                                                                           \
        th_found;                                                                   \
    })

// The bytes of a text, without its terminator.
th_bytes th_bytes_of(th_text text);
// Bytes as a text.
th_text th_text_of(th_bytes bytes);

TH_LIST(th_id_list, th_id);
TH_LIST(th_session_list, th_session);
TH_LIST(th_text_list, th_text);
TH_LIST(th_vec2_list, th_vec2);
TH_LIST(th_u32_list, uint32_t);

// The old value of a migration that wants none.
TH_STRUCT(th_nothing);
