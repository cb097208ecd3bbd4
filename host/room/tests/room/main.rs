//! A room, driven through its public API by native games and read by in-memory clients.

mod commands;
mod crowds;
mod entities;
mod failure;
mod harness;
mod hooks;
mod interest;
mod joining;
mod limits;
mod replication;
mod simulation;
mod starting;
mod timers;
