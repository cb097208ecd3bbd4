//! Real games in the real sandbox, and the `tickhost` command as its users run it.

mod bad_files;
mod commands;
mod connections;
mod hostile_guests;
mod hosting;
mod maps;
mod mods;
mod outside;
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
mod support;
mod swapping;
