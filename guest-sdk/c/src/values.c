// Texts, errors, values and columns, between their C types and those of the bindings.

#include "host.h"

game_string_t th_to_raw_text(th_text text) {
    th_bytes utf8 = th_utf8_of(text);
    return (game_string_t){utf8.items, utf8.count};
}

th_text th_from_raw_text(game_string_t string) { return th_text_of(TH_FROM_RAW_LIST(th_bytes, string)); }

th_error th_from_raw_error(const tickhost_game_types_error_t *error) {
    struct th_failure failure = {error->code, th_from_raw_text(error->message)};
    return th_copy(&failure, sizeof failure);
}

void th_from_raw_value(const th_raw_value *raw, const th_type *type, void *value) {
    switch (raw->tag) {
    case TICKHOST_GAME_TYPES_VALUE_BOOLEAN: *(bool *)value = raw->val.boolean; break;
    case TICKHOST_GAME_TYPES_VALUE_SIGNED: th_store_integer(type, value, (uint64_t)raw->val.signed_); break;
    case TICKHOST_GAME_TYPES_VALUE_UNSIGNED: th_store_integer(type, value, raw->val.unsigned_); break;
    case TICKHOST_GAME_TYPES_VALUE_ENTITY: th_store_integer(type, value, raw->val.entity); break;
    case TICKHOST_GAME_TYPES_VALUE_TEXT: *(th_text *)value = th_from_raw_text(raw->val.text); break;
    case TICKHOST_GAME_TYPES_VALUE_BYTES:
        memcpy(value, &TH_FROM_RAW_LIST(th_bytes, raw->val.bytes), sizeof(th_bytes));
        break;
    case TICKHOST_GAME_TYPES_VALUE_FLOAT:
        if (type->sort == TH_SORT_F32) *(float *)value = (float)raw->val.float_;
        if (type->sort == TH_SORT_F64) *(double *)value = raw->val.float_;
        break;
    case TICKHOST_GAME_TYPES_VALUE_ENCODED:
        th_decode_all(raw->val.encoded.ptr, raw->val.encoded.len, type, value);
        break;
    default: memcpy(value, &raw->val, sizeof(float) * th_lanes(type->sort));
    }
}

// Every case of `cells` is a pointer and a count, so `encoded` can stand for each.
static th_raw_cells cells_of(uint8_t tag, const void *numbers, size_t count) {
    return (th_raw_cells){tag, .val.encoded = {(uint8_t *)numbers, count}};
}

#define CONVERT(To, From, values, count)                                              \
    ({                                                                                \
        To *to = th_reserve(count, sizeof(To));                                       \
        for (size_t i = 0; i < (count); i++) to[i] = (To)((const From *)(values))[i]; \
        to;                                                                           \
    })

// Copies the three numbers of each vector between arrays that have 3 and 4 a row.
static float *restride(const float *from, size_t from_lanes, size_t to_lanes, size_t count) {
    float *to = th_reserve(count, to_lanes * sizeof(float));
    for (size_t i = 0; i < count; i++) memcpy(to + i * to_lanes, from + i * from_lanes, 3 * sizeof(float));
    return to;
}

th_raw_cells th_to_cells(const th_type *type, const void *values, size_t count) {
    enum {
        F32S = TICKHOST_GAME_COLUMNS_CELLS_F32S,
        U32S = TICKHOST_GAME_COLUMNS_CELLS_U32S,
        S32S = TICKHOST_GAME_COLUMNS_CELLS_S32S,
    };
    switch (type->sort) {
    case TH_SORT_BOOL:
    case TH_SORT_U8: return cells_of(U32S, CONVERT(uint32_t, uint8_t, values, count), count);
    case TH_SORT_U16: return cells_of(U32S, CONVERT(uint32_t, uint16_t, values, count), count);
    case TH_SORT_U32:
    case TH_SORT_ENUM: return cells_of(U32S, values, count);
    case TH_SORT_I8: return cells_of(S32S, CONVERT(int32_t, int8_t, values, count), count);
    case TH_SORT_I16: return cells_of(S32S, CONVERT(int32_t, int16_t, values, count), count);
    case TH_SORT_I32: return cells_of(S32S, values, count);
    case TH_SORT_U64:
    case TH_SORT_ENTITY: return cells_of(TICKHOST_GAME_COLUMNS_CELLS_U64S, values, count);
    case TH_SORT_I64: return cells_of(TICKHOST_GAME_COLUMNS_CELLS_S64S, values, count);
    case TH_SORT_F64: return cells_of(TICKHOST_GAME_COLUMNS_CELLS_F64S, values, count);
    case TH_SORT_VEC3: return cells_of(F32S, restride(values, 4, 3, count), 3 * count);
    case TH_SORT_F32:
    case TH_SORT_VEC2:
    case TH_SORT_QUAT: return cells_of(F32S, values, th_lanes(type->sort) * count);
    default:
        th_bytes out = {};
        for (size_t i = 0; i < count; i++) th_encode(&out, type, th_at(values, i * type->size));
        return cells_of(TICKHOST_GAME_COLUMNS_CELLS_ENCODED, out.items, out.count);
    }
}

void *th_from_cells(const th_raw_cells *cells, const th_type *type, size_t count) {
    uint8_t *raw = cells->val.encoded.ptr;
    if (type->sort == TH_SORT_VEC3) return restride((const float *)raw, 3, 4, count);
    if (TH_IS_FLAT(type->sort) && type->size == 1) return CONVERT(uint8_t, uint32_t, raw, count);
    if (TH_IS_FLAT(type->sort) && type->size == 2) return CONVERT(uint16_t, uint32_t, raw, count);
    if (TH_IS_FLAT(type->sort)) return raw;
    void *values = th_reserve(count, type->size);
    th_reader in = {raw, raw + cells->val.encoded.len};
    for (size_t i = 0; i < count; i++) th_decode(&in, type, th_at(values, i * type->size));
    return values;
}

size_t th_size_of_cells(const th_raw_cells *cells) {
    switch (cells->tag) {
    case TICKHOST_GAME_COLUMNS_CELLS_ENCODED: return cells->val.encoded.len;
    case TICKHOST_GAME_COLUMNS_CELLS_F32S:
    case TICKHOST_GAME_COLUMNS_CELLS_U32S:
    case TICKHOST_GAME_COLUMNS_CELLS_S32S: return 4 * cells->val.encoded.len;
    default: return 8 * cells->val.encoded.len;
    }
}
