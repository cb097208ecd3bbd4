//! Every call of the host by name and id, with no derives: for a game whose schema is data, or a language
//! that runs on top of Rust.
//!
//! The modules are the interfaces of `wit/`, and [`by_name`] spares the look-ups. Implement [`Game`]
//! and [`export!`](crate::export) it:
//!
//! ```
#![doc = include_str!("../../examples/raw.rs")]
//! # fn main() {}
//! ```
//!
//! A game with derives can call these too; see [`World::with_raw`](crate::World::with_raw).

pub mod by_name;
mod game;

pub use bindings::exports::tickhost::game::swap_hooks::Leftover;
pub use bindings::tickhost::game::columns::Cells;
pub use bindings::tickhost::game::types::{Error, Quat, Value, Vec2, Vec3};
pub use bindings::tickhost::game::{
    clock, collision, columns, entities, events, interest, lifecycle, log, maps, names, paths, post, random,
    requests, rewind, room, services, sessions, settings, signals, store, timers, world_data,
};
pub use game::Game;

#[doc(hidden)]
#[allow(unsafe_code, reason = "the canonical ABI passes pointers")]
pub mod bindings {
    wit_bindgen::generate!({
        path: "wit",
        world: "game",
        pub_export_macro: true,
        export_macro_name: "export_world",
        default_bindings_module: "tickhost_guest::raw::bindings",
    });
}

/// Makes a [`raw::Game`](Game) the component's exports. `#[game]` does this itself.
///
/// For any target but wasm it exports nothing, so that a game's crate still builds and tests natively.
#[macro_export]
macro_rules! export {
    ($game:ident) => {
        #[cfg(target_arch = "wasm32")]
        #[allow(unsafe_code, reason = "the canonical ABI passes pointers")]
        const _: () = {
    $crate::raw::bindings::export_world!($game with_types_in $crate::raw::bindings);
        };

        const _: fn() -> ::std::string::String = <$game as $crate::raw::Game>::describe;
    };
}
