//! A room, driven through its public API by native games and read by in-memory clients.

mod harness;
mod interest;
mod joining;
mod replication;
mod simulation;
