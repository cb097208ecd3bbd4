// How the macros of `types.h` describe a type. Only `th_field` and `th_sync` are for a game to use.
#pragma once

#include "../vectors.h"

// The checks of declarations fold constants that ISO C doesn't.
#pragma clang diagnostic ignored "-Wgnu-folding-constant"

// Up to the enum, a column of them is a flat list of numbers.
typedef enum {
    TH_SORT_BOOL,
    TH_SORT_U8,
    TH_SORT_U16,
    TH_SORT_U32,
    TH_SORT_U64,
    TH_SORT_I8,
    TH_SORT_I16,
    TH_SORT_I32,
    TH_SORT_I64,
    TH_SORT_F32,
    TH_SORT_F64,
    TH_SORT_VEC2,
    TH_SORT_VEC3,
    TH_SORT_QUAT,
    TH_SORT_ENTITY,
    TH_SORT_ENUM,
    TH_SORT_TEXT,
    TH_SORT_OPTION,
    TH_SORT_LIST,
    TH_SORT_MAP,
    TH_SORT_STRUCT,
} th_sort;

#define TH_IS_FLAT(sort) ((sort) <= TH_SORT_ENUM)
#define TH_IS_FLOAT(sort) ((sort) >= TH_SORT_F32 && (sort) <= TH_SORT_QUAT)
#define TH_IS_KEY(sort) ((sort) <= TH_SORT_TEXT && !TH_IS_FLOAT(sort))

// Clients get each change, only the value that it has when they first see it, or nothing.
typedef enum { TH_EVERY_TICK, TH_ONCE, TH_NEVER } th_sync;

typedef struct th_field {
    // Its earlier names, with commas between them. The other options count only in a kind.
    const char *was;
    bool position;
    bool rotation;
    // Clients get the nearest multiple.
    double step;
    th_sync sync;
    bool owner_only;

    const char *name;
    const struct th_type *type;
    size_t offset;
} th_field;

typedef struct th_type {
    th_sort sort;
    const char *name;
    size_t size;
    // Of a list, a map or an option, which has its value at `offset`.
    const struct th_type *item;
    size_t offset;
    const th_field *fields;
    uint32_t count;
    // An enum's, with commas between them.
    const char *cases;
} th_type;

// Each file has its own copy, so that the compiler can fold it into the loop of `tick`.
#define TH_DESCRIBE(T, ...) \
    [[maybe_unused]] static const th_type th_schema_type_##T = {__VA_ARGS__, .name = #T, .size = sizeof(T)}

#define TH_LIST_STRUCT(T, Item) \
    typedef struct T {          \
        Item *items;            \
        size_t count;           \
        size_t capacity;        \
    } T

// A running timer, or 0.
typedef uint64_t th_timer;
// A request that was made, or 0.
typedef uint64_t th_request;
TH_LIST_STRUCT(th_bytes, uint8_t);

TH_DESCRIBE(bool, TH_SORT_BOOL);
TH_DESCRIBE(uint8_t, TH_SORT_U8);
TH_DESCRIBE(uint16_t, TH_SORT_U16);
TH_DESCRIBE(uint32_t, TH_SORT_U32);
TH_DESCRIBE(uint64_t, TH_SORT_U64);
TH_DESCRIBE(int8_t, TH_SORT_I8);
TH_DESCRIBE(int16_t, TH_SORT_I16);
TH_DESCRIBE(int32_t, TH_SORT_I32);
TH_DESCRIBE(int, TH_SORT_I32);
TH_DESCRIBE(int64_t, TH_SORT_I64);
TH_DESCRIBE(float, TH_SORT_F32);
TH_DESCRIBE(double, TH_SORT_F64);
TH_DESCRIBE(th_vec2, TH_SORT_VEC2);
TH_DESCRIBE(th_vec3, TH_SORT_VEC3);
TH_DESCRIBE(th_quat, TH_SORT_QUAT);
TH_DESCRIBE(th_id, TH_SORT_ENTITY);
TH_DESCRIBE(th_session, TH_SORT_U64);
TH_DESCRIBE(th_timer, TH_SORT_U64);
TH_DESCRIBE(th_request, TH_SORT_U64);
TH_DESCRIBE(th_text, TH_SORT_TEXT);
TH_DESCRIBE(th_bytes, TH_SORT_LIST, .item = &th_schema_type_uint8_t);

