"""Following a path."""

from typing import Literal, TypeAlias

from ._declare import Struct, field
from ._types import f32, u64
from ._vectors import Vec2, to_f32
from ._world import world

# `idle` has no goal. `blocked` is as near as it can get for now, and goes on if a way opens.
Travel: TypeAlias = Literal["idle", "moving", "arrived", "blocked"]

# A whole path through a large maze wouldn't fit in a field.
_MOST_POINTS = 64


class Plan(Struct):
    goal: Vec2
    # The next point comes last.
    points: list[Vec2]
    # Where the leg to that point began.
    start: Vec2 = field(name="from")
    # Whether the search gave up, so that another from further on may do better.
    partial: bool = False
    unreachable: bool = False
    grid: u64 = 0
    time: float = 0.0


class Agent(Struct):
    """Walks to a goal, and plans again when the goal moves, the grid changes or it is pushed off its way.

    Keep it in a field with `sync="never"`. All that it knows is then in the world, and outlasts a swap.
    """

    # Units a second.
    speed: f32 = 0.0
    # It stops this near its goal, if nothing is between them.
    stopping_distance: f32 = 0.0
    # How far its short cuts stay from closed cells. Keep it below half a cell.
    radius: f32 = 0.0
    # The least seconds between two plans, unless its way is blocked.
    replan_interval: f32 = 0.25
    # Without them it walks along rows and columns, and takes no short cuts.
    diagonals: bool = True
    goal: Vec2 | None = None
    plan: Plan | None = None

    def go_to(self, goal: Vec2) -> None:
        """To chase something, call this in every tick."""
        # Rounded like the plan's goal, or it would look new in each tick.
        self.goal = Vec2(*map(to_f32, goal))

    def stop(self) -> None:
        self.goal = self.plan = None

    @property
    def path(self) -> list[Vec2]:
        """The corners that it has yet to reach."""
        return self.plan.points[::-1] if self.plan else []

    def step(self, at: Vec2, dt: float) -> tuple[Vec2, Travel]:
        """Where it is after `speed * dt` along its path. It avoids closed cells, and no entity."""
        goal = self.goal
        if goal is None:
            return at, "idle"
        if self._has_arrived(at, goal):
            return at, "arrived"
        grid, plan = world.grid_version, self.plan
        if plan is None or self._is_outdated(plan, at, goal, grid):
            plan = self.plan = self._make_plan(at, goal, grid)
        if not plan.points:
            return at, "blocked" if plan.unreachable else "moving"
        reach, spare = self.speed * dt, at.distance(goal) - self.stopping_distance
        if 0 < spare < reach and world.is_clear(at, goal):
            reach = spare
        while plan.points and reach > 0:
            distance = at.distance(plan.points[-1])
            if distance > reach:
                at = at.move_towards(plan.points[-1], reach)
                break
            at = plan.start = plan.points.pop()
            # On a grid that has changed, only this leg is known to be clear.
            reach = reach - distance if plan.grid == grid else 0.0
        return at, "arrived" if self._has_arrived(at, goal) else "moving"

    def _has_arrived(self, at: Vec2, goal: Vec2) -> bool:
        # The slack lets a step that was cut to end at this distance count, however it was rounded.
        near = self.stopping_distance + 1e-3 * (1 + self.stopping_distance)
        return at.distance(goal) <= near and world.is_clear(at, goal)

    def _is_outdated(self, plan: Plan, at: Vec2, goal: Vec2, grid: int) -> bool:
        corner = plan.points[-1] if plan.points else plan.start
        leg, walked = corner - plan.start, at - plan.start
        along = leg * min(max(walked.dot(leg) / max(leg.dot(leg), 1e-12), 0.0), 1.0)
        is_in_doubt = walked.distance(along) > 0.1 + self.radius / 4 or plan.grid != grid
        if is_in_doubt and not world.is_clear(at, corner):
            return True
        is_old = is_in_doubt or plan.goal != goal or (plan.partial and not plan.points)
        return is_old and world.time - plan.time >= self.replan_interval - 1e-6

    def _make_plan(self, at: Vec2, goal: Vec2, grid: int) -> Plan:
        path = world.find_path(
            at, goal, diagonals=self.diagonals, smooth=self.radius if self.diagonals else None
        )
        partial = path.outcome == "out of steps" or len(path.points) > _MOST_POINTS
        unreachable = path.outcome == "unreachable" and not partial
        return Plan(goal, path.points[:_MOST_POINTS][::-1], at, partial, unreachable, grid, world.time)
