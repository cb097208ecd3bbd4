// Colliders, bodies and queries.

#include "host.h"
#include "json.h"

typedef tickhost_game_collision_outline_t raw_outline;
typedef tickhost_game_collision_filter_t raw_filter;
typedef tickhost_game_collision_list_hit_t raw_hits;

th_error th_set_collider(th_id id, uint32_t number, th_collider collider) {
    th_bytes json = {};
    th_json_collider(&json, &collider);
    return TH_RAW(tickhost_game_collision_set_collider, id, number, &(game_string_t){json.items, json.count});
}

th_error th_remove_collider(th_id id, uint32_t number, bool *had_one) {
    return TH_RAW_OUT(had_one, tickhost_game_collision_remove_collider, id, number);
}

th_error th_set_body(th_id id, th_body body) {
    th_before_read();
    th_bytes json = {};
    th_json_body(&json, nullptr, &body);
    return TH_RAW(tickhost_game_collision_set_body, id, &(game_string_t){json.items, json.count});
}

static th_error take_vector(th_error error, const tickhost_game_types_vec3_t *raw, th_vec3 *vector) {
    if (!error) *vector = th_from_raw_vec3(*raw);
    return error;
}

th_error th_velocity(th_id id, th_vec3 *velocity) {
    tickhost_game_types_vec3_t raw;
    return take_vector(TH_RAW(tickhost_game_collision_velocity, id, &raw), &raw, velocity);
}

TH_OVERLOAD th_error th_set_velocity(th_id id, th_vec3 velocity) {
    return TH_RAW(tickhost_game_collision_set_velocity, id, TH_RAW_VEC3(velocity));
}

th_error th_spin(th_id id, th_vec3 *spin) {
    tickhost_game_types_vec3_t raw;
    return take_vector(TH_RAW(tickhost_game_collision_spin, id, &raw), &raw, spin);
}

th_error th_set_spin(th_id id, th_vec3 spin) {
    return TH_RAW(tickhost_game_collision_set_spin, id, TH_RAW_VEC3(spin));
}

TH_OVERLOAD th_error th_apply_impulse(th_id id, th_vec3 impulse) {
    return TH_RAW(tickhost_game_collision_apply_impulse, id, TH_RAW_VEC3(impulse), nullptr);
}

TH_OVERLOAD th_error th_apply_impulse_at(th_id id, th_vec3 impulse, th_vec3 point) {
    th_before_read();
    return TH_RAW(tickhost_game_collision_apply_impulse, id, TH_RAW_VEC3(impulse), TH_RAW_VEC3(point));
}

static th_error to_outline(const th_shape *shape, th_vec3 at, raw_outline *outline) {
    if (shape->form > TH_HULL) {
        return th_refuse_with(TH_INVALID, "a query's shape is TH_POINT, a ball, a box, a capsule or a hull");
    }
    th_floats numbers = th_points_of(shape), rotation = th_rotation_of(shape);
    if (shape->form == TH_BOX) numbers = (th_floats){(float *)&shape->size, th_dimensions(), 0};
    if (shape->form == TH_BALL || shape->form == TH_CAPSULE) th_push(&numbers, shape->radius);
    if (shape->form == TH_CAPSULE) th_push(&numbers, shape->length);
    *outline = (raw_outline){
        shape->form, {numbers.items, numbers.count}, {at.x, at.y, at.z}, {rotation.items, rotation.count}};
    return TH_OK;
}

static th_error to_filter(const th_filter *filter, raw_filter *raw) {
    th_before_read();
    th_id ignore = filter->ignore ? filter->ignore : th_hook.current;
    *raw = (raw_filter){.mask = filter->layers || filter->layer_bits ? filter->layer_bits : UINT32_MAX,
                        .triggers = filter->triggers,
                        .ignore = ignore == TH_IGNORE_NONE ? 0 : ignore};
    th_text_list names = th_split(filter->layers, ',');
    TH_EACH(name, names) {
        uint32_t bit;
        TH_TRY(TH_RAW(tickhost_game_names_layer, TH_RAW_TEXT(*name), &bit));
        raw->mask |= bit;
    }
    return TH_OK;
}

