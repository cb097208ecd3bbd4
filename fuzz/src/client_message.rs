//! What clients say, into a room. The input is messages; an empty one stands for a swap.

use tickhost_room::Event;
use tickhost_wire::{ClientMessage, Close, CloseCode, Hello};

use crate::game::{Rig, Sandpit, commands, config};
use crate::pieces;

const MAX_MESSAGES: usize = 24;

pub fn run(input: &[u8]) -> bool {
    let mut rig = Rig::fresh(config());
    rig.has_datagrams = true;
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
            ClientMessage::Hello(Hello { resume: Some(resume), .. }) => {
                let away = Event::Away(sender, Close::new(CloseCode::LOST, ""));
                [away, Event::Resume(sender, resume.into())]
                    .into_iter()
                    .for_each(|event| rig.tick(vec![event]));
            }
            ClientMessage::Hello(hello) => sender = rig.connect_unheard(hello),
            ClientMessage::Command(command) => rig.tick(vec![Event::Command(sender, command)]),
            ClientMessage::Raw(sequence, bytes) => rig.tick(vec![Event::Message(sender, sequence, bytes)]),
            ClientMessage::Datagram(bytes) => rig.tick(vec![Event::Datagram(sender, bytes)]),
            ClientMessage::Inputs(all) => {
                rig.tick(all.into_iter().map(|it| Event::Input(sender, it)).collect())
            }
            ClientMessage::Ack(receipt) => _ = rig.room.acknowledge(sender, &receipt),
            ClientMessage::Ping(_) => {}
            other => panic!("{other:?} has no event"),
        }
        assert!(!rig.room.is_paused(), "a client paused the room");
    }
    all_decoded
}

pub fn seeds() -> Vec<Vec<u8>> {
    let hello = Hello::new("Ada").with_token("secret").with_parameter("team", "red").encode();
    let commands: Vec<_> = commands().iter().map(|command| command.encode()).collect();
    let raw = |bytes: &[u8]| ClientMessage::Raw(0, bytes.into()).encode();
    let mut keyed = Hello::new("Ada");
    keyed.key = Some([1; 16]);
    let mut back = keyed.clone();
    back.resume = Some(Default::default());
    let lossy = [
        ClientMessage::Hello(keyed),
        ClientMessage::Inputs(crate::game::commands()[..1].into()),
        ClientMessage::Ack(Default::default()),
        ClientMessage::Datagram(b"hi".into()),
        ClientMessage::Hello(back),
        ClientMessage::Raw(2, b"hi".into()),
    ];
    vec![
        pieces::join(&lossy.map(|message| message.encode())),
        pieces::join(&[&[hello][..], &commands].concat()),
        pieces::join(&[&[Vec::new()][..], &commands].concat()),
        pieces::join(&[raw(b"hi"), raw(b"trap"), Hello::new("held").encode(), raw(b"early")]),
    ]
}
