// Colliders, bodies, contacts and queries. `docs/collision.md` explains them.
//
// Calls take a `th_vec2` or a `th_vec3`. What comes back is a `th_vec3`, so in 2D take its `.xy`.
// Layers are names with commas between them.
#pragma once

#include "types.h"

// `TH_DETECT` finds contacts, and `TH_RIGID` also moves dynamic bodies.
typedef enum { TH_NO_COLLISION, TH_DETECT, TH_RIGID } th_backend;

// As in `.collision = {TH_RIGID, .gravity = {0, -9.8}}`.
typedef struct {
    th_backend backend;
    // Up to 32. A collider that names none is in the first.
    const char *layers;
    // The layers that meet, as in "pawn + wall, pawn + zone". With none, all do.
    const char *pairs;
    th_vec3 gravity;
    // The size of a metre, such as 50 for a game in pixels. It scales the tolerances.
    float unit;
} th_collision;

// The first four are numbered as for a query.
typedef enum {
    TH_BALL = 1,
    TH_BOX,
    TH_CAPSULE,
    TH_HULL,
    TH_POLYLINE,
    TH_REGION,
    TH_MESH,
    TH_HEIGHT_FIELD,
} th_form;

// Make one with the macros below. Each takes `.angle` in 2D, or `.rotation` in 3D, after its arguments.
typedef struct {
    th_form form;
    float angle;
    th_quat rotation;
    float radius, length, spacing;
    th_vec3 size;
    // Points, outlines or heights.
    const void *items;
    size_t item_size, count;
    const uint32_t *triangles;
    size_t triangle_count;
    uint32_t columns;
} th_shape;

// A circle or a sphere.
#define th_ball(r, ...) ((th_shape){TH_BALL, .radius = (r), __VA_ARGS__})
// By their whole size.
#define th_rectangle(x, y, ...) th_box(x, y, 0, __VA_ARGS__)
#define th_box(x, y, z, ...) ((th_shape){TH_BOX, .size = {(x), (y), (z)}, __VA_ARGS__})
// Along `y`, with `span` between the centres of its caps.
#define th_capsule(r, span, ...) ((th_shape){TH_CAPSULE, .radius = (r), .length = (span), __VA_ARGS__})
// The convex hull of an array of up to 256 `th_vec2` or `th_vec3`.
#define th_hull(points, n, ...) TH_OF_POINTS(TH_HULL, points, n, __VA_ARGS__)

// The rest are for static bodies. To close a polyline, end with its first point.
#define th_polyline(points, n, ...) TH_OF_POINTS(TH_POLYLINE, points, n, __VA_ARGS__)
// `indices` has three for each of the `m` triangles.
#define th_mesh(points, n, indices, m, ...) \
    TH_OF_POINTS(TH_MESH, points, n, .triangles = (indices), .triangle_count = (m), __VA_ARGS__)
// In 2D, all within an array of closed outlines, each a `th_vec2_list`.
#define th_region(outlines, n, ...)                                                                \
    ((th_shape){TH_REGION, .items = _Generic(*(outlines), th_vec2_list: (outlines)), .count = (n), \
                __VA_ARGS__})
// An array of heights, `gap` apart along `x`. In 3D add `.columns`: the rows go along `z`.
#define th_height_field(heights, n, gap, ...)                                                   \
    ((th_shape){TH_HEIGHT_FIELD, .items = _Generic(*(heights), float: (heights)), .count = (n), \
                .spacing = (gap), __VA_ARGS__})

#define TH_OF_POINTS(which, points, n, ...)                                                           \
    ((th_shape){which, .items = (points), .count = (n),                                               \
                .item_size = _Generic(*(points), th_vec2: sizeof(th_vec2), th_vec3: sizeof(th_vec3)), \
                __VA_ARGS__})

// Make one with `th_solid` or `th_trigger`, as in `th_solid(th_ball(16), .layer = "pawn")`.
typedef struct {
    th_shape shape;
    bool trigger;
    // From the entity's position, and turning with it.
    th_vec3 offset;
    const char *layer;
    // The layers that it meets, in place of the game's pairs.
    const char *mask;
    // For a game that has no names for its layers.
    uint32_t layer_bits, mask_bits;
    float friction;
    // How much it bounces, from 0 to 1.
    float restitution;
} th_collider;

#define TH_FRICTION 0.5F
#define th_solid(form, ...) ((th_collider){.shape = (form), .friction = TH_FRICTION, __VA_ARGS__})
// One that only reports contacts.
#define th_trigger(form, ...) th_solid(form, .trigger = true, __VA_ARGS__)

// The game moves a driven body, a static one is scenery, and the solver moves a dynamic one.
typedef enum { TH_DRIVEN, TH_STATIC, TH_DYNAMIC } th_body_mode;

// As in `.body = {TH_STATIC}`, `.body = {.fast = true}` or `.body = th_dynamic(2)`.
typedef struct {
    th_body_mode mode;
    // It meets what lies along its way.
    bool fast;
    // These count for a dynamic one. Damping is per second.
    float mass, gravity_scale, linear_damping, angular_damping;
} th_body;

#define th_dynamic(weight, ...) ((th_body){TH_DYNAMIC, .mass = (weight), .gravity_scale = 1, __VA_ARGS__})

typedef enum { TH_ENTER, TH_STAY, TH_EXIT } th_phase;

