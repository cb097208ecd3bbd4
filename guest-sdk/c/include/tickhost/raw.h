// Every call of the WIT, as wit-bindgen names it, such as `tickhost_game_names_kind`.
// What they return lives until the hook does, so call none of the `_free` functions.
#pragma once

#include "../../bindings/game.h"
#include "base.h"

// Within a `tick`, call this ahead of raw calls that read or write entities, so that they see the entities
// that ran before. They must leave the current entity's fields alone.
void th_before_raw(void);

// Conversions to the bindings' types and back.
game_string_t th_to_raw_text(th_text text);
th_text th_from_raw_text(game_string_t string);
th_error th_from_raw_error(const tickhost_game_types_error_t *error);

// Makes a call that can fail, with its last parameter left out, and gives a `th_error`.
#define TH_RAW(function, ...)                                                                           \
    ({                                                                                                  \
        tickhost_game_types_error_t th_raw_error;                                                       \
        function(__VA_ARGS__ __VA_OPT__(, ) & th_raw_error) ? TH_OK : th_from_raw_error(&th_raw_error); \
    })

// A text as a parameter.
#define TH_RAW_TEXT(text) ((game_string_t[]){th_to_raw_text(text)})
