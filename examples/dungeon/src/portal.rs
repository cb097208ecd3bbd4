//! Portals. The lobby and each zone is a room of its own, and a portal moves a player's session to another.

use tickhost_guest::prelude::*;

use crate::bag::Stored;
use crate::hero::Hero;

pub const LOBBY: &str = "main";
pub const ZONES: [&str; 2] = ["crypt", "caves"];

#[derive(Entity, Default)]
pub struct Portal {
    #[field(position)]
    pub at: Vec2,
    /// Where it leads, from the object's property in the map.
    #[field(sync = once)]
    pub room: String,
}

/// It goes from server room to server room, so a client can't arrive richer or healthier than it left.
#[derive(Letter)]
pub struct Traveller {
    pub from: String,
    pub name: String,
    pub health: u8,
    pub belongings: Stored,
}

#[derive(Request)]
pub struct Travelled {
    session: Session,
    hero: Id<Hero>,
}

#[derive(Request)]
pub struct Opened;

#[derive(Event)]
pub struct Stranded {
    reason: String,
}

pub fn open_zones() -> Result<()> {
    ZONES.into_iter().try_for_each(|zone| post::create_room(zone, &[], Opened).map(drop))
}

pub fn enter(world: &mut World, session: Session, hero: &mut Hero, portal: Id<Portal>) -> Result<()> {
    let belongings = Stored { owner: hero.owner.clone(), version: hero.bag_version, bag: hero.bag.clone() };
    let traveller =
        Traveller { from: world.room_name(), name: hero.name.clone(), health: hero.health, belongings };
    post::move_session(
        session,
        &world.get(portal)?.room,
        traveller,
        Travelled { session, hero: world.current().cast() },
    )?;
    hero.is_leaving = true;
    Ok(())
}

/// After a move that succeeded, the session ends here by itself.
pub fn come_back_if_refused(
    world: &mut World,
    Travelled { session, hero }: Travelled,
    answer: Result<Answer>,
) -> Result<()> {
    let (Err(error), true) = (answer, world.exists(hero)) else { return Ok(()) };
    world.set_field(hero, Hero::IS_LEAVING, false)?;
    session.send(Stranded { reason: error.message })
}

pub fn leading_to(world: &World, room: &str) -> Result<Option<Vec2>> {
    Ok(world
        .all::<Portal>()?
        .into_iter()
        .find(|(_, portal)| portal.room == room)
        .map(|(_, portal)| portal.at))
}
