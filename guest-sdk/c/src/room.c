// What belongs to the room as a whole.

#include "host.h"

th_error th_read_data(const th_role *data, void *value) {
    th_raw_value raw;
    TH_TRY(TH_RAW(tickhost_game_world_data_get, data->id, &raw));
    th_from_raw_value(&raw, data->type, value);
    return TH_OK;
}

th_error th_write_data(th_packed data) {
    return TH_RAW(tickhost_game_world_data_set, data.role->id, TH_RAW_VALUE(data.bytes));
}

th_error th_start_packed_timer(th_when when, th_packed timer, th_timer *handle) {
    return TH_RAW_OUT(handle, tickhost_game_timers_start, timer.role->id, when.after, when.every, when.on,
                      TH_RAW_VALUE(timer.bytes));
}

bool th_cancel_timer(th_timer timer) { return tickhost_game_timers_cancel(timer); }

double th_timer_remaining(th_timer timer) {
    double seconds;
    return tickhost_game_timers_remaining(timer, &seconds) ? seconds : -1;
}

th_error th_send_signal(th_packed signal) {
    return TH_RAW(tickhost_game_signals_send, signal.role->id, TH_RAW_VALUE(signal.bytes));
}

uint64_t th_tick(void) { return tickhost_game_clock_tick(); }

double th_time(void) { return tickhost_game_clock_time(); }

float th_dt(void) { return (float)tickhost_game_clock_dt(); }

uint64_t th_utc_ms(void) { return tickhost_game_clock_utc_ms(); }

void th_seed_random(void) {
    // With 53 bits, so that every language's SDK gives the same numbers.
    th_hook.random = tickhost_game_random_next_u64() >> 11;
    th_hook.is_seeded = true;
}

th_text th_setting(th_text key) {
    game_string_t text;
    return tickhost_game_settings_get(TH_RAW_TEXT(key), &text) ? th_from_raw_text(text) : nullptr;
}

th_text th_room_name(void) {
    game_string_t name;
    tickhost_game_room_name(&name);
    return th_from_raw_text(name);
}

uint32_t th_seats(void) { return tickhost_game_room_seats(); }

th_error th_set_locked(bool locked) { return TH_RAW(tickhost_game_room_set_locked, locked); }

bool th_is_locked(void) { return tickhost_game_room_locked(); }

th_error th_set_label(th_text key, th_text value) {
    return TH_RAW(tickhost_game_room_set_label, TH_RAW_TEXT(key), value ? TH_RAW_TEXT(value) : nullptr);
}

th_text th_label(th_text key) {
    game_string_t text;
    return tickhost_game_room_label(TH_RAW_TEXT(key), &text) ? th_from_raw_text(text) : nullptr;
}

void th_end_room(th_text reason) { tickhost_game_room_end(TH_RAW_TEXT(reason)); }

bool th_handover(th_bytes *bytes) {
    game_list_u8_t raw;
    if (!tickhost_game_lifecycle_handover(&raw)) return false;
    *bytes = TH_FROM_RAW_LIST(th_bytes, raw);
    return true;
}

void th_save(void) { tickhost_game_lifecycle_save(); }

void th_log(th_log_level level, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    tickhost_game_log_write(level, TH_RAW_TEXT(th_format_list(format, arguments)));
    va_end(arguments);
}
