//! Views far larger than the simulation's, which take other paths through the room.

use std::collections::{BTreeMap, BTreeSet};

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use tickhost_room::Sight;
use tickhost_schema::{EntityId, Value};

use crate::harness::*;

const MARGIN: f32 = 4.0;
const RADII: [f32; 3] = [15.0, 60.0, 130.0];

#[test]
fn large_views_match_brute_force_whether_all_few_or_none_move() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut rig = Rig::with_interest();
    let sessions: [_; 3] = rig.join();
    let mut places: BTreeMap<EntityId, [f32; 2]> =
        (1..=3000).map(|id| (EntityId(id), [(); 2].map(|()| random.random_range(-150.0..150.0)))).collect();
    let (anchor, start) = (EntityId(1), places.clone());
    let mut expected = [(); 3].map(|()| BTreeSet::new());
    let mut sizes = BTreeSet::new();

    for tick in 0..150 {
        let share = [1.0, 0.01, 0.002, 0.0, 0.5][tick % 5];
        let mut moves = Vec::new();
        for (&id, at) in &mut places {
            if id == anchor && tick % 2 == 0 {
                // Out of the crowd and back, so that the views shrink to nothing and grow again.
                *at = [300.0 * (tick as f32 / 24.0).sin(), 0.0];
            } else if id != anchor && random.random_bool(share) {
                *at = at.map(|x| x + random.random_range(-6.0..6.0));
            } else {
                continue;
            }
            moves.push((id, *at));
        }
        let newcomers = if tick == 0 { start.clone() } else { BTreeMap::new() };
        rig.run(move |world| {
            newcomers.into_values().try_for_each(|[x, y]| dot(world, x, y).map(drop))?;
            for (session, radius) in sessions.into_iter().zip(RADII) {
                world.watch(session, Sight::Entity { anchor, radius, margin: MARGIN })?;
            }
            moves.into_iter().try_for_each(|(id, at)| world.set(id, AT, &at.into()))
        });

        let centre = places[&anchor];
        for ((session, radius), seen) in sessions.into_iter().zip(RADII).zip(&mut expected) {
            let visible = places.iter().filter(|(id, at)| {
                let (x, y) = (at[0] - centre[0], at[1] - centre[1]);
                let reach = if seen.contains(*id) { radius + MARGIN } else { radius };
                x * x + y * y <= reach * reach
            });
            *seen = visible.map(|(&id, _)| id).collect();
            let wanted: Vec<_> = seen.iter().map(|id| (*id, Value::Vec2(places[id]))).collect();
            let held = rig[session].mirror().entities().map(|e| (e.id(), e.get("at").unwrap().clone()));
            assert!(held.eq(wanted), "radius {radius} in tick {tick}");
        }
        sizes.insert(expected[2].len());
    }
    assert!(sizes.first() < Some(&10) && sizes.last() > Some(&1500), "{sizes:?}");
}
