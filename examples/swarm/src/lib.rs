//! The benchmark game: movers bounce around a square, and each client watches those near its avatar.

use tickhost_guest::prelude::*;

/// Units a second.
const SPEED: f32 = 30.0;
/// The most that a wandering mover turns in a tick, in radians.
const TURN: f32 = 0.5;
/// The share of movers whose health changes in a tick.
const HURT: f32 = 0.01;
const SIZE: f32 = 4.0;

#[derive(Settings)]
struct Config {
    movers: u32,
    /// How many entities stand still, in a kind that has no `tick`.
    idle: u32,
    side: f32,
    /// How far a client sees. With 0 it sees everything.
    radius: f32,
    margin: f32,
    /// The precision of positions on the wire: 0 for exact, or 0.01.
    step: f64,
    /// Whether movers turn at random.
    wander: bool,
    /// Whether all avatars stay in the middle.
    spot: bool,
    /// Whether each mover has a circle, whose contacts are counted.
    colliders: bool,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            movers: 10_000,
            idle: 0,
            side: 2000.0,
            radius: 150.0,
            margin: 10.0,
            step: 0.0,
            wander: false,
            spot: false,
            colliders: false,
        }
    }
}

impl Config {
    fn check(&self) -> Result<()> {
        let require = |holds: bool, key: &str, rule: &str| match holds {
            true => Ok(()),
            false => Err(Error::new(format!("the setting `{key}` must be {rule}"))),
        };
        require(self.side.is_finite() && self.side > 0.0, "side", "a number above 0")?;
        require(self.radius.is_finite() && self.radius >= 0.0, "radius", "a number from 0 up")?;
        require(self.margin.is_finite() && self.margin >= 0.0, "margin", "a number from 0 up")?;
        require(self.step == 0.0 || self.step == 0.01, "step", "0 or 0.01")
    }

    fn somewhere(&self, random: &Random) -> Vec2 {
        vec2(random.f32(), random.f32()) * self.side
    }
}

/// A field's `step` is part of the schema, so each precision is a kind of its own.
macro_rules! mover {
    ($kind:ident, $($position:tt)*) => {
        #[derive(Entity, Default)]
        #[entity(tick, leaves_with_owner)]
        struct $kind {
            #[field($($position)*)]
            at: Vec2,
            health: i32,
            #[field(sync = once)]
            name: String,
            #[field(sync = never)]
            velocity: Vec2,
        }

        impl $kind {
            fn new(at: Vec2, velocity: Vec2, name: String) -> Self {
                Self { at, health: 100, name, velocity }
            }
        }

        impl Tick for $kind {
            fn tick(&mut self, world: &mut World, dt: f32) {
                let (config, random) = (world.settings::<Config>(), world.random());
                if config.wander {
                    self.velocity = Vec2::from_angle(random.range(-TURN..TURN)).rotate(self.velocity);
                }
                self.at += self.velocity * dt;
                bounce(&mut self.at.x, &mut self.velocity.x, config.side);
                bounce(&mut self.at.y, &mut self.velocity.y, config.side);
                if random.chance(HURT) {
                    self.health = if self.health > 1 { self.health - 1 } else { 100 };
                }
            }
        }
    };
}

mover!(Mover, position);
mover!(SteppedMover, position, step = 0.01);

fn bounce(at: &mut f32, velocity: &mut f32, side: f32) {
    if *at < 0.0 {
        (*at, *velocity) = (0.0, velocity.abs());
    } else if *at > side {
        (*at, *velocity) = (side, -velocity.abs());
    }
}

#[derive(Entity, Default)]
struct Idle {
    #[field(position)]
    at: Vec2,
    health: i32,
    #[field(sync = once)]
    name: String,
}

/// Turns the sender's avatar. With its header it is 13 to 15 bytes on the wire.
///
/// A command's target is of one kind, and an avatar can be of two, so this finds the avatar itself.
#[derive(Command)]
struct Steer {
    heading: Vec2,
}

/// How many pairs of movers touched in the last tick.
#[derive(Data, Default)]
#[data(sync = never)]
struct Touching(u32);

#[game(entities(Mover, SteppedMover, Idle), data(Touching), settings(Config), interest, collision = Collision::detect())]
impl Swarm {
    fn on_start(world: &mut World) -> Result<()> {
        let config = world.settings::<Config>();
        config.check()?;
        let movers: Vec<Id> = if config.step == 0.0 {
            world.create_many(scatter(world, config.movers, Mover::new))?.into_iter().map(Id::any).collect()
        } else {
            world
                .create_many(scatter(world, config.movers, SteppedMover::new))?
                .into_iter()
                .map(Id::any)
                .collect()
        };
        movers.into_iter().try_for_each(|mover| give_collider(world, mover))?;
        world.create_many(scatter(world, config.idle, |at, _, name| Idle { at, health: 100, name }))?;
        Ok(())
    }

    fn on_connect(world: &mut World, session: Session) -> Result<()> {
        let (config, random) = (world.settings::<Config>(), world.random());
        let (at, velocity) = match config.spot {
            true => (Vec2::splat(config.side / 2.0), Vec2::ZERO),
            false => (config.somewhere(random), random.direction() * SPEED),
        };
        let name = format!("user-{:05}", session.to_raw() % 100_000);
        let avatar = if config.step == 0.0 {
            world.create_owned(session, Mover::new(at, velocity, name))?.any()
        } else {
            world.create_owned(session, SteppedMover::new(at, velocity, name))?.any()
        };
        give_collider(world, avatar)?;
        if config.radius == 0.0 {
            session.watch_everything()
        } else {
            session.watch(avatar, config.radius, config.margin)
        }
    }

    fn on_contacts(world: &mut World, contacts: &[Contact]) -> Result<()> {
        world
            .set_data(Touching(contacts.iter().filter(|contact| contact.phase != Phase::Exit).count() as u32))
    }

    #[command]
    fn steer(world: &mut World, session: Session, steer: Steer) -> Result<()> {
        let config = world.settings::<Config>();
        let speed = if config.spot { 0.0 } else { SPEED };
        // A heading of zero keeps the course.
        let Some(heading) = steer.heading.try_normalize() else { return Ok(()) };
        let avatar: Id = *world.owned_by(session)?.first().ok_or("you have no avatar")?;
        if config.step == 0.0 {
            world.set_field(avatar.cast(), Mover::VELOCITY, heading * speed)
        } else {
            world.set_field(avatar.cast(), SteppedMover::VELOCITY, heading * speed)
        }
    }
}

fn give_collider(world: &mut World, mover: Id) -> Result<()> {
    if world.settings::<Config>().colliders {
        world.set_collider(mover, 0, Shape::ball(SIZE))
    } else {
        Ok(())
    }
}

/// Makes `count` entities from a random place, a random velocity and a name of 10 characters.
fn scatter<T>(world: &World, count: u32, make: impl Fn(Vec2, Vec2, String) -> T) -> Vec<T> {
    let (config, random) = (world.settings::<Config>(), world.random());
    let one = |number| make(config.somewhere(random), random.direction() * SPEED, format!("npc{number:07}"));
    (0..count).map(one).collect()
}
