//! Runs a WebAssembly component as a [`Game`](tickhost_room::Game), on wasmtime.
//!
//! A guest gets the imports of `wit/host.wit`, and a WASI with no files, sockets, environment or real
//! clock. Whatever it does, a hook ends within its budget, in a result or a trap that names the cause.
//!
//! Call a game from a thread with at least 2 MiB of stack, which is what Rust gives a new thread.
//!
//! ```no_run
//! use tickhost_room::{Room, RoomConfig};
//! use tickhost_sandbox::{Sandbox, SandboxConfig};
//!
//! let module = Sandbox::new(SandboxConfig::default())?.load_file("arena.wasm")?;
//! let room = Room::new(module.game(), RoomConfig::default())?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bindings;
mod budget;
mod cache;
mod compiler;
mod config;
mod game;
mod imports;
mod instance;
mod memory;
mod module;
mod wasi;

pub use budget::{lower_thread_priority, thread_time};
pub use compiler::compile_stdin;
pub use config::SandboxConfig;
pub use module::{LoadError, Module, Sandbox};
