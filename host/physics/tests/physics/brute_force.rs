//! Random worlds of balls and boxes, against a test of every pair that owes nothing to parry.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use proptest::test_runner::TestRng;
use serde_json::json;
use tickhost_physics::{Filter, Vector};
use tickhost_room::{Outline, RoomConfig, World};
use tickhost_schema::collision::{Body, Phase, Shape};
use tickhost_schema::{EntityId, Result, SessionId, Value};

use crate::support::*;

/// Pairs that are this near to just touching may go either way.
const DOUBT: f32 = 0.01;

/// A box with rounded corners. One of `half` and `radius` is zero.
#[derive(Clone, Copy)]
struct Part {
    offset: Vector,
    half: Vector,
    radius: f32,
    layer: u32,
    mask: u32,
}

#[derive(Clone)]
struct Thing {
    at: Vector,
    fixed: bool,
    parts: BTreeMap<u8, Part>,
}

type Model = BTreeMap<EntityId, Thing>;
type Side = (EntityId, u8);
type Pair = [Side; 2];

fn distance(a: (&Thing, &Part), b: (&Thing, &Part), dimensions: usize) -> f32 {
    let gap =
        |i: usize| (a.0.at[i] + a.1.offset[i] - b.0.at[i] - b.1.offset[i]).abs() - a.1.half[i] - b.1.half[i];
    let outside = (0..dimensions).map(|i| gap(i).max(0.0).powi(2)).sum::<f32>().sqrt();
    outside + (0..dimensions).map(gap).fold(f32::MIN, f32::max).min(0.0) - a.1.radius - b.1.radius
}

fn parts(model: &Model) -> Vec<(Side, (&Thing, &Part))> {
    model
        .iter()
        .flat_map(|(id, thing)| thing.parts.iter().map(move |(n, part)| ((*id, *n), (thing, part))))
        .collect()
}

struct Dice {
    random: TestRng,
    setup: Setup,
    side: f32,
}

impl Dice {
    fn vector(&mut self, reach: f32) -> Vector {
        std::array::from_fn(|axis| {
            if axis < self.setup.dimensions.into() { self.random.random_range(-reach..reach) } else { 0.0 }
        })
    }

    /// Mostly in the middle, and now and then in a second place far off.
    fn place(&mut self) -> Vector {
        let [x, y, z] = self.vector(self.side);
        [x, if self.random.random_bool(0.1) { y - 4096.0 } else { y }, z]
    }

    fn value(&self, [x, y, z]: Vector) -> Value {
        if self.setup.dimensions == 2 { Value::Vec2([x, y]) } else { Value::Vec3([x, y, z]) }
    }

    fn give(&mut self, world: &mut World, id: EntityId, thing: &mut Thing) -> Result<()> {
        let size = if self.random.random_bool(0.03) { self.side / 2.0 } else { 2.0 };
        let (half, radius) = match self.random.random_bool(0.5) {
            true => (self.vector(size).map(|x| x.abs() + 0.1), 0.0),
            false => ([0.0; 3], self.random.random_range(0.1..size)),
        };
        let offset = if self.random.random_bool(0.3) { self.vector(3.0) } else { [0.0; 3] };
        let part = Part {
            offset,
            half,
            radius,
            layer: self.random.random_range(1..4),
            mask: self.random.random_range(1..4),
        };
        let vector = |[x, y, z]: Vector| self.setup.vector(x, y, z);
        let shape = if radius > 0.0 {
            json!({"ball": radius})
        } else {
            json!({"box": vector(half.map(|x| 2.0 * x))})
        };
        let collider = json!({"shape": shape, "offset": vector(offset), "layer": part.layer, "mask": part.mask, "trigger": self.random.random_bool(0.2)});
        let number = self.random.random_range(0..3);
        thing.parts.insert(number, part);
        give(world, id, number.into(), collider)
    }

    fn tick(&mut self, world: &mut World, model: &mut Model, births: usize, restless: f64) -> Result<()> {
        for _ in 0..births {
            let mut thing =
                Thing { at: self.place(), fixed: self.random.random_bool(0.3), parts: BTreeMap::new() };
            let id = world.create(THING, SessionId::NONE, &[(AT, self.value(thing.at))])?;
            world.set_body(id, Body::parse(&if thing.fixed { fixed() } else { driven() }.to_string())?)?;
            self.give(world, id, &mut thing)?;
            model.insert(id, thing);
        }
        for id in model.keys().copied().collect::<Vec<_>>() {
            let Some(thing) = model.get_mut(&id).filter(|_| self.random.random_bool(restless)) else {
                continue;
            };
            match self.random.random_range(0..60) {
                0 => world.delete(id).map(|()| _ = model.remove(&id))?,
                1 | 2 => self.give(world, id, thing)?,
                3 => assert_eq!(world.remove_collider(id, 1)?, thing.parts.remove(&1).is_some()),
                4 => {
                    thing.at = self.place();
                    world.teleport(id, &self.value(thing.at))?;
                }
                _ if thing.fixed && self.random.random_bool(0.98) => {}
                _ => {
                    let stride = self.vector(1.0);
                    thing.at = std::array::from_fn(|axis| thing.at[axis] + stride[axis]);
                    world.set(id, AT, &self.value(thing.at))?;
                }
            }
        }
        if self.random.random_bool(0.3) { self.check_a_query(world, model) } else { Ok(()) }
    }

