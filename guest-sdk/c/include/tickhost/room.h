// What belongs to the room as a whole: world data, timers, signals, the clock, settings, labels and saves.
//
// These take any type with that role. `handle` may be null.
//
//     th_error th_get_data(Data *data);
//     th_error th_set_data(Data data);
//     th_error th_start_timer(th_when when, Timer timer, th_timer *handle);
//     th_error th_signal(Signal signal);
#pragma once

#include "types.h"

// Returns whether it was still running.
bool th_cancel_timer(th_timer timer);
// Seconds until it next fires, or -1 if it isn't running.
double th_timer_remaining(th_timer timer);

// The number of this tick. The first is 1, and `on_start` sees 0.
uint64_t th_tick(void);
// Game time in seconds, this tick's `dt` included.
double th_time(void);
float th_dt(void);
// Milliseconds since 1970 at the start of this tick.
uint64_t th_utc_ms(void);

// A pointer to the type of `TH_SETTINGS`. It is read once, and lasts as long as the instance.
#define th_settings(T) ((const T *)th_settings_role_##T.settings)
// One setting as it was given, or null.
th_text th_setting(th_text key);

th_text th_room_name(void);
uint32_t th_seats(void);
// A locked room refuses every join, from the next one on.
th_error th_set_locked(bool locked);
bool th_is_locked(void);
// Clients list rooms with their labels. Null stands for none.
th_error th_set_label(th_text key, th_text value);
th_text th_label(th_text key);
// Ends every session when this hook has returned. After this tick the room and its saves are deleted.
void th_end_room(th_text reason);

// In the tick of a swap, gives what the last module's `on_hand_over` returned. Returns whether there is any.
bool th_handover(th_bytes *bytes);
// Asks for the world to be saved when this tick commits.
void th_save(void);
