//! A server for real-time multiplayer games whose rules are WebAssembly.
//!
//! A [`Sandbox`] makes a component a [`Game`]. A [`Room`] runs a game one tick at a time. A [`Server`]
//! gives a room a [`Clock`] and any number of [`Transport`](net::Transport)s. A [`Directory`] runs many rooms of a game
//! on a [`Scheduler`], and [`Hosting`] runs many games for tenants, alone or [in a fleet](Hosting::join).
//!
//! - Deadlines don't drift. After a stall the loop catches up a little, and counts what it dropped.
//! - Input is read once at the start of a tick, and frames are written once at its end.
//! - A client that breaks the protocol or a limit is told why and closed, and no other client notices.
//! - No tick waits for a compiler, a rehearsal or a disk.
//!
//! ```no_run
//! use tickhost::{Room, RoomConfig, Sandbox, SandboxConfig, Server, ServerConfig, net};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let module = Sandbox::new(SandboxConfig::default())?.load_file("arena.wasm")?;
//! let room = Room::new(module.game(), RoomConfig::default())?;
//!
//! let config = net::NetConfig::default();
//! let (transport, acceptor) = net::transport(&config)?;
//! let listener = net::Listener::bind("127.0.0.1:8080").await?;
//! let running = Server::new(room, ServerConfig::default()).with_transport(transport).start()?;
//!
//! let interrupted = async { _ = tokio::signal::ctrl_c().await };
//! net::serve(listener, net::router(&config, &acceptor), &config, interrupted).await;
//! running.stop().shut_down("the server is stopping");
//! # Ok(())
//! # }
//! ```

mod account;
mod clock;
mod config;
mod fleet;
mod frames;
mod handle;
mod hosting;
mod limits;
mod log;
mod outside;
mod pacer;
mod peers;
mod recorder;
mod rooms;
mod saver;
mod server;
mod storage;
mod swapper;

pub use account::Account;
pub use clock::{Clock, ManualClock, RealClock};
pub use config::{Configs, Quotas, RoomsConfig, ServerConfig};
pub use fleet::FleetConfig;
pub use handle::{Handle, MailboxFull, Stats};
pub use hosting::{Bundle, Console, Hosting, HostingConfig, HostingError};
pub use limits::Limit;
#[doc(hidden)]
pub use log::log_line;
pub use outside::{Service, Services, StandIn};
pub use rooms::{
    Build, DeployError, DeployOptions, Deployed, Directory, DirectoryOptions, Jwks, MAIN_ROOM, ModInfo,
    OpenError, RoomInfo, RoomSpec, Scheduler, Site,
};
pub use server::{Observer, Running, Server};
pub use storage::{
    Edit, Imported, NewSave, PostgresStore, RestoreError, SaveInfo, Saves, SqliteStore, Store, StoreError,
};
pub use swapper::{PendingSwap, SwapOptions, Swapped};
pub use tickhost_net as net;
pub use tickhost_physics as physics;
pub use tickhost_room::{
    Admission, Cells, ContactReport, Difference, Event, Failure, FollowUp, Found, FrameBuffers, Game,
    HookResult, Leftover, Level, Limits, Link, Listing, LoadReason, Loader, LogLine, MapPlan, ModReport,
    NextIds, Outline, Phase, Progress, Rehearsal, Replay, ReplayError, Room, RoomConfig, Rules, Scene,
    SessionView, Sight, Slide, Snapshot, SnapshotError, Staleness, StartError, SwapError, SwapOutcome,
    TickInput, TickOutput, Trap, Walls, World,
};
#[doc(hidden)]
pub use tickhost_room::{is_recording, printable};
pub use tickhost_room::{maps, outside as requests};
#[doc(hidden)]
pub use tickhost_sandbox::lower_thread_priority;
pub use tickhost_sandbox::{LoadError, Module, Sandbox, SandboxConfig, compile_stdin};
pub use tickhost_schema as schema;
pub use tickhost_wire as wire;

/// What is behind these locks is whole after every statement, so a panic elsewhere doesn't spoil it.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

/// Bytes that nobody can guess.
fn random<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the system has random numbers");
    bytes
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
