// The parts of the SDK that need no host.

#include <assert.h>

#include "json.h"

TH_ENUM(Suit, Clubs, Hearts);
TH_OPTION(MaybeSuit, Suit);
TH_MAP(Ranks, int16_t, th_text);
TH_STRUCT(Hand, (int8_t, small), (int64_t, large), (uint16_t, word), (MaybeSuit, trump), (Ranks, ranks));
TH_STRUCT(Knobs, (uint8_t, octet), (int8_t, tiny), (bool, flag), (Suit, suit), (float, scale));

static bool is(th_text text, th_text wanted) { return strcmp(text, wanted) == 0; }

#define HOLDS(bytes, literal) \
    ((bytes).count == sizeof(literal) - 1 && memcmp((bytes).items, literal, (bytes).count) == 0)

static void values_have_the_encoding_of_the_protocol(void) {
    Hand hand = {-1, INT64_MIN, 300, {true, Suit_Hearts}, TH_ITEMS(Ranks_entry, {1, "a"}, {-2, nullptr})};
    th_bytes bytes = th_encoded(TH_TYPE(Hand), &hand);
    assert(
        HOLDS(bytes, "\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01\xac\x02\x01\x01\x02\x03\x00\x02\x01\x61"));
    Hand back;
    th_decode_all(bytes.items, bytes.count, TH_TYPE(Hand), &back);
    assert(back.small == -1 && back.large == INT64_MIN && back.word == 300 &&
           back.trump.value == Suit_Hearts);
    th_text *none = th_lookup(back.ranks, -2), *missing = th_lookup(back.ranks, 3);
    assert(none && is(*none, "") && !missing);
}

static void any_text_becomes_utf8(void) {
    th_bytes cut = th_utf8_of("a\xc3"), surrogate = th_utf8_of("\xed\xa0\x80"), whole = th_utf8_of("é🙂");
    assert(HOLDS(cut, "a\ufffd") && HOLDS(surrogate, "\ufffd\ufffd\ufffd") && HOLDS(whole, "é🙂"));
    th_bytes with_zero = th_utf8_of(th_text_of((th_bytes)TH_ITEMS(uint8_t, 'a', 0, 'b')));
    assert(HOLDS(with_zero, "a\0b"));
    assert(is(th_truncate("é🙂x", 2), "é🙂") && is(th_truncate("ab", 9), "ab"));
    assert(is(th_escape("a b/é"), "a%20b%2F%C3%A9"));
    assert(strlen(th_format("%1000d", 1)) == 1000);
}

static void released_memory_is_used_again(void) {
    th_mark mark = th_mark_memory();
    uint8_t *first = th_alloc(1, 1);
    *first = 1;
    th_u32_list numbers = {};
    for (uint32_t n = 0; n < 100'000; n++) th_push(&numbers, n);
    assert(numbers.items[0] == 0 && numbers.items[99'999] == 99'999);
    th_release(mark);
    uint8_t *again = th_alloc(1, 1);
    assert(again == first && *again == 0);
}

#define PARSE(field, text) \
    th_parse_setting(&TH_TYPE(Knobs)->fields[th_field_Knobs_##field], text, &knobs.field)

static void a_setting_must_fit_its_field(void) {
    Knobs knobs = {};
    assert(!PARSE(octet, "255") && !PARSE(tiny, "-128") && !PARSE(flag, "1") && !PARSE(suit, "Hearts"));
    assert(knobs.octet == 255 && knobs.tiny == -128 && knobs.flag && knobs.suit == Suit_Hearts);
    assert(PARSE(octet, "256") && PARSE(octet, "-1") && PARSE(octet, "") && PARSE(tiny, "128"));
    assert(PARSE(flag, "2") && PARSE(scale, "1x"));
    assert(is(PARSE(suit, "x")->message, "the setting `suit` can't be \"x\": it takes one of Clubs, Hearts"));
}

static void json_is_short_and_escaped(void) {
    th_bytes out = {};
    th_json_open(&out, nullptr, '[');
    th_json_floats(&out, nullptr, (float[]){0.1F, 2, 16'777'216}, 3);
    th_json_names(&out, nullptr, " a b ,\"");
    th_json_close(&out, ']');
    assert(HOLDS(out, "[[0.1,2.0,16777216.0],[\"a b\",\"\\u0022\"]]"));
}

void check_values(void) {
    values_have_the_encoding_of_the_protocol();
    any_text_becomes_utf8();
    released_memory_is_used_again();
    a_setting_must_fit_its_field();
    json_is_short_and_escaped();
}