    fn check_a_query(&mut self, world: &mut World, model: &Model) -> Result<()> {
        let probe = Thing { at: self.place(), fixed: false, parts: BTreeMap::new() };
        let round = Part { offset: [0.0; 3], half: [0.0; 3], radius: 8.0, layer: 0, mask: 0 };
        let outline = Outline { shape: Some(Shape::Ball(8.0)), position: probe.at, rotation: None };
        let found = world.overlaps(&outline, Filter { mask: 1, triggers: true, ..Filter::default() })?;
        let mut found: BTreeSet<_> = found.iter().map(|hit| (hit.entity, hit.collider)).collect();
        for (side, other) in parts(model).into_iter().filter(|(_, (_, part))| part.layer & 1 == 1) {
            let distance = distance((&probe, &round), other, self.setup.dimensions.into());
            assert!(
                found.remove(&side) == (distance < 0.0) || distance.abs() < DOUBT,
                "{side:?} at {distance}"
            );
        }
        assert_eq!(found, BTreeSet::new());
        Ok(())
    }
}

/// Returns how many contacts there were in all.
fn simulate(mut dice: Dice, count: usize, restless: f64, ticks: usize) -> usize {
    let (setup, mut total) = (dice.setup, 0);
    let mut rig = Rig::new(setup, json!({}), RoomConfig::default());
    rig.add([9000.0, 9000.0], ball(1.0), json!({"mode": "dynamic"}));
    let (mut model, mut open) = (Model::new(), BTreeSet::<Pair>::new());
    for tick in 0..ticks {
        let (traps, mut next) = (tick > 0 && dice.random.random_bool(0.01), model.clone());
        let births = if tick == 0 { count } else { usize::from(dice.random.random_bool(restless.max(0.05))) };
        rig.script.lock().unwrap().trap_at_end = traps;
        (dice, next) =
            rig.run(move |world| dice.tick(world, &mut next, births, restless).map(|()| (dice, next)));
        if traps {
            continue;
        }
        model = next;
        assert_eq!(rig.log(), "");

        let (reports, mut depths) = (rig.whole(), BTreeMap::new());
        let pair = |c: &tickhost_room::ContactReport| [(c.entity, c.collider), (c.other, c.other_collider)];
        assert!(reports.is_sorted_by(|a, b| pair(a) < pair(b)));
        for report in &reports {
            assert_eq!(open.remove(&pair(report)), report.phase != Phase::Enter, "{report:?}");
            depths.extend((report.phase != Phase::Exit).then_some((pair(report), report.depth)));
        }
        assert_eq!(open, BTreeSet::new(), "these neither stayed nor left");
        (open, total) = (depths.keys().copied().collect(), total + depths.len());

        let all = parts(&model);
        for (index, (first, a)) in all.iter().enumerate() {
            for (second, b) in &all[index + 1..] {
                if first.0 != second.0
                    && !(a.0.fixed && b.0.fixed)
                    && a.1.layer & b.1.mask != 0
                    && b.1.layer & a.1.mask != 0
                {
                    let (distance, depth) =
                        (distance(*a, *b, setup.dimensions.into()), depths.remove(&[*first, *second]));
                    let error = depth.map_or(-distance, |depth| (depth + distance).abs());
                    assert!(
                        error < DOUBT,
                        "{setup:?}, tick {tick}: {first:?} and {second:?} are {distance} apart, and {depth:?} deep"
                    );
                }
            }
        }
        assert_eq!(depths, BTreeMap::new());
    }
    total
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 60, failure_persistence: None, max_shrink_iters: 0, ..ProptestConfig::default() })]

    #[test]
    fn contacts_and_overlaps_equal_a_test_of_all_pairs(
        random in Just(()).prop_perturb(|(), random| random),
        setup in prop::sample::select(ALL.to_vec()),
        (count, ticks) in prop_oneof![4 => (40..120usize, Just(110)), 1 => (700..900usize, Just(6))],
        restless in prop::sample::select(vec![0.003, 0.03, 0.5, 1.0]),
    ) {
        let side = (count as f32).powf(1.0 / f32::from(setup.dimensions)) * 2.5;
        let contacts = simulate(Dice { random, setup, side }, count, restless, ticks);
        prop_assert!(contacts > 0);
    }
}
