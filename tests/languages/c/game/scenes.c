// Each scene calls one part of the contract, and notes what it got.

#include <assert.h>
#include <tickhost/raw.h>

#include "conformance.h"

static const char MAP[] = "yard.tmx";

static th_text append(th_text all, th_text separator, th_text next) {
    return all ? th_format("%s%s%s", all, separator, next ? next : "none") : next;
}

static th_error one_by_one(const th_id ids[3]) {
    th_id reserved;
    TH_TRY(th_reserve_id(&reserved));
    TH_TRY(th_create_with_id(reserved, 0, (Barrel){.name = "fir"}));
    uint32_t twice = th_code(th_create_with_id(reserved, 0, (Barrel){.name = "fir"}));
    TH_TRY(th_raise_id_counter(5'000'000'000));
    TH_TRY(
        NOTE("entities.reserve-id entities.create-with-id entities.raise-id-counter", "", reserved, twice));

    uint32_t weight;
    TH_TRY(th_set_field(ids[0], Barrel, weight, 7));
    TH_TRY(th_get_field(ids[0], Barrel, weight, &weight));
    TH_TRY(NOTE("entities.set entities.get", "", weight));
    Barrel copy;
    TH_TRY(th_get(ids[1], &copy));
    copy.name = th_format("%sen", copy.name);
    TH_TRY(th_set(ids[1], copy));
    TH_TRY(th_teleport(ids[1], th_v2(3, -4)));
    TH_TRY(th_get(ids[1], &copy));
    return NOTE("entities.set-all entities.get-all entities.teleport", copy.name, copy.at.x, copy.at.y);
}

th_error entities_scene(void) {
    th_id ids[3];
    TH_TRY(th_create_many(0, (Barrel[]){{.name = "oak"}, {.name = "ash"}, {.name = "elm"}}, 3, ids));
    TH_TRY(NOTE("entities.create-many entities.count", "", ids[0], ids[2], th_count(Barrel)));
    TH_TRY(one_by_one(ids));

    uint32_t heavier[] = {20, 30}, *weights;
    TH_TRY(th_set_column(Barrel, weight, 1, heavier, 2));
    TH_TRY(th_delete(ids[2]));
    TH_TRY(th_column(Barrel, weight, &weights, nullptr));
    th_id_list rows = th_row_ids(Barrel);
    th_text label = "columns.write columns.read columns.rows columns.ids entities.delete";
    TH_TRY(NOTE(label, "", weights[0], weights[1], rows.count, rows.items[1], rows.items[2]));

    Barrel *all;
    size_t count;
    TH_TRY(th_all(&all, nullptr, &count));
    th_text names = nullptr;
    for (size_t i = 0; i < count; i++) names = append(names, ",", all[i].name);
    TH_TRY(NOTE("entities.of-kind", names, th_ids(Barrel).items[2]));
    TH_TRY(
        NOTE("entities.kind-of", "", th_is(ids[0], Barrel), th_exists(ids[2]), th_code(th_get(ids[2], all))));
    return NOTE("entities.delete-many", "", th_delete_many(ids, 3));
}

static uint32_t id_of(typeof(tickhost_game_names_kind) *look_up, th_text name) {
    uint32_t id;
    TH_MUST(TH_RAW(look_up, TH_RAW_TEXT(name), &id));
    return id;
}

#define ID_OF(what, name) id_of(tickhost_game_names_##what, name)

// What an SDK may have no need of itself.
th_error raw_scene(void) {
    uint32_t notes = ID_OF(kind, "Note"), pawn = ID_OF(kind, "Pawn"), health;
    TH_TRY(TH_RAW(tickhost_game_names_field, pawn, TH_RAW_TEXT("health"), &health));
    TH_TRY(NOTE("names.kind names.field", "", pawn, health));
    TH_TRY(NOTE("names.command names.event", "", ID_OF(command, "Buy"), ID_OF(event, "Flash")));
    TH_TRY(NOTE("names.data names.timer", "", ID_OF(data, "Counts"), ID_OF(timer, "Mend")));
    TH_TRY(NOTE("names.signal names.layer", "", ID_OF(signal, "Ping"), ID_OF(layer, "zone")));
    TH_TRY(NOTE("names.request names.letter", "", ID_OF(request, "Asked"), ID_OF(letter, "Gift")));

    tickhost_game_entities_tuple2_field_id_value_t label = {
        0, {TICKHOST_GAME_TYPES_VALUE_TEXT, .val.text = th_to_raw_text("entities.create")}};
    tickhost_game_entities_list_tuple2_field_id_value_t fields = {&label, 1};
    TH_TRY(TH_RAW(tickhost_game_entities_create, notes, 0, &fields, &(th_id){}));
    tickhost_game_columns_staleness_t stale;
    TH_TRY(TH_RAW(tickhost_game_columns_stale, notes, 0, &stale));
    TH_TRY(NOTE("columns.stale", "", stale.rows == th_count(Note)));
    bool is_positive = tickhost_game_random_next_u64() > 0;
    return NOTE("random.next-u64 random.next-f64", "", is_positive, tickhost_game_random_next_f64());
}

static th_error queries(th_id id) {
    th_hit_list hits;
    TH_TRY(th_overlaps(th_rectangle(30, 2), th_v2(200, 0), (th_filter){.layers = "pawn"}, &hits));
    bool is_barrel = hits.items[0].kind == th_kind_id(Barrel);
    TH_TRY(
        NOTE("collision.overlaps", "", hits.count, hits.items[0].entity, hits.items[1].collider, is_barrel));
    th_vec2 from = {180, 0}, to = {220, 0};
    th_hit hit, ignored;
    TH_TRY(th_cast(TH_POINT, from, to, (th_filter){}, &hit));
    assert(hit.entity);
    TH_TRY(th_cast_all(th_ball(1), from, to, (th_filter){}, &hits));
    TH_TRY(th_cast(TH_POINT, from, to, (th_filter){.ignore = id}, &ignored));
    TH_TRY(NOTE("collision.cast", "", hit.fraction, hit.normal.x, hit.point.x, hits.count, !ignored.entity));
    th_slid slid;
    TH_TRY(th_slide(th_ball(1), th_v2(200.5F, 8), th_v2(0, -8), th_upright(0.5F), (th_filter){}, &slid));
    return NOTE("collision.slide", "", slid.position.y, slid.ground, slid.hits.count);
}

th_error collision_scene(void) {
    th_id id;
    TH_TRY(th_create((Barrel){.at = {200, 0}, .name = "rolling"}, &id));
    th_vec2 corners[] = {{0, 0}, {2, 0}, {0, 2}};
    th_collider side = th_solid(th_capsule(1, 2, .angle = 0.5F), .offset = {8, 0}, .layer = "pawn, wall",
                                .mask = "wall", .friction = 0.25F);
    TH_TRY(th_set_collider(id, 0, th_solid(th_ball(2), .layer = "pawn", .restitution = 0.5F)));
    TH_TRY(th_set_collider(id, 1, side));
    TH_TRY(th_set_collider(id, 2, th_trigger(th_hull(corners, 3))));
    uint32_t flat = th_code(th_set_collider(id, 3, th_solid(th_ball(0))));
    bool removed;
    TH_TRY(th_remove_collider(id, 2, &removed));
    TH_TRY(NOTE("collision.set-collider collision.remove-collider", "", flat, removed));

    TH_TRY(th_set_body(
        id, th_dynamic(2, .gravity_scale = 0.5F, .linear_damping = 0.25F, .angular_damping = 0.125F)));
    TH_TRY(th_set_velocity(id, th_v2(1, 2)));
    TH_TRY(th_set_spin(id, th_v3(0, 0, 0.5F)));
    TH_TRY(th_apply_impulse(id, th_v2(4, 0)));
    TH_TRY(th_apply_impulse_at(id, th_v2(0, 2), th_v2(201, 0)));
    th_vec3 velocity, spin;
    TH_TRY(th_velocity(id, &velocity));
    TH_TRY(th_spin(id, &spin));
    TH_TRY(NOTE("collision.set-body collision.set-velocity collision.velocity", "", velocity.x, velocity.y));
    TH_TRY(NOTE("collision.set-spin collision.spin collision.apply-impulse", "", spin.z));
    return queries(id);
}

th_error build_map(void) {
    th_wall walls = th_walls(.from.layer = "Walls", .layer = "wall");
    th_id terrain;
    TH_TRY(th_build_map((th_map_plan){MAP, .walls = {&walls, 1}, .spawn = "Walker"}, &terrain));
    return NOTE("maps.build", "", terrain);
}

static th_error paths(void) {
    th_vec2 start = {8, 8}, goal = {56, 8}, gap = {40, 40}, cell = {8, 8};
    th_path path;
    bool is_clear, is_open;
    TH_TRY(th_find_path(start, goal, (th_search){.smooth = true, .radius = 2}, &path));
    TH_TRY(th_is_clear(start, goal, 1, &is_clear));
    TH_TRY(NOTE("paths.find paths.is-clear", "", path.length, path.points.count, is_clear));
    uint64_t version = th_grid_version();
    TH_TRY(th_close_cells(gap, cell, 0));
    TH_TRY(th_find_path(start, goal, (th_search){}, &path));
    TH_TRY(th_is_open(gap, &is_open));
    TH_TRY(NOTE("paths.set-cells paths.is-open", "", path.outcome == TH_PATH_UNREACHABLE, is_open));
    TH_TRY(th_reset_cells(gap, cell));
    TH_TRY(th_is_open(gap, &is_open));
    return NOTE("paths.version", "", version, is_open);
}

th_error maps_scene(void) {
    th_map map;
    TH_TRY(th_read_map(MAP, &map));
    const th_level *level = &map.levels.items[0];
    th_text_list files = th_maps();
    th_text all = nullptr;
    TH_EACH(file, files) all = append(all, ",", *file);
    TH_TRY(NOTE("maps.all", all, th_code(th_read_map("nowhere.tmx", &map))));
    TH_TRY(NOTE("maps.info maps.layers", map.orientation, map.version, level->size.x, level->layers.count));

    const th_layer *walls;
    th_cell_list cells, values;
    TH_TRY(th_find_layer(level, "Walls", &walls));
    TH_TRY(th_layer_tiles(walls, &cells));
    TH_TRY(th_layer_values(walls, &values));
    TH_TRY(NOTE("maps.tiles maps.values", walls->sort, cells.count, cells.items[1].centre.y, values.count));
    th_tile tile;
    TH_TRY(th_read_tile(&map, cells.items[0].number, &tile));
    TH_TRY(NOTE("maps.tile", tile.tileset, tile.size.x, tile.shapes.count));

    th_object_list objects;
    TH_TRY(th_map_objects(&map, "Walker", &objects));
    const th_property *item = th_find_property(objects.items[0].properties, "loot.item");
    const th_property *speed = th_find_property(objects.items[0].properties, "speed");
    TH_TRY(NOTE("maps.objects", item->text, speed->number, objects.items[0].shape.centre.x));
    return paths();
}

static th_follow_up ask(th_text what) { return th_then((Asked){what}); }

th_error outside_scene(void) {
    th_change fresh[] = {{TH_PUT, "a/1", th_bytes_of("one"), .if_version = true},
                         {TH_PUT, "a/2", th_bytes_of("two")}};
    th_change stale[] = {{TH_KEEP, "a/1", .if_version = true}, {TH_DELETE, "a/2"}};
    th_request write;
    TH_TRY(th_store_write(fresh, 2, ask("write"), &write));
    TH_TRY(th_store_write(stale, 2, ask("conflict"), nullptr));
    TH_TRY(th_store_write(&(th_change){TH_PUT, "b", th_bytes_of("unanswered")}, 1, TH_NO_ANSWER, nullptr));
    TH_TRY(th_store_get((th_text[]){"a/2", "a/3"}, 2, ask("get"), nullptr));
    TH_TRY(th_store_scan("a/", "", 1, ask("scan"), nullptr));
    TH_TRY(NOTE("store.write store.get store.scan requests.is-pending", "", th_is_pending(write)));

    th_http_call buy = {"shop", "POST", "/buy", "application/json", th_bytes_of("{}"), .after_save = true};
    TH_TRY(th_call_service(buy, ask("call"), nullptr));
    th_error outside = th_call_service((th_http_call){"shop", .path = "/../x"}, TH_NO_ANSWER, nullptr);
    TH_TRY(NOTE("services.call", "", th_code(outside)));

    TH_TRY(th_post("elsewhere", th_letter((Gift){1}), ask("send"), nullptr));
    TH_TRY(th_subscribe("news"));
    TH_TRY(th_publish("news", th_letter((Gift){2})));
    th_new_room cellar = {"cellar", .settings = TH_ITEMS(th_pair, {"lives", "1"})};
    TH_TRY(th_create_room(cellar, ask("create"), nullptr));
    return NOTE("post.send post.subscribe post.publish post.create-room", "");
}

th_error room_scene(void) {
    const Rules *rules = th_settings(Rules);
    TH_TRY(NOTE("settings.get", rules->motto, rules->lives, rules->scale, rules->hard));
    TH_TRY(
        NOTE("clock.tick clock.time clock.dt clock.utc-ms", "", th_tick(), th_time(), th_dt(), th_utc_ms()));
    TH_TRY(NOTE("room.name room.seats", th_room_name(), th_seats()));
    TH_TRY(th_set_label("stage", "playing"));
    TH_TRY(th_set_label("gone", "soon"));
    TH_TRY(th_set_label("gone", nullptr));
    TH_TRY(NOTE("room.set-label room.label", th_label("stage"), !th_label("gone")));
    TH_TRY(th_set_locked(true));
    TH_TRY(NOTE("room.set-locked room.locked", "", th_is_locked()));
    TH_TRY(th_set_locked(false));

    th_timer spare;
    TH_TRY(th_start_timer((th_when){.after = 0.125, .every = 0.0625}, (Bell){1}, nullptr));
    TH_TRY(th_start_timer((th_when){.after = 2}, (Bell){2}, &spare));
    double remaining = th_timer_remaining(spare);
    bool was_running = th_cancel_timer(spare);
    TH_TRY(NOTE("timers.start timers.remaining timers.cancel", "", remaining, was_running,
                th_cancel_timer(spare)));
    TH_TRY(th_signal((Ping){20}));
    th_save();
    th_log(TH_INFO, "half way, with 100%% of a {brace}");
    return NOTE("signals.send lifecycle.save log.write", "");
}

static th_error interest(th_session session, th_session other, th_id pawn) {
    th_id sample = th_ids(Sample).items[0];
    th_session owner;
    TH_TRY(th_set_owner(sample, other));
    TH_TRY(th_owner(sample, &owner));
    TH_TRY(NOTE("entities.owned-by entities.set-owner entities.owner", "", pawn, owner));

    uint32_t group;
    th_u32_list groups;
    TH_TRY(th_set_group(sample, 7));
    TH_TRY(th_set_session_groups(session, (uint32_t[]){7, 9}, 2));
    TH_TRY(th_group(sample, &group));
    TH_TRY(th_session_groups(session, &groups));
    th_text label = "interest.set-group interest.group interest.set-session-groups interest.session-groups";
    TH_TRY(NOTE(label, "", group, groups.items[1]));

    th_session_list viewers;
    TH_TRY(th_unwatch(other));
    TH_TRY(th_watch_point(other, th_v2(100, 0), 50, 5));
    TH_TRY(th_watch_everything(session));
    TH_TRY(th_viewers(pawn, &viewers));
    return NOTE("interest.unwatch interest.watch-point interest.watch-everything interest.viewers", "",
                viewers.count);
}

static th_error events(th_session session, th_id pawn) {
    TH_TRY(th_send(session, (News){"to one"}));
    TH_TRY(th_broadcast((News){"to all"}));
    TH_TRY(th_send_to_viewers(pawn, (Flash){}));
    TH_TRY(NOTE("events.send events.broadcast events.send-to-viewers", ""));
    TH_TRY(th_send_bytes(session, TH_ORDERED, th_bytes_of("one")));
    TH_TRY(th_broadcast_bytes(TH_ORDERED, th_bytes_of("all")));
    TH_TRY(th_send_bytes(session, TH_UNORDERED, th_bytes_of("one, unordered")));
    TH_TRY(th_broadcast_bytes(TH_UNORDERED, th_bytes_of("all, unordered")));
    return NOTE("events.send-raw events.broadcast-raw events.send-raw-on events.broadcast-raw-on", "");
}

static th_error as_seen(th_session other, th_id pawn) {
    th_filter past = {.layers = "pawn", .as_seen_by = other};
    th_vec3 at;
    th_hit_list near;
    th_hit hit;
    double tick;
    TH_TRY(th_position_as_seen(other, pawn, &at));
    TH_TRY(th_overlaps(th_ball(1), at, past, &near));
    TH_TRY(th_cast(TH_POINT, at.xy - th_v2(0, 8), at.xy, past, &hit));
    TH_TRY(th_seen_tick(other, &tick));
    return NOTE("rewind.seen-tick rewind.position rewind.overlaps rewind.cast", "", tick, at.x, near.count,
                hit.entity);
}

th_error sessions_scene(th_session session, th_session other) {
    th_text parts[] = {
        th_session_name(session), th_session_token(other),    th_session_parameter(session, "team"),
        th_session_user(session), th_session_claims(session), th_session_claim(session, "role"),
        th_session_user(other)};
    th_text text = nullptr;
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) text = append(text, "|", parts[i]);
    TH_TRY(
        NOTE("sessions.name sessions.token sessions.parameter sessions.user sessions.claims sessions.claim",
             text));
    TH_TRY(th_set_budget(session, 10'000));
    TH_TRY(NOTE("sessions.all sessions.set-budget", "", th_sessions().count));

    th_id_list pawns;
    TH_TRY(th_owned_by(session, Pawn, &pawns));
    TH_TRY(interest(session, other, pawns.items[0]));
    TH_TRY(events(session, pawns.items[0]));
    TH_TRY(as_seen(other, pawns.items[0]));
    TH_TRY(th_move_session(other, "elsewhere", th_letter((Gift){3}), ask("move"), nullptr));
    return NOTE("post.move-session", "");
}
