//! Finds the boxes that overlap, among those that move.
//!
//! When most things move, keeping a tree up to date costs more than starting afresh. So this sorts the
//! boxes along `x`, deals them into lanes across the other axes, and sweeps each lane. Lanes wrap around,
//! so the size of the world doesn't matter, and a large box is in every lane that it crosses.

use super::{Allowance, Crowded};

/// A lane is this many typical boxes wide.
const LANE_BOXES: f32 = 4.0;
/// A pair that overlaps only along `x` costs this small a part of one that needs its shapes tested.
const LOOKS_PER_PAIR: usize = 256;

#[derive(Clone, Copy)]
pub(super) struct Bounds<const D: usize> {
    pub min: [f32; D],
    pub max: [f32; D],
    pub index: u32,
}

/// Working memory.
#[derive(Default)]
pub(super) struct Sweep<const D: usize> {
    order: Vec<u64>,
    spare: Vec<u64>,
    /// Where each lane ends in `dealt`.
    ends: Vec<u32>,
    dealt: Vec<Bounds<D>>,
}

/// The lanes along `y` or `z`.
#[derive(Clone, Copy)]
struct Axis {
    origin: f32,
    per_unit: f32,
    /// One less than their number, which is a power of two.
    mask: u32,
}

impl Axis {
    const SINGLE: Self = Self { origin: 0.0, per_unit: 0.0, mask: 0 };

    /// Before wrapping. It never falls as `x` rises, which is all that the result depends on.
    #[inline]
    fn lane(&self, x: f32) -> u32 {
        ((x - self.origin) * self.per_unit) as i32 as u32
    }

    #[inline]
    fn span(&self, min: f32, max: f32) -> std::ops::Range<u32> {
        let first = self.lane(min);
        first..first + (self.lane(max) - first).min(self.mask) + 1
    }
}

struct Lanes([Axis; 2]);

impl Lanes {
    fn fit<const D: usize>(boxes: &[Bounds<D>], widening: f32) -> Self {
        let mut axes = [Axis::SINGLE; 2];
        // A sample will do, since a poor fit costs only time. The origin must be exact.
        let sample = || boxes.iter().step_by(boxes.len().div_ceil(256));
        for (axis, along) in axes.iter_mut().zip(1..D) {
            let (low, high) = boxes.iter().fold((f32::MAX, f32::MIN), |(low, high), b| {
                (
                    if b.min[along] < low { b.min[along] } else { low },
                    if b.max[along] > high { b.max[along] } else { high },
                )
            });
            // The mean of the bits is about the geometric mean, which a few huge boxes don't sway.
            let bits: u64 =
                sample().map(|b| u64::from((b.max[along] - b.min[along]).max(1e-6).to_bits())).sum();
            let width = f32::from_bits((bits / sample().count() as u64) as u32) * LANE_BOXES * widening;
            *axis = Axis { origin: low, per_unit: 1.0 / width.max((high - low) / (1 << 30) as f32), mask: 0 };
            axis.mask = (axis.lane(high) + 1).next_power_of_two() - 1;
        }
        while (axes[0].mask as usize + 1) * (axes[1].mask as usize + 1) > boxes.len().div_ceil(4) {
            axes[usize::from(axes[1].mask > axes[0].mask)].mask /= 2;
        }
        Self(axes)
    }

    #[inline]
    fn index(&self, y: u32, z: u32) -> usize {
        let [ys, zs] = &self.0;
        ((z & zs.mask) * (ys.mask + 1) + (y & ys.mask)) as usize
    }

    #[inline]
    fn for_each<const D: usize>(&self, bounds: &Bounds<D>, mut visit: impl FnMut(usize)) {
        let zs = if D == 3 { self.0[1].span(bounds.min[D - 1], bounds.max[D - 1]) } else { 0..1 };
        let ys = self.0[0].span(bounds.min[1], bounds.max[1]);
        zs.for_each(|z| ys.clone().for_each(|y| visit(self.index(y, z))));
    }

    /// Of all the lanes that two boxes share, the one that reports them.
    #[inline]
    fn meeting<const D: usize>(&self, a: &Bounds<D>, b: &Bounds<D>) -> usize {
        let lane = |axis: &Axis, along: usize| axis.lane(a.min[along].max(b.min[along]));
        self.index(lane(&self.0[0], 1), if D == 3 { lane(&self.0[1], D - 1) } else { 0 })
    }
}

