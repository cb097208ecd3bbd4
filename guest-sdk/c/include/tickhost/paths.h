// Paths on the grid of the map that was built. `docs/maps.md` explains them.
#pragma once

#include "types.h"

// `(th_search){}` has 8 neighbours and no smoothing.
typedef struct {
    bool no_diagonals;
    // Takes straight short cuts where a disc of `radius` fits.
    bool smooth;
    float radius;
    // Gives up sooner than the host's `max_path_steps`.
    uint32_t max_steps;
} th_search;

typedef enum { TH_PATH_FOUND, TH_PATH_UNREACHABLE, TH_PATH_OUT_OF_STEPS } th_path_outcome;

typedef struct {
    th_path_outcome outcome;
    // The corners to walk to, after the start. The last is the goal, or as near to it as the search came.
    th_vec2_list points;
    double length;
} th_path;

// The shortest way over open cells. Its time counts against the game's budget.
th_error th_find_path(th_vec2 start, th_vec2 goal, th_search search, th_path *path);
th_error th_is_open(th_vec2 point, bool *is_open);
// Whether a disc can go straight from one point to the other over open cells.
th_error th_is_clear(th_vec2 start, th_vec2 end, float radius, bool *is_clear);

// Changes the cells under a box, for as long as `entity` lives, or with 0 for good. No collider changes.
th_error th_close_cells(th_vec2 centre, th_vec2 size, th_id entity);
th_error th_open_cells(th_vec2 centre, th_vec2 size, th_id entity);
// Makes them as the map has them.
th_error th_reset_cells(th_vec2 centre, th_vec2 size);
// A number that differs whenever the grid does. It is 0 while there is none.
uint64_t th_grid_version(void);

// The next of `points` comes last, and the leg to it began at `from`. If it is `partial`, the search gave up,
// so another from further on may do better.
TH_STRUCT(th_plan,
    (th_vec2, goal),
    (th_vec2_list, points),
    (th_vec2, from),
    (bool, partial),
    (bool, unreachable),
    (uint64_t, grid),
    (double, time));
TH_OPTION(th_maybe_plan, th_plan);
TH_OPTION(th_maybe_vec2, th_vec2);

// Walks to a goal, and plans again when the goal moves, the grid changes or it is pushed off its way.
// Keep it in a field with `.sync = TH_NEVER`, so that it outlasts a swap or a restart.
TH_STRUCT(th_agent,
    // Units a second.
    (float, speed),
    // It stops this near its goal, if nothing is between them.
    (float, stopping_distance),
    // How far its short cuts stay from closed cells. Keep it below half a cell.
    (float, radius),
    // The least seconds between two plans, unless its way is blocked.
    (float, replan_interval),
    // Without them it walks along rows and columns, and takes no short cuts.
    (bool, diagonals),
    (th_maybe_vec2, goal),
    (th_maybe_plan, plan));

// As in `th_new_agent(.speed = 64, .radius = 4)`.
#define th_new_agent(...) ((th_agent){.replan_interval = 0.25F, .diagonals = true, __VA_ARGS__})

// A blocked agent is as near as it can get for now, and goes on if a way opens.
typedef enum { TH_IDLE, TH_MOVING, TH_ARRIVED, TH_BLOCKED } th_travel;

// To chase something, call this in every tick.
void th_agent_go_to(th_agent *agent, th_vec2 goal);
void th_agent_stop(th_agent *agent);
// Moves `at` along the path by `speed * dt`. It avoids closed cells, and no entity. `travel` may be null.
th_error th_agent_step(th_agent *agent, th_vec2 *at, float dt, th_travel *travel);
