// Requests beyond the room: to the store, HTTP services and other rooms. `docs/outside.md` explains them.
//
// No call waits. `then` is `th_then(request)` for a type with `TH_REQUEST`, whose function gets the answer in
// a later tick, or `TH_NO_ANSWER` to have an error only logged. `handle` may be null.
//
//     th_follow_up th_then(Request request);
//     th_sealed_letter th_letter(Letter letter);
//     bool th_arrival(Letter *letter);
//
// In `on_connect`, `th_arrival` gives the letter that the session brings from another room, if it has one.
#pragma once

#include "types.h"

#define TH_NO_ANSWER ((th_follow_up){})

typedef struct {
    th_text key;
    // It is another after each write, and 0 for a key that isn't there.
    uint64_t version;
    th_bytes value;
} th_entry;

TH_LIST_STRUCT(th_entry_list, th_entry);

typedef struct th_answer {
    th_request handle;
    // If there is one, the rest is empty.
    th_error error;
    // A service's status, the version after a write, 1 if a scan has more, or a moved session's new id.
    uint64_t number;
    // A service's response, or a room's reply as JSON.
    th_bytes body;
    th_entry_list entries;
} th_answer;

// Whether its answer is still to come.
bool th_is_pending(th_request request);

// `TH_KEEP` changes nothing: only its condition counts.
typedef enum { TH_PUT, TH_DELETE, TH_KEEP } th_edit;

typedef struct {
    th_edit edit;
    th_text key;
    th_bytes value;
    // Fails the write with a conflict unless the key has `version`, which is 0 if it isn't there.
    bool if_version;
    uint64_t version;
} th_change;

// The answer has an entry for each key.
th_error th_store_get(const th_text *keys, size_t count, th_follow_up then, th_request *handle);
// Up to `limit` entries, at most 100, that start with `prefix` and come after `after`, in order.
th_error th_store_scan(th_text prefix, th_text after, uint32_t limit, th_follow_up then, th_request *handle);
// Makes all of the changes or none, in one transaction with this tick's world.
th_error th_store_write(const th_change *changes, size_t count, th_follow_up then, th_request *handle);

typedef struct {
    // One that the operator names.
    th_text service;
    // By default GET.
    th_text method;
    // It starts with `/`, and may have a query. See `th_escape` for a part that comes from a player.
    th_text path;
    th_text content_type;
    th_bytes body;
    // Holds it back until this tick's world is saved, so that no crash can forget it.
    bool after_save;
} th_http_call;

// Any response is an answer with no error, so look at its `number`.
th_error th_call_service(th_http_call call, th_follow_up then, th_request *handle);
// Percent-encodes all but letters, digits, `-` and `_`.
th_text th_escape(th_text text);

// An address is `ROOM`, or `GAME/ROOM` for another game of the same tenant. The room takes it exactly once.
th_error th_post(th_text address, th_sealed_letter letter, th_follow_up then, th_request *handle);
// To every loaded room that subscribes, this one too, at most once.
th_error th_publish(th_text topic, th_sealed_letter letter);
th_error th_subscribe(th_text topic);
th_error th_unsubscribe(th_text topic);
// If that room's `on_connect` takes the session, it ends here right after the answer, and its client follows.
th_error th_move_session(th_session session, th_text address, th_sealed_letter letter, th_follow_up then,
                         th_request *handle);

typedef struct {
    th_text key, value;
} th_pair;

TH_LIST_STRUCT(th_pair_list, th_pair);

typedef struct {
    th_text address;
    // It is never saved, and goes when it is empty.
    bool temporary;
    // As in TH_ITEMS(th_pair, {"lives", "1"}).
    th_pair_list settings;
} th_new_room;

// Creates a private room. The answer comes when it runs, or is a conflict if the name is taken.
th_error th_create_room(th_new_room room, th_follow_up then, th_request *handle);
