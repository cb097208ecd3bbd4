//! What clients say, into a room. The input is messages; an empty one stands for a swap.

use tickhost_room::Event;
use tickhost_wire::{ClientMessage, Hello};

use crate::game::{Rig, Sandpit, commands, config};
use crate::pieces;

const MAX_MESSAGES: usize = 24;

pub fn run(input: &[u8]) -> bool {
    let mut rig = Rig::fresh(config());
    rig.connect(Hello::new("witness"));
    let (mut sender, mut version, mut all_decoded) = (rig.connect_unheard(Hello::new("first")), 0, true);
    for bytes in pieces::split(input).into_iter().take(MAX_MESSAGES) {
        let Ok(message) = ClientMessage::decode(bytes) else {
            if bytes.is_empty() {
                version ^= 1;
                _ = rig.room.swap(Sandpit::version(version), true);
                rig.tick(Vec::new());
            }
            all_decoded &= bytes.is_empty();
            continue;
        };
        assert_eq!(ClientMessage::decode(&message.encode()).as_ref(), Ok(&message));
        match message {
            ClientMessage::Hello(hello) => sender = rig.connect_unheard(hello),
            ClientMessage::Command(command) => rig.tick(vec![Event::Command(sender, command)]),
            ClientMessage::Raw(bytes) => rig.tick(vec![Event::Message(sender, bytes)]),
            other => panic!("{other:?} has no event"),
        }
        assert!(!rig.room.is_paused(), "a client paused the room");
    }
    all_decoded
}

pub fn seeds() -> Vec<Vec<u8>> {
    let hello = Hello::new("Ada").with_token("secret").with_parameter("team", "red").encode();
    let commands: Vec<_> = commands().iter().map(|command| command.encode()).collect();
    let raw = |bytes: &[u8]| ClientMessage::Raw(bytes.into()).encode();
    vec![
        pieces::join(&[&[hello][..], &commands].concat()),
        pieces::join(&[&[Vec::new()][..], &commands].concat()),
        pieces::join(&[raw(b"hi"), raw(b"trap"), Hello::new("held").encode(), raw(b"early")]),
    ]
}
