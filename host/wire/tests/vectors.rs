//! The protocol's bytes, against `vectors.json`.

use proptest::prelude::*;
use serde_json::{Value as Json, json};
use tickhost_schema::{EntityId, Reader, Type};
use tickhost_wire::record::quantise;
use tickhost_wire::{
    ClientMessage, Close, CloseCode, FrameSummary, Hello, Mirror, MirrorError, Move, Pong, ServerMessage,
    Status, Update,
};

fn vectors(key: &str) -> Json {
    serde_json::from_str::<Json>(include_str!("../vectors.json")).unwrap()[key].take()
}

fn each(key: &str) -> Vec<Json> {
    serde_json::from_value(vectors(key)).unwrap()
}

fn bytes(vector: &Json) -> Vec<u8> {
    unhex(&vector["hex"])
}

fn unhex(hex: &Json) -> Vec<u8> {
    let hex = hex.as_str().unwrap();
    (0..hex.len()).step_by(2).map(|i| u8::from_str_radix(&hex[i..i + 2], 16).unwrap()).collect()
}

fn type_of(vector: &Json) -> Type {
    serde_json::from_value(vector["type"].clone()).unwrap()
}

fn welcomed() -> Mirror {
    let mut mirror = Mirror::new(&bytes(&vectors("welcome"))).unwrap();
    each("commands").iter().for_each(|command| send(&mut mirror, command));
    mirror
}

fn after_first_frame() -> Mirror {
    during_swap(0)
}

fn during_swap(steps: usize) -> Mirror {
    let mut mirror = welcomed();
    each("frames")[..1].iter().chain(&each("swap")[..steps]).for_each(|step| follow(&mut mirror, step));
    mirror
}

fn send(mirror: &mut Mirror, vector: &Json) {
    let name = vector["name"].as_str().unwrap();
    let command = mirror.schema().command(mirror.schema().command_id(name).unwrap()).unwrap();
    let payload = command.ty.parse_json(&vector["payload"]).unwrap();
    let (_, message) = mirror.command(name, EntityId(vector["target"].as_u64().unwrap()), &payload).unwrap();
    assert_eq!(message, bytes(vector));
    assert_eq!(ClientMessage::decode(&message).unwrap().encode(), message);
}

/// Applies a frame or a welcome, and checks what the mirror then holds and tells.
fn follow(mirror: &mut Mirror, step: &Json) {
    step["commands"].as_array().into_iter().flatten().for_each(|command| send(mirror, command));
    if let Some(expected) = step.get("hello") {
        let mut hello = Hello::new("Ada");
        (hello.key, hello.resume) = (Some(std::array::from_fn(|i| i as u8)), mirror.resume());
        assert_eq!(hello.encode(), unhex(expected));
        assert_eq!(ClientMessage::decode(&hello.encode()), Ok(ClientMessage::Hello(hello)));
    }
    let updates = mirror.apply(&bytes(step)).unwrap();
    let entities = mirror.entities().map(|entity| {
        let fields: Json = entity.fields().map(|(f, value)| (f.name.clone(), f.ty.to_json(value))).collect();
        json!({"id": entity.id().0, "kind": entity.kind().name, "owner": entity.owner().0, "fields": fields})
    });
    assert_eq!(entities.collect::<Json>(), step["entities"], "{}", step["name"]);
    for (name, value) in step["data"].as_object().unwrap() {
        let datum = mirror.schema().datum(mirror.schema().data_id(name).unwrap()).unwrap();
        assert_eq!(&datum.ty.to_json(mirror.data(name).unwrap()), value, "{}", step["name"]);
    }
    assert_eq!(updates.into_iter().map(|update| told(mirror, update)).collect::<Json>(), step["told"]);
    assert_eq!(mirror.tick(), step["tick"]);
    assert!(step["seconds_per_tick"].as_f64().is_none_or(|seconds| seconds == mirror.seconds_per_tick()));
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
        Update::Answer { sequence, result: Ok(value) } => {
            let ty = if value.as_str().is_some() { Type::String } else { Type::U16 };
            json!({"reply": sequence, "value": ty.to_json(&value)})
        }
        Update::Answer { sequence, result: Err(error) } => {
            json!({"error": sequence, "code": error.code.0, "message": error.message})
        }
        Update::Raw(bytes) => json!({"raw": bytes}),
        Update::Schema => json!({"schema": mirror.generation()}),
        Update::Synced => json!({"synced": true}),
        Update::Resumed(it) => {
            json!({"resumed": {"restored": it.restored, "went_back": it.went_back, "missed": it.missed}})
        }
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
    let mut mirror = welcomed();
    each("frames").iter().for_each(|step| follow(&mut mirror, step));
    assert_eq!(mirror.checksums(), 4);
}