// A contact as one of its two entities sees it. An exit has the last normal and point, and no depth.
typedef struct th_contact {
    th_phase phase;
    // The other may be gone: in an exit, or if an earlier hook of this tick deleted it.
    th_id entity, other;
    // Compare these with `th_kind_id(Gem)`.
    uint32_t kind, other_kind;
    uint8_t collider, other_collider;
    // Whether either collider is a trigger.
    bool trigger;
    // It pushes `entity` away from `other`.
    th_vec3 normal;
    th_vec3 point;
    float depth;
    // How hard the solver pushed them apart in this tick.
    float impulse;
} th_contact;

// Adds a collider, or replaces the one with this number, which is below 64. Those of the kind count from 0.
th_error th_set_collider(th_id id, uint32_t number, th_collider collider);
// `had_one` may be null.
th_error th_remove_collider(th_id id, uint32_t number, bool *had_one);
th_error th_set_body(th_id id, th_body body);

th_error th_velocity(th_id id, th_vec3 *velocity);
TH_OVERLOAD th_error th_set_velocity(th_id id, th_vec3 velocity);
// Radians a second around each axis. In 2D only `z` counts.
th_error th_spin(th_id id, th_vec3 *spin);
th_error th_set_spin(th_id id, th_vec3 spin);
// Changes the velocity by `impulse` over the mass. At a point of the world, it changes the spin too.
TH_OVERLOAD th_error th_apply_impulse(th_id id, th_vec3 impulse);
TH_OVERLOAD th_error th_apply_impulse_at(th_id id, th_vec3 impulse, th_vec3 point);

// What a query can find. `(th_filter){}` is every solid collider but those of `th_current()`.
typedef struct {
    const char *layers;
    uint32_t layer_bits;
    bool triggers;
    // Another entity to leave out in place of the current one, or `TH_IGNORE_NONE`.
    th_id ignore;
    // Finds `.rewind` kinds where this player saw them when it sent its last command.
    th_session as_seen_by;
} th_filter;

#define TH_IGNORE_NONE UINT64_MAX

typedef struct {
    // 0 if a cast met nothing.
    th_id entity;
    uint32_t kind;
    uint8_t collider;
    // How much of its way a cast had gone, from 0 to 1.
    float fraction;
    // It pushes the ray or the shape away. It is zero for a ray that starts inside.
    th_vec3 normal;
    th_vec3 point;
    float depth;
} th_hit;

TH_LIST_STRUCT(th_hit_list, th_hit);

// How `th_slide` treats the ground. `(th_walk){}` has none, for a game that is seen from above.
typedef struct {
    th_vec3 up;
    // The steepest ground, as rise over run.
    float max_slope;
    // It steps up and down ledges of this height.
    float step_height;
} th_walk;

// `y` is up, and the ground may rise at 45 degrees.
#define th_upright(step) ((th_walk){.up = {0, 1, 0}, .max_slope = 1, .step_height = (step)})

typedef struct {
    th_vec3 position;
    // What it stands on, or 0.
    th_id ground;
    // What it ran into, in order.
    th_hit_list hits;
} th_slid;

// A query's shape is a ball, a box, a capsule, a hull, or this, which makes a cast a ray.
#define TH_POINT ((th_shape){})

// By rising entity and collider.
TH_OVERLOAD th_error th_overlaps(th_shape shape, th_vec3 at, th_filter filter, th_hit_list *hits);
// The first collider on the way, and all of them, nearest first.
TH_OVERLOAD th_error th_cast(th_shape shape, th_vec3 from, th_vec3 to, th_filter filter, th_hit *hit);
TH_OVERLOAD th_error th_cast_all(th_shape shape, th_vec3 from, th_vec3 to, th_filter filter,
                                 th_hit_list *hits);
// Where a shape ends up if it tries to move by `travel`, and slides along what is in its way.
TH_OVERLOAD th_error th_slide(th_shape shape, th_vec3 from, th_vec3 travel, th_walk walk, th_filter filter,
                              th_slid *slid);

// The tick that a player was looking at when it sent its last command, and where it saw an entity.
th_error th_seen_tick(th_session session, double *tick);
th_error th_position_as_seen(th_session session, th_id id, th_vec3 *position);

TH_OVERLOAD TH_INLINE th_error th_set_velocity(th_id id, th_vec2 velocity) {
    return th_set_velocity(id, th_extend(velocity));
}
TH_OVERLOAD TH_INLINE th_error th_apply_impulse(th_id id, th_vec2 impulse) {
    return th_apply_impulse(id, th_extend(impulse));
}
TH_OVERLOAD TH_INLINE th_error th_apply_impulse_at(th_id id, th_vec2 impulse, th_vec2 point) {
    return th_apply_impulse_at(id, th_extend(impulse), th_extend(point));
}
TH_OVERLOAD TH_INLINE th_error th_overlaps(th_shape shape, th_vec2 at, th_filter filter, th_hit_list *hits) {
    return th_overlaps(shape, th_extend(at), filter, hits);
}
TH_OVERLOAD TH_INLINE th_error th_cast(th_shape shape, th_vec2 from, th_vec2 to, th_filter filter,
                                       th_hit *hit) {
    return th_cast(shape, th_extend(from), th_extend(to), filter, hit);
}
TH_OVERLOAD TH_INLINE th_error th_cast_all(th_shape shape, th_vec2 from, th_vec2 to, th_filter filter,
                                           th_hit_list *hits) {
    return th_cast_all(shape, th_extend(from), th_extend(to), filter, hits);
}
TH_OVERLOAD TH_INLINE th_error th_slide(th_shape shape, th_vec2 from, th_vec2 travel, th_walk walk,
                                        th_filter filter, th_slid *slid) {
    return th_slide(shape, th_extend(from), th_extend(travel), walk, filter, slid);
}
