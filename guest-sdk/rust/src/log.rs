//! The server's log. It keeps what a failed tick wrote. `println!` goes there too.

use std::fmt::Display;

use crate::raw;

pub fn error(message: impl Display) {
    raw::log::write(1, &message.to_string());
}

pub fn warn(message: impl Display) {
    raw::log::write(2, &message.to_string());
}

pub fn info(message: impl Display) {
    raw::log::write(3, &message.to_string());
}

pub fn debug(message: impl Display) {
    raw::log::write(4, &message.to_string());
}
