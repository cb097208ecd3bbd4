use std::collections::{BTreeMap, HashMap};

use tickhost_guest::prelude::*;

#[derive(Default)]
struct Plain;

#[derive(Value, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Cell {
    x: u8,
}

#[derive(Entity, Default)]
struct Fields {
    count: usize, //~ use `u32` or `u64` for `usize`
    plain: Plain, //~ add `#[derive(Value)]` to it
    scores: HashMap<u32, u32>, //~ `BTreeMap` for `HashMap`
    cells: BTreeMap<Cell, u32>, //~ can't be the key of a map
    #[field(position)]
    at: f32, //~ use `Vec2`, or `Vec3` in 3D
    #[field(rotation)]
    facing: Vec2, //~ use `f32` radians
    #[field(step = 0.1)]
    health: i32, //~ remove `step`
}

#[derive(Entity)]
struct NoDefault {} //~ #[derive(Default)]

#[derive(Entity, Default)]
#[entity(tick)]
struct NoTick {} //~ write `impl Tick for NoTick

#[derive(Entity, Default)]
struct NoFlag {}

impl Tick for NoFlag { //~ add `#[entity(tick)]` to `NoFlag`
    fn tick(&mut self, _: &mut World, _: f32) {}
}

#[derive(Command)]
struct Ask;

#[game(
    entities(Plain), //~ add `#[derive(Entity, Default)]` to `Plain`
    events(Plain), //~ add `#[derive(Event)]` to `Plain`
    data(Plain), //~ add `#[derive(Data)]` to `Plain`
    settings(Plain), //~ add `#[derive(Settings, Default)]` to `Plain`
)]
impl Game {
    fn on_tick(_: &mut World, _: f64) {} //~ expected `f64`, found `f32`

    fn on_connect(_: &mut World) -> bool { true } //~ return nothing, `Result<()>` or `Result<Admission>`

    fn on_start(_: &mut World) -> u32 { 0 } //~ return nothing, or `Result<()>`

    #[command]
    fn plain(_: Plain) {} //~ add `#[derive(Command)]` to `Plain`

    #[command]
    fn ask(_: Ask) -> usize { 0 } //~ a command can't reply with `usize`

    #[timer]
    fn later(_: Ask) {} //~ add `#[derive(Timer)]` to `Ask`
}

#[derive(Entity, Default)]
#[entity(on_enter)]
struct NoEnter {} //~ write `impl OnEnter for NoEnter

#[derive(Entity, Default)]
#[entity(collider = 4.0)] //~ Shape
struct NoShape {}

#[derive(Value)]
struct Member {
    #[field(step = 0.1)] //~ move this option to the entity's field that holds the `Member`
    x: f32,
}

#[game(entities(NoFlag))]
impl Migrations {
    fn on_hand_over(_: &mut World) -> String { default() } //~ return `Vec<u8>`

    #[migrate(data = "Old")]
    fn no_value(_: Plain) {} //~ a copy of it with `#[derive(Value)]`

    #[migrate(field = "old")]
    fn no_entity(_: &mut Cell, _: u8) {} //~ add `#[derive(Entity, Default)]` to `Cell`

    #[migrate(kind = "Old")]
    fn gone_kind(_: Id<NoFlag>) {} //~ expected `Id<NoFlag>`, found `Id`

    #[migrate(timer = "Old")]
    fn replies(_: u8) -> u8 { 0 } //~ return nothing, or `Result<()>`
}
