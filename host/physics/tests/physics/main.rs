//! One suite for the four backends, each in a real room.

mod bad_input;
mod brute_force;
mod characters;
mod contacts;
mod dynamics;
mod queries;
mod regions;
mod rewinding;
mod state;
mod support;
