//! From two positions to the points to walk: the cells to search between, and the corners that can be left out.

use super::budget::{Budget, price};
use super::{Cell, Grid, Spot, detours, jumps};
use crate::Point;

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Search {
    /// 8 neighbours instead of 4. A diagonal needs both cells beside it open.
    pub diagonals: bool,
    /// Leaves out the corners that a straight line can skip.
    pub smooth: bool,
    /// The clearance that such lines keep from closed cells. The search itself takes a walker to fit in a cell.
    pub radius: f32,
    /// Bounds all work of the call. A step takes a few tens of nanoseconds.
    pub max_steps: usize,
}

impl Default for Search {
    fn default() -> Self {
        Self { diagonals: true, smooth: false, radius: 0.0, max_steps: 1_000_000 }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Path {
    pub outcome: Outcome,
    /// The corners to walk to, after the start. The last is the goal if that was found, and else the centre of the
    /// nearest cell to it that the search reached.
    pub points: Vec<Point>,
    /// From the start, along the points.
    pub length: f64,
    /// At most [`Search::max_steps`].
    pub steps: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Found,
    Unreachable,
    OutOfSteps,
}

impl Grid {
    /// A shortest path. A start in a closed cell first steps to the nearest open neighbour. A goal in a closed cell or
    /// outside the grid is unreachable, and the path heads for the nearest open cell instead.
    pub fn find_path(&self, from: Point, to: Point, search: &Search) -> Path {
        let mut budget = Budget::new(search.max_steps);
        let (outcome, spots) = self.walk(from, to, search, &mut budget);
        let length =
            spots.windows(2).fold(0.0, |length, leg| length + squared_distance(leg[0], leg[1]).sqrt());
        let in_map = |spot: &Spot| [0, 1].map(|axis| (spot[axis] + self.corner(axis)) as f32);
        let mut points: Vec<_> = spots.iter().skip(1).map(in_map).collect();
        if outcome == Outcome::Found {
            points.pop();
            points.push(to);
        }
        Path { outcome, points, length, steps: budget.steps() }
    }

    /// The spots include the start.
    fn walk(&self, from: Point, to: Point, search: &Search, budget: &mut Budget) -> (Outcome, Vec<Spot>) {
        let [start_spot, goal_spot] = [from, to].map(|point| self.local(point.map(f64::from)));
        let is_real = start_spot.iter().chain(&goal_spot).all(|value| value.is_finite());
        let Some(start) = self.start_near(from, search.diagonals).filter(|_| is_real) else {
            return (Outcome::Unreachable, Vec::new());
        };
        let goal = self.within(self.cell_at(to)).filter(|&cell| self.open(cell));
        let target = goal.unwrap_or_else(|| self.open_cell_near(goal_spot, start, budget));
        let route =
            if search.diagonals { jumps::search } else { detours::search }(self, start, target, budget);
        let outcome = if goal.is_some() { route.outcome } else { Outcome::Unreachable };

        let mut spots = vec![start_spot];
        spots.extend(route.cells.iter().map(|&cell| self.centre(cell)));
        if outcome == Outcome::Found {
            spots.push(goal_spot);
        }
        self.trim_ends(&mut spots, outcome == Outcome::Found, f64::from(search.radius), budget);
        spots.dedup();
        if search.smooth {
            self.smooth(&mut spots, f64::from(search.radius), budget);
        }
        (outcome, spots)
    }

    fn start_near(&self, from: Point, diagonals: bool) -> Option<Cell> {
        let ([column, row], spot) = (self.cell_at(from), self.local(from.map(f64::from)));
        let nearest = |offsets: &[[i32; 2]]| {
            let cells = offsets
                .iter()
                .filter_map(|&[x, y]| self.within([column.checked_add(x)?, row.checked_add(y)?]));
            let distance = |&cell: &Cell| squared_distance(self.centre(cell), spot);
            cells.filter(|&cell| self.open(cell)).min_by(|a, b| distance(a).total_cmp(&distance(b)))
        };
        nearest(&[[0, 0]])
            .or_else(|| nearest(&[[-1, 0], [1, 0], [0, -1], [0, 1]]))
            .or_else(|| nearest(&[[-1, -1], [1, -1], [-1, 1], [1, 1]]).filter(|_| diagonals))
    }

    /// Of cells that are equally near the goal, it takes the one on the side of the start.
    fn open_cell_near(&self, goal: Spot, start: Cell, budget: &mut Budget) -> Cell {
        let [width, height] = self.size.map(|cells| cells as i32);
        let [column, row] =
            [0, 1].map(|axis| ((goal[axis] / self.side(axis)) as i32).clamp(0, [width, height][axis] - 1));
        let rank = |cell| {
            [[column, row], start].map(|other| squared_distance(self.centre(cell), self.centre(other)))
        };
        let mut best = (rank(start), start);
        for away in 0..height {
            if rank([column, row + away])[0] > best.0[0] {
                break;
            }
            for y in [row - away, row + away].into_iter().filter(|y| (0..height).contains(y)) {
                let reach = ((best.0[0].sqrt() / self.side(0) + 1.0) as i32).clamp(0, width - 1);
                for left in ((column - reach).max(0)..(column + reach + 1).min(width)).step_by(64) {
                    if budget.is_spent() {
                        return best.1;
                    }
                    budget.spend(price::STEP / 2);
                    let open =
                        self.rows.window(self.place([left, y])) & u64::MAX >> (64 - (width - left).min(64));
                    let before = open & !(u64::MAX << (column - left).clamp(0, 63));
                    let nearest =
                        [before.checked_ilog2(), (open != before).then(|| (open ^ before).trailing_zeros())];
                    for cell in nearest.into_iter().flatten().map(|bit| [left + bit as i32, y]) {
                        if rank(cell) < best.0 {
                            best = (rank(cell), cell);
                        }
                    }
                }
            }
        }
        best.1
    }

    /// Goes by the centres of the first and last cells only to clear a corner. Otherwise a walker that asks again every
    /// tick would keep turning back.
    fn trim_ends(&self, spots: &mut Vec<Spot>, found: bool, radius: f64, budget: &mut Budget) {
        // The lines between centres have no more clearance than this themselves.
        let radius = radius.max(0.0).min(self.side(0).min(self.side(1)) / 2.0);
        if let [start, centre, next, ..] = spots[..]
            && (start == centre || self.sees(start, next, radius, budget))
        {
            spots.remove(1);
        }
        if found
            && let [.., before, centre, goal] = spots[..]
            && (centre == goal || self.sees(before, goal, radius, budget))
        {
            spots.remove(spots.len() - 2);
        }
    }

    fn smooth(&self, spots: &mut Vec<Spot>, radius: f64, budget: &mut Budget) {
        let mut kept = 0;
        for at in 1..spots.len() {
            let skips = |&next: &Spot| !budget.is_spent() && self.sees(spots[kept], next, radius, budget);
            if !spots.get(at + 1).is_some_and(skips) {
                kept += 1;
                spots[kept] = spots[at];
            }
        }
        spots.truncate(kept + 1);
    }
}

fn squared_distance(from: Spot, to: Spot) -> f64 {
    let [x, y] = [to[0] - from[0], to[1] - from[1]];
    x * x + y * y
}
