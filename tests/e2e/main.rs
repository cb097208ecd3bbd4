//! Real games in the real sandbox, and the `tickhost` command as its users run it.

mod bad_files;
mod commands;
mod compatibility;
mod connections;
mod console;
mod hosted;
mod hostile_guests;
mod hosting;
mod maps;
mod mods;
mod outside;
#[allow(dead_code, reason = "the tests of fleets use the rest")]
mod postgres;
mod range;
mod replaying;
mod resuming;
mod rooms;
mod saving;
mod sdk_calls;
mod sdk_tick;
mod served;
mod serving;
mod shop;
mod stores;
mod support;
mod swapping;
mod testing;
mod tokens;
mod visitor;
