//! Ships: how they fly and fire.

use tickhost_guest::prelude::*;

use crate::bolt::Bolt;
use crate::{RADIUS, beam, wall};

/// A ship's radius.
pub const SIZE: f32 = 26.0;
const TOP_SPEED: f32 = 360.0;
/// How quickly a ship takes up the speed that its pilot asks for.
const AGILITY: f32 = 5.0;
const FULL_HEALTH: u8 = 4;
const FULL_ENERGY: f32 = 100.0;
const ENERGY_PER_SECOND: f32 = 18.0;
const ENERGY_PER_SHOT: f32 = 12.0;
const RELOAD_SECONDS: f32 = 0.18;
const ENERGY_PER_BEAM: f32 = 30.0;
const BEAM_RELOAD_SECONDS: f32 = 0.6;
const MAX_NAME_CHARS: usize = 16;

#[derive(Entity, Default)]
#[entity(tick, leaves_with_owner, rewind, collider = hull())]
pub struct Ship {
    #[field(position, step = 0.1)]
    pub at: Vec2,
    #[field(rotation, step = 0.01)]
    pub angle: f32,
    #[field(sync = once)]
    pub name: String,
    #[field(sync = once)]
    pub hue: u16,
    /// At 0 the ship is down, and has no collider until it respawns.
    pub health: u8,
    /// Its pilot has lost the connection.
    pub away: bool,
    /// Only its pilot knows whether a ship can still shoot.
    #[field(audience = owner, step = 1.0)]
    energy: f32,
    /// Clients get this from the scoreboard, which also has the ships that they can't see.
    #[field(sync = never)]
    pub gems: u32,
    /// What a bot is doing.
    #[field(sync = never)]
    pub autopilot: Option<Steer>,
    /// Its pilot needs this to predict the ship.
    #[field(audience = owner, step = 0.1)]
    pub velocity: Vec2,
    #[field(sync = never)]
    reload: f32,
}

/// One tick of flying. The page moves its own ship by the same rule at once, in `web/flight.js`.
#[derive(Command, Value, Clone, Copy, Default)]
#[command(input)]
pub struct Steer {
    pub thrust: Vec2,
    pub aim: f32,
    pub firing: bool,
    pub zapping: bool,
}

#[derive(Timer)]
pub struct Respawn;

pub fn shape() -> Shape {
    Shape::ball(SIZE)
}

pub fn hull() -> Collider {
    Collider::solid(shape()).layer("ship")
}

impl Ship {
    pub fn new(world: &World, name: &str, at: Vec2) -> Self {
        let name: String = name.trim().chars().take(MAX_NAME_CHARS).collect();
        let name = if name.is_empty() { format!("Pilot {}", world.random().below(100)) } else { name };
        // Any colour but the gems' gold.
        let hue = 80 + world.random().below(290) as u16;
        let mut ship = Self { at, name, hue, ..default() };
        ship.repair();
        ship
    }

    pub fn repair(&mut self) {
        (self.health, self.energy, self.velocity) = (FULL_HEALTH, FULL_ENERGY, Vec2::ZERO);
    }

    pub fn fly(&mut self, world: &mut World, steer: Steer, pilot: Option<Session>) -> Result<()> {
        if self.health == 0 {
            return Ok(());
        }
        // A client can send any finite numbers, so both of these are brought into range.
        let (thrust, dt) = (steer.thrust.clamp_length_max(1.0), world.dt());
        self.angle = Vec2::from_angle(steer.aim).to_angle();

        self.velocity = self.velocity.lerp(thrust * TOP_SPEED, (AGILITY * dt).min(1.0));
        let slid = world.slide(&shape(), self.at, self.velocity * dt, Walk::default(), wall::only())?;
        let to = slid.position.clamp_length_max(RADIUS - SIZE);
        // A wall takes away the speed that went into it.
        (self.at, self.velocity) = (to, (to - self.at) / dt);

        if let Some(pilot) =
            pilot.filter(|_| steer.zapping && self.spend(ENERGY_PER_BEAM, BEAM_RELOAD_SECONDS))
        {
            beam::zap(world, pilot, self)?;
        } else if steer.firing && self.spend(ENERGY_PER_SHOT, RELOAD_SECONDS) {
            world.create(Bolt::fired_by(world.current(), self))?;
        }
        Ok(())
    }

    fn spend(&mut self, energy: f32, reload: f32) -> bool {
        let can = self.reload == 0.0 && self.energy >= energy;
        if can {
            (self.reload, self.energy) = (reload, self.energy - energy);
        }
        can
    }
}

/// A player's ship moves with its inputs instead.
impl Tick for Ship {
    fn tick(&mut self, world: &mut World, dt: f32) {
        self.energy = (self.energy + ENERGY_PER_SECOND * dt).min(FULL_ENERGY);
        self.reload = (self.reload - dt).max(0.0);
        if let Some(steer) = self.autopilot {
            self.fly(world, steer, None).unwrap_or_else(log::error);
        }
    }
}
