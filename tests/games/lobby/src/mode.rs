//! A digit that tests patch in the built file, to get another schema without another build.

use std::hint::black_box;

use tickhost_guest::prelude::*;

static MARKER: [u8; 12] = *b"LOBBY-MODE:0";

fn digit() -> u8 {
    // Otherwise the compiler would fold the digit in, and drop the marker.
    black_box(&MARKER)[MARKER.len() - 1]
}

pub fn rooms() -> Rooms {
    let rooms = Rooms::new().seats(4).client_settings(["mode"]);
    match digit() {
        b'1' => rooms.temporary(false),
        b'2' => rooms.clients_create(false),
        _ => rooms,
    }
}

pub fn players() -> Players {
    match digit() {
        b'3' => Players::new().anonymous(false).second_login(SecondLogin::Refuse),
        b'4' => Players::new().second_login(SecondLogin::Allow),
        _ => Players::new(),
    }
}
