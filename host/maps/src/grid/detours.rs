//! Shortest paths with 4 neighbours: A* without a heap, after Hadlock.
//!
//! A move towards the goal leaves A*'s estimate of the whole path as it is, and a move away adds twice the cell's
//! width or height. So a stack for the first sort, and a queue for each axis for the second, are always in order.

use std::collections::VecDeque;
use std::hint::select_unpredictable;

use super::budget::{Budget, price};
use super::route::{Costs, KEPT_ENTRIES, KEPT_PLACES, Route, moved};
use super::{Cell, Grid, Outcome};

/// The two of each axis are together.
const HEADINGS: [[i32; 2]; 4] = [[-1, 0], [1, 0], [0, -1], [0, 1]];

/// The stack's place among the waiting moves, after the queues of the two axes.
const NEARER: usize = 2;

thread_local! {
    static SCRATCH: std::cell::Cell<Scratch> = std::cell::Cell::default();
}

#[derive(Default)]
struct Scratch {
    /// A bit for each place. Between searches, none is set.
    seen: Vec<u64>,
    visited: Vec<Move>,
    /// With the length of the detour so far.
    waiting: [VecDeque<(u64, Move)>; 3],
}

#[derive(Clone, Copy)]
struct Move {
    to: Cell,
    /// A place in `visited`. The start comes from itself.
    from: u32,
}

pub fn search(grid: &Grid, start: Cell, goal: Cell, budget: &mut Budget) -> Route {
    let mut scratch = SCRATCH.take();
    if scratch.seen.len() < grid.rows.places() / 64 {
        scratch.seen = vec![0; grid.rows.places() / 64];
    }
    let (outcome, best) = scratch.explore(grid, start, goal, budget);
    let back = |&at: &usize| (at > 0).then(|| scratch.visited[at].from as usize);
    let route =
        Route::from_end(outcome, std::iter::successors(Some(best), back).map(|at| scratch.visited[at].to));
    if scratch.seen.len() <= KEPT_PLACES / 64 {
        scratch.tidy(grid);
        SCRATCH.set(scratch);
    }
    route
}

impl Scratch {
    /// Also gives the visit that came nearest to the goal.
    fn explore(&mut self, grid: &Grid, start: Cell, goal: Cell, budget: &mut Budget) -> (Outcome, usize) {
        let costs = Costs::of(grid);
        let (mut least_left, mut best) = (u64::MAX, 0);
        self.waiting[NEARER].push_back((0, Move { to: start, from: 0 }));
        while let Some((detour, next)) = self.next() {
            let (cell, place, from) = (next.to, grid.place(next.to), self.visited.len());
            if self.has_seen(place) {
                budget.spend(price::LOOK);
                continue;
            }
            self.seen[place / 64] |= 1 << (place % 64);
            self.visited.push(next);
            let left = costs.between(cell, goal);
            if left < least_left {
                (least_left, best) = (left, from);
            }
            budget.spend(price::STEP);
            if left == 0 {
                return (Outcome::Found, best);
            } else if budget.is_spent() {
                return (Outcome::OutOfSteps, best);
            }

            // Which way a corridor turns can't be predicted, so it is worked out without branches.
            let mut ways = HEADINGS.iter().enumerate().fold(0, |ways, (way, &heading)| {
                let place = grid.place(moved(cell, heading, 1));
                ways | u32::from(grid.rows.get(place) & !self.has_seen(place)) << way
            });
            let gap = [goal[0] - cell[0], goal[1] - cell[1]];
            // To close the wider gap first leaves two ways round the next obstacle for as long as possible.
            let swap = if gap[0].abs() > gap[1].abs() { 2 } else { 0 };
            ways = (ways >> swap | ways << swap) & 0b1111;
            while ways != 0 {
                let way = (ways.trailing_zeros() as usize ^ swap) % 4;
                ways &= ways - 1;
                let (heading, axis) = (HEADINGS[way], way / 2);
                let nearer = gap[0] * heading[0] + gap[1] * heading[1] > 0;
                let (list, added) = select_unpredictable(nearer, (NEARER, 0), (axis, costs.straight[axis]));
                let next = Move { to: moved(cell, heading, 1), from: from as u32 };
                self.waiting[list].push_back((detour + added, next));
            }
        }
        (Outcome::Unreachable, best)
    }

    #[inline]
    fn next(&mut self) -> Option<(u64, Move)> {
        self.waiting[NEARER].pop_back().or_else(|| {
            let first = |axis: usize| self.waiting[axis].front().map_or(u64::MAX, |first| first.0);
            self.waiting[usize::from(first(1) < first(0))].pop_front()
        })
    }

    #[inline]
    fn has_seen(&self, place: usize) -> bool {
        self.seen[place / 64] >> (place % 64) & 1 != 0
    }

    fn tidy(&mut self, grid: &Grid) {
        for visit in &self.visited {
            self.seen[grid.place(visit.to) / 64] = 0;
        }
        self.visited.clear();
        self.visited.shrink_to(KEPT_ENTRIES);
        for queue in &mut self.waiting {
            queue.clear();
            queue.shrink_to(KEPT_ENTRIES);
        }
    }
}
