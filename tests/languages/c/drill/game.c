// What the tests and the benchmarks ask of each language, by the setting `mode`. Rust's drill has the list.

#include <stdlib.h>
#include <string.h>
#include <tickhost.h>

static const float SIDE = 1000;

TH_STRUCT(Rules, (th_text, mode), (uint32_t, movers));
TH_STRUCT(Mover, (th_vec2, at, .position = true), (th_vec2, velocity), (uint8_t, health), (th_text, name));
TH_STRUCT(Drifter, (th_vec2, at, .position = true), (th_vec2, velocity), (uint8_t, health), (th_text, name));
TH_STRUCT(Litter, (th_text, text), (th_u32_list, marks));
TH_STRUCT(Sweep, (th_text, text));
TH_STRUCT(Last, (th_text, text));
TH_STRUCT(Dice, (double, own), (double, sdk));

static bool is_mode(th_text mode) { return strcmp(th_settings(Rules)->mode, mode) == 0; }

static void bounce(th_vec2 *at, th_vec2 *velocity, float dt) {
    *at += *velocity * dt;
    if (at->x < 0 || at->x > SIDE) velocity->x = -velocity->x;
    if (at->y < 0 || at->y > SIDE) velocity->y = -velocity->y;
}

static void move(Mover *self, float dt) { bounce(&self->at, &self->velocity, dt); }

static th_error drift(float dt) {
    th_vec2 *at, *velocity;
    size_t count;
    TH_TRY(th_column(Drifter, at, &at, &count));
    TH_TRY(th_column(Drifter, velocity, &velocity, &count));
    for (size_t i = 0; i < count; i++) bounce(&at[i], &velocity[i], dt);
    TH_TRY(th_set_column(Drifter, at, 0, at, count));
    return th_set_column(Drifter, velocity, 0, velocity, count);
}

static void rot(Litter *self, float) {
    self->text = th_format("litter of tick %llu, which is too long to be kept inline", th_tick());
    th_push(&self->marks, (uint32_t)th_tick());
    if (th_tick() == 3 && is_mode("fail")) th_panic("the drill's own bug");
}

static th_error drop(Litter *self) {
    self->text = th_room_name();
    return TH_OK;
}

static th_error remember(const Litter *self) { return th_set_data((Last){self->text}); }

static th_error sweep(th_timer, Sweep) { return th_delete(th_current()); }

static th_error churn(void) {
    th_id id;
    TH_TRY(th_create((Litter){"new", TH_ITEMS(uint32_t, 1, 2, 3)}, &id));
    Last last;
    Litter *all, gone;
    size_t count;
    TH_TRY(th_get_data(&last));
    TH_TRY(th_all(&all, nullptr, &count));
    th_text text = th_format("%s %zu %s", last.text, count, th_get(1ULL << 40, &gone) ? "true" : "false");
    return th_start_timer((th_when){.after = 0.125, .on = id}, (Sweep){text}, nullptr);
}

static th_error start(void) {
    if (is_mode("dice")) return th_set_data((Dice){rand(), th_random_double()});
    uint32_t count = th_settings(Rules)->movers;
    Mover *movers = th_alloc(count, sizeof *movers);
    Drifter *drifters = th_alloc(count, sizeof *drifters);
    for (uint32_t n = 0; n < count; n++) {
        // Eighths and sixteenths of these are exact, so every language gets the same places.
        th_vec2 at = {(float)(n % 997), (float)(n % 991)};
        th_vec2 velocity = {(float)(n % 61) - 30, (float)(n % 59) - 29};
        movers[n] = (Mover){at, velocity, 100, "mover"};
        drifters[n] = (Drifter){at, velocity, 100, "mover"};
    }
    if (is_mode("tick")) return th_create_many(0, movers, count, nullptr);
    return is_mode("columns") ? th_create_many(0, drifters, count, nullptr) : TH_OK;
}

static th_error tick(float dt) {
    if (is_mode("columns")) return drift(dt);
    return is_mode("churn") || is_mode("fail") ? churn() : TH_OK;
}

TH_KIND(Mover, .tick = move);
TH_KIND(Drifter);
TH_KIND(Litter, .tick = rot, .on_spawn = drop, .on_remove = remember);
TH_TIMER(Sweep, sweep);
TH_DATA(Last);
TH_DATA(Dice);
TH_SETTINGS(Rules);
TH_GAME(.name = "drill", .tick_rate = 16, .on_start = start, .on_tick = tick);
