//! Stands, the crates on them, and who scores when one falls.

use tickhost_guest::prelude::*;

use crate::Vanish;
use crate::ball::Ball;
use crate::island::{self, Island, Sea};
use crate::player::Player;

/// Each stand's `x`, `z`, turn and top, and the rows of its pyramid. The last two are out at sea.
const STANDS: [(f32, f32, f32, f32, u8); 5] = [
    (0.0, -1.0, 0.0, 2.4, 5),
    (-8.5, -3.0, 0.6, 3.0, 4),
    (8.0, -4.0, -0.6, 2.6, 4),
    (-6.5, -19.5, 0.3, 2.6, 3),
    (7.0, -19.0, -0.3, 3.2, 3),
];
/// From the middle of one crate to that of the next in its row. A crate is a metre on each side.
const PITCH: f32 = 1.1;
const TOP_CRATE_POINTS: u32 = 5;
const RESTOCK_SECONDS: f32 = 2.0;
const LITTER_SECONDS: f32 = 3.0;

#[derive(Entity, Default)]
#[entity(body = Body::fixed())]
pub struct Stand {
    #[field(position, sync = once)]
    at: Vec3,
    #[field(rotation, sync = once)]
    turn: Quat,
    #[field(sync = once)]
    size: Vec3,
    #[field(sync = never)]
    rows: u8,
    /// Whoever last hit one of its crates scores for all that fall.
    #[field(sync = never)]
    attacker: Id,
}

#[derive(Entity, Default)]
#[entity(on_enter, body = Body::dynamic(1.0))]
#[entity(collider = Collider::solid(Shape::cuboid(Vec3::ONE)).layer("crate"))]
pub struct Crate {
    #[field(position, step = 0.01)]
    at: Vec3,
    #[field(rotation, step = 0.002)]
    turn: Quat,
    #[field(sync = once)]
    points: u32,
    #[field(sync = never)]
    stand: Id<Stand>,
    #[field(sync = never)]
    fallen: bool,
}

#[derive(Event)]
pub struct Scored {
    at: Vec3,
    points: u32,
    hue: u16,
}

#[derive(Timer)]
pub struct Restock;

pub fn build(world: &mut World) -> Result<()> {
    for (x, z, angle, top, rows) in STANDS {
        // Half of it is under the ground, so that no slope leaves a gap.
        let at = island::ground(x, z);
        let size = vec3(f32::from(rows) * PITCH + 0.2, 2.0 * (top - at.y), 1.4);
        let stand =
            world.create(Stand { at, turn: Quat::from_rotation_y(angle), size, rows, ..default() })?;
        world.set_collider(stand, 0, Collider::solid(Shape::cuboid(size)).layer("ground"))?;
        world.start_timer(When::after(0.0).then_every(RESTOCK_SECONDS).on(stand), Restock)?;
    }
    Ok(())
}

/// Builds a new pyramid once the last one is gone, unless a player is in the way.
pub fn restock(world: &mut World, id: Id<Stand>, stand: &Stand) -> Result<()> {
    let (top, height) = (stand.at + Vec3::Y * stand.size.y / 2.0, f32::from(stand.rows));
    let space = Shape::cuboid(stand.size.with_y(height)).rotated(stand.turn);
    if world.column(Crate::STAND)?.contains(&id)
        || !world.overlaps(&space, top + Vec3::Y * height / 2.0, Filter::layers("player"))?.is_empty()
    {
        return Ok(());
    }
    for row in 0..stand.rows {
        let count = stand.rows - row;
        let points = if count == 1 { TOP_CRATE_POINTS } else { 1 };
        for place in 0..count {
            let along = (f32::from(place) - f32::from(count - 1) / 2.0) * PITCH;
            let at = top + stand.turn * vec3(along, f32::from(row) + 0.5, 0.0);
            world.create(Crate { at, turn: stand.turn, points, stand: id, fallen: false })?;
        }
    }
    Ok(())
}

impl OnEnter for Crate {
    fn on_enter(&mut self, world: &mut World, contact: Contact<Vec3>) -> Result<()> {
        if self.fallen {
            return Ok(());
        }
        if let Some(ball) = contact.other_as::<Ball>() {
            world.set_field(self.stand, Stand::ATTACKER, world.get(ball)?.thrower)?;
        } else if contact.other_as::<Island>().is_some() || contact.other_as::<Sea>().is_some() {
            self.fallen = true;
            world.start_timer(When::after(LITTER_SECONDS).on(world.current()), Vanish)?;
            self.score(world)?;
        }
        Ok(())
    }
}

impl Crate {
    fn score(&self, world: &mut World) -> Result<()> {
        // The attacker may have left.
        let Some(id) = world.downcast::<Player>(world.get(self.stand)?.attacker) else { return Ok(()) };
        world.update(id, |player| player.score += self.points)?;
        world.broadcast(Scored { at: self.at, points: self.points, hue: world.get_field(id, Player::HUE)? })
    }
}
