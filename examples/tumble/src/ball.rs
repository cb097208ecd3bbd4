//! Balls, and how a throw is aimed.

use tickhost_guest::prelude::*;

use crate::player::{self, Player};
use crate::{GRAVITY, Vanish};

const RADIUS: f32 = 0.32;
const SPEED: f32 = 26.0;
const RANGE: f32 = 24.0;
const POINTER_REACH: f32 = 80.0;
const RELOAD_SECONDS: f32 = 0.5;
const LIFE_SECONDS: f32 = 3.0;

/// It goes nearly a metre in a tick, so it is `fast`.
#[derive(Entity, Default)]
#[entity(body = Body::dynamic(3.0).fast().damping(0.0, 2.0))]
#[entity(collider = Collider::solid(Shape::ball(RADIUS)).layer("ball").restitution(0.4))]
pub struct Ball {
    #[field(position, step = 0.01)]
    at: Vec3,
    #[field(rotation, step = 0.01)]
    turn: Quat,
    #[field(sync = once)]
    hue: u16,
    #[field(sync = never)]
    pub thrower: Id,
}

/// The ray under a player's pointer. The server finds what it points at, so the page needs no colliders.
#[derive(Command)]
pub struct Throw {
    eye: Vec3,
    direction: Vec3,
}

pub fn throw(world: &mut World, player: &mut Player, Throw { eye, direction }: Throw) -> Result<()> {
    if player.reload > 0.0 {
        return Ok(());
    }
    player.reload = RELOAD_SECONDS;

    let far = eye + direction.normalize_or(Vec3::NEG_Z) * POINTER_REACH;
    let target = world.cast_ray(eye, far, Filter::default().with_triggers())?.map_or(far, |hit| hit.point);
    let ahead = (target - player.at).with_y(0.0).normalize_or(Vec3::NEG_Z);
    player.turn_to(ahead, 1.0);

    // It starts clear of the thrower, and rises by as much as it will fall on its way.
    let hand = player.at + Vec3::Y * 0.5 + ahead * (player::RADIUS + 2.0 * RADIUS);
    let way = (target - hand).clamp_length_max(RANGE);
    let velocity = way.normalize_or(ahead) * SPEED - GRAVITY * way.length() / SPEED / 2.0;
    let ball = world.create(Ball { at: hand, hue: player.hue, thrower: world.current(), ..default() })?;
    world.set_velocity(ball, velocity)?;
    world.start_timer(When::after(LIFE_SECONDS).on(ball), Vanish)?;
    Ok(())
}
