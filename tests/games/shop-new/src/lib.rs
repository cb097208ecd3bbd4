//! The second version of `shop-old`. It makes each change that the host follows by itself, has a migration of
//! each sort, and loses no data. Its kinds, data, commands and timers are in another order.

#[path = "../../shop-old/src/common.rs"]
mod common;
#[path = "../../shop-old/src/mode.rs"]
mod mode;

use common::{Crash, Crate, Ledger, Make, Save, Spark};
use tickhost_guest::prelude::*;

#[derive(Entity)]
#[entity(leaves_with_owner)]
struct Player {
    title: String,
    inputs: u32,
    #[field(sync = once)]
    name: String,
    level: u32,
    #[field(position)]
    at: Vec2,
    #[field(was = "coins")]
    gold: u32,
    /// From 0 to 1.
    health: f32,
}

impl Default for Player {
    fn default() -> Self {
        Self {
            title: "customer".into(),
            inputs: 0,
            name: default(),
            level: 0,
            at: default(),
            gold: 0,
            health: 0.0,
        }
    }
}

#[derive(Entity, Default)]
#[entity(was = "Shelf")]
struct Rack {
    delivered: u32,
    label: Label,
    #[field(position)]
    at: Vec2,
    stock: u32,
    aisle: Option<u16>,
    price: u32,
}

#[derive(Value)]
struct Label {
    size: Size,
    copies: u8,
    #[field(was = "text")]
    caption: String,
}

impl Default for Label {
    fn default() -> Self {
        Self { size: Size::Small, copies: 2, caption: default() }
    }
}

#[derive(Value)]
enum Size {
    Large,
    Medium,
    Small,
}

#[derive(Entity, Default)]
struct Visitor {
    #[field(position)]
    at: Vec2,
    name: String,
    /// The id of the ghost that it was.
    ghost: u64,
}

#[derive(Data)]
#[data(was = "Sign")]
struct Banner {
    lamps: u8,
    text: String,
}

impl Default for Banner {
    fn default() -> Self {
        Self { lamps: 4, text: default() }
    }
}

#[derive(Data, Default)]
struct Takings {
    euros: u32,
    cents: u8,
}

#[derive(Command)]
struct Count {
    /// It comes first, so that an old payload that wasn't translated can't pass.
    tip: u32,
    n: u32,
}

#[derive(Timer)]
#[timer(was = "Beat")]
struct Pulse;

#[derive(Timer)]
struct Delivery {
    items: u32,
}

#[derive(Value)]
struct OldGhost {
    name: String,
    at: Vec2,
}

#[derive(Value)]
struct OldTill {
    cents: u32,
}

#[derive(Value)]
struct OldRestock {
    dozens: u8,
}

#[game(
    name = "shop",
    entities(Rack, Visitor, Player, Spark, Crate),
    data(Takings, Ledger, Banner),
    collision = Collision::detect()
)]
impl Shop {
    #[migrate(field = "hp")]
    fn hp_to_health(player: &mut Player, old: u8) {
        player.health = f32::from(old) / 100.0;
    }

    #[migrate(field = "price")]
    fn parse_price(rack: &mut Rack, old: String) -> Result<()> {
        rack.price = old.parse().map_err(|_| format!("{old:?} is no price"))?;
        Ok(())
    }

    #[migrate(kind = "Ghost")]
    fn ghost_to_visitor(world: &mut World, id: Id, owner: Option<Session>, old: OldGhost) -> Result<()> {
        let visitor = Visitor { at: old.at, name: old.name, ghost: id.to_raw() };
        world.create_owned(owner.unwrap_or_default(), visitor).map(drop)
    }

    #[migrate(data = "Till")]
    fn till_to_takings(world: &mut World, old: OldTill) -> Result<()> {
        world.set_data(Takings { euros: old.cents / 100, cents: (old.cents % 100) as u8 })
    }

    #[migrate(timer = "Restock")]
    fn restock_to_delivery(world: &mut World, when: When, old: OldRestock) -> Result<()> {
        world.start_timer(when, Delivery { items: 12 * u32::from(old.dozens) }).map(drop)
    }

    fn on_load(world: &mut World, reason: Load) -> Result<()> {
        common::load(world, reason)
    }

    /// A fresh room has no visitors and no takings, so a test can tell it from one that was migrated.
    fn on_start(world: &mut World) -> Result<()> {
        common::start(world)?;
        let rack = world.create(Rack::default())?;
        world.start_timer(When::every(0.25), Pulse)?;
        world.start_timer(When::every(0.5).on(rack), Delivery { items: 12 })?;
        Ok(())
    }

    fn on_connect(world: &mut World, session: Session) -> Result<()> {
        common::join(world, session, Player { name: session.name(), health: 1.0, ..default() })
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
    fn crash(_: Crash) {
        common::crash();
    }

    #[command]
    fn save(world: &mut World, _: Save) {
        world.save();
    }

    #[command]
    fn make(world: &mut World, _: Make) -> Result<Id<Crate>> {
        common::make(world)
    }

    #[command]
    fn count(player: &mut Player, count: Count) -> Result<u32> {
        player.gold = player.gold.saturating_add(count.tip);
        common::count(&mut player.inputs, count.n)
    }

    #[timer]
    fn deliver(rack: &mut Rack, delivery: Delivery) {
        rack.delivered += delivery.items;
    }

    #[timer]
    fn pulse(world: &mut World, _: Pulse) -> Result<()> {
        common::beat(world)
    }
}
