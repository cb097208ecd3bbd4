// The types of the conformance game, and what its files share.
#pragma once

#include <tickhost.h>

TH_LIST(Numbers, double);
TH_LIST(Integers, int32_t);
TH_ENUM(Team, Red, Blue);
TH_STRUCT(Item, (th_text, name), (uint16_t, count));
TH_OPTION(MaybeItem, Item);
TH_LIST(Items, Item);
TH_MAP(Prices, th_text, int32_t);

// One observation. Its label names the imports and the hooks that it stands for.
TH_STRUCT(Note, (th_text, label), (th_text, text), (Numbers, numbers));

// Has a field of every type, and its `tick` changes each.
TH_STRUCT(Sample,
    (bool, flag),
    (int8_t, tiny),
    (int16_t, small),
    (int32_t, medium),
    (int64_t, large),
    (uint8_t, octet),
    (uint16_t, word),
    (uint32_t, count),
    (uint64_t, huge),
    (float, narrow),
    (double, wide),
    (th_vec2, flat),
    (th_vec3, solid),
    (th_quat, turn),
    (th_text, text),
    (th_bytes, blob),
    (th_id, other),
    (Team, team),
    (MaybeItem, maybe),
    (Items, items),
    (Prices, prices));

// In tick 3 each role tries one rule of `tick`. Their ids are consecutive, and follow their roles.
TH_STRUCT(Runner,
    (uint8_t, role),
    (th_vec2, at, .position = true),
    (int32_t, value),
    (Integers, seen),
    (th_text, word));

TH_STRUCT(Pawn,
    (th_vec2, at, .position = true, .step = 0.25),
    (float, facing, .rotation = true),
    (th_text, name, .sync = TH_ONCE, .was = "title"),
    (uint8_t, health, .owner_only = true),
    (uint32_t, stays, .sync = TH_NEVER));

TH_STRUCT(Zone, (th_vec2, at, .position = true));

TH_STRUCT(Barrel,
    (th_vec2, at, .position = true),
    (float, angle, .rotation = true),
    (th_text, name),
    (uint32_t, weight));

// The map has one. It goes only along the axes, where every language rounds alike.
TH_STRUCT(Walker,
    (th_vec2, at, .position = true),
    (float, speed),
    (bool, arrived),
    (th_agent, agent, .sync = TH_NEVER));

TH_STRUCT(Step, (th_vec2, to));
TH_STRUCT(Buy, (Item, item));
TH_STRUCT(Inspect, (th_session, other));
TH_STRUCT(Stop);
TH_STRUCT(News, (th_text, text));
TH_STRUCT(Flash);
TH_STRUCT(Counts, (uint32_t, frames), (uint32_t, ticks), (uint32_t, contacts));
TH_STRUCT(Bell, (uint8_t, pitch));
TH_STRUCT(Mend);
TH_STRUCT(Ping, (uint32_t, number));
TH_STRUCT(Pong, (uint32_t, number));
TH_STRUCT(Asked, (th_text, what));
TH_STRUCT(Gift, (uint32_t, coins));
TH_STRUCT(Rules, (th_text, motto), (uint32_t, lives), (float, scale), (bool, hard));
TH_STRUCT(OldGhost, (uint32_t, coins));

// Notes anything that counts: numbers, truths, ids and sessions.
#define NOTE(label, text, ...) th_create((Note){label, text, TH_ITEMS(double, __VA_ARGS__)}, nullptr)

// Each scene calls one part of the contract, and notes what it got.
th_error entities_scene(void);
th_error raw_scene(void);
th_error collision_scene(void);
th_error build_map(void);
th_error maps_scene(void);
th_error outside_scene(void);
th_error room_scene(void);
th_error sessions_scene(th_session session, th_session other);
