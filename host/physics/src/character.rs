//! Moving a shape so that it slides along what is in its way.
//!
//! rapier's controller reads rapier's own collider set. This one needs only casts and overlaps, so it
//! works with every backend, and sees what the game did earlier in the tick.

use glam::Vec3;
use tickhost_schema::{EntityId, Result};

use crate::{Backend, Filter, Hit, Pose, Probe, Vector};

const MAX_BOUNCES: usize = 6;
const MAX_ESCAPES: usize = 4;

/// How to treat the ground. The default, with no `up`, suits a game seen from above.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Walk {
    /// Zero if there is no ground.
    pub up: Vector,
    /// The steepest ground, as rise over run. What is steeper is a wall.
    pub max_slope: f32,
    /// It steps up and down ledges of this height.
    pub step_height: f32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Slid {
    pub position: Vector,
    /// What it stands on, or none.
    pub ground: EntityId,
    /// What it ran into, in order. Their fractions are of each leg of the way.
    pub hits: Vec<Hit>,
}

struct Mover<'a> {
    backend: &'a mut dyn Backend,
    probe: Probe<'a>,
    filter: Filter,
    max_pairs: usize,
    up: Vec3,
    /// The least that a normal of the ground points up.
    flatness: f32,
}

/// Where `probe` ends up if it tries to move by `travel`. It keeps its `gap` from everything, which must be
/// more than 0.
pub fn slide(
    backend: &mut dyn Backend,
    probe: Probe<'_>,
    travel: Vector,
    walk: Walk,
    filter: Filter,
    max_pairs: usize,
) -> Result<Slid> {
    let up = Vec3::from(walk.up).normalize_or_zero();
    // The margin keeps a slope of exactly `max_slope` walkable.
    let flatness = (1.0 + walk.max_slope * walk.max_slope).sqrt().recip() - 1e-3;
    let mut mover = Mover { backend, probe, filter, max_pairs, up, flatness: flatness.max(1e-3) };
    let (start, mut hits) = (mover.escape(probe.pose.position.into())?, Vec::new());
    if up == Vec3::ZERO {
        let position = mover.slide(start, travel.into(), Leg::Free, &mut hits)?.into();
        return Ok(Slid { position, ground: EntityId::NONE, hits });
    }

    let (rise, near) = (up.dot(travel.into()), 3.0 * probe.gap);
    let run = Vec3::from(travel) - up * rise;
    let steps = rise <= 0.0 && mover.ground(start, near)?.is_some();
    let mut at = mover.slide(start, run, Leg::Run, &mut hits)?;
    if steps && walk.step_height > 0.0 && hits.iter().any(|hit| !mover.is_ground(hit)) {
        let over = mover.step_over(start, run, walk.step_height)?;
        if let Some((end, met)) = over.filter(|(end, _)| (*end - at).dot(run.normalize()) > probe.gap) {
            (at, hits) = (end, met);
        }
    }
    at = mover.slide(at, up * rise, Leg::Rise, &mut hits)?;

    // Walking downhill, it stays on the ground rather than hop.
    let reach = near + if steps { walk.step_height.max(run.length() * walk.max_slope) } else { 0.0 };
    let ground = if rise > 0.0 { None } else { mover.ground(at, reach)? };
    let (position, ground) = ground.map_or((at, EntityId::NONE), |(at, hit)| (at, hit.side.entity));
    Ok(Slid { position: position.into(), ground, hits })
}

#[derive(Clone, Copy, PartialEq)]
enum Leg {
    Free,
    /// Level: it follows the ground, and doesn't climb walls.
    Run,
    /// Up or down: it stops on the ground, and slips down walls.
    Rise,
}

