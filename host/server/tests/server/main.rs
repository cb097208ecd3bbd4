//! A server with a native game, on a manual clock and an in-memory transport.

mod pacing;
mod sessions;
mod support;