static th_hit_list from_raw_hits(const tickhost_game_collision_hit_t *raw, size_t count) {
    th_hit_list hits = {th_reserve(count, sizeof(th_hit)), count, 0};
    for (size_t i = 0; i < count; i++) {
        hits.items[i] = (th_hit){.entity = raw[i].entity,
                                 .kind = raw[i].kind,
                                 .collider = raw[i].collider,
                                 .fraction = raw[i].fraction,
                                 .normal = th_from_raw_vec3(raw[i].normal),
                                 .point = th_from_raw_vec3(raw[i].point),
                                 .depth = raw[i].depth};
    }
    return hits;
}

TH_OVERLOAD th_error th_overlaps(th_shape shape, th_vec3 at, th_filter filter, th_hit_list *hits) {
    raw_outline outline;
    raw_filter raw;
    TH_TRY(to_outline(&shape, at, &outline));
    TH_TRY(to_filter(&filter, &raw));
    if (filter.as_seen_by) {
        tickhost_game_rewind_list_hit_t found;
        TH_TRY(TH_RAW(tickhost_game_rewind_overlaps, filter.as_seen_by, &outline, &raw, &found));
        *hits = from_raw_hits(found.ptr, found.len);
    } else {
        raw_hits found;
        TH_TRY(TH_RAW(tickhost_game_collision_overlaps, &outline, &raw, &found));
        *hits = from_raw_hits(found.ptr, found.len);
    }
    return TH_OK;
}

static th_error cast(const th_shape *shape, th_vec3 from, th_vec3 to, const th_filter *filter, bool all,
                     th_hit_list *hits) {
    raw_outline outline;
    raw_filter raw;
    TH_TRY(to_outline(shape, from, &outline));
    TH_TRY(to_filter(filter, &raw));
    if (filter->as_seen_by) {
        tickhost_game_rewind_list_hit_t found;
        TH_TRY(TH_RAW(tickhost_game_rewind_cast, filter->as_seen_by, &outline, TH_RAW_VEC3(to), &raw, all,
                      &found));
        *hits = from_raw_hits(found.ptr, found.len);
    } else {
        raw_hits found;
        TH_TRY(TH_RAW(tickhost_game_collision_cast, &outline, TH_RAW_VEC3(to), &raw, all, &found));
        *hits = from_raw_hits(found.ptr, found.len);
    }
    return TH_OK;
}

TH_OVERLOAD th_error th_cast(th_shape shape, th_vec3 from, th_vec3 to, th_filter filter, th_hit *hit) {
    th_hit_list hits;
    TH_TRY(cast(&shape, from, to, &filter, false, &hits));
    *hit = hits.count ? hits.items[0] : (th_hit){.kind = UINT32_MAX};
    return TH_OK;
}

TH_OVERLOAD th_error th_cast_all(th_shape shape, th_vec3 from, th_vec3 to, th_filter filter,
                                 th_hit_list *hits) {
    return cast(&shape, from, to, &filter, true, hits);
}

TH_OVERLOAD th_error th_slide(th_shape shape, th_vec3 from, th_vec3 travel, th_walk walk, th_filter filter,
                              th_slid *slid) {
    if (filter.as_seen_by) return th_refuse("th_slide works only in the present; leave out `as_seen_by`");
    raw_outline outline;
    raw_filter raw;
    TH_TRY(to_outline(&shape, from, &outline));
    TH_TRY(to_filter(&filter, &raw));
    tickhost_game_collision_walk_t ground = {*TH_RAW_VEC3(walk.up), walk.max_slope, walk.step_height};
    tickhost_game_collision_slid_t end;
    TH_TRY(TH_RAW(tickhost_game_collision_slide, &outline, TH_RAW_VEC3(travel), &ground, &raw, &end));
    *slid = (th_slid){th_from_raw_vec3(end.position), end.ground, from_raw_hits(end.hits.ptr, end.hits.len)};
    return TH_OK;
}

th_error th_seen_tick(th_session session, double *tick) {
    return TH_RAW(tickhost_game_rewind_seen_tick, session, tick);
}

th_error th_position_as_seen(th_session session, th_id id, th_vec3 *position) {
    th_before_read();
    tickhost_game_types_vec3_t raw;
    return take_vector(TH_RAW(tickhost_game_rewind_position, session, id, &raw), &raw, position);
}
