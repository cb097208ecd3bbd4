use tickhost_guest::prelude::*;

#[derive(Entity, Default)]
#[entity(ticks)] //~ unknown option `ticks`; use `tick`, `on_spawn`
struct Misspelt {}

#[derive(Entity, Default)]
#[entity(global, global)] //~ `global` is given twice; remove one
struct Twice {}

#[derive(Entity, Default)]
#[entity(name = "no spaces")] //~ use a name of at most 64 ASCII letters
struct BadName {}

#[derive(Entity, Default)]
struct BadSync {
    #[field(sync = "once")] //~ set `sync` to `tick`, `once` or `never`, without quotes
    name: String,
}

#[derive(Entity, Default)]
struct BadStep {
    #[field(step = 0)] //~ set `step` to a number above zero
    speed: f32,
}

#[derive(Entity, Default)]
struct TwoPlaces {
    #[field(position)]
    at: Vec2,
    #[field(position)]
    goal: Vec2, //~ an entity has one `position`; remove the other
}

#[derive(Entity, Default)]
struct Tuple(u32); //~ an entity must be a struct with named fields

#[derive(Value)]
struct Generic<T>(T); //~ can't be generic; use concrete, owned types

#[derive(Value)]
struct Empty; //~ add a field

#[derive(Value)]
enum Order {
    Wait,
    Go(Vec2), //~ use a struct with a plain enum and `Option` fields
}

#[derive(Value)]
struct Tree {
    children: Vec<Tree>, //~ use a flat list with indices
}

#[derive(Entity, Default)]
#[entity(was = Old)] //~ set `was` to a name in quotes
struct Unquoted {}

#[derive(Command)]
#[command(was = "Old", was = "Old")] //~ `was = "Old"` is given twice; remove one
struct SameOld;

#[derive(Value)]
#[field(was = "Old")] //~ move `#[field]` to a field
struct OnTheType {
    x: u8,
}

#[derive(Value)]
struct Unnamed(#[field(was = "old")] u8); //~ a field with no name takes no options

#[derive(Value)]
enum Colour {
    #[field(was = "Gray")] //~ keep its name, or write a `#[migrate]` function
    Grey,
}
