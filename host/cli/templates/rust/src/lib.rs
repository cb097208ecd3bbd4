//! Steer with the arrow keys, and collect gems.

use tickhost_guest::prelude::*;

/// The field is a square with this side.
const SIDE: f32 = 600.0;
/// Units a second.
const SPEED: f32 = 240.0;
const GEMS: u32 = 12;

#[derive(Entity, Default)]
#[entity(tick, on_enter, leaves_with_owner, collider = Collider::solid(Shape::ball(16.0)))]
struct Player {
    #[field(position, step = 0.1)]
    at: Vec2,
    #[field(sync = once)]
    name: String,
    score: u32,
    #[field(sync = never)]
    heading: Vec2,
}

#[derive(Entity, Default)]
#[entity(collider = Collider::trigger(Shape::ball(8.0)))]
struct Gem {
    #[field(position)]
    at: Vec2,
}

#[derive(Command)]
struct Steer {
    heading: Vec2,
}

impl Tick for Player {
    fn tick(&mut self, _world: &mut World, dt: f32) {
        self.at = (self.at + self.heading * SPEED * dt).clamp(Vec2::ZERO, Vec2::splat(SIDE));
    }
}

impl OnEnter for Player {
    fn on_enter(&mut self, world: &mut World, contact: Contact) -> Result<()> {
        if let Some(gem) = contact.other_as::<Gem>() {
            self.score += 1;
            world.teleport(gem, somewhere(world))?;
        }
        Ok(())
    }
}

fn somewhere(world: &World) -> Vec2 {
    vec2(world.random().range(0.0..SIDE), world.random().range(0.0..SIDE))
}

#[game(name = "my-game", entities(Player, Gem), collision = Collision::detect().unit(32.0))]
impl Game {
    fn on_start(world: &mut World) -> Result<()> {
        for _ in 0..GEMS {
            world.create(Gem { at: somewhere(world) })?;
        }
        Ok(())
    }

    fn on_connect(world: &mut World, session: Session) -> Result<()> {
        let name = session.name().chars().take(16).collect();
        world.create_owned(session, Player { at: somewhere(world), name, ..default() })?;
        Ok(())
    }

    #[command]
    fn steer(player: &mut Player, steer: Steer) {
        player.heading = steer.heading.clamp_length_max(1.0);
    }
}
