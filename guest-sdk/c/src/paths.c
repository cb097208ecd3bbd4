// The grid of the map that was built.

#include "host.h"

th_error th_find_path(th_vec2 start, th_vec2 goal, th_search search, th_path *path) {
    tickhost_game_paths_search_t how = {!search.no_diagonals, search.smooth, search.radius, search.max_steps};
    tickhost_game_paths_path_t raw;
    TH_TRY(TH_RAW(tickhost_game_paths_find, TH_RAW_VEC2(start), TH_RAW_VEC2(goal), &how, &raw));
    *path = (th_path){raw.outcome, TH_FROM_RAW_LIST(th_vec2_list, raw.points), raw.length};
    return TH_OK;
}

th_error th_is_open(th_vec2 point, bool *is_open) {
    return TH_RAW(tickhost_game_paths_is_open, TH_RAW_VEC2(point), is_open);
}

th_error th_is_clear(th_vec2 start, th_vec2 end, float radius, bool *is_clear) {
    return TH_RAW(tickhost_game_paths_is_clear, TH_RAW_VEC2(start), TH_RAW_VEC2(end), radius, is_clear);
}

static th_error set_cells(th_vec2 centre, th_vec2 size, bool *open, th_id entity) {
    return TH_RAW(tickhost_game_paths_set_cells, TH_RAW_VEC2(centre), TH_RAW_VEC2(size), open, entity);
}

th_error th_close_cells(th_vec2 centre, th_vec2 size, th_id entity) {
    return set_cells(centre, size, &(bool){false}, entity);
}

th_error th_open_cells(th_vec2 centre, th_vec2 size, th_id entity) {
    return set_cells(centre, size, &(bool){true}, entity);
}

th_error th_reset_cells(th_vec2 centre, th_vec2 size) { return set_cells(centre, size, nullptr, 0); }

uint64_t th_grid_version(void) { return tickhost_game_paths_version(); }
