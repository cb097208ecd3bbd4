//! The client and the bots, against a scripted server on loopback.

mod bots;
mod moving;
mod rooms;
mod script;
mod session;
mod swap;
