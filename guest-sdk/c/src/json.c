#include "json.h"

#include <math.h>

static void put(th_bytes *out, th_text text) { th_append(out, text, strlen(text)); }

static void put_quoted(th_bytes *out, th_text text) {
    th_bytes utf8 = th_utf8_of(text);
    put(out, "\"");
    TH_EACH(byte, utf8) {
        if (*byte < ' ' || *byte == '"' || *byte == '\\') {
            put(out, th_format("\\u%04x", *byte));
        } else {
            th_append(out, byte, 1);
        }
    }
    put(out, "\"");
}

static void put_key(th_bytes *out, const char *key) {
    if (out->count > 0 && !strchr("{[", out->items[out->count - 1])) put(out, ",");
    if (!key) return;
    put_quoted(out, key);
    put(out, ":");
}

void th_json_open(th_bytes *out, const char *key, char bracket) {
    put_key(out, key);
    th_append(out, &bracket, 1);
}

void th_json_close(th_bytes *out, char bracket) { th_append(out, &bracket, 1); }

void th_json_literal(th_bytes *out, const char *key, th_text literal) {
    put_key(out, key);
    put(out, literal);
}

void th_json_bool(th_bytes *out, const char *key, bool truth) {
    th_json_literal(out, key, truth ? "true" : "false");
}

void th_json_integer(th_bytes *out, const char *key, uint64_t number) {
    th_json_literal(out, key, th_format("%llu", (unsigned long long)number));
}

// With the fewest digits that read back as the same number.
static th_text shortest(double number, bool is_float) {
    if (isnan(number)) return "\"NaN\"";
    if (isinf(number)) return number > 0 ? "\"inf\"" : "\"-inf\"";
    for (int digits = is_float ? 6 : 15;; digits++) {
        th_text text = th_format("%.*g", digits, number);
        double read = strtod(text, nullptr);
        if ((is_float ? (float)read : read) == number)
            return strpbrk(text, ".e") ? text : th_format("%s.0", text);
    }
}

void th_json_float(th_bytes *out, const char *key, float number) {
    th_json_literal(out, key, shortest(number, true));
}

void th_json_double(th_bytes *out, const char *key, double number) {
    th_json_literal(out, key, shortest(number, false));
}

void th_json_floats(th_bytes *out, const char *key, const void *floats, size_t count) {
    th_json_open(out, key, '[');
    for (size_t i = 0; i < count; i++) th_json_float(out, nullptr, ((const float *)floats)[i]);
    th_json_close(out, ']');
}

void th_json_text(th_bytes *out, const char *key, th_text text) {
    if (!text) return;
    put_key(out, key);
    put_quoted(out, text);
}

void th_json_names(th_bytes *out, const char *key, const char *names) {
    if (!names) return;
    th_text_list list = th_split(names, ',');
    th_json_open(out, key, '[');
    TH_EACH(name, list) th_json_text(out, nullptr, *name);
    th_json_close(out, ']');
}
