//! Shortest paths with 8 neighbours: jump point search, after Harabor and Grastien.
//!
//! Of the paths that tie, only the one that takes its diagonals first is followed. That one turns off a straight line
//! only where a wall beside it ends, so the cells between are scanned as bits and never enter the heap.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::budget::{Budget, price};
use super::route::{Costs, KEPT_ENTRIES, KEPT_PLACES, Route, heading, moved};
use super::{Cell, Grid, Outcome};

/// A diagonal that has lengthened the estimate by this many moves waits for its turn in the heap.
const MAX_STRAY: u64 = 4;

thread_local! {
    static SCRATCH: std::cell::Cell<Scratch> = std::cell::Cell::default();
}

#[derive(Default)]
struct Scratch {
    /// For each place, one more than the number of its node. Between searches, all are zero.
    slots: Vec<u32>,
    nodes: Vec<Node>,
    /// From the high bits down: the estimate of the whole path, the cells left, and the node's number.
    heap: BinaryHeap<Reverse<u128>>,
}

#[derive(Clone, Copy)]
struct Node {
    cell: Cell,
    cost: u64,
    /// The way from it is a diagonal and then a straight line. The start is its own parent.
    parent: u32,
    heading: [i8; 2],
    expanded: bool,
}

struct Jumps<'a> {
    grid: &'a Grid,
    goal: Cell,
    costs: Costs,
    budget: &'a mut Budget,
    scratch: Scratch,
    /// The node that is being expanded.
    parent: u32,
    /// Of all cells scanned: its distance from the goal, itself, and the node that it was seen from.
    nearest: (u64, Cell, u32),
}

pub fn search(grid: &Grid, start: Cell, goal: Cell, budget: &mut Budget) -> Route {
    let mut scratch = SCRATCH.take();
    if scratch.slots.len() < grid.rows.places() {
        scratch.slots = vec![0; grid.rows.places()];
    }
    let costs = Costs::of(grid);
    let nearest = (costs.between(start, goal), start, 0);
    let mut jumps = Jumps { grid, goal, costs, budget, scratch, parent: 0, nearest };
    jumps.offer(start, [0, 0], 0);
    let outcome = jumps.explore();
    let route = jumps.route(outcome);
    if jumps.scratch.slots.len() <= KEPT_PLACES {
        jumps.scratch.tidy(grid);
        SCRATCH.set(jumps.scratch);
    }
    route
}

