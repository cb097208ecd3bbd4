//! A server with a native game, on a manual clock and an in-memory transport.

mod directory;
mod outside;
mod pacing;
mod saves;
mod sessions;
mod support;
mod swaps;
