// What the SDK's files share, of that which needs no host.
#pragma once

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <tickhost.h>

// memory.c

typedef struct {
    struct th_chunk *chunk;
    size_t used;
} th_mark;

// `th_alloc` without the zeros.
void *th_reserve(size_t count, size_t size);
void *th_copy(const void *bytes, size_t size);
th_mark th_mark_memory(void);
// Ends all that was allocated since the mark. A zero mark is the start.
void th_release(th_mark mark);
// Frees a block of `malloc` at the next release.
void th_free_later(void *block);
// `realloc` that panics when memory is out.
void *th_resize(void *block, size_t count, size_t size);
void th_append(th_bytes *out, const void *bytes, size_t count);

// text.c

__attribute__((format(printf, 1, 0))) th_text th_format_list(const char *format, va_list arguments);
// Valid UTF-8, which may be the text itself.
th_bytes th_utf8_of(th_text text);
th_text_list th_split(const char *list, char separator);

// codec.c

typedef struct {
    const uint8_t *next, *end;
} th_reader;

void th_encode(th_bytes *out, const th_type *type, const void *value);
th_bytes th_encoded(const th_type *type, const void *value);
// The host's values always fit the schema, so one that doesn't is a panic.
void th_decode(th_reader *in, const th_type *type, void *value);
void th_decode_all(const uint8_t *bytes, size_t count, const th_type *type, void *value);
// Signed ones are extended, and stored ones are cut to their size.
uint64_t th_load_integer(const th_type *type, const void *value);
void th_store_integer(const th_type *type, void *value, uint64_t number);
// Makes each quaternion that is zero the identity.
void th_fill_rotations(const th_type *type, void *value);

static inline bool th_is_signed(th_sort sort) { return sort >= TH_SORT_I8 && sort <= TH_SORT_I64; }
static inline size_t th_lanes(th_sort sort) { return sort == TH_SORT_F32 ? 1 : sort - TH_SORT_VEC2 + 2; }
static inline void *th_at(const void *base, size_t offset) { return (char *)base + offset; }

// Every list has the layout of `th_bytes`.
static inline th_bytes th_list_at(const void *value) {
    th_bytes list;
    memcpy(&list, value, sizeof list);
    return list;
}

// roles.c

typedef struct {
    th_role **items;
    size_t count;
} th_role_list;

// By sort, and then by id.
extern th_role_list th_roles[TH_ROLE_COUNT];

// Ends the declarations, and numbers them.
void th_number_roles(void);
uint32_t th_dimensions(void);
// Null if it has none.
const th_field *th_position_of(const th_role *kind);

// schema.c and settings.c

th_text th_schema_json(void);
th_error th_parse_setting(const th_field *field, th_text text, void *value);
