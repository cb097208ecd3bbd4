// Parses a setting for a field of `TH_SETTINGS`.

#include <errno.h>

#include "core.h"

static bool parse_choice(const char *choices, th_text text, uint64_t *index) {
    th_text_list names = th_split(choices, ',');
    for (*index = 0; *index < names.count; ++*index) {
        if (strcmp(names.items[*index], text) == 0) return true;
    }
    return false;
}

static bool parse_integer(const th_type *type, th_text text, uint64_t *number) {
    char *rest;
    errno = 0;
    *number = th_is_signed(type->sort) ? (uint64_t)strtoll(text, &rest, 10) : strtoull(text, &rest, 10);
    // `strtoull` takes a minus sign too.
    bool has_wrong_sign = !th_is_signed(type->sort) && strchr(text, '-');
    return *text && !*rest && errno == 0 && !has_wrong_sign && th_load_integer(type, number) == *number;
}

th_error th_parse_setting(const th_field *field, th_text text, void *value) {
    const th_type *type = field->type;
    th_text wanted = th_format("a %s", type->name);
    uint64_t number = 0;
    bool fits;
    if (type->sort == TH_SORT_TEXT) {
        *(th_text *)value = memcpy(th_resize(nullptr, 1, strlen(text) + 1), text, strlen(text) + 1);
        return TH_OK;
    }
    if (TH_IS_FLOAT(type->sort)) {
        char *rest;
        if (type->sort == TH_SORT_F32) {
            *(float *)value = strtof(text, &rest);
        } else {
            *(double *)value = strtod(text, &rest);
        }
        if (*text && !*rest) return TH_OK;
        fits = false;
    } else if (type->sort == TH_SORT_BOOL) {
        fits = parse_choice("false, true, 0, 1", text, &number);
        number %= 2;
        wanted = "true or false";
    } else if (type->sort == TH_SORT_ENUM) {
        fits = parse_choice(type->cases, text, &number);
        wanted = th_format("one of %s", type->cases);
    } else {
        fits = parse_integer(type, text, &number);
    }
    if (!fits) {
        return th_refuse_with(TH_INVALID, "the setting `%s` can't be \"%s\": it takes %s", field->name, text,
                              wanted);
    }
    th_store_integer(type, value, number);
    return TH_OK;
}
