//! A shooting range, for tests of connections. It shows its clients what the host told it.

use tickhost_guest::prelude::*;

#[derive(Entity, Default)]
#[entity(leaves_with_owner)]
struct Player {
    #[field(position)]
    at: Vec2,
}

/// It moves five times its own width in a tick.
#[derive(Entity, Default)]
#[entity(tick, rewind, collider = Collider::solid(Shape::ball(1.0)))]
struct Hare {
    #[field(position, step = 0.01)]
    at: Vec2,
}

impl Tick for Hare {
    fn tick(&mut self, _: &mut World, _: f32) {
        self.at.x += 10.0;
    }
}

#[derive(Data, Default)]
struct Tally {
    sum: u32,
    aways: u32,
    backs: u32,
    /// The close code of each session that has ended.
    endings: Vec<u32>,
}

/// Units a second.
#[derive(Command)]
#[command(input)]
struct Walk(f32);

/// Replies with the sum.
#[derive(Command)]
struct Add(u32);

#[derive(Command)]
#[command(lane = unordered)]
struct AddSoon(u32);

/// Replies whether a shot down this `x` hits as the player saw things, and whether it would as they are.
#[derive(Command)]
struct Shoot(f32);

#[game(collision = Collision::detect(), entities(Player, Hare), data(Tally))]
impl Range {
    fn on_start(world: &mut World) -> Result<()> {
        world.create(Hare::default()).map(drop)
    }

    fn on_connect(world: &mut World, session: Session) -> Result<()> {
        world.create_owned(session, Player::default()).map(drop)
    }

    fn on_away(world: &mut World, session: Session) -> Result<()> {
        world.update_data(|tally: &mut Tally| tally.aways += u32::from(session.is_away()))
    }

    fn on_back(world: &mut World, session: Session) -> Result<()> {
        world.update_data(|tally: &mut Tally| tally.backs += u32::from(!session.is_away()))
    }

    fn on_disconnect(world: &mut World, _: Session, reason: CloseCode) -> Result<()> {
        world.update_data(|tally: &mut Tally| tally.endings.push(reason.0))
    }

    fn on_message(_: &mut World, session: Session, bytes: &[u8]) -> Result<()> {
        session.send_bytes_on(
            if bytes.starts_with(b"unordered") { Lane::Unordered } else { Lane::Ordered },
            bytes,
        )
    }

    fn on_datagram(_: &mut World, session: Session, bytes: &[u8]) -> Result<()> {
        session.send_bytes_on(Lane::Unreliable, &bytes.to_ascii_uppercase())
    }

    #[command]
    fn walk(world: &mut World, player: &mut Player, walk: Walk) {
        player.at.x += walk.0 * world.dt();
    }

    #[command]
    fn add(world: &mut World, add: Add) -> Result<u32> {
        world.update_data(|tally: &mut Tally| (tally.sum += add.0, tally.sum).1)
    }

    #[command]
    fn add_soon(world: &mut World, add: AddSoon) -> Result<u32> {
        Self::add(world, Add(add.0))
    }

    #[command]
    fn shoot(world: &mut World, session: Session, shot: Shoot) -> Result<Vec<bool>> {
        let hits =
            |filter| Ok(world.cast_ray(Vec2::new(shot.0, 9.0), Vec2::new(shot.0, -9.0), filter)?.is_some());
        [Filter::default().as_seen_by(session), Filter::default()].into_iter().map(hits).collect()
    }
}
