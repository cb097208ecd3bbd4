// Following a path. It takes the same steps as the agent of every other SDK, so a swap changes nothing.

#include "core.h"

// A whole path through a large maze wouldn't fit in a field.
enum { MAX_POINTS = 64 };

void th_agent_go_to(th_agent *agent, th_vec2 goal) { agent->goal = (th_maybe_vec2){true, goal}; }

void th_agent_stop(th_agent *agent) { agent->goal.some = agent->plan.some = false; }

static th_error check_arrival(const th_agent *agent, th_vec2 at, bool *has_arrived) {
    // The slack lets a step that was cut to end at this distance count, however it was rounded.
    float near = agent->stopping_distance + 1e-3F * (1 + agent->stopping_distance);
    *has_arrived = false;
    return th_distance(at, agent->goal.value) <= near ? th_is_clear(at, agent->goal.value, 0, has_arrived)
                                                      : TH_OK;
}

static th_error check_plan(const th_agent *agent, th_vec2 at, uint64_t grid, bool *is_good) {
    *is_good = agent->plan.some;
    if (!*is_good) return TH_OK;
    const th_plan *plan = &agent->plan.value;
    th_vec2 next = plan->points.count ? plan->points.items[plan->points.count - 1] : plan->from;
    th_vec2 leg = next - plan->from, walked = at - plan->from;
    th_vec2 along =
        leg * th_clamp(th_dot(walked, leg) / __builtin_fmaxf(th_dot(leg, leg), 1e-12F), 0.0F, 1.0F);
    bool is_in_doubt = th_distance(walked, along) > 0.1F + agent->radius / 4 || plan->grid != grid;
    if (is_in_doubt) TH_TRY(th_is_clear(at, next, 0, is_good));
    bool is_old =
        is_in_doubt || !th_equal(plan->goal, agent->goal.value) || (plan->partial && !plan->points.count);
    if (is_old && th_time() - plan->time >= agent->replan_interval - 1e-6) *is_good = false;
    return TH_OK;
}

static th_error make_plan(th_agent *agent, th_vec2 at, uint64_t grid) {
    th_search search = {.no_diagonals = true};
    if (agent->diagonals) search = (th_search){.smooth = true, .radius = agent->radius};
    th_path path;
    TH_TRY(th_find_path(at, agent->goal.value, search, &path));
    th_plan plan = {.goal = agent->goal.value, .from = at, .grid = grid, .time = th_time()};
    for (size_t i = path.points.count < MAX_POINTS ? path.points.count : MAX_POINTS; i > 0; i--) {
        th_push(&plan.points, path.points.items[i - 1]);
    }
    plan.partial = path.outcome == TH_PATH_OUT_OF_STEPS || plan.points.count < path.points.count;
    plan.unreachable = path.outcome == TH_PATH_UNREACHABLE && !plan.partial;
    agent->plan = (th_maybe_plan){true, plan};
    return TH_OK;
}

static th_error walk(th_agent *agent, th_vec2 *at, float dt, uint64_t grid) {
    th_plan *plan = &agent->plan.value;
    float reach = agent->speed * dt, spare = th_distance(*at, agent->goal.value) - agent->stopping_distance;
    bool stops_short = false;
    if (spare > 0 && spare < reach) TH_TRY(th_is_clear(*at, agent->goal.value, 0, &stops_short));
    if (stops_short) reach = spare;
    while (plan->points.count > 0 && reach > 0) {
        th_vec2 next = plan->points.items[plan->points.count - 1];
        float distance = th_distance(*at, next);
        if (distance > reach) {
            *at = th_move_towards(*at, next, reach);
            break;
        }
        *at = plan->from = next;
        plan->points.count--;
        // On a grid that has changed, only this leg is known to be clear.
        reach = plan->grid == grid ? reach - distance : 0;
    }
    return TH_OK;
}

static th_error step(th_agent *agent, th_vec2 *at, float dt, th_travel *travel) {
    bool has_arrived, is_good;
    TH_TRY(check_arrival(agent, *at, &has_arrived));
    if (!has_arrived) {
        uint64_t grid = th_grid_version();
        TH_TRY(check_plan(agent, *at, grid, &is_good));
        if (!is_good) TH_TRY(make_plan(agent, *at, grid));
        if (agent->plan.value.points.count == 0) {
            *travel = agent->plan.value.unreachable ? TH_BLOCKED : TH_MOVING;
            return TH_OK;
        }
        TH_TRY(walk(agent, at, dt, grid));
        TH_TRY(check_arrival(agent, *at, &has_arrived));
    }
    *travel = has_arrived ? TH_ARRIVED : TH_MOVING;
    return TH_OK;
}

th_error th_agent_step(th_agent *agent, th_vec2 *at, float dt, th_travel *travel) {
    th_travel outcome = TH_IDLE;
    if (agent->goal.some) TH_TRY(step(agent, at, dt, &outcome));
    if (travel) *travel = outcome;
    return TH_OK;
}