impl<const D: usize> Sweep<D> {
    /// Gives `found` the indices of each two boxes that overlap or touch, once.
    pub fn pairs(
        &mut self,
        boxes: &[Bounds<D>],
        allowance: &mut Allowance,
        mut found: impl FnMut(u32, u32),
    ) -> Result<(), Crowded> {
        if boxes.len() < 2 {
            return Ok(());
        }
        let lanes = self.deal(boxes);
        let mut looks = Allowance(allowance.0.saturating_add(boxes.len()).saturating_mul(LOOKS_PER_PAIR));
        let mut start = 0;
        for (lane, &end) in self.ends.iter().enumerate() {
            let mut rest = &self.dealt[std::mem::replace(&mut start, end as usize)..end as usize];
            while let Some(a) = rest.split_off_first() {
                let mut count = 0;
                for b in rest.iter().take_while(|b| b.min[0] <= a.max[0]) {
                    count += 1;
                    let overlaps =
                        (1..D).fold(true, |all, i| all & (b.min[i] <= a.max[i]) & (a.min[i] <= b.max[i]));
                    if overlaps && lanes.meeting(a, b) == lane {
                        allowance.spend(1)?;
                        found(a.index, b.index);
                    }
                }
                looks.spend(count)?;
            }
        }
        Ok(())
    }

    fn deal(&mut self, boxes: &[Bounds<D>]) -> Lanes {
        let mut widening = 1.0;
        let lanes = loop {
            let lanes = Lanes::fit(boxes, widening);
            if self.count(boxes, &lanes) {
                break lanes;
            }
            widening *= 4.0;
        };
        let mut total = 0;
        self.ends.iter_mut().for_each(|end| total += std::mem::replace(end, total));
        self.dealt.resize(total as usize, boxes[0]);
        self.sort(boxes);
        // Fetching a batch in a loop of its own lets the cache misses overlap.
        let mut batch = Vec::new();
        for entries in self.order.chunks(256) {
            batch.clear();
            batch.extend(entries.iter().map(|&entry| boxes[entry as u32 as usize]));
            for bounds in &batch {
                lanes.for_each(bounds, |lane| {
                    self.dealt[self.ends[lane] as usize] = *bounds;
                    self.ends[lane] += 1;
                });
            }
        }
        lanes
    }

    /// Counts each lane's boxes, unless large ones make that too many.
    fn count(&mut self, boxes: &[Bounds<D>], lanes: &Lanes) -> bool {
        self.ends.clear();
        self.ends.resize(lanes.index(u32::MAX, u32::MAX) + 1, 0);
        let mut total = 0;
        boxes.iter().all(|bounds| {
            lanes.for_each(bounds, |lane| {
                self.ends[lane] += 1;
                total += 1;
            });
            total <= 4 * boxes.len()
        })
    }

    /// Fills `order` with the boxes' places, by rising `min[0]`, which is in the high half.
    fn sort(&mut self, boxes: &[Bounds<D>]) {
        const BITS: u32 = 11;
        self.order.clear();
        self.order.extend(boxes.iter().zip(0u64..).map(|(bounds, place)| {
            let bits = bounds.min[0].to_bits();
            u64::from(bits ^ ((bits as i32 >> 31) as u32 | 1 << 31)) << 32 | place
        }));
        if boxes.len() < 512 {
            return self.order.sort_unstable();
        }
        let digit = |entry: u64, pass: u32| (entry >> (32 + BITS * pass)) as usize % (1 << BITS);
        let mut starts = [[0u32; 1 << BITS]; 3];
        for &entry in &self.order {
            (0..3).for_each(|pass| starts[pass as usize][digit(entry, pass)] += 1);
        }
        self.spare.resize(self.order.len(), 0);
        for (starts, pass) in starts.iter_mut().zip(0..) {
            let mut total = 0;
            starts.iter_mut().for_each(|start| total += std::mem::replace(start, total));
            for &entry in &self.order {
                let start = &mut starts[digit(entry, pass)];
                self.spare[*start as usize] = entry;
                *start += 1;
            }
            std::mem::swap(&mut self.order, &mut self.spare);
        }
    }
}
