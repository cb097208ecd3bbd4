// The conformance game: it uses every import and hook, and keeps what it sees as `Note` entities. Each
// language has the same game, and one script must leave them all in one state.

#include <string.h>

#include "conformance.h"

static th_error on_load(th_load_reason reason) {
    th_bytes bytes;
    th_text handover = th_handover(&bytes) ? th_text_of(bytes) : "none";
    return NOTE("describe on-load lifecycle.handover", handover, reason == TH_SWAPPED, th_random_below(100));
}

static th_error on_start(void) {
    TH_TRY(th_create_many(0, (Sample[]){{}, {.text = "second"}}, 2, nullptr));
    Runner runners[9];
    for (uint8_t role = 0; role < 9; role++) runners[role] = (Runner){.role = role, .at = {0.1F, 0}};
    TH_TRY(th_create_many(0, runners, 9, nullptr));
    TH_TRY(th_create((Zone){.at = {th_chance(0.5F) ? 110 : 111, 0}}, nullptr));
    return build_map();
}

static th_bytes on_hand_over(void) { return th_bytes_of(th_format("from tick %llu", th_tick())); }

static th_error on_frame(float elapsed) {
    Counts counts;
    TH_TRY(th_get_data(&counts));
    counts.frames += 1;
    TH_TRY(th_set_data(counts));
    return th_tick() == 1 ? NOTE("on-frame", "", elapsed) : TH_OK;
}

static th_error on_tick_start(float dt) { return th_tick() == 1 ? NOTE("on-tick-start", "", dt) : TH_OK; }

static th_error clear_map(void) {
    Walker *walkers;
    size_t count;
    TH_TRY(th_all(&walkers, nullptr, &count));
    TH_TRY(th_clear_map());
    return NOTE("maps.clear", "", walkers[0].arrived, walkers[0].at.x, th_count(Walker));
}

static th_error on_tick(float dt) {
    Counts counts;
    TH_TRY(th_get_data(&counts));
    counts.ticks += 1;
    TH_TRY(th_set_data(counts));
    switch (counts.ticks) {
    case 1: return NOTE("tick on-tick world-data.get world-data.set", "", dt);
    case 2: return entities_scene();
    case 3: return raw_scene();
    case 4: return collision_scene();
    case 5: return maps_scene();
    case 6: return outside_scene();
    case 7: return room_scene();
    case 8: return th_refuse("an error that is only logged");
    case 31: return clear_map();
    default: return TH_OK;
    }
}

static th_error on_contacts(const th_contact *contacts, size_t count) {
    Counts counts;
    TH_TRY(th_get_data(&counts));
    counts.contacts += count;
    TH_TRY(th_set_data(counts));
    return contacts[0].phase == TH_ENTER ? NOTE("on-contacts", "", contacts[0].entity, contacts[0].other)
                                         : TH_OK;
}

static th_error on_tick_end(float dt) { return th_tick() == 1 ? NOTE("on-tick-end", "", dt) : TH_OK; }

static th_error on_connect(th_session session) {
    Pawn pawn = th_defaults(Pawn);
    pawn.at = th_v2(100, 0);
    pawn.name = th_session_name(session);
    Gift gift;
    TH_TRY(NOTE("on-connect post.arrival", pawn.name, session, !th_arrival(&gift)));
    if (strcmp(pawn.name, "Refused") == 0) return th_refuse("not today");
    th_id id;
    TH_TRY(th_create_owned(session, pawn, &id));
    TH_TRY(th_watch(session, id, 64, 8));
    TH_TRY(NOTE("interest.watch-entity", "", id));
    return strcmp(pawn.name, "Held") == 0 ? TH_HOLD : TH_OK;
}

// Its one digit names a session to let in.
static th_error on_message(th_session session, th_bytes bytes) {
    TH_TRY(th_admit(bytes.items[0] - '0'));
    return NOTE("on-message sessions.admit", "", session, bytes.count);
}

// Its one digit names a session to kick.
static th_error on_datagram(th_session session, th_bytes bytes) {
    TH_TRY(th_kick(bytes.items[0] - '0', "by request"));
    return NOTE("on-datagram sessions.kick", "", session, bytes.count);
}

static th_error on_away(th_session session) {
    return NOTE("on-away sessions.is-away", "", session, th_is_away(session));
}

static th_error on_back(th_session session) { return NOTE("on-back", "", session, th_is_away(session)); }

static th_error on_disconnect(th_session session, th_close_code reason) {
    return NOTE("on-disconnect", th_session_name(session), reason, reason == TH_CLOSE_KICKED);
}

