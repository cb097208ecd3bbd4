//! Carrying out what rooms ask of the outside: keys, services, and letters to other rooms.
//!
//! # Exactly once
//!
//! A write or a letter takes effect in the transaction that saves the world which asked for it. The same transaction puts
//! the answer, or the letter, into a room's stored mailbox. Mail is deleted in the transaction that saves the world
//! which has taken it. So whenever the process dies, each saved world has either had a piece of mail or will find it.

mod batch;
mod courier;
mod desk;
mod far;
mod keys;
mod mail;
mod office;
mod services;
mod stand_in;
mod tally;

pub(crate) use batch::Batch;
pub(crate) use courier::Courier;
pub(crate) use mail::Address;
pub(crate) use office::Office;
pub use services::{Service, Services};
pub use stand_in::StandIn;
use tickhost_schema::{Error, ErrorCode};

/// The cause may name the host's files, so only the log gets it.
pub(crate) fn store_failed(cause: crate::StoreError) -> Error {
    tracing::error!(target: "tickhost", "the store failed: {cause}");
    ErrorCode::UNAVAILABLE.because("the store has failed; the server's log says why")
}