#[test]
fn a_mirror_follows_new_schemas_and_is_synced_once_all_is_replaced() {
    let mut mirror = after_first_frame();
    let synced = each("swap").into_iter().map(|step| {
        follow(&mut mirror, &step);
        mirror.is_synced()
    });
    assert_eq!(synced.collect::<Vec<_>>(), [false, false, false, false, true, true]);
    assert_eq!(mirror.checksums(), 3);
}

#[test]
fn a_mirror_takes_datagrams_in_any_order_and_resumes() {
    let mut mirror = Mirror::new(&bytes(&vectors("connection_welcome"))).unwrap();
    mirror.set_repeats_inputs(true);
    for step in each("connection") {
        step["seen"].as_f64().into_iter().for_each(|seen| mirror.set_seen(seen));
        follow(&mut mirror, &step);
        let resends: Vec<_> = step["resends"].as_array().into_iter().flatten().map(unhex).collect();
        let ack = Some(&step["ack"]).filter(|ack| !ack.is_null()).map(unhex);
        assert_eq!((mirror.take_ack(), mirror.take_resends()), (ack, resends), "{}", step["name"]);
        assert!(step["input"].as_u64().is_none_or(|input| input == mirror.acknowledged_input()));
        assert!(step["checksums"].as_u64().is_none_or(|count| count == mirror.checksums()));
    }
    assert_eq!(ClientMessage::Ping(3).encode(), bytes(&vectors("ping")));
    assert_eq!(
        Pong { number: 3, tick: 21, time: 1.05, utc_ms: 1_700_000_000_000 }.encode(),
        bytes(&vectors("pong"))
    );
}

#[test]
fn a_datum_with_another_type_is_zero_until_the_frame() {
    assert_eq!(during_swap(1).data("round"), Some(&Type::String.zero()));
}

#[test]
fn a_swap_that_breaks_the_rules_is_malformed() {
    for vector in each("bad_swaps") {
        let outcome = during_swap(vector["after"].as_u64().unwrap() as usize).apply(&bytes(&vector));
        assert!(matches!(outcome, Err(MirrorError::Malformed(_))), "{}: {outcome:?}", vector["name"]);
    }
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
    assert_eq!(welcomed().room(), vectors("welcome")["room"]);

    assert_eq!(Status { paused: true, reason: "why".into() }.encode(), bytes(&vectors("status")));
    let running = after_first_frame().apply(&bytes(&vectors("running"))).unwrap();
    assert!(matches!(running[..], [Update::Status(Status { paused: false, .. })]));
    let close = Close::new(CloseCode::KICKED, "bye");
    assert_eq!(close.encode(), bytes(&vectors("close")));
    assert_eq!(after_first_frame().apply(&close.encode()).unwrap_err(), MirrorError::Closed(close));
}

#[test]
fn close_codes_have_their_names() {
    for (code, name) in (1..).zip(each("close_names")) {
        assert_eq!(CloseCode(code).to_string(), name);
    }
}

#[test]
fn a_move_is_the_reason_of_a_close() {
    for vector in each("moves") {
        let text = |key: &str| vector[key].as_str().map(String::from);
        let session = tickhost_schema::SessionId(vector["session"].as_u64().unwrap());
        let to = Move { game: text("game"), room: text("room").unwrap(), session };
        assert_eq!(to.close(), Close::new(CloseCode(21), text("reason").unwrap()));
        assert_eq!(Move::of(&Close { code: CloseCode::KICKED, ..to.close() }), None);
        assert_eq!(Move::of(&to.close()), Some(to));
    }
    for reason in each("bad_moves") {
        assert_eq!(Move::of(&Close::new(CloseCode::MOVED, reason.as_str().unwrap())), None, "{reason}");
    }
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
        (ClientMessage::Datagram(vec![0; 1001]).encode(), CloseCode::TOO_LARGE, "1000 bytes"),
        (vec![5, 1, 0, 0, 1, 0], CloseCode::MALFORMED, "1 to 16 inputs"),
        ([&[6, 0, 0, 33][..], &[1; 35]].concat(), CloseCode::MALFORMED, "32 bytes"),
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
    fn a_damaged_swap_leaves_the_mirror_consistent(which in 0..6usize, at: prop::sample::Index, byte: u8) {
        let mut messages: Vec<_> = each("swap")[which..].iter().map(bytes).collect();
        *at.get_mut(&mut messages[0]) = byte;
        let mut mirror = during_swap(which);
        let _ = messages.iter().try_for_each(|message| mirror.apply(message).map(drop));
        prop_assert!(mirror.entities().all(|entity| mirror.entity(entity.id()).is_some()));
    }

    #[test]
    fn quantising_rounds_halves_away_from_zero(halves in -(1i64 << 51)..1 << 51, shift in 0..52, nudge in -1..=1i64) {
        let half = (halves >> shift) as f64 / 2.0;
        let value = if half == 0.0 { half } else { f64::from_bits(half.to_bits().wrapping_add_signed(nudge)) };
        prop_assert_eq!(quantise(value, 1.0), value.round() as i64);
    }
}
