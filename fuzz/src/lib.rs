//! Fuzz targets for the parsers that face clients, tenants and files. `README.md` says how to run them.

mod client_message;
mod game;
mod map;
mod mutation;
mod pieces;
mod recording;
mod save;
mod schema;
mod server_message;
mod upload;
mod value;
mod websocket;

pub use mutation::mutate;

pub struct Target {
    pub name: &'static str,
    /// Panics if the input breaks a property. Returns whether it got past the parser.
    pub run: fn(&[u8]) -> bool,
    /// Valid inputs, made by the real encoders so that they follow the formats.
    pub seeds: fn() -> Vec<Vec<u8>>,
}

macro_rules! targets {
    ($($name:ident),*) => {
        &[$(Target { name: stringify!($name), run: $name::run, seeds: $name::seeds }),*]
    };
}

const TARGETS: &[Target] =
    targets![client_message, websocket, server_message, value, schema, save, recording, upload, map];

impl Target {
    /// Panics if there is none.
    pub fn named(name: &str) -> &'static Self {
        TARGETS.iter().find(|target| target.name == name).unwrap_or_else(|| {
            let known: Vec<_> = TARGETS.iter().map(|target| target.name).collect();
            panic!("there is no target {name:?}; there are {}", known.join(", "))
        })
    }
}
