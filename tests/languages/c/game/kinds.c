// The kinds, and the hooks that they have of their own.

#include <math.h>

#include "conformance.h"

static void change_sample(Sample *self, float dt) {
    self->flag = !self->flag;
    self->tiny -= 1;
    self->small -= 300;
    self->medium -= 70'000;
    self->large -= 5'000'000'000;
    self->octet += 3;
    self->word += 300;
    self->count = th_random_below(4'000'000'000);
    self->huge += 5'000'000'000;
    self->narrow = th_random_float();
    self->wide = th_random_double();
    self->flat.y += dt;
    self->solid.z -= dt;
    self->turn = (th_quat){0.5F, 0.5F, 0.5F, self->flag ? 0.5F : -0.5F};
    self->other = th_current();
    self->team = th_chance(0.5F) ? Team_Blue : Team_Red;
    self->maybe = (MaybeItem){self->flag, {"key", 1}};
    if (self->items.count > 0) {
        self->items.items[0].count += 1;
        return;
    }
    self->text = th_format("%sø", self->text);
    th_push(&self->blob, 0);
    th_push(&self->blob, 255);
    th_push(&self->items, {"rope", 0});
    th_push(&self->prices, {"pear", 1});
    th_push(&self->prices, {"fig", -2});
    th_push(&self->prices, {"banana", 3});
}

static th_error play(Runner *self) {
    th_id own = th_current(), before = own - 1, after = own + 1;
    int32_t value;
    Runner other;
    switch (self->role) {
    case 1:
        TH_TRY(th_get_field(own, Runner, value, &value));
        th_push(&self->seen, value);
        TH_TRY(th_get_field(before, Runner, value, &value));
        th_push(&self->seen, value);
        th_push(&self->seen, (int32_t)th_code(th_set_field(own, Runner, value, 0)));
        return TH_OK;
    case 2:
        TH_TRY(th_get(before, &other));
        other.value += 1000;
        TH_TRY(th_set(before, other));
        return th_set_field(after, Runner, value, 500);
    case 3: return th_column(Runner, value, &self->seen.items, &self->seen.count);
    case 4: TH_TRY(th_delete(own)); return th_delete(after);
    case 6: return th_create((Runner){}, nullptr);
    case 7: self->at.y = NAN; return TH_OK;
    case 8:
        self->word = th_format("%sé🙂", self->word);
        th_mark_teleport();
        return TH_OK;
    default: return TH_OK;
    }
}

static void run(Runner *self, float) {
    self->value += 1;
    // This drifts in an SDK that keeps more than an f32 between ticks.
    self->at.x *= 1.0625F;
    if (th_tick() == 3) TH_MUST(play(self));
}

static th_error spawned(Pawn *self) {
    self->health -= 10 + th_random_below(10);
    return NOTE("on-spawn", self->name, th_current());
}

static th_error removed(const Pawn *self) {
    return NOTE("on-remove", self->name, th_current(), self->health, self->stays);
}

static th_error entered(Pawn *, const th_contact *it) {
    bool is_zone = it->other_kind == th_kind_id(Zone);
    return NOTE("on-contact", "enter", it->other, it->other_collider, it->trigger, is_zone, it->normal.x,
                it->point.x, it->depth);
}

static th_error stayed(Pawn *self, const th_contact *) {
    self->stays += 1;
    return TH_OK;
}

static th_error left(Pawn *, const th_contact *it) {
    return NOTE("on-contact", "exit", it->entity, it->other);
}

static void walk(Walker *self, float dt) {
    if (th_tick() >= 30) return;
    self->agent.speed = self->speed;
    self->agent.diagonals = false;
    th_agent_go_to(&self->agent, th_v2(56, 8));
    th_travel travel;
    self->arrived = th_agent_step(&self->agent, &self->at, dt, &travel) == TH_OK && travel == TH_ARRIVED;
}

TH_KIND(Note);
TH_KIND(Sample, .tick = change_sample, .global = true);
TH_KIND(Runner, .tick = run);
TH_KIND(Pawn,
    .was = "Hero",
    .defaults = {.health = 100},
    .leaves_with_owner = true,
    .rewind = true,
    .collider = th_solid(th_ball(2), .layer = "pawn"),
    .on_spawn = spawned,
    .on_remove = removed,
    .on_enter = entered,
    .on_stay = stayed,
    .on_exit = left);
TH_KIND(Zone,
    .persistent = false,
    .body = {TH_STATIC},
    .colliders = TH_ITEMS(th_collider, th_trigger(th_rectangle(8, 8), .layer = "zone")));
TH_KIND(Barrel);
TH_KIND(Walker, .tick = walk, .defaults = {.agent = th_new_agent()});
