//! The interfaces of `wit/host.wit`. Each converts and forwards: the rules are the world's. A mistake is
//! an error for the guest, and never a trap.
//!
//! Every id from a guest goes through `access`, which holds a mod to its scope.

mod access;
mod collision;
mod columns;
mod entities;
mod maps;
mod outside;
mod room;
mod sessions;

use crate::bindings::host::types;
use crate::instance::Host;

type Answer<T = ()> = Result<T, types::Error>;

impl types::Host for Host {}
