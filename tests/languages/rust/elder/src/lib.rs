//! What the conformance game's migrations start from.

use tickhost_guest::prelude::*;

#[derive(Entity, Default)]
struct Hero {
    #[field(position)]
    at: Vec2,
    title: String,
    hp: f32,
}

#[derive(Entity, Default)]
struct Ghost {
    coins: u32,
}

#[derive(Data, Default)]
struct Round(String);

#[derive(Timer)]
struct Heal(u8);

#[game(name = "conformance", tick_rate = 16, entities(Hero, Ghost), data(Round))]
impl Elder {
    fn on_connect(world: &mut World, session: Session) -> Result<()> {
        let hero = world.create(Hero { at: Vec2::ONE, title: session.name(), hp: 0.75 })?;
        world.create_owned(session, Ghost { coins: 12 })?;
        world.start_timer(When::after(0.125).on(hero), Heal(9))?;
        world.set_data(Round("the last".into()))
    }

    #[timer]
    fn heal(hero: &mut Hero, _: Heal) {
        hero.hp = 1.0;
    }
}
