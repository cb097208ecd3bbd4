//! Whether a disc can go straight from one place to another.

use super::budget::{Budget, price};
use super::{Grid, HAIR, Spot};
use crate::Point;

impl Grid {
    /// Whether a disc can go straight there over open cells. It may brush a closed cell, so one as wide as a corridor
    /// fits. Its centre may not, so even with no radius it never slips between two that meet at a corner.
    ///
    /// It looks at the cells that the disc sweeps, each at most once.
    pub fn is_clear(&self, from: Point, to: Point, radius: f32) -> bool {
        let [from, to] = [from, to].map(|point| self.local(point.map(f64::from)));
        self.sees(from, to, f64::from(radius), &mut Budget::new(usize::MAX))
    }

    /// False too if the budget runs out.
    pub(super) fn sees(&self, from: Spot, to: Spot, radius: f64, budget: &mut Budget) -> bool {
        let (width, height) = (self.side(0), self.side(1));
        let hair = HAIR * width.min(height);
        let radius = (radius - hair).max(hair * HAIR);
        let inside = |spot: Spot, axis: usize| {
            spot[axis] >= radius && spot[axis] + radius <= f64::from(self.size[axis]) * self.side(axis)
        };
        budget.spend(price::STEP);
        if !(0..2).all(|axis| inside(from, axis) && inside(to, axis)) {
            return false;
        }
        let (top, bottom) = (from[1].min(to[1]) - radius, from[1].max(to[1]) + radius);
        for row in self.span(1, top / height, bottom / height) {
            budget.spend(price::STEP / 2);
            let top = f64::from(row) * height;
            let Some([left, right]) = within_band(from, to, top - radius, top + height + radius) else {
                continue;
            };
            for column in self.span(0, (left - radius) / width, (right + radius) / width) {
                budget.spend(price::LOOK);
                if budget.is_spent() {
                    return false;
                } else if !self.open([column, row]) {
                    budget.spend(2 * price::STEP);
                    let left = f64::from(column) * width;
                    if comes_near(from, to, radius, [left, top], [left + width, top + height]) {
                        return false;
                    }
                }
            }
        }
        true
    }
}

/// The least and the greatest `x` of the part of a segment that is between two values of `y`.
pub fn within_band(from: Spot, to: Spot, top: f64, bottom: f64) -> Option<[f64; 2]> {
    if from[1].max(to[1]) < top || from[1].min(to[1]) > bottom {
        return None;
    }
    let [one, other] = [from, to].map(|[x, y]| {
        let beyond = y.max(top).min(bottom) - y;
        if beyond == 0.0 { x } else { x + beyond * (to[0] - from[0]) / (to[1] - from[1]) }
    });
    Some([one.min(other), one.max(other)])
}

/// A box that has grown by `radius` is a wider box, a taller box, and a disc at each corner.
fn comes_near(from: Spot, to: Spot, radius: f64, min: Spot, max: Spot) -> bool {
    let enters = |wider: f64, taller: f64| {
        within_band(from, to, min[1] - taller, max[1] + taller)
            .is_some_and(|[left, right]| right >= min[0] - wider && left <= max[0] + wider)
    };
    let line = [to[0] - from[0], to[1] - from[1]];
    let squared = (line[0] * line[0] + line[1] * line[1]).max(f64::MIN_POSITIVE);
    let passes = |corner: Spot| {
        let [x, y] = [corner[0] - from[0], corner[1] - from[1]];
        let part = ((x * line[0] + y * line[1]) / squared).clamp(0.0, 1.0);
        let [x, y] = [x - part * line[0], y - part * line[1]];
        x * x + y * y < radius * radius
    };
    enters(radius, 0.0)
        || enters(0.0, radius)
        || [min, max, [min[0], max[1]], [max[0], min[1]]].into_iter().any(passes)
}
