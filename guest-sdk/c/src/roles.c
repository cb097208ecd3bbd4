// What the game has declared.

#include "core.h"

th_role_list th_roles[TH_ROLE_COUNT];

th_role th_kind_role_th_terrain, th_data_role_th_current_map;

void th_declare(th_role *role) {
    th_role_list *list = &th_roles[role->sort];
    list->items = (th_role **)th_resize((void *)list->items, list->count + 1, sizeof(th_role *));
    size_t place = list->count++;
    // As in every SDK, the signals and letters that are heard come before those that are only sent.
    bool is_heard = (role->sort == TH_ROLE_SIGNAL || role->sort == TH_ROLE_LETTER) && role->run;
    for (; is_heard && place > 0 && !list->items[place - 1]->run; place--) {
        list->items[place] = list->items[place - 1];
    }
    list->items[place] = role;
}

const th_field *th_position_of(const th_role *kind) {
    for (uint32_t i = 0; i < kind->type->count; i++) {
        if (kind->type->fields[i].position) return &kind->type->fields[i];
    }
    return nullptr;
}

uint32_t th_dimensions(void) {
    if (th_game.dimensions) return th_game.dimensions;
    TH_EACH(kind, th_roles[TH_ROLE_KIND]) {
        const th_field *position = th_position_of(*kind);
        if (position) return th_lanes(position->type->sort);
    }
    return 2;
}

void th_number_roles(void) {
    static const struct th_kind_options SCENERY = {.persistent = true};
    static const th_terrain NO_TERRAIN;
    static const th_current_map NO_MAP;
    // Their ids stay out of range unless they are declared, so that the host refuses them.
    th_kind_role_th_terrain = (th_role){
        TH_ROLE_KIND,    UINT32_MAX - 1, "Terrain", .type = TH_TYPE(th_terrain), .defaults = &NO_TERRAIN,
        .kind = &SCENERY};
    th_data_role_th_current_map = (th_role){TH_ROLE_DATA, UINT32_MAX - 1, "CurrentMap",
                                            .type = TH_TYPE(th_current_map), .defaults = &NO_MAP};
    if (th_game.maps) th_declare(&th_data_role_th_current_map);
    if (th_game.maps && th_game.collision.backend && th_dimensions() == 2)
        th_declare(&th_kind_role_th_terrain);

    for (int sort = 0; sort < TH_ROLE_COUNT; sort++) {
        for (uint32_t id = 0; id < th_roles[sort].count; id++) th_roles[sort].items[id]->id = id;
    }
}
