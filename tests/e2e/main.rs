//! Real games in the real sandbox, and the `tickhost` command as its users run it.

mod bad_files;
mod commands;
mod hostile_guests;
mod sdk_calls;
mod sdk_tick;
mod serving;
mod support;
