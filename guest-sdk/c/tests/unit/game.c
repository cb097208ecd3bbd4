// A game in 3D that asserts what the conformance game doesn't reach.

#include <assert.h>
#include <math.h>
#include <string.h>
#include <tickhost.h>

void check_values(void);

// More than one batch of `tick`, and more than one call's worth of bytes.
enum { ROWS = 5000, LONG_TEXT = 300 };

TH_STRUCT(Card,
    (th_vec3, at, .position = true),
    (th_quat, turn, .rotation = true),
    (th_text, front),
    (th_text, back),
    (th_text_list, notes),
    (int16_t, age));
TH_STRUCT(Floor, (th_vec3, at, .position = true));
TH_WRAPPER(Round, th_text);

static const th_vec3 CORNERS[] = {{-9, 0, -9}, {9, 0, -9}, {0, 0, 9}};
static const uint32_t TRIANGLE[] = {0, 2, 1};
static const float HEIGHTS[] = {0, 0, 0, 0};

static void flip(Card *self, float) {
    // The kept row must be what the host has, whatever was created, deleted or refused.
    Card held;
    TH_MUST(th_get(th_current(), &held));
    assert(th_equal(held.at, self->at) && held.age == self->age && strcmp(held.front, self->front) == 0);
    assert(held.notes.count == self->notes.count && self->turn.w == 1);
    th_error refused = th_set_column(Card, age, 0, (int16_t[ROWS]){}, th_tick() == 1 && th_current() == 1);
    assert(th_code(refused) == (th_tick() == 1 && th_current() == 1 ? TH_DENIED : 0));

    th_text front = self->front;
    self->front = self->back;
    self->back = front;
    self->age -= 1;
    self->at.z = th_current() == 7 ? NAN : self->at.z + 1;
    // The same text in the hook's memory, which must not be kept.
    TH_EACH(note, self->notes) *note = th_format("%s", *note);
    if (th_tick() == 2) th_push(&self->notes, self->front);
    if (th_tick() == 2 && th_current() % 3 == 0) TH_MUST(th_delete(th_current()));
}

static th_error start(void) {
    check_values();
    Card *cards = th_alloc(ROWS, sizeof *cards);
    for (int i = 0; i < ROWS; i++)
        cards[i] = (Card){.front = th_format("%*d", LONG_TEXT, i), .back = "cut \xc3"};
    TH_TRY(th_create_many(0, cards, ROWS, nullptr));

    cards[ROWS - 1].at.x = NAN;
    th_error refused = th_create_many(0, cards, ROWS, nullptr);
    assert(th_code(refused) == TH_INVALID && th_count(Card) == ROWS);

    th_id floor;
    int16_t age;
    TH_TRY(th_create((Floor){.at = {0, -1, 0}}, &floor));
    assert(th_code(th_get_field(floor, Card, age, &age)) == TH_WRONG_TYPE);
    th_hit_list hits;
    TH_TRY(th_cast_all(TH_POINT, th_v3(0.25F, 5, 0.5F), th_v3(0.25F, -5, 0.5F), (th_filter){}, &hits));
    assert(hits.count == 3 && hits.items[0].collider == 2 && hits.items[2].point.y < -1.9F);

    Round round;
    TH_TRY(th_get_data(&round));
    assert(strcmp(round.value, "first") == 0);
    return TH_OK;
}

static th_error check_cards(float) {
    if (th_tick() != 4) return TH_OK;
    Card *cards;
    th_id *ids;
    size_t count;
    TH_MUST(th_all(&cards, &ids, &count));
    assert(count == ROWS - ROWS / 3);
    for (size_t i = 0; i < count; i++) {
        assert(cards[i].age == -4 && cards[i].at.z == (ids[i] == 7 ? 0 : 4));
        assert(strcmp(cards[i].front, th_format("%*llu", LONG_TEXT, ids[i] - 1)) == 0);
        assert(strcmp(cards[i].back, "cut \ufffd") == 0 &&
               strcmp(cards[i].notes.items[0], cards[i].front) == 0);
    }
    th_log(TH_INFO, "all checks passed");
    return TH_OK;
}

TH_KIND(Card, .tick = flip);
TH_KIND(Floor,
    .body = {TH_STATIC},
    .colliders = TH_ITEMS(th_collider,
        th_solid(th_mesh(CORNERS, 3, TRIANGLE, 1)),
        th_solid(th_height_field(HEIGHTS, 4, 1, .columns = 2), .offset = {0, -1, 0}),
        th_solid(th_box(2, 2, 2, .rotation = {0, 1, 0, 0}), .offset = {0, 2, 0})));
TH_DATA(Round, .defaults = {"first"});
TH_GAME(.name = "unit", .collision = {TH_DETECT}, .on_start = start, .on_tick = check_cards);
