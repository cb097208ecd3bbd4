// Clients: who they are, what they see, and what is sent to them.
//
// These take any type with `TH_EVENT`. An event leaves when the tick commits.
//
//     th_error th_send(th_session session, Event event);
//     th_error th_broadcast(Event event);
//     th_error th_send_to_viewers(th_id id, Event event);
#pragma once

#include "types.h"

// How a message travels. An unreliable one arrives at once or never, and has at most 1,000 bytes.
typedef enum { TH_ORDERED, TH_UNORDERED, TH_UNRELIABLE } th_lane;

// Why a session ended. `docs/protocol.md` lists all the codes.
typedef enum : uint32_t {
    TH_CLOSE_LEFT = 1,
    TH_CLOSE_LOST = 2,
    TH_CLOSE_TIMED_OUT = 3,
    TH_CLOSE_KICKED = 5,
    TH_CLOSE_SHUTDOWN = 6,
    TH_CLOSE_REPLACED = 16,
    TH_CLOSE_ENDED = 17,
    TH_CLOSE_MOVED = 21,
} th_close_code;

// Those that have joined, by rising id.
th_session_list th_sessions(void);

// What the client said in its hello, unchecked. These are "" once the session is gone.
th_text th_session_name(th_session session);
th_text th_session_token(th_session session);

// These are null if there is none. The user and the claims are from a token that the host has checked.
th_text th_session_parameter(th_session session, th_text key);
th_text th_session_user(th_session session);
// All of them as a JSON object, and one: a string as it is, and anything else as JSON.
th_text th_session_claims(th_session session);
th_text th_session_claim(th_session session, th_text key);

// Whether its client has lost its connection, and may yet come back.
bool th_is_away(th_session session);
// Limits the changes that it gets in one tick. With 0, only the server's limit holds.
th_error th_set_budget(th_session session, uint32_t bytes_per_tick);
// Lets in a session that `on_connect` held.
th_error th_admit(th_session session);
// `on_disconnect` runs when the current hook has returned.
th_error th_kick(th_session session, th_text reason);

// Bytes that the schema says nothing about.
th_error th_send_bytes(th_session session, th_lane lane, th_bytes bytes);
th_error th_broadcast_bytes(th_lane lane, th_bytes bytes);

// Views need `.interest = true`. Entities enter at `radius` or less, and leave beyond `radius + margin`.
th_error th_watch(th_session session, th_id anchor, float radius, float margin);
TH_OVERLOAD th_error th_watch_point(th_session session, th_vec3 point, float radius, float margin);
TH_OVERLOAD TH_INLINE th_error th_watch_point(th_session session, th_vec2 point, float radius, float margin) {
    return th_watch_point(session, th_extend(point), radius, margin);
}
th_error th_watch_everything(th_session session);
th_error th_unwatch(th_session session);

// Shows the entity only to its owner and to sessions in `group`. Everyone is in group 0.
th_error th_set_group(th_id id, uint32_t group);
th_error th_group(th_id id, uint32_t *group);
th_error th_set_session_groups(th_session session, const uint32_t *groups, size_t count);
th_error th_session_groups(th_session session, th_u32_list *groups);
// Those that saw the entity at the end of the last tick, by rising id.
th_error th_viewers(th_id id, th_session_list *viewers);