impl<'a> Mover<'a> {
    fn at(&self, position: Vec3) -> Probe<'a> {
        Probe { pose: Pose { position: position.into(), ..self.probe.pose }, ..self.probe }
    }

    fn is_ground(&self, hit: &Hit) -> bool {
        self.up.dot(hit.normal.into()) >= self.flatness
    }

    /// How far it gets, and what stops it.
    fn cast(&mut self, from: Vec3, travel: Vec3) -> Result<(Vec3, Option<Hit>)> {
        let mut hits = self.backend.cast(self.at(from), travel.into(), self.filter, false, self.max_pairs)?;
        Hit::sort(&mut hits);
        Ok((from + travel * hits.first().map_or(1.0, |hit| hit.fraction), hits.first().copied()))
    }

    /// Leaves what has moved into it, or what it was put in.
    fn escape(&mut self, mut at: Vec3) -> Result<Vec3> {
        for _ in 0..MAX_ESCAPES {
            let mut hits = self.backend.overlaps(self.at(at), self.filter, self.max_pairs)?;
            Hit::sort(&mut hits);
            let Some(deepest) = hits.iter().max_by(|a, b| a.depth.total_cmp(&b.depth)) else { break };
            at += Vec3::from(deepest.normal) * (deepest.depth + self.probe.gap);
        }
        Ok(at)
    }

    fn slide(&mut self, mut at: Vec3, wish: Vec3, leg: Leg, hits: &mut Vec<Hit>) -> Result<Vec3> {
        let (mut left, mut last_normal) = (wish, None::<Vec3>);
        for _ in 0..MAX_BOUNCES {
            if left.length() < self.probe.gap * 1e-2 {
                break;
            }
            let (end, hit) = self.cast(at, left)?;
            at = end;
            let Some(hit) = hit else { break };
            hits.push(hit);
            let mut normal = Vec3::from(hit.normal);
            match (leg, self.is_ground(&hit)) {
                (Leg::Rise, true) => break,
                (Leg::Run, false) => normal = normal.reject_from(self.up).try_normalize().unwrap_or(normal),
                _ => {}
            }
            left *= 1.0 - hit.fraction;
            left -= normal * left.dot(normal).min(0.0);
            if let Some(last) = last_normal.replace(normal).filter(|last| left.dot(*last) < 0.0) {
                // Between two surfaces only their crease is left. In 2D it is along `z`, so nothing is.
                let crease = last.cross(normal);
                left = if crease.length() > 1e-2 { left.project_onto(crease) } else { left };
            }
            if left.dot(wish) <= 0.0 {
                break;
            }
            // Rounding must not make the next cast meet the same surface at once.
            left += Vec3::from(hit.normal) * (left.length() * 1e-3).min(self.probe.gap);
        }
        Ok(at)
    }

    /// Where it would stand, if there is ground within `reach` below.
    fn ground(&mut self, from: Vec3, reach: f32) -> Result<Option<(Vec3, Hit)>> {
        let (end, Some(hit)) = self.cast(from, -self.up * reach)? else { return Ok(None) };
        if self.is_ground(&hit) || self.is_ledge(end, &hit)? {
            return Ok(Some((end, hit)));
        }
        // At the foot of a steep slope, that may be nearer than the ground by a hair.
        let (gap, away) = (self.probe.gap, Vec3::from(hit.normal).reject_from(self.up).normalize_or_zero());
        let (_, below) = self.cast(end + away * 2.0 * gap, -self.up * 6.0 * gap)?;
        Ok(below.filter(|hit| self.is_ground(hit)).map(|hit| (end, hit)))
    }

    /// A round foot on an edge gets a steep normal, so this looks at the surface just beyond the edge.
    fn is_ledge(&mut self, at: Vec3, hit: &Hit) -> Result<bool> {
        let (point, gap) = (Vec3::from(hit.point), self.probe.gap);
        let beyond = (point - at).reject_from(self.up).normalize_or_zero() * 2.0 * gap;
        let ray = Probe { shape: None, ..self.at(point + beyond + self.up * 4.0 * gap) };
        let mut hits =
            self.backend.cast(ray, (-8.0 * gap * self.up).into(), self.filter, false, self.max_pairs)?;
        Hit::sort(&mut hits);
        Ok(hits.first().is_some_and(|hit| self.is_ground(hit)))
    }

    /// Up, along and down again.
    fn step_over(&mut self, start: Vec3, run: Vec3, height: f32) -> Result<Option<(Vec3, Vec<Hit>)>> {
        let gap = self.probe.gap;
        let (top, mut hits) = (self.cast(start, self.up * (height + gap))?.0, Vec::new());
        let along = self.slide(top, run, Leg::Run, &mut hits)?;
        let Some((_, floor)) = self.ground(start, 3.0 * gap)? else { return Ok(None) };
        let landing = self.ground(along, self.up.dot(top - start) + 3.0 * gap)?;
        // Measured where the feet touch, or a round one could edge its way up a higher ledge.
        let is_low = |hit: &Hit| self.up.dot(Vec3::from(hit.point) - Vec3::from(floor.point)) <= height + gap;
        Ok(landing.filter(|(_, hit)| is_low(hit)).map(|(end, _)| (end, hits)))
    }
}
