//! The protocol's bytes, against `vectors.json`.

use proptest::prelude::*;
use serde_json::{Value as Json, json};
use tickhost_schema::{EntityId, Reader, Type};
use tickhost_wire::record::quantise;
use tickhost_wire::{
    ClientMessage, Close, CloseCode, FrameSummary, Hello, Mirror, MirrorError, ServerMessage, Status, Update,
};

fn vectors(key: &str) -> Json {
    serde_json::from_str::<Json>(include_str!("../vectors.json")).unwrap()[key].take()
}

fn each(key: &str) -> Vec<Json> {
    serde_json::from_value(vectors(key)).unwrap()
}

fn bytes(vector: &Json) -> Vec<u8> {
    let hex = vector["hex"].as_str().unwrap();
    (0..hex.len()).step_by(2).map(|i| u8::from_str_radix(&hex[i..i + 2], 16).unwrap()).collect()
}

fn type_of(vector: &Json) -> Type {
    serde_json::from_value(vector["type"].clone()).unwrap()
}

fn after_first_frame() -> Mirror {
    let mut mirror = Mirror::new(&bytes(&vectors("welcome"))).unwrap();
    mirror.apply(&bytes(&each("frames")[0])).unwrap();
    mirror
}

fn told(mirror: &Mirror, update: Update) -> Json {
    match update {
        Update::Spawned(id) => json!({"spawned": id.0}),
        Update::Changed { id, fields, teleported } => {
            let kind = mirror.entity(id).unwrap().kind();
            let fields: Vec<_> = fields.iter().map(|&field| &kind.field(field).unwrap().name).collect();
            json!({"changed": id.0, "fields": fields, "teleported": teleported})
        }
        Update::Removed { entity, deleted } => json!({"removed": entity.id().0, "deleted": deleted}),
        Update::Data(id) => json!({"data": mirror.schema().datum(id).unwrap().name}),
        Update::Event { name, entity, payload } => {
            json!({"event": name, "entity": entity.0, "payload": Type::U16.to_json(&payload)})
        }
        Update::Answer { sequence, result: Ok(value) } => json!({"reply": sequence, "value": value.as_str()}),
        Update::Answer { sequence, result: Err(error) } => {
            json!({"error": sequence, "code": error.code.0, "message": error.message})
        }
        Update::Raw(bytes) => json!({"raw": bytes}),
        Update::Synced => json!({"synced": true}),
        other => panic!("unexpected {other:?}"),
    }
}

#[test]
fn values_encode_and_decode() {
    for vector in each("values") {
        let ty = type_of(&vector);
        assert_eq!(ty.encoded(&ty.parse_json(&vector["value"]).unwrap()).unwrap(), bytes(&vector), "{ty}");
        assert_eq!(ty.to_json(&ty.decode(&mut Reader::new(&bytes(&vector))).unwrap()), vector["value"]);
    }
    for vector in each("bad_values") {
        assert!(type_of(&vector).decode(&mut Reader::new(&bytes(&vector))).is_err(), "{vector}");
    }
}

#[test]
fn a_mirror_follows_the_frames() {
    let mut mirror = Mirror::new(&bytes(&vectors("welcome"))).unwrap();
    for vector in each("commands") {
        let name = vector["name"].as_str().unwrap();
        let command = mirror.schema().command(mirror.schema().command_id(name).unwrap()).unwrap();
        let payload = command.ty.parse_json(&vector["payload"]).unwrap();
        let (_, message) =
            mirror.command(name, EntityId(vector["target"].as_u64().unwrap()), &payload).unwrap();
        assert_eq!(message, bytes(&vector));
        assert_eq!(ClientMessage::decode(&message).unwrap().encode(), message);
    }
    for vector in each("frames") {
        let updates = mirror.apply(&bytes(&vector)).unwrap();
        let entities = mirror.entities().map(|entity| {
            let fields: Json = entity.fields().map(|(f, value)| (f.name.clone(), f.ty.to_json(value))).collect();
            json!({"id": entity.id().0, "kind": entity.kind().name, "owner": entity.owner().0, "fields": fields})
        });
        assert_eq!(entities.collect::<Json>(), vector["entities"], "{}", vector["name"]);
        assert_eq!(Type::U32.to_json(mirror.data("round").unwrap()), vector["data"]["round"]);
        assert_eq!(updates.into_iter().map(|update| told(&mirror, update)).collect::<Json>(), vector["told"]);
        assert_eq!(mirror.tick(), vector["tick"]);
    }
    assert_eq!(mirror.checksums(), 4);
}

