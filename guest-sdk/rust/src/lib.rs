//! Write tickhost games in Rust. `docs/writing-a-game.md` is the manual.
//!
//! Declare entities, commands, events, world data and timers with derives, and put the hooks in one
//! `impl` block marked [`#[game]`](game). [`World`] and [`Session`] are the way to the host, and [`raw`]
//! has the same calls by name and id.
//!
//! The host holds the state, and may replace the instance between any two hooks: what a game keeps in a
//! `static` can vanish. A panic undoes the whole tick.

extern crate self as tickhost_guest;

mod collision;
mod declare;
mod entity;
mod error;
mod handler;
mod id;
mod json;
pub mod log;
pub mod maps;
mod migration;
mod outside;
mod pass;
mod paths;
mod random;
pub mod raw;
mod rooms;
mod schema;
mod session;
mod settings;
mod timer;
mod value;
mod world;

pub use collision::{
    Body, Collider, Collision, Contact, Filter, Hit, Layers, OnEnter, OnExit, OnStay, Phase, Shape, Slid,
    Walk,
};
pub use declare::{Command, Data, Event, Letter, Request, Signal, Timer};
pub use entity::{Entity, Field, OnRemove, OnSpawn, Position, Rotation, Tick};
pub use error::{Error, Result};
pub use glam;
pub use handler::{Load, Sender};
pub use id::{Any, Id, Kind};
pub use maps::{Choice, CurrentMap, Map, MapPlan, Terrain, Walls};
pub use outside::{Answer, Entry, FollowUp, RequestHandle, post, services, store};
pub use paths::{Agent, Path, PathOutcome, Search, Travel};
pub use random::Random;
pub use rooms::{Players, Rooms, SecondLogin};
pub use session::{Admission, CloseCode, Lane, Session};
pub use settings::Settings;
pub use tickhost_guest_macros::{
    Command, Data, Entity, Event, Letter, Request, Settings, Signal, Timer, Value, game, game_mod,
};
pub use timer::{TimerHandle, When};
pub use value::Value;
pub use world::World;

/// All that a game usually needs.
pub mod prelude {
    pub use glam::{Quat, Vec2, Vec3, vec2, vec3};

    pub use crate::{
        Admission, Agent, Answer, Body, Choice, CloseCode, Collider, Collision, Command, Contact, Data,
        Entity, Error, Event, Filter, Id, Lane, Letter, Load, MapPlan, OnEnter, OnExit, OnRemove, OnSpawn,
        OnStay, Phase, Players, Random, Request, RequestHandle, Result, Rooms, Search, SecondLogin, Sender,
        Session, Settings, Shape, Signal, Terrain, Tick, Timer, TimerHandle, Travel, Value, Walk, Walls,
        When, World, default, game, game_mod, log, post, services, store,
    };
}

/// Short for `Default::default()`, as in `Player { name, ..default() }`.
pub fn default<T: Default>() -> T {
    T::default()
}

/// What the macros' output calls. It can change in any release.
#[doc(hidden)]
pub mod __private {
    pub use crate::collision::{
        DeclaresOnEnter, DeclaresOnExit, DeclaresOnStay, run_contacts, typed_contacts,
    };
    pub use crate::declare::{
        AsCommand, AsData, AsEvent, AsLetter, AsRequest, AsSignal, AsTimer, Declared, Name,
    };
    pub use crate::entity::{DeclaresOnRemove, DeclaresOnSpawn, DeclaresTick, Position};
    pub use crate::handler::*;
    pub use crate::json::Json;
    pub use crate::migration::*;
    pub use crate::pass::{FieldChanges, run_pass};
    pub use crate::schema::*;
    pub use crate::settings::{load_settings, read_setting};
    pub use crate::value::{Glance, MapKey, Reader, cases_from_cells, no_such_case};
}

#[cfg(doctest)]
#[doc = include_str!("../manual.md")]
struct Manual;

#[cfg(doctest)]
#[doc = include_str!("../collision.md")]
struct CollisionManual;

#[cfg(doctest)]
#[doc = include_str!("../maps.md")]
struct MapsManual;

#[cfg(doctest)]
#[doc = include_str!("../mods.md")]
struct ModsManual;

#[cfg(doctest)]
#[doc = include_str!("../outside.md")]
struct OutsideManual;
