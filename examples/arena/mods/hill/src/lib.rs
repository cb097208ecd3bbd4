//! King of the hill, a mod for the arena: a ship that has the zone to itself gets a gem each second.
//!
//! It can't change a score itself. It sends the game a signal, and the game decides.

use tickhost_guest::prelude::*;

/// The colour of a zone that nobody holds.
const FREE_HUE: u16 = 50;

#[derive(Entity, Default)]
#[entity(of = "game")]
struct Ship {
    at: Vec2,
    hue: u16,
    health: u8,
}

/// The arena's page draws any mod's entity that has these fields.
#[derive(Entity, Default)]
#[entity(global)]
struct Zone {
    #[field(position)]
    at: Vec2,
    radius: f32,
    hue: u16,
}

/// Change it with `--set hill:radius=300`.
#[derive(Settings)]
struct Options {
    radius: f32,
}

impl Default for Options {
    fn default() -> Self {
        Self { radius: 180.0 }
    }
}

#[derive(Signal)]
#[signal(of = "game")]
struct RoundStarted;

#[derive(Signal)]
#[signal(of = "game")]
struct Award {
    ship: Id<Ship>,
    gems: u32,
}

#[derive(Timer)]
struct Second;

#[game_mod(entities(Ship, Zone), signals(Award), settings(Options), asks("send Award"))]
impl Hill {
    fn on_start(world: &mut World) -> Result<()> {
        let zone =
            world.create(Zone { radius: world.settings::<Options>().radius, hue: FREE_HUE, ..default() })?;
        world.start_timer(When::every(1.0).on(zone), Second).map(drop)
    }

    #[timer]
    fn second(world: &mut World, zone: &mut Zone, _: Second) -> Result<()> {
        let mut ships = world.all::<Ship>()?;
        ships.retain(|(_, ship)| ship.health > 0 && ship.at.distance(zone.at) < zone.radius);
        zone.hue = FREE_HUE;
        if let [(id, king)] = &ships[..] {
            zone.hue = king.hue;
            world.signal(Award { ship: *id, gems: 1 })?;
        }
        Ok(())
    }

    #[signal]
    fn move_zone(world: &mut World, _: RoundStarted) -> Result<()> {
        let at = Vec2::from_angle(world.random().below(360) as f32) * 300.0;
        world.ids::<Zone>()?.into_iter().try_for_each(|zone| world.teleport(zone, at))
    }
}
