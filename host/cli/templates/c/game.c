// Steer with the arrow keys, and collect gems.

#include <tickhost.h>

// The field is a square with this side.
static const float SIDE = 600;
// Units a second.
static const float SPEED = 240;
static const int GEMS = 12;

TH_STRUCT(Player,
    (th_vec2, at, .position = true, .step = 0.1),
    (th_text, name, .sync = TH_ONCE),
    (uint32_t, score),
    (th_vec2, heading, .sync = TH_NEVER));

TH_STRUCT(Gem, (th_vec2, at, .position = true));

TH_STRUCT(Steer, (th_vec2, heading));

static th_vec2 somewhere(void) {
    float x = th_random_range(0, SIDE);
    return th_v2(x, th_random_range(0, SIDE));
}

static void move(Player *self, float dt) {
    self->at = th_clamp(self->at + self->heading * SPEED * dt, th_v2(0, 0), th_v2(SIDE, SIDE));
}

static th_error collect(Player *self, const th_contact *contact) {
    if (contact->other_kind != th_kind_id(Gem)) return TH_OK;
    self->score += 1;
    return th_teleport(contact->other, somewhere());
}

static th_error steer(Player *player, th_session, Steer steer) {
    player->heading = th_clamp_length(steer.heading, 1);
    return TH_OK;
}

static th_error start(void) {
    for (int i = 0; i < GEMS; i++) TH_TRY(th_create((Gem){.at = somewhere()}, nullptr));
    return TH_OK;
}

static th_error join(th_session session) {
    th_text name = th_truncate(th_session_name(session), 16);
    return th_create_owned(session, (Player){.at = somewhere(), .name = name}, nullptr);
}

TH_KIND(Player, .tick = move, .on_enter = collect, .leaves_with_owner = true, .collider = th_solid(th_ball(16)));
TH_KIND(Gem, .collider = th_trigger(th_ball(8)));
TH_COMMAND_ON(Player, Steer, steer);
TH_GAME(.name = "my-game", .collision = {TH_DETECT, .unit = 32}, .on_start = start, .on_connect = join);
