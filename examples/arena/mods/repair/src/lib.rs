//! Repair kits, a mod for the arena: a new pickup that mends a damaged ship.

use tickhost_guest::prelude::*;

const KITS: usize = 8;
const RADIUS: f32 = 18.0;
const GREEN: u16 = 140;
const FULL_HEALTH: u8 = 4;

#[derive(Entity, Default)]
#[entity(of = "game")]
struct Ship {
    health: u8,
}

/// In the arena, the layer `gem` meets only ships. Kits aren't saved, so the mod can be removed with no loss.
#[derive(Entity, Default)]
#[entity(on_stay, persistent = false, collider = Collider::trigger(Shape::ball(RADIUS)).layer("gem"))]
struct Kit {
    #[field(position)]
    at: Vec2,
    radius: f32,
    hue: u16,
}

impl OnStay for Kit {
    fn on_stay(&mut self, world: &mut World, contact: Contact) -> Result<()> {
        let Some(ship) = contact.other_as::<Ship>() else { return Ok(()) };
        if world.get_field(ship, Ship::HEALTH)? < FULL_HEALTH {
            world.set_field(ship, Ship::HEALTH, FULL_HEALTH)?;
            world.delete(world.current())?;
        }
        Ok(())
    }
}

#[game_mod(entities(Ship, Kit), asks("write Ship.health"))]
impl Repair {
    fn on_tick(world: &mut World) -> Result<()> {
        if world.tick().is_multiple_of(30) && world.count::<Kit>()? < KITS {
            let random = world.random();
            let at = Vec2::from_angle(random.below(360) as f32) * (100 + random.below(800)) as f32;
            if world.overlaps(&Shape::ball(RADIUS), at, default())?.is_empty() {
                world.create(Kit { at, radius: RADIUS, hue: GREEN })?;
            }
        }
        Ok(())
    }
}
