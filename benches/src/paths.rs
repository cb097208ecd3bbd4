//! Path finding, beside plain A* from the `pathfinding` crate.

use anyhow::{Result, ensure};
use pathfinding::prelude::astar;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use tickhost_maps::{Cell, Grid, Outcome, Search};

use crate::report::{machine, median, print_table, spread, verdict};
use crate::tick::cpu_time;

const SIDE: i32 = 512;

/// The baseline's costs. Their ratio is within a billionth of the square root of 2.
const STRAIGHT: u64 = 33_461;
const DIAGONAL: u64 = 47_321;

/// The straight ones first.
const MOVES: [Cell; 8] = [[1, 0], [0, 1], [-1, 0], [0, -1], [1, 1], [-1, 1], [-1, -1], [1, -1]];

#[derive(clap::Args)]
pub struct Options {
    /// Runs per map and contender
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// Paths in a run, between random open cells
    #[arg(long, default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..))]
    paths: u32,
}

/// Whether each cell is open, by row.
struct Floor(Vec<bool>);

pub fn run(options: &Options) -> Result<()> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let floors = [("maze", Floor::maze(&mut random)), ("open", Floor::scattered(&mut random))];
    let mut rows = Vec::new();
    for (name, floor) in &floors {
        let grid = floor.grid();
        let pairs: Vec<_> =
            (0..options.paths).map(|_| [(); 2].map(|()| floor.open_cell(&mut random))).collect();
        for (neighbours, baseline) in [(4, plain::<4> as fn(&Floor, _) -> _), (8, plain::<8>)] {
            let mut search = Search::default();
            search.diagonals = neighbours == 8;
            let (mut theirs, mut ours) = (Vec::new(), Vec::new());
            for _ in 0..options.runs {
                let expected = time(&pairs, &mut theirs, |pair| baseline(floor, pair))?;
                let found = time(&pairs, &mut ours, |[from, to]| {
                    let path = grid.find_path(grid.centre_of(from), grid.centre_of(to), &search);
                    (path.outcome == Outcome::Found).then_some(path.length)
                })?;
                for ((pair, expected), found) in pairs.iter().zip(expected).zip(found) {
                    let agree = expected.zip(found).map_or(expected == found, |(a, b)| (a - b).abs() < 1e-4);
                    ensure!(
                        agree,
                        "{name}, {pair:?}: A* found a length of {expected:?}, and tickhost {found:?}"
                    );
                }
            }
            let ratio = median(ours.iter().zip(&theirs).map(|(ours, theirs)| ours / theirs));
            let [ratio, limit, outcome] = verdict(ratio, 1.0 / 3.0);
            rows.push([
                name.to_string(),
                neighbours.to_string(),
                spread(&theirs),
                spread(&ours),
                ratio,
                limit,
                outcome,
            ]);
        }
    }
    println!(
        "{}. CPU microseconds per path on {SIDE} by {SIDE} cells: medians of {} interleaved runs of {} paths.",
        machine(),
        options.runs,
        options.paths
    );
    print_table(["Map", "Neighbours", "Plain A*", "tickhost", "Over A*", "At most", "Result"], &rows);
    Ok(())
}

/// Adds the microseconds of an average path to `times`, and gives the lengths.
fn time(
    pairs: &[[Cell; 2]],
    times: &mut Vec<f64>,
    length: impl Fn([Cell; 2]) -> Option<f64>,
) -> Result<Vec<Option<f64>>> {
    let started = cpu_time()?;
    let lengths = pairs.iter().map(|&pair| length(pair)).collect();
    times.push((cpu_time()? - started).as_secs_f64() * 1e6 / pairs.len() as f64);
    Ok(lengths)
}

fn plain<const NEIGHBOURS: usize>(floor: &Floor, [from, to]: [Cell; 2]) -> Option<f64> {
    let successors = |&(x, y): &(i32, i32)| {
        MOVES[..NEIGHBOURS].iter().filter_map(move |&[dx, dy]| {
            let straight = dx == 0 || dy == 0;
            let open = floor.is_open([x + dx, y + dy])
                && (straight || floor.is_open([x + dx, y]) && floor.is_open([x, y + dy]));
            open.then_some(((x + dx, y + dy), if straight { STRAIGHT } else { DIAGONAL }))
        })
    };
    let estimate = |&(x, y): &(i32, i32)| {
        let (dx, dy) = (u64::from(x.abs_diff(to[0])), u64::from(y.abs_diff(to[1])));
        if NEIGHBOURS == 4 {
            (dx + dy) * STRAIGHT
        } else {
            dx.min(dy) * DIAGONAL + dx.abs_diff(dy) * STRAIGHT
        }
    };
    let (_, cost) = astar(&(from[0], from[1]), successors, estimate, |&(x, y)| [x, y] == to)?;
    Some(cost as f64 / STRAIGHT as f64)
}

impl Floor {
    /// Dug depth first, so that there is one way between any two cells.
    fn maze(random: &mut Xoshiro256PlusPlus) -> Self {
        let mut floor = Self(vec![false; (SIDE * SIDE) as usize]);
        let mut trail = vec![[1, 1]];
        while let Some(&[x, y]) = trail.last() {
            floor.set([x, y], true);
            let rooms = MOVES[..4].iter().map(|[dx, dy]| [x + 2 * dx, y + 2 * dy]);
            let rooms: Vec<_> = rooms.filter(|&room| is_inside(room) && !floor.is_open(room)).collect();
            if rooms.is_empty() {
                trail.pop();
            } else {
                let room = rooms[random.random_range(0..rooms.len())];
                floor.set([(x + room[0]) / 2, (y + room[1]) / 2], true);
                trail.push(room);
            }
        }
        floor
    }

    /// Blocks of 1 to 4 cells a side cover about a tenth of it.
    fn scattered(random: &mut Xoshiro256PlusPlus) -> Self {
        let mut floor = Self(vec![true; (SIDE * SIDE) as usize]);
        for _ in 0..SIDE * SIDE / 60 {
            let [width, height] = [(); 2].map(|()| random.random_range(1..=4));
            let [left, top] = [width, height].map(|side| random.random_range(0..=SIDE - side));
            (0..width * height).for_each(|at| floor.set([left + at % width, top + at / width], false));
        }
        floor
    }

    fn grid(&self) -> Grid {
        let mut grid = Grid::new([0.0; 2], [1.0; 2], [0; 2], [SIDE as u32; 2]);
        (0..).zip(&self.0).for_each(|(at, &open)| grid.set_open([at % SIDE, at / SIDE], open));
        grid
    }

    fn open_cell(&self, random: &mut Xoshiro256PlusPlus) -> Cell {
        loop {
            let cell = [(); 2].map(|()| random.random_range(0..SIDE));
            if self.is_open(cell) {
                return cell;
            }
        }
    }

    fn is_open(&self, [x, y]: Cell) -> bool {
        is_inside([x, y]) && self.0[(y * SIDE + x) as usize]
    }

    fn set(&mut self, [x, y]: Cell, open: bool) {
        self.0[(y * SIDE + x) as usize] = open;
    }
}

fn is_inside([x, y]: Cell) -> bool {
    (0..SIDE).contains(&x) && (0..SIDE).contains(&y)
}
