// The encoding that `docs/protocol.md` gives under "Values".

#include "core.h"

uint64_t th_load_integer(const th_type *type, const void *value) {
    uint64_t number = 0;
    memcpy(&number, value, type->size);
    size_t spare = 64 - 8 * type->size;
    return th_is_signed(type->sort) ? (uint64_t)((int64_t)(number << spare) >> spare) : number;
}

void th_store_integer(const th_type *type, void *value, uint64_t number) {
    memcpy(value, &number, type->size);
}

static size_t float_bytes(th_sort sort) { return sort == TH_SORT_F64 ? 8 : 4 * th_lanes(sort); }

static void put_varint(th_bytes *out, uint64_t number) {
    out->items = th_grow(out->items, out->count, 10, 1, &out->capacity);
    for (; number >= 0x80; number >>= 7) out->items[out->count++] = (uint8_t)(number | 0x80);
    out->items[out->count++] = (uint8_t)number;
}

// `qsort` passes no context.
static const th_type *key_type;

static int compare_keys(const void *one, const void *other) {
    if (key_type->sort == TH_SORT_TEXT) {
        th_bytes a = th_utf8_of(*(const th_text *)one), b = th_utf8_of(*(const th_text *)other);
        int order = memcmp(a.items, b.items, a.count < b.count ? a.count : b.count);
        return order ? order : (a.count > b.count) - (a.count < b.count);
    }
    uint64_t flip = th_is_signed(key_type->sort) ? 1ULL << 63 : 0;
    uint64_t a = th_load_integer(key_type, one) ^ flip, b = th_load_integer(key_type, other) ^ flip;
    return (a > b) - (a < b);
}

static void encode_list(th_bytes *out, const th_type *type, th_bytes list) {
    const th_type *item = type->item;
    put_varint(out, list.count);
    if (item->sort == TH_SORT_U8) {
        th_append(out, list.items, list.count);
        return;
    }
    if (type->sort == TH_SORT_MAP && list.count > 1) {
        list.items = th_copy(list.items, list.count * item->size);
        key_type = item->fields[0].type;
        qsort(list.items, list.count, item->size, compare_keys);
    }
    for (size_t i = 0; i < list.count; i++) th_encode(out, item, list.items + i * item->size);
}

void th_encode(th_bytes *out, const th_type *type, const void *value) {
    if (TH_IS_FLOAT(type->sort)) {
        th_append(out, value, float_bytes(type->sort));
    } else if (TH_IS_FLAT(type->sort) && type->size == 1) {
        th_append(out, value, 1);
    } else if (TH_IS_FLAT(type->sort)) {
        uint64_t number = th_load_integer(type, value);
        put_varint(out, th_is_signed(type->sort) ? (number << 1) ^ -(number >> 63) : number);
    } else if (type->sort == TH_SORT_TEXT) {
        th_bytes utf8 = th_utf8_of(*(const th_text *)value);
        put_varint(out, utf8.count);
        th_append(out, utf8.items, utf8.count);
    } else if (type->sort == TH_SORT_OPTION) {
        th_append(out, value, 1);
        if (*(const bool *)value) th_encode(out, type->item, th_at(value, type->offset));
    } else if (type->sort == TH_SORT_STRUCT) {
        for (const th_field *field = type->fields; field < type->fields + type->count; field++) {
            th_encode(out, field->type, th_at(value, field->offset));
        }
    } else {
        encode_list(out, type, th_list_at(value));
    }
}

th_bytes th_encoded(const th_type *type, const void *value) {
    th_bytes out = {};
    out.items = th_grow(nullptr, 0, type->size + 16, 1, &out.capacity);
    th_encode(&out, type, value);
    return out;
}

th_packed th_pack(const th_role *role, const void *value) {
    return (th_packed){role, th_encoded(role->type, value)};
}

static const uint8_t *take(th_reader *in, size_t count) {
    if (count > (size_t)(in->end - in->next)) th_panic("an encoded value is cut short");
    in->next += count;
    return in->next - count;
}

static uint64_t take_varint(th_reader *in) {
    uint64_t number = 0;
    for (int shift = 0; shift < 64; shift += 7) {
        uint8_t byte = *take(in, 1);
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) return number;
    }
    th_panic("an encoded value has an endless number");
}

static th_bytes decode_list(th_reader *in, const th_type *item) {
    size_t count = (size_t)take_varint(in);
    if (item->sort == TH_SORT_U8) return (th_bytes){th_copy(take(in, count), count), count, 0};
    th_bytes list = {th_reserve(count, item->size), count, 0};
    for (size_t i = 0; i < count; i++) th_decode(in, item, list.items + i * item->size);
    return list;
}

void th_decode(th_reader *in, const th_type *type, void *value) {
    if (TH_IS_FLOAT(type->sort)) {
        memcpy(value, take(in, float_bytes(type->sort)), float_bytes(type->sort));
    } else if (TH_IS_FLAT(type->sort)) {
        uint64_t number = type->size == 1 ? *take(in, 1) : take_varint(in);
        bool is_zigzag = type->size > 1 && th_is_signed(type->sort);
        th_store_integer(type, value, is_zigzag ? (number >> 1) ^ -(number & 1) : number);
    } else if (type->sort == TH_SORT_TEXT) {
        size_t count = (size_t)take_varint(in);
        *(th_text *)value = th_text_of((th_bytes){(uint8_t *)take(in, count), count, 0});
    } else if (type->sort == TH_SORT_OPTION) {
        memset(value, 0, type->size);
        *(bool *)value = *take(in, 1);
        if (*(bool *)value) th_decode(in, type->item, th_at(value, type->offset));
    } else if (type->sort == TH_SORT_STRUCT) {
        for (const th_field *field = type->fields; field < type->fields + type->count; field++) {
            th_decode(in, field->type, th_at(value, field->offset));
        }
    } else {
        th_bytes list = decode_list(in, type->item);
        memcpy(value, &list, sizeof list);
    }
}

void th_decode_all(const uint8_t *bytes, size_t count, const th_type *type, void *value) {
    th_reader in = {bytes, bytes + count};
    th_decode(&in, type, value);
    if (in.next != in.end) th_panic("an encoded %s has bytes left over", type->name);
}

void th_fill_rotations(const th_type *type, void *value) {
    if (type->sort == TH_SORT_QUAT) {
        th_quat *turn = value;
        if (turn->x == 0 && turn->y == 0 && turn->z == 0 && turn->w == 0) turn->w = 1;
    }
    for (uint32_t i = 0; i < type->count; i++) {
        th_fill_rotations(type->fields[i].type, th_at(value, type->fields[i].offset));
    }
}
