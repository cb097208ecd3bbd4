// The JSON of `docs/collision.md` and of a map's plan. What the game left alone stays out: the host has the
// defaults.

#include "json.h"

static bool is_zero(th_vec3 vector) { return th_equal(vector, (th_vec3){}); }

static void put_vector(th_bytes *out, const char *key, th_vec3 vector) {
    th_json_floats(out, key, &vector, th_dimensions());
}

th_floats th_points_of(const th_shape *shape) {
    size_t lanes = shape->item_size == sizeof(th_vec2) ? 2 : 3;
    th_floats numbers = {th_reserve(shape->count, lanes * sizeof(float)), shape->count * lanes, 0};
    for (size_t i = 0; i < shape->count; i++) {
        memcpy(numbers.items + i * lanes, th_at(shape->items, i * shape->item_size), lanes * sizeof(float));
    }
    return numbers;
}

th_floats th_rotation_of(const th_shape *shape) {
    if (!is_zero(shape->rotation.xyz)) return (th_floats){(float *)&shape->rotation, 4, 0};
    return (th_floats){(float *)&shape->angle, shape->angle != 0 ? 1 : 0, 0};
}

static void put_points(th_bytes *out, const char *key, const th_shape *shape) {
    th_floats points = th_points_of(shape);
    th_json_floats(out, key, points.items, points.count);
}

static void put_shape(th_bytes *out, const th_shape *shape) {
    th_json_open(out, "shape", '{');
    switch (shape->form) {
    case TH_BALL: th_json_float(out, "ball", shape->radius); break;
    case TH_BOX: put_vector(out, "box", shape->size); break;
    case TH_HULL: put_points(out, "hull", shape); break;
    case TH_POLYLINE: put_points(out, "polyline", shape); break;
    case TH_CAPSULE:
        th_json_open(out, "capsule", '{');
        th_json_float(out, "radius", shape->radius);
        th_json_float(out, "length", shape->length);
        th_json_close(out, '}');
        break;
    case TH_REGION:
        th_json_open(out, "region", '[');
        for (size_t i = 0; i < shape->count; i++) {
            const th_vec2_list *outline = (const th_vec2_list *)shape->items + i;
            th_json_floats(out, nullptr, outline->items, 2 * outline->count);
        }
        th_json_close(out, ']');
        break;
    case TH_MESH:
        th_json_open(out, "mesh", '{');
        put_points(out, "points", shape);
        th_json_open(out, "triangles", '[');
        for (size_t i = 0; i < 3 * shape->triangle_count; i++)
            th_json_integer(out, nullptr, shape->triangles[i]);
        th_json_close(out, ']');
        th_json_close(out, '}');
        break;
    case TH_HEIGHT_FIELD:
        th_json_open(out, "height_field", '{');
        th_json_floats(out, "heights", shape->items, shape->count);
        if (shape->columns) th_json_integer(out, "columns", shape->columns);
        th_json_float(out, "spacing", shape->spacing);
        th_json_close(out, '}');
        break;
    }
    th_json_close(out, '}');
}

static void put_layers(th_bytes *out, const char *key, const char *names, uint32_t bits) {
    th_json_names(out, key, names);
    if (bits) th_json_integer(out, key, bits);
}

void th_json_surface(th_bytes *out, const th_collider *collider) {
    if (collider->trigger) th_json_bool(out, "trigger", true);
    put_layers(out, "layer", collider->layer, collider->layer_bits);
    put_layers(out, "mask", collider->mask, collider->mask_bits);
    if (collider->friction != TH_FRICTION) th_json_float(out, "friction", collider->friction);
    if (collider->restitution != 0) th_json_float(out, "restitution", collider->restitution);
}

void th_json_collider(th_bytes *out, const th_collider *collider) {
    th_json_open(out, nullptr, '{');
    put_shape(out, &collider->shape);
    th_floats rotation = th_rotation_of(&collider->shape);
    if (rotation.count == 1) th_json_float(out, "rotation", rotation.items[0]);
    if (rotation.count == 4) th_json_floats(out, "rotation", rotation.items, 4);
    if (!is_zero(collider->offset)) put_vector(out, "offset", collider->offset);
    th_json_surface(out, collider);
    th_json_close(out, '}');
}