impl Jumps<'_> {
    fn explore(&mut self) -> Outcome {
        while let Some(Reverse(key)) = self.scratch.heap.pop() {
            self.parent = key as u32;
            let node = &mut self.scratch.nodes[self.parent as usize];
            if std::mem::replace(&mut node.expanded, true) {
                continue;
            }
            let node = *node;
            if node.cell == self.goal {
                self.nearest = (0, node.cell, node.parent);
                return Outcome::Found;
            }
            self.expand(node);
            if self.budget.is_spent() {
                return Outcome::OutOfSteps;
            }
        }
        Outcome::Unreachable
    }

    fn expand(&mut self, Node { cell, cost, heading, .. }: Node) {
        match heading.map(i32::from) {
            [0, 0] => {
                for way in [-1, 1] {
                    self.straight::<0>(cell, way, cost);
                    self.straight::<1>(cell, way, cost);
                    self.diagonal(cell, [way, -1], cost);
                    self.diagonal(cell, [way, 1], cost);
                }
            }
            [way, 0] => self.pass_corner::<0, 1>(cell, way, cost),
            [0, way] => self.pass_corner::<1, 0>(cell, way, cost),
            [x, y] => {
                self.straight::<0>(cell, x, cost);
                self.straight::<1>(cell, y, cost);
                self.diagonal(cell, [x, y], cost);
            }
        }
    }

    /// Goes on along `AXIS`, and round each wall that has just ended beside it.
    #[inline]
    fn pass_corner<const AXIS: usize, const ACROSS: usize>(&mut self, cell: Cell, way: i32, cost: u64) {
        let ahead = self.grid.open(moved(cell, along::<AXIS>(way), 1));
        if ahead {
            self.straight::<AXIS>(cell, way, cost);
        }
        for side in [-1, 1] {
            let beside = moved(cell, along::<ACROSS>(side), 1);
            if self.grid.open(beside) & !self.grid.open(moved(beside, along::<AXIS>(way), -1)) {
                self.straight::<ACROSS>(cell, side, cost);
                if ahead & self.grid.open(moved(beside, along::<AXIS>(way), 1)) {
                    self.diagonal(cell, if AXIS == 0 { [way, side] } else { [side, way] }, cost);
                }
            }
        }
    }

    #[inline]
    fn straight<const AXIS: usize>(&mut self, from: Cell, way: i32, cost: u64) {
        let lines = if AXIS == 0 { &self.grid.rows } else { &self.grid.columns };
        let scan = lines.scan(lines.place(from[AXIS], from[1 - AXIS]), way > 0);
        self.budget.spend(u64::from(scan.words) * price::SCANNED_WORD);

        let heading = along::<AXIS>(way);
        let to_nearest = ((self.goal[AXIS] - from[AXIS]) * way).max(0).min(scan.reach);
        let nearest = moved(from, heading, to_nearest);
        let left = self.costs.between(nearest, self.goal);
        if left < self.nearest.0 {
            self.nearest = (left, nearest, self.parent);
        }
        if left == 0 || scan.goes_on {
            let cells = if left == 0 { to_nearest } else { scan.reach };
            self.offer(moved(from, heading, cells), heading, cost + cells as u64 * self.costs.straight[AXIS]);
        }
    }

    fn diagonal(&mut self, mut cell: Cell, [x, y]: [i32; 2], mut cost: u64) {
        let longest = cost + self.costs.between(cell, self.goal) + MAX_STRAY * self.costs.diagonal;
        while !self.budget.is_spent() {
            let next = moved(cell, [x, y], 1);
            if !(self.grid.open(next)
                & self.grid.open([next[0], cell[1]])
                & self.grid.open([cell[0], next[1]]))
            {
                return;
            }
            (cell, cost) = (next, cost + self.costs.diagonal);
            self.budget.spend(price::LOOK);
            if cell == self.goal || cost + self.costs.between(cell, self.goal) > longest {
                return self.offer(cell, [x, y], cost);
            }
            self.straight::<0>(cell, x, cost);
            self.straight::<1>(cell, y, cost);
        }
    }

    #[inline]
    fn offer(&mut self, cell: Cell, heading: [i32; 2], cost: u64) {
        let Scratch { slots, nodes, heap } = &mut self.scratch;
        let slot = &mut slots[self.grid.place(cell)];
        let node =
            Node { cell, cost, parent: self.parent, heading: heading.map(|way| way as i8), expanded: false };
        match slot.checked_sub(1).map(|number| &mut nodes[number as usize]) {
            Some(known) if known.cost <= cost => return self.budget.spend(price::STEP),
            Some(known) => *known = node,
            None => {
                nodes.push(node);
                *slot = nodes.len() as u32;
            }
        }
        let left = self.costs.between(cell, self.goal);
        let low = left >> Costs::UNIT_BITS << 32 | u64::from(*slot - 1);
        heap.push(Reverse(u128::from(cost + left) << 64 | u128::from(low)));
        self.budget.spend(price::QUEUED);
    }

    fn route(&self, outcome: Outcome) -> Route {
        let (nodes, (_, end, last)) = (&self.scratch.nodes, self.nearest);
        let parents = std::iter::successors(Some(last), |&at| (at > 0).then(|| nodes[at as usize].parent));
        let legs = parents.scan(end, |later, at| {
            let from = nodes[at as usize].cell;
            let to = std::mem::replace(later, from);
            let diagonals = (to[0] - from[0]).abs().min((to[1] - from[1]).abs());
            Some([to, moved(from, heading(from, to), diagonals), from])
        });
        Route::from_end(outcome, legs.flatten())
    }
}

impl Scratch {
    fn tidy(&mut self, grid: &Grid) {
        for node in self.nodes.drain(..) {
            self.slots[grid.place(node.cell)] = 0;
        }
        self.nodes.shrink_to(KEPT_ENTRIES);
        self.heap.clear();
        self.heap.shrink_to(KEPT_ENTRIES);
    }
}

fn along<const AXIS: usize>(way: i32) -> [i32; 2] {
    if AXIS == 0 { [way, 0] } else { [0, way] }
}
