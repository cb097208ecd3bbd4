//! A room, driven through its public API by native games and read by in-memory clients.

mod bad_saves;
mod commands;
mod crowds;
mod deferred_loading;
mod entities;
mod failure;
mod going_back;
mod harness;
mod hooks;
mod interest;
mod joining;
mod limits;
mod listing;
mod memory;
mod migrating;
mod refused_swaps;
mod rehearsing;
mod replaying;
mod replication;
mod restoring;
mod simulation;
mod starting;
mod swapping;
mod timers;
mod users;