#[test]
fn bad_frames_fail() {
    for vector in each("bad_frames") {
        assert!(after_first_frame().apply(&bytes(&vector)).is_err(), "{}", vector["name"]);
    }
}

#[test]
fn a_summary_counts_without_the_schema() {
    let summaries =
        each("frames").into_iter().map(|frame| FrameSummary::of(&bytes(&frame)).unwrap().unwrap());
    let counts: Vec<_> = summaries.map(|s| (s.changes, s.full_states, s.departures, s.synced)).collect();
    assert_eq!(
        counts,
        [(0, 3, 0, true), (3, 0, 0, false), (1, 0, 0, false), (0, 0, 2, false), (0, 2, 0, false)]
    );
}

#[test]
fn the_other_messages_match() {
    let hello = Hello::new("Ada").with_token("t").with_parameter("team", "red").with_checksums();
    assert_eq!(hello.encode(), bytes(&vectors("hello")));
    assert_eq!(ClientMessage::decode(&hello.encode()), Ok(ClientMessage::Hello(hello)));

    let welcome = bytes(&vectors("welcome"));
    let Ok(ServerMessage::Welcome(decoded)) = ServerMessage::decode(&welcome) else { panic!("no welcome") };
    assert_eq!(decoded.encode(), welcome);

    assert_eq!(Status { paused: true, reason: "why".into() }.encode(), bytes(&vectors("status")));
    let close = Close::new(CloseCode::KICKED, "bye");
    assert_eq!(close.encode(), bytes(&vectors("close")));
    assert_eq!(after_first_frame().apply(&close.encode()).unwrap_err(), MirrorError::Closed(close));
}

#[test]
fn a_bad_client_message_is_a_close_that_names_the_cause() {
    let crowded = (0..33).fold(Hello::new(""), |hello, n| hello.with_parameter(n.to_string(), ""));
    for (message, code, cause) in [
        (vec![], CloseCode::MALFORMED, "empty"),
        (vec![9], CloseCode::MALFORMED, "type 9"),
        (vec![1, 2], CloseCode::VERSION, "protocol 2"),
        (vec![2, 1], CloseCode::MALFORMED, "cut short"),
        (Hello::new("n".repeat(65)).encode(), CloseCode::MALFORMED, "64 bytes"),
        (Hello::new("").with_token("t".repeat(9000)).encode(), CloseCode::TOO_LARGE, "8192"),
        (crowded.encode(), CloseCode::MALFORMED, "32 parameters"),
    ] {
        let close = ClientMessage::decode(&message).unwrap_err();
        assert!(close.code == code && close.reason.contains(cause), "{close}");
    }
}

proptest! {
    #[test]
    fn a_damaged_frame_leaves_the_mirror_consistent(which in 1..5usize, at: prop::sample::Index, byte: u8) {
        let mut frame = bytes(&each("frames")[which]);
        *at.get_mut(&mut frame) = byte;
        let mut mirror = after_first_frame();
        let _ = (FrameSummary::of(&frame), mirror.apply(&frame));
        prop_assert!(mirror.entities().all(|entity| mirror.entity(entity.id()).is_some()));
    }

    #[test]
    fn quantising_rounds_halves_away_from_zero(halves in -(1i64 << 51)..1 << 51, shift in 0..52, nudge in -1..=1i64) {
        let half = (halves >> shift) as f64 / 2.0;
        let value = if half == 0.0 { half } else { f64::from_bits(half.to_bits().wrapping_add_signed(nudge)) };
        prop_assert_eq!(quantise(value, 1.0), value.round() as i64);
    }
}
