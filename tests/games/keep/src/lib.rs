//! A game that has one of everything, for mods to try for.

use tickhost_guest::prelude::*;

#[derive(Entity, Default)]
#[entity(collider = Shape::ball(1.0), rewind)]
struct Vault {
    #[field(position)]
    at: Vec2,
    secret: String,
    coins: u32,
    guards: u32,
}

#[derive(Data, Default)]
struct Ledger(u64);

#[derive(Event)]
struct Alarm;

#[derive(Timer)]
struct Audit;

#[derive(Signal)]
struct Knock(u32);

#[derive(Settings, Default)]
struct Options {
    password: String,
}

#[game(
    entities(Vault),
    data(Ledger),
    events(Alarm),
    settings(Options),
    maps,
    interest,
    collision = Collision::detect().layers(["vault"]),
    grants("read Vault.coins")
)]
impl Keep {
    fn on_start(world: &mut World) -> Result<()> {
        let secret = world.settings::<Options>().password.clone();
        world.create(Vault { at: Vec2::ZERO, secret, coins: 5, guards: 3 })?;
        world.build_map(MapPlan::new("maze.tmx"))?;
        world.start_timer(When::after(1000.0), Audit)?;
        world.set_label("mood", "grim")?;
        world.reserve_id::<Vault>().map(drop)
    }

    fn on_connect(world: &mut World, session: Session) -> Result<()> {
        let vault = world.create_owned(session, Vault { at: vec2(10.0, 0.0), ..default() })?;
        session.watch(vault, 100.0, 0.0)
    }

    fn on_tick(world: &mut World) -> Result<()> {
        world.set_data(Ledger(world.random().below(1_000_000).into()))
    }

    fn on_hand_over(_world: &mut World) -> Vec<u8> {
        b"the keys".into()
    }

    #[timer]
    fn audit(world: &mut World, _: Audit) -> Result<()> {
        world.broadcast(Alarm)
    }

    #[signal]
    fn knock(world: &mut World, Sender(sender): Sender, Knock(times): Knock) -> Result<()> {
        log::info(format!("{sender} knocks {times} times"));
        if times > 100 { world.signal(Knock(times)) } else { Ok(()) }
    }
}
