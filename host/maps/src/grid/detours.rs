//! Shortest paths with 4 neighbours: A* without a heap, after Hadlock.
//!
//! A move towards the goal leaves A*'s estimate of the whole path as it is, and a move away adds twice the cell's
//! width or height. So a stack for the first sort, and a queue for each axis for the second, are always in order.
//!
//! A corridor leaves no choice, so it is walked to its end at once. Only such ends need a heap.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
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
    corridor_ends: BinaryHeap<Reverse<(u64, Move)>>,
    /// How far from the goal the nearest visit is, and its place in `visited`.
    nearest: (u64, usize),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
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
    let (outcome, best) = (scratch.explore(grid, start, goal, budget), scratch.nearest.1);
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
    fn explore(&mut self, grid: &Grid, start: Cell, goal: Cell, budget: &mut Budget) -> Outcome {
        let costs = Costs::of(grid);
        self.nearest = (u64::MAX, 0);
        self.waiting[NEARER].push_back((0, Move { to: start, from: 0 }));
        while let Some((detour, next)) = self.next() {
            let (cell, place, from) = (next.to, grid.place(next.to), self.visited.len());
            if self.has_seen(place) {
                budget.spend(price::LOOK);
                continue;
            }
            self.visit(next, place, costs.between(cell, goal), budget);
            if cell == goal {
                return Outcome::Found;
            } else if budget.is_spent() {
                return Outcome::OutOfSteps;
            }

            let open = ways_from(grid, cell, |place| grid.rows.get(place));
            let mut ways = open & ways_from(grid, cell, |place| !self.has_seen(place));
            if ways.is_power_of_two() && (open ^ ways).is_power_of_two() {
                self.walk_corridor(grid, goal, (cell, ways, detour), budget);
                continue;
            }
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
        Outcome::Unreachable
    }

    #[inline]
    fn visit(&mut self, next: Move, place: usize, left: u64, budget: &mut Budget) {
        self.seen[place / 64] |= 1 << (place % 64);
        if left < self.nearest.0 {
            self.nearest = (left, self.visited.len());
        }
        self.visited.push(next);
        budget.spend(price::STEP);
    }

    /// Goes on from the last visit by its one way. Which way that turns can't be predicted, so it takes no branch.
    fn walk_corridor(&mut self, grid: &Grid, goal: Cell, start: (Cell, u32, u64), budget: &mut Budget) {
        let (costs, (mut cell, mut ways, mut detour)) = (Costs::of(grid), start);
        while ways != 0 {
            let way = ways.trailing_zeros() as usize % 4;
            let nearer = (goal[0] - cell[0]) * HEADINGS[way][0] + (goal[1] - cell[1]) * HEADINGS[way][1] > 0;
            detour += select_unpredictable(nearer, 0, costs.straight[way / 2]);
            cell = moved(cell, HEADINGS[way], 1);
            let (next, place) = (Move { to: cell, from: self.visited.len() as u32 - 1 }, grid.place(cell));
            ways = ways_from(grid, cell, |place| grid.rows.get(place)) & !(1 << (way ^ 1));
            if self.has_seen(place) {
                return;
            } else if ways & ways.wrapping_sub(1) != 0 || cell == goal || budget.is_spent() {
                budget.spend(price::STEP);
                return self.corridor_ends.push(Reverse((detour, next)));
            }
            self.visit(next, place, costs.between(cell, goal), budget);
        }
    }

    #[inline]
    fn next(&mut self) -> Option<(u64, Move)> {
        self.waiting[NEARER].pop_back().or_else(|| {
            let first = |axis: usize| self.waiting[axis].front().map_or(u64::MAX, |first| first.0);
            match self.corridor_ends.peek() {
                Some(Reverse(end)) if end.0 <= first(0).min(first(1)) => {
                    self.corridor_ends.pop().map(|end| end.0)
                }
                _ => self.waiting[usize::from(first(1) < first(0))].pop_front(),
            }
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
        self.corridor_ends.clear();
        self.corridor_ends.shrink_to(KEPT_ENTRIES);
        for queue in &mut self.waiting {
            queue.clear();
            queue.shrink_to(KEPT_ENTRIES);
        }
    }
}

/// A bit for each of the headings whose next place passes the test.
#[inline(always)]
fn ways_from(grid: &Grid, cell: Cell, test: impl Fn(usize) -> bool) -> u32 {
    let bit = |way: usize| u32::from(test(grid.place(moved(cell, HEADINGS[way], 1)))) << way;
    bit(0) | bit(1) | bit(2) | bit(3)
}
