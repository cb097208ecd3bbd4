//! Following a path.

use glam::Vec2;

use super::{PathOutcome, Search};
use crate::{Result, Value, World, raw};

const MAX_POINTS: usize = 64;

/// Walks to a goal, and plans again when the goal moves, the grid changes or it is pushed off its way.
///
/// Keep it in a field with `sync = never`. All that it knows is then in the world, and outlasts a swap or a restart.
#[derive(Value, Clone, Debug, PartialEq)]
pub struct Agent {
    /// Units a second.
    pub speed: f32,
    /// It stops this near its goal, if nothing is between them.
    pub stopping_distance: f32,
    /// How far its short cuts stay from closed cells. Keep it below half a cell.
    pub radius: f32,
    /// The least seconds between two plans, unless its way is blocked.
    pub replan_interval: f32,
    /// Without them it walks along rows and columns, and takes no short cuts.
    pub diagonals: bool,
    goal: Option<Vec2>,
    plan: Option<Plan>,
}

#[derive(Value, Clone, Debug, PartialEq)]
struct Plan {
    goal: Vec2,
    /// The next point comes last.
    points: Vec<Vec2>,
    /// Where the leg to that point began.
    from: Vec2,
    /// Whether the search gave up, so that another from further on may do better.
    partial: bool,
    unreachable: bool,
    grid: u64,
    time: f64,
}

/// How an [`Agent`] stands after a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Travel {
    /// It has no goal.
    Idle,
    Moving,
    Arrived,
    /// It is as near as it can get for now, and goes on if a way opens.
    Blocked,
}

impl Default for Agent {
    fn default() -> Self {
        Self::new(0.0)
    }
}

impl Agent {
    pub fn new(speed: f32) -> Self {
        Self {
            speed,
            stopping_distance: 0.0,
            radius: 0.0,
            replan_interval: 0.25,
            diagonals: true,
            goal: None,
            plan: None,
        }
    }

    #[must_use]
    pub fn stopping_at(self, stopping_distance: f32) -> Self {
        Self { stopping_distance, ..self }
    }

    #[must_use]
    pub fn with_radius(self, radius: f32) -> Self {
        Self { radius, ..self }
    }

    /// To chase something, call this in every tick.
    pub fn go_to(&mut self, goal: Vec2) {
        self.goal = Some(goal);
    }

    pub fn stop(&mut self) {
        (self.goal, self.plan) = (None, None);
    }

    pub fn goal(&self) -> Option<Vec2> {
        self.goal
    }

    /// The corners that it has yet to reach.
    pub fn path(&self) -> impl Iterator<Item = Vec2> {
        self.plan.iter().flat_map(|plan| plan.points.iter().rev().copied())
    }

    /// Moves `at` along the path by `speed * dt`. It avoids closed cells, and no entity.
    pub fn step(&mut self, world: &World, at: &mut Vec2, dt: f32) -> Result<Travel> {
        let Some(goal) = self.goal else { return Ok(Travel::Idle) };
        // The slack lets a step that was cut to end at this distance count, however it was rounded.
        let near = self.stopping_distance + 1e-3 * (1.0 + self.stopping_distance);
        let has_arrived =
            |at: Vec2| -> Result<bool> { Ok(at.distance(goal) <= near && world.is_clear(at, goal, 0.0)?) };
        if has_arrived(*at)? {
            return Ok(Travel::Arrived);
        }
        let grid = raw::paths::version();
        if self.needs_plan(world, *at, goal, grid)? {
            self.plan = Some(self.make_plan(world, *at, goal, grid)?);
        }
        let Some(plan) = self.plan.as_mut() else { return Ok(Travel::Blocked) };
        if plan.points.is_empty() {
            return Ok(if plan.unreachable { Travel::Blocked } else { Travel::Moving });
        }
        let (mut reach, spare) = (self.speed * dt, at.distance(goal) - self.stopping_distance);
        if spare > 0.0 && spare < reach && world.is_clear(*at, goal, 0.0)? {
            reach = spare;
        }
        while let Some(&next) = plan.points.last().filter(|_| reach > 0.0) {
            let distance = at.distance(next);
            if distance > reach {
                *at = at.move_towards(next, reach);
                break;
            }
            (*at, plan.from) = (next, next);
            plan.points.pop();
            // On a grid that has changed, only this leg is known to be clear.
            reach = if plan.grid == grid { reach - distance } else { 0.0 };
        }
        Ok(if has_arrived(*at)? { Travel::Arrived } else { Travel::Moving })
    }

    fn needs_plan(&self, world: &World, at: Vec2, goal: Vec2, grid: u64) -> Result<bool> {
        let Some(plan) = &self.plan else { return Ok(true) };
        let next = plan.points.last().copied().unwrap_or(plan.from);
        let (leg, walked) = (next - plan.from, at - plan.from);
        let along = leg * (walked.dot(leg) / leg.length_squared().max(1e-12)).clamp(0.0, 1.0);
        let is_off_its_way = walked.distance(along) > 0.1 + self.radius / 4.0;
        if (is_off_its_way || plan.grid != grid) && !world.is_clear(at, next, 0.0)? {
            return Ok(true);
        }
        let is_old = plan.goal != goal
            || plan.grid != grid
            || is_off_its_way
            || plan.partial && plan.points.is_empty();
        Ok(is_old && world.time() - plan.time >= f64::from(self.replan_interval) - 1e-6)
    }

    fn make_plan(&self, world: &World, at: Vec2, goal: Vec2, grid: u64) -> Result<Plan> {
        let search = Search::default();
        let path = world.find_path(
            at,
            goal,
            if self.diagonals { search.smooth(self.radius) } else { search.no_diagonals() },
        )?;
        // A whole path through a large maze wouldn't fit in a field.
        let points: Vec<_> = path.points.iter().take(MAX_POINTS).rev().copied().collect();
        let partial = path.outcome == PathOutcome::OutOfSteps || points.len() < path.points.len();
        let unreachable = path.outcome == PathOutcome::Unreachable && !partial;
        Ok(Plan { goal, points, from: at, partial, unreachable, grid, time: world.time() })
    }
}
