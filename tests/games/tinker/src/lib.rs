//! A mod for `keep`, which does what its command says with a few grants.

use tickhost_guest::prelude::*;

/// In another order than the game's.
#[derive(Entity, Default, Debug)]
#[entity(of = "game", tick)]
struct Vault {
    guards: u32,
    coins: u32,
}

impl Tick for Vault {
    fn tick(&mut self, _world: &mut World, _dt: f32) {
        self.coins += self.guards;
    }
}

#[derive(Data, Default)]
struct Motto(String);

#[derive(Signal)]
#[signal(of = "game")]
struct Knock(u32);

#[derive(Settings, Default)]
struct Options {
    motto: String,
}

#[derive(Command)]
struct Do(String);

#[game_mod(
    entities(Vault),
    data(Motto),
    settings(Options),
    asks("write Vault.coins", "create Vault", "send Knock")
)]
impl Tinker {
    fn on_start(world: &mut World) -> Result<()> {
        world.set_data(Motto(world.settings::<Options>().motto.clone()))
    }

    #[command]
    fn act(world: &mut World, Do(what): Do) -> Result<String> {
        let first = world.ids::<Vault>()?[0];
        match what.as_str() {
            "rob" => world.update(first, |vault| vault.coins = 0)?,
            "bribe" => world.update(first, |vault| (vault.coins, vault.guards) = (0, 0))?,
            "build" => {
                _ = world.create_many(vec![Vault { guards: 0, coins: 70 }, Vault { guards: 0, coins: 80 }])?
            }
            "raze" => world.delete(first)?,
            "knock" => world.signal(Knock(2))?,
            "knock and run" => return world.signal(Knock(3)).and(Err("gone".into())),
            "hammer" => world.signal(Knock(1000))?,
            "spin" => loop {
                std::hint::black_box(());
            },
            "hoard" => _ = std::hint::black_box(vec![1u8; 200 << 20]),
            _ => log::info("nothing to do"),
        }
        Ok(format!("{:?}", world.get(first)?))
    }

    #[signal]
    fn knock(world: &mut World, knock: Knock) -> Result<()> {
        world.signal(knock)
    }
}