void th_json_body(th_bytes *out, const char *key, const th_body *body) {
    th_json_open(out, key, '{');
    if (body->mode != TH_DRIVEN) th_json_text(out, "mode", body->mode == TH_STATIC ? "static" : "dynamic");
    if (body->fast) th_json_bool(out, "fast", true);
    if (body->mode == TH_DYNAMIC) {
        th_json_float(out, "mass", body->mass);
        if (body->gravity_scale != 1) th_json_float(out, "gravity_scale", body->gravity_scale);
    }
    if (body->linear_damping != 0) th_json_float(out, "linear_damping", body->linear_damping);
    if (body->angular_damping != 0) th_json_float(out, "angular_damping", body->angular_damping);
    th_json_close(out, '}');
}

void th_json_collision(th_bytes *out, const char *key, const th_collision *collision) {
    th_json_open(out, key, '{');
    th_json_text(out, "backend", collision->backend == TH_RIGID ? "rigid" : "detect");
    th_json_names(out, "layers", collision->layers);
    th_text_list pairs = th_split(collision->pairs, ',');
    if (pairs.count) th_json_open(out, "pairs", '[');
    TH_EACH(pair, pairs) {
        th_text_list names = th_split(*pair, '+');
        if (names.count != 2) th_panic("\"%s\" isn't a pair of layers: write it as \"pawn + wall\"", *pair);
        th_json_names(out, nullptr, th_format("%s,%s", names.items[0], names.items[1]));
    }
    if (pairs.count) th_json_close(out, ']');
    if (!is_zero(collision->gravity)) put_vector(out, "gravity", collision->gravity);
    if (collision->unit != 0) th_json_float(out, "unit", collision->unit);
    th_json_close(out, '}');
}

static void put_choice(th_bytes *out, const th_choice *choice) {
    th_json_open(out, nullptr, '{');
    th_json_text(out, "layer", choice->layer);
    th_json_text(out, "class", choice->class_name);
    th_json_text(out, "property", choice->property);
    if (choice->shaped) th_json_bool(out, "shaped", true);
    th_text_list values = th_split(choice->values, ',');
    th_json_open(out, "values", '[');
    TH_EACH(value, values) {
        char *rest;
        uint64_t number = strtoull(*value, &rest, 10);
        if (*rest) {
            th_json_text(out, nullptr, *value);
        } else {
            th_json_integer(out, nullptr, number);
        }
    }
    th_json_close(out, ']');
    th_json_close(out, '}');
}

static void put_wall(th_bytes *out, const th_wall *wall) {
    th_json_open(out, nullptr, '{');
    th_json_surface(out, &(th_collider){.trigger = wall->trigger,
                                        .layer = wall->layer,
                                        .mask = wall->mask,
                                        .layer_bits = wall->layer_bits,
                                        .mask_bits = wall->mask_bits,
                                        .friction = wall->friction,
                                        .restitution = wall->restitution});
    th_json_open(out, "from", '[');
    put_choice(out, &wall->from);
    TH_EACH(choice, wall->and_from) put_choice(out, choice);
    th_json_close(out, ']');
    th_json_close(out, '}');
}

th_text th_map_plan_json(const th_map_plan *plan) {
    th_bytes out = {};
    th_json_open(&out, nullptr, '{');
    th_json_text(&out, "map", plan->file);
    if (plan->cell_size != 0) th_json_float(&out, "cell_size", plan->cell_size);
    th_json_names(&out, "levels", plan->levels);
    th_json_open(&out, "walls", '[');
    TH_EACH(wall, plan->walls) put_wall(&out, wall);
    th_json_close(&out, ']');
    if (plan->blocked.count) th_json_open(&out, "blocked", '[');
    TH_EACH(choice, plan->blocked) put_choice(&out, choice);
    if (plan->blocked.count) th_json_close(&out, ']');
    th_json_names(&out, "spawn", plan->spawn);
    th_json_close(&out, '}');
    return th_text_of(out);
}
