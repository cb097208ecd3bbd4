//! Players: how they walk, jump and get knocked over.

use tickhost_guest::prelude::*;

use crate::GRAVITY;
use crate::ball::Ball;
use crate::island::{self, Sea};

pub const RADIUS: f32 = 0.45;
const SPEED: f32 = 7.0;
const JUMP_SPEED: f32 = 8.0;
const STEP_HEIGHT: f32 = 0.3;
/// How quickly a player takes up the speed that they ask for, on the ground and off it.
const GRIP: f32 = 12.0;
const AIR_GRIP: f32 = 1.5;
const MAX_KNOCK_SPEED: f32 = 11.0;
const MAX_NAME_CHARS: usize = 16;

/// The game moves it with `slide`. Its collider is for the balls and crates that run into it.
#[derive(Entity, Default)]
#[entity(tick, on_enter, leaves_with_owner, collider = Collider::solid(shape()).layer("player"))]
pub struct Player {
    #[field(position, step = 0.01)]
    pub at: Vec3,
    #[field(rotation, step = 0.01)]
    facing: Quat,
    #[field(sync = once)]
    name: String,
    #[field(sync = once)]
    pub hue: u16,
    pub score: u32,
    #[field(sync = never)]
    pub steer: Steer,
    #[field(sync = never)]
    pub reload: f32,
    #[field(sync = never)]
    velocity: Vec3,
    #[field(sync = never)]
    grounded: bool,
}

/// What a player is doing, until the next one comes.
#[derive(Command, Value, Default)]
pub struct Steer {
    /// Along the world's `x` and `z`.
    heading: Vec2,
    jumping: bool,
}

fn shape() -> Shape {
    Shape::capsule(RADIUS, 0.7)
}

/// Players drop in side by side, in front of the middle stack.
fn start(world: &World) -> Vec3 {
    island::ground(world.random().range(-1.0..1.0), 9.0) + Vec3::Y * 2.0
}

impl Player {
    pub fn new(world: &World, name: &str) -> Self {
        let name: String = name.trim().chars().take(MAX_NAME_CHARS).collect();
        let name = if name.is_empty() { format!("Player {}", world.random().below(100)) } else { name };
        // Any colour but those of the grass and the crates.
        let hue = 180 + world.random().below(190) as u16;
        Self { at: start(world), name, hue, ..default() }
    }

    /// Turns part of the way. With no turn, a player faces along `-z`.
    pub fn turn_to(&mut self, direction: Vec3, part: f32) {
        self.facing = self.facing.slerp(Quat::from_rotation_y(f32::atan2(-direction.x, -direction.z)), part);
    }

    fn walk(&mut self, world: &World, dt: f32) -> Result<()> {
        // A client can send any finite numbers.
        let heading = vec3(self.steer.heading.x, 0.0, self.steer.heading.y).clamp_length_max(1.0);
        let grip = if self.grounded { GRIP } else { AIR_GRIP };
        let wish = (heading * SPEED).with_y(self.velocity.y);
        self.velocity = self.velocity.lerp(wish, grip * dt) + GRAVITY * dt;
        if self.grounded && self.steer.jumping {
            self.velocity.y = JUMP_SPEED;
        }
        if heading != Vec3::ZERO {
            self.turn_to(heading, GRIP * dt);
        }

        let solid = Filter::layers(["ground", "crate"]);
        let slid = world.slide(&shape(), self.at, self.velocity * dt, Walk::upright(STEP_HEIGHT), solid)?;
        (self.at, self.grounded) = (slid.position, slid.ground.is_some());
        if self.grounded {
            self.velocity.y = 0.0;
        }
        Ok(())
    }
}

impl Tick for Player {
    fn tick(&mut self, world: &mut World, dt: f32) {
        self.reload = (self.reload - dt).max(0.0);
        self.walk(world, dt).unwrap_or_else(log::error);
    }
}

impl OnEnter for Player {
    fn on_enter(&mut self, world: &mut World, contact: Contact<Vec3>) -> Result<()> {
        if contact.other_as::<Sea>().is_some() {
            (self.at, self.velocity) = (start(world), Vec3::ZERO);
            world.mark_teleport();
        } else if let Some(ball) = contact.other_as::<Ball>()
            && world.get(ball)?.thrower != world.current()
        {
            // Nothing pushes a driven body, so the game does. The ball has bounced by now.
            let speed = world.velocity::<Vec3>(ball)?.length().min(MAX_KNOCK_SPEED);
            self.velocity += (contact.normal.with_y(0.0) + Vec3::Y * 0.6) * speed;
            self.grounded = false;
        }
        Ok(())
    }
}
