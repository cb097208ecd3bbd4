//! What a player owns. It is in the store, so it outlives every room and every visit. A hero shows a copy.
//!
//! A find is a request that reads the bag and then writes it, on condition that nobody else has. The chest opens in the
//! tick that makes the request, so no crash, portal or second tab can lose the find or count it twice.

use serde::{Deserialize, Serialize};
use tickhost_guest::prelude::*;

use crate::hero::Hero;

pub const TOPIC: &str = "bags";

/// It is stored as JSON, so that a later version can add to it.
#[derive(Value, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Bag {
    pub gold: u32,
    pub items: Vec<String>,
}

#[derive(Request, Value, Clone)]
pub struct Change {
    owner: String,
    find: Bag,
    /// A hero who falls loses half of the gold.
    has_fallen: bool,
}

/// A bag as the store has it. It goes to every room, since its owner may have moved on.
#[derive(Letter, Value, Clone, Default)]
pub struct Stored {
    pub owner: String,
    pub version: u64,
    pub bag: Bag,
}

#[derive(Request)]
pub struct Written {
    change: Change,
    bag: Bag,
}

/// A checked user, or else the secret that the page keeps. Without either, the bag lasts for one visit.
pub fn owner(world: &World, session: Session) -> String {
    let is_secret =
        |id: &String| (16..=64).contains(&id.len()) && id.bytes().all(|it| it.is_ascii_alphanumeric());
    match (session.user(), session.parameter("player").filter(is_secret)) {
        (Some(user), _) => format!("user/{user}"),
        (None, Some(secret)) => format!("guest/{secret}"),
        (None, None) => format!("stranger/{}-{}-{}", world.room_name(), world.utc_ms(), session.to_raw()),
    }
}

pub fn add(owner: &str, find: Bag) -> Result<()> {
    read(Change { owner: owner.into(), find, has_fallen: false })
}

pub fn halve_gold(owner: &str) -> Result<()> {
    read(Change { owner: owner.into(), find: default(), has_fallen: true })
}

fn read(change: Change) -> Result<()> {
    store::get([change.owner.clone()], change).map(drop)
}

impl Stored {
    pub fn of(answer: Answer) -> Result<Self> {
        let entry = answer.entries.into_iter().next().ok_or("the store gave no entry")?;
        let bag = if entry.exists() { serde_json::from_slice(&entry.value) } else { Ok(default()) };
        Ok(Self { bag: bag.map_err(|error| error.to_string())?, owner: entry.key, version: entry.version })
    }
}

pub fn write(change: Change, answer: Result<Answer>) -> Result<()> {
    let Stored { owner, version, mut bag } = match answer {
        Err(error) if error.code == Error::UNAVAILABLE => return read(change),
        answer => Stored::of(answer?)?,
    };
    bag.gold = bag.gold.saturating_add(change.find.gold) / if change.has_fallen { 2 } else { 1 };
    bag.items.extend(change.find.items.iter().cloned());
    let json = serde_json::to_vec(&bag).map_err(|error| error.to_string())?;
    store::write([store::put(owner, json).if_version(version)], Written { change, bag }).map(drop)
}

pub fn announce(Written { change, bag }: Written, answer: Result<Answer>) -> Result<()> {
    match answer {
        Err(error) if [Error::CONFLICT, Error::UNAVAILABLE].contains(&error.code) => read(change),
        answer => post::publish(TOPIC, Stored { owner: change.owner, version: answer?.version(), bag }),
    }
}

/// News may come out of order, so only a later version counts.
pub fn show(world: &mut World, Stored { owner, version, bag }: Stored) -> Result<()> {
    for (id, hero) in world.all::<Hero>()? {
        if hero.owner == owner && hero.bag_version < version {
            world.update(id, |hero| (hero.bag, hero.bag_version) = (bag.clone(), version))?;
        }
    }
    Ok(())
}
