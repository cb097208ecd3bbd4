// C's strings, and the host's, which have a length and must be UTF-8.

#include <stdio.h>

#include "core.h"

th_text th_format_list(const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    char brief[256];
    int length = vsnprintf(brief, sizeof brief, format, arguments);
    if (length < 0) th_panic("can't format \"%s\"", format);
    size_t size = (size_t)length + 1;
    char *text = size <= sizeof brief ? th_copy(brief, size) : th_reserve(1, size);
    if (size > sizeof brief) (void)vsnprintf(text, size, format, again);
    va_end(again);
    return text;
}

th_text th_format(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    th_text text = th_format_list(format, arguments);
    va_end(arguments);
    return text;
}

th_error th_refuse_with(uint32_t code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    struct th_failure failure = {code, th_format_list(format, arguments)};
    va_end(arguments);
    return th_copy(&failure, sizeof failure);
}

static char *terminated(const char *start, size_t length) {
    char *text = memcpy(th_reserve(1, length + 1), start, length);
    text[length] = 0;
    return text;
}

static bool continues(uint8_t byte) { return (byte & 0xc0) == 0x80; }

th_text th_truncate(th_text text, size_t characters) {
    if (!text) return "";
    size_t length = 0;
    for (; text[length] && characters > 0; characters--) {
        for (length++; continues((uint8_t)text[length]);) length++;
    }
    return terminated(text, length);
}

// The length of the character that starts here, or 0 if it isn't one.
static size_t character_at(const uint8_t *at) {
    if (at[0] < 0x80) return 1;
    if (at[0] < 0xc2 || at[0] > 0xf4 || !continues(at[1])) return 0;
    if (at[0] < 0xe0) return 2;
    bool is_overlong = (at[0] == 0xe0 && at[1] < 0xa0) || (at[0] == 0xf0 && at[1] < 0x90);
    bool is_surrogate = at[0] == 0xed && at[1] >= 0xa0;
    bool is_too_high = at[0] == 0xf4 && at[1] >= 0x90;
    if (is_overlong || is_surrogate || is_too_high || !continues(at[2])) return 0;
    if (at[0] < 0xf0) return 3;
    return continues(at[3]) ? 4 : 0;
}

th_bytes th_utf8_of(th_text text) {
    uint8_t *start = (uint8_t *)(text ? text : ""), *at = start;
    for (size_t length; *at && (length = character_at(at));) at += length;
    th_bytes out = {start, (size_t)(at - start), 0};
    while (*at) {
        size_t length = character_at(at);
        if (length) {
            th_append(&out, at, length);
        } else if (at[0] == 0xc0 && at[1] == 0x80) {
            th_append(&out, "", 1);
            length = 2;
        } else {
            th_append(&out, "\xef\xbf\xbd", 3);
            length = 1;
        }
        at += length;
    }
    return out;
}

th_bytes th_bytes_of(th_text text) {
    th_bytes bytes = {};
    if (text) th_append(&bytes, text, strlen(text));
    return bytes;
}

th_text th_text_of(th_bytes bytes) {
    if (bytes.count == 0) return "";
    if (!memchr(bytes.items, 0, bytes.count)) return terminated((const char *)bytes.items, bytes.count);
    th_bytes out = {};
    TH_EACH(byte, bytes) th_append(&out, *byte ? (const void *)byte : "\xc0\x80", *byte ? 1 : 2);
    th_append(&out, "", 1);
    return (th_text)out.items;
}

th_text_list th_split(const char *list, char separator) {
    th_text_list parts = {};
    while (list && *list) {
        list += strspn(list, " ");
        size_t length = strcspn(list, (char[]){separator, 0}), kept = length;
        while (kept > 0 && list[kept - 1] == ' ') kept--;
        if (kept > 0) th_push(&parts, terminated(list, kept));
        list += length + (list[length] ? 1 : 0);
    }
    return parts;
}

th_text th_escape(th_text text) {
    static const char PLAIN[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    th_bytes utf8 = th_utf8_of(text), out = {};
    TH_EACH(byte, utf8) {
        bool is_plain = *byte && strchr(PLAIN, *byte);
        th_append(&out, is_plain ? (const void *)byte : th_format("%%%02X", *byte), is_plain ? 1 : 3);
    }
    return th_text_of(out);
}