static th_error step(Pawn *pawn, th_session, Step step) {
    pawn->at = step.to;
    return TH_OK;
}

static th_error buy(Pawn *pawn, th_session session, Buy buy) {
    pawn->health -= 1;
    TH_TRY(NOTE("on-command", buy.item.name, session, th_current()));
    if (buy.item.count > 5) return th_refuse_with(101, "too many");
    TH_TRY(th_start_timer((th_when){.after = 0.125, .on = th_current()}, (Mend){}, nullptr));
    return th_reply(uint32_t, buy.item.count * 3);
}

static th_error inspect(th_session session, Inspect inspect) {
    return sessions_scene(session, inspect.other);
}

static th_error stop(th_session, Stop) {
    th_end_room("that is all");
    return NOTE("room.end", "");
}

static th_error bell(th_timer timer, Bell bell) {
    return NOTE("on-timer", "", bell.pitch, th_tick(), th_tick() >= 10 && th_cancel_timer(timer));
}

static th_error mend(Pawn *pawn, th_timer, Mend) {
    pawn->health += 5;
    return TH_OK;
}

static th_error pong(th_text sender, Pong pong) { return NOTE("on-signal", sender, pong.number); }

static th_error asked(Asked asked, const th_answer *answer) {
    if (answer->error) return NOTE("on-answer", asked.what, answer->error->code);
    TH_TRY(NOTE("on-answer", asked.what, 0, answer->number, answer->number != 0));
    TH_EACH(entry, answer->entries) {
        th_text text = th_format("%s=%s", entry->key, th_text_of(entry->value));
        TH_TRY(NOTE("on-answer", text, entry->version, entry->version != 0));
    }
    return TH_OK;
}

static th_error gift(th_text sender, Gift gift) {
    TH_TRY(NOTE("on-letter", sender, gift.coins));
    return gift.coins == 0 ? th_refuse("an empty gift") : th_reply(uint32_t, gift.coins + 1);
}

static th_error hp(Pawn *pawn, float old) {
    pawn->health = (uint8_t)(old * 100);
    return TH_OK;
}

static th_error ghost(th_session owner, OldGhost old) {
    return NOTE("on-migrate", "Ghost", th_current(), owner, old.coins);
}

static th_error last_round(th_text old) { return NOTE("on-migrate", old); }

static th_error heal(th_when when, uint8_t amount) {
    TH_TRY(th_start_timer(when, (Mend){}, nullptr));
    return NOTE("on-migrate", "Heal", amount);
}

TH_COMMAND_ON(Pawn, Step, step, .input = true);
TH_COMMAND_ON(Pawn, Buy, buy, .reply = TH_TYPE(uint32_t));
TH_COMMAND(Inspect, inspect);
TH_COMMAND(Stop, stop);
TH_EVENT(News);
TH_EVENT(Flash, .lane = TH_UNORDERED);
TH_DATA(Counts);
TH_TIMER(Bell, bell);
TH_TIMER_ON(Pawn, Mend, mend);
TH_SIGNAL(Ping);
TH_SIGNAL(Pong, .of = "echo", .hear = pong);
TH_REQUEST(Asked, asked);
TH_LETTER(Gift, .hear = gift, .reply = TH_TYPE(uint32_t));
TH_SETTINGS(Rules, .defaults = {.lives = 3, .scale = 1});

TH_MIGRATE_FIELD(Pawn, "hp", float, hp);
TH_MIGRATE_KIND("Ghost", OldGhost, ghost);
TH_MIGRATE_DATA("Round", th_text, last_round);
TH_MIGRATE_TIMER("Heal", uint8_t, heal);

TH_GAME(
    .name = "conformance",
    .tick_rate = 16,
    .grants = "write Pawn.health, hear Ping",
    .maps = true,
    .interest_cell_size = 64,
    .collision = {TH_RIGID, .gravity = {0, -8}, .unit = 2, .layers = "wall, pawn, zone",
                  .pairs = "pawn + wall, pawn + zone"},
    .seats = 8,
    .client_settings = "motto",
    .grace_seconds = 30,
    .second_login = TH_REFUSE_LOGIN,
    .on_load = on_load,
    .on_start = on_start,
    .on_hand_over = on_hand_over,
    .on_frame = on_frame,
    .on_tick_start = on_tick_start,
    .on_tick = on_tick,
    .on_contacts = on_contacts,
    .on_tick_end = on_tick_end,
    .on_connect = on_connect,
    .on_message = on_message,
    .on_datagram = on_datagram,
    .on_away = on_away,
    .on_back = on_back,
    .on_disconnect = on_disconnect);
