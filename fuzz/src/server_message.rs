//! What a server says, into a client's mirror. The input is messages.

use tickhost_schema::EntityId;
use tickhost_wire::{FrameSummary, Mirror, MirrorError, ServerMessage, Status};

use crate::game::{Rig, config};
use crate::pieces;

pub fn run(input: &[u8]) -> bool {
    let messages = pieces::split(input);
    messages.iter().copied().for_each(check_encoding);
    let Ok(mut mirror) = Mirror::new(messages[0]) else { return false };
    // It takes a reply only to a command that it made.
    for command in mirror.schema().commands.clone() {
        _ = mirror.command(&command.name, EntityId::NONE, &command.ty.zero());
    }
    let outcome =
        messages[1..].iter().try_for_each(|message| mirror.apply(message).map(|_| check_mirror(&mirror)));
    // A frame whose checksum differs has been read whole.
    matches!(outcome, Ok(()) | Err(MirrorError::Mismatch { .. }))
}

fn check_encoding(message: &[u8]) {
    _ = FrameSummary::of(message);
    let Ok(decoded) = ServerMessage::decode(message) else { return };
    let encoded = match &decoded {
        ServerMessage::Welcome(welcome) if !welcome.seconds_per_tick.is_nan() => welcome.encode(),
        ServerMessage::Status(status) => status.encode(),
        ServerMessage::Close(close) => close.encode(),
        _ => return,
    };
    assert_eq!(ServerMessage::decode(&encoded).unwrap(), decoded);
}

fn check_mirror(mirror: &Mirror) {
    for entity in mirror.entities() {
        assert_eq!(mirror.entity(entity.id()).map(|found| found.id()), Some(entity.id()));
        for (field, value) in entity.fields() {
            field.ty.encoded(value).expect("a field holds a value of its type");
        }
    }
    for datum in &mirror.schema().data {
        datum.ty.encoded(mirror.data(&datum.name).unwrap()).expect("a datum holds a value of its type");
    }
}

pub fn seeds() -> Vec<Vec<u8>> {
    let mut heard = Rig::fresh(config()).play().heard;
    heard.push(Status { paused: true, reason: "why".into() }.encode());
    let mut lossy = Rig::fresh(config());
    lossy.has_datagrams = true;
    [&heard[..2], &heard[..5], &heard, &lossy.play().heard].map(pieces::join).into()
}
