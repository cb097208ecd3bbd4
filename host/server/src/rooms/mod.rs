//! Many rooms in one process: a [`Directory`] for each game, and one [`Scheduler`] for all of them.

mod agenda;
mod build;
mod deploy;
mod directory;
mod hand_over;
mod joining;
mod keys;
mod leasing;
mod live;
mod map_files;
mod metrics;
mod mods;
mod opening;
mod outside;
mod request;
mod routing;
mod scheduler;
mod seats;
mod site;
mod survey;

pub use build::Build;
pub(crate) use deploy::Outcomes;
pub use deploy::{DeployError, DeployOptions, Deployed};
pub use directory::{Directory, DirectoryOptions, MAIN_ROOM, RoomInfo, RoomSpec};
pub(crate) use directory::{Need, Unloading};
pub(crate) use hand_over::Drained;
pub use keys::Jwks;
pub(crate) use metrics::{LATENESS_SECONDS, Metrics, ModMetrics};
pub use mods::ModInfo;
pub use opening::OpenError;
pub(crate) use request::is_room_name;
pub use scheduler::Scheduler;
pub(crate) use seats::{Seat, Seating};
pub use site::Site;
