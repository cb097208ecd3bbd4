// A mod for the conformance game.

#include <tickhost.h>

TH_STRUCT(Pawn, (uint8_t, health));
// `refusal` is the code of a call that this mod has no grant for.
TH_STRUCT(Badge, (th_text, sender), (uint32_t, refusal));
TH_STRUCT(Ping, (uint32_t, number));
TH_STRUCT(Pong, (uint32_t, number));
TH_STRUCT(Rules, (uint32_t, extra));

static void heal(Pawn *self, float) {
    if (th_tick() == 12) self->health += th_random_below(5) + 1;
}

static th_error ping(th_text sender, Ping ping) {
    TH_TRY(th_create((Badge){sender, th_code(th_set_locked(true))}, nullptr));
    return th_signal((Pong){ping.number + th_settings(Rules)->extra});
}

TH_KIND(Pawn, .of = "game", .tick = heal);
TH_KIND(Badge);
TH_SIGNAL(Pong);
TH_SIGNAL(Ping, .of = "game", .hear = ping);
TH_SETTINGS(Rules);
TH_MOD(.name = "echo", .asks = "write Pawn.health");
