//! The first version of a game for tests of swaps and saves. `shop-new` is the second.

mod common;
mod mode;

use common::{Crash, Crate, Ledger, Make, Save, Spark};
use tickhost_guest::prelude::*;

#[derive(Entity, Default)]
#[entity(leaves_with_owner)]
struct Player {
    #[field(position)]
    at: Vec2,
    #[field(sync = once)]
    name: String,
    inputs: u32,
    coins: u32,
    level: u8,
    /// In percent.
    hp: u8,
}

#[derive(Entity, Default)]
struct Shelf {
    #[field(position)]
    at: Vec2,
    stock: u8,
    label: Label,
    aisle: u16,
    /// A number as text.
    price: String,
    delivered: u32,
}

#[derive(Value, Default)]
struct Label {
    text: String,
    size: Size,
}

#[derive(Value, Default)]
enum Size {
    #[default]
    Small,
    Large,
}

#[derive(Entity, Default)]
struct Ghost {
    #[field(position)]
    at: Vec2,
    name: String,
}

#[derive(Data, Default)]
struct Sign {
    text: String,
}

#[derive(Data, Default)]
struct Till {
    cents: u32,
}

#[derive(Command)]
struct Count {
    n: u32,
}

#[derive(Timer)]
struct Beat;

#[derive(Timer)]
struct Restock {
    dozens: u8,
}

#[game(
    name = "shop",
    entities(Player, Crate, Spark, Shelf, Ghost),
    data(Ledger, Sign, Till),
    collision = Collision::detect()
)]
impl Shop {
    fn on_load(world: &mut World, reason: Load) -> Result<()> {
        common::load(world, reason)
    }

    fn on_start(world: &mut World) -> Result<()> {
        common::start(world)?;
        let label = Label { text: "tea".into(), size: Size::Large };
        let shelf =
            Shelf { at: vec2(-5.0, 0.0), stock: 200, label, aisle: 7, price: "250".into(), delivered: 0 };
        let shelf = world.create(shelf)?;
        world.create(Ghost { at: vec2(-9.0, 1.0), name: "Marley".into() })?;
        world.create(Ghost { at: vec2(-9.0, 2.0), name: "Banquo".into() })?;
        world.set_data(Sign { text: "open".into() })?;
        world.set_data(Till { cents: 1234 })?;
        world.start_timer(When::every(0.25), Beat)?;
        world.start_timer(When::every(0.5).on(shelf), Restock { dozens: 1 })?;
        Ok(())
    }

    fn on_connect(world: &mut World, session: Session) -> Result<()> {
        common::join(
            world,
            session,
            Player { name: session.name(), coins: 25, level: 3, hp: 50, ..default() },
        )
    }

    fn on_disconnect(world: &mut World) -> Result<()> {
        common::leave(world)
    }

    fn on_tick(world: &mut World) -> Result<()> {
        common::tick(world)
    }

    fn on_hand_over(_world: &mut World) -> Vec<u8> {
        common::hand_over()
    }

    #[command]
    fn count(player: &mut Player, count: Count) -> Result<u32> {
        common::count(&mut player.inputs, count.n)
    }

    #[command]
    fn make(world: &mut World, _: Make) -> Result<Id<Crate>> {
        common::make(world)
    }

    #[command]
    fn save(world: &mut World, _: Save) {
        world.save();
    }

    #[command]
    fn crash(_: Crash) {
        common::crash();
    }

    #[timer]
    fn beat(world: &mut World, _: Beat) -> Result<()> {
        common::beat(world)
    }

    #[timer]
    fn restock(shelf: &mut Shelf, restock: Restock) {
        shelf.delivered += 12 * u32::from(restock.dozens);
    }
}