// The usual wrong types get an error that names the right one.
#define TH_INSTEAD(T, fix) extern const th_type th_schema_type_##T __attribute__((unavailable(fix)))
TH_INSTEAD(char, "for a string use th_text, and for a number int8_t");
TH_INSTEAD(const, "for a string use th_text; no other field is const");
TH_INSTEAD(short, "use int16_t");
TH_INSTEAD(long, "use int32_t or int64_t");
TH_INSTEAD(unsigned, "use uint8_t, uint16_t, uint32_t or uint64_t");
TH_INSTEAD(size_t, "use uint32_t");
TH_INSTEAD(struct, "declare it with TH_STRUCT, and leave out `struct`");
TH_INSTEAD(enum, "declare it with TH_ENUM, and leave out `enum`");

// `each(context, item)` for each item. A macro can't call itself, so every rescan takes one more step.
#define TH_FOR(each, context, ...) __VA_OPT__(TH_RESCAN(TH_FOR_STEP(each, context, __VA_ARGS__)))
#define TH_FOR_STEP(each, context, item, ...) \
    each(context, item) __VA_OPT__(TH_FOR_AGAIN TH_LATER(each, context, __VA_ARGS__))
#define TH_FOR_AGAIN() TH_FOR_STEP
#define TH_LATER(...) ()(__VA_ARGS__)
#define TH_RESCAN(...) TH_RESCAN_16(TH_RESCAN_16(TH_RESCAN_16(TH_RESCAN_16(__VA_ARGS__))))
#define TH_RESCAN_16(...) TH_RESCAN_4(TH_RESCAN_4(TH_RESCAN_4(TH_RESCAN_4(__VA_ARGS__))))
#define TH_RESCAN_4(...) TH_SAME(TH_SAME(TH_SAME(TH_SAME(__VA_ARGS__))))
#define TH_SAME(...) __VA_ARGS__

// `each(T, type, name, options...)` for each field.
#define TH_FOR_FIELDS(each, T, ...) TH_FOR(TH_ONE_FIELD, (each, T), __VA_ARGS__)
#define TH_ONE_FIELD(context, field) TH_APPLY(TH_OPEN context, TH_OPEN field)
#define TH_OPEN(...) __VA_ARGS__
#define TH_APPLY(...) TH_CALL(__VA_ARGS__)
#define TH_CALL(each, ...) each(__VA_ARGS__)

#define TH_CASE(T, name) T##_##name,
#define TH_MEMBER(T, Type, member, ...) Type member;
#define TH_INDEX(T, Type, member, ...) th_field_##T##_##member,
#define TH_FIELD(T, Type, member, ...) \
    {.name = #member, .type = &th_schema_type_##Type, .offset = offsetof(T, member), __VA_ARGS__},
#define TH_CHECK_FIELD(T, Type, member, ...) \
    __VA_OPT__(TH_CHECK_OPTIONS(#T "." #member, th_schema_type_##Type.sort, ((th_field){__VA_ARGS__})))
#define TH_CHECK_OPTIONS(name, sort, field)                                            \
    static_assert(!field.position || sort == TH_SORT_VEC2 || sort == TH_SORT_VEC3,     \
                  name " can't be a position: make it a th_vec2, or a th_vec3 in 3D"); \
    static_assert(!field.rotation || sort == TH_SORT_F32 || sort == TH_SORT_QUAT,      \
                  name " can't be a rotation: make it a float, or a th_quat in 3D");   \
    static_assert(field.step == 0 || TH_IS_FLOAT(sort),                                \
                  name " can't have a step, which is for floats and vectors: remove it");

// Returns `items`, or a copy with room for `more`.
void *th_grow(void *items, size_t count, size_t more, size_t size, size_t *capacity);

TH_OVERLOAD TH_INLINE bool th_is_same_key(uint64_t a, uint64_t b) { return a == b; }
TH_OVERLOAD TH_INLINE bool th_is_same_key(th_text a, th_text b) {
    return __builtin_strcmp(a ? a : "", b ? b : "") == 0;
}
