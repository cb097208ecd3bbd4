// Just enough JSON to write a schema, a collider and a map's plan. Each value has a key, which is null in an
// array.
#pragma once

#include "core.h"

// `bracket` is one of `{`, `}`, `[` and `]`.
void th_json_open(th_bytes *out, const char *key, char bracket);
void th_json_close(th_bytes *out, char bracket);
void th_json_literal(th_bytes *out, const char *key, th_text literal);
void th_json_bool(th_bytes *out, const char *key, bool truth);
void th_json_integer(th_bytes *out, const char *key, uint64_t number);
void th_json_float(th_bytes *out, const char *key, float number);
void th_json_double(th_bytes *out, const char *key, double number);
void th_json_floats(th_bytes *out, const char *key, const void *floats, size_t count);
// These two write nothing for null. `names` has commas between them.
void th_json_text(th_bytes *out, const char *key, th_text text);
void th_json_names(th_bytes *out, const char *key, const char *names);

// shapes.c

void th_json_collision(th_bytes *out, const char *key, const th_collision *collision);
void th_json_collider(th_bytes *out, const th_collider *collider);
// The keys that a collider shares with a map's walls.
void th_json_surface(th_bytes *out, const th_collider *collider);
void th_json_body(th_bytes *out, const char *key, const th_body *body);
th_text th_map_plan_json(const th_map_plan *plan);

TH_LIST_STRUCT(th_floats, float);
// The points of a shape, end to end, and its rotation, which is empty if it has none.
th_floats th_points_of(const th_shape *shape);
th_floats th_rotation_of(const th_shape *shape);
