use tickhost_client::bots::BotOptions;
use tickhost_client::{Client, Hello, Update, Value};
use tickhost_wire::Command;
use tickhost_wire::frame::{self, message, section};

use crate::bots::run;
use crate::script::{CHANGE, GENERATION, Peer, SPAWN, SYNCED, listen};
use crate::session::{PLAYER, pair};

/// The player's kind and both commands have other numbers and types than in the first schema.
const NEXT: &str = r#"{
    "name": "script",
    "kinds": [
        {"name": "Tree"},
        {"name": "Hero", "fields": [{"name": "lives", "type": "u8"}, {"name": "score", "type": "u8"}]}
    ],
    "commands": [{"name": "Double", "type": "u8", "reply": "string"}, {"name": "Steer", "type": "f32"}]
}"#;

/// The player becomes a hero with 3 lives and a score of 2.
const REPLACE: (u8, &[u8]) = (section::FULL_STATES, &[1, 0, 5, 1, 7, 3, 2]);

/// Skips the commands that were on their way.
async fn first_command_of(peer: &mut Peer, generation: u32) -> Command {
    loop {
        let command = peer.command().await;
        if command.generation == generation {
            return command;
        }
    }
}

#[tokio::test]
async fn a_call_across_a_swap_gets_the_old_reply_type_and_the_next_one_the_new() {
    let (mut client, mut peer) = pair().await;
    let server = async {
        assert_eq!(peer.command().await.generation, GENERATION);
        peer.welcome_to(NEXT, GENERATION + 1, 2, 0.02).await;
        peer.frame(2, &[REPLACE, (section::MESSAGES, &[1, message::REPLY, 2, 1, 42]), SYNCED]).await;
        let command = peer.command().await;
        assert_eq!((command.sequence, command.generation, command.command.0), (2, GENERATION + 1, 0));
        peer.frame(3, &[(section::MESSAGES, &[1, message::REPLY, 3, 2, 1, b'4'])]).await;
    };
    let calls = async {
        assert_eq!(client.call("Double", &21u8.into()).await, Ok(42u8.into()));
        assert_eq!(client.call("Double", &2u8.into()).await.unwrap().as_str(), Some("4"));
    };
    tokio::join!(server, calls);
    let player = client.mirror().entity(PLAYER).unwrap();
    assert_eq!((player.kind().name.as_str(), player.get("lives")), ("Hero", Some(&Value::from(3u8))));
}

#[tokio::test]
async fn updates_held_over_a_swap_have_no_ids_of_the_old_schema() {
    let ((listener, url), hello) = (listen().await, Hello::new("player"));
    let first = r#"{
        "name": "script",
        "kinds": [{"name": "Player", "fields": [{"name": "score", "type": "u8"}]}],
        "commands": [{"name": "Ask", "reply": "u8"}],
        "data": [{"name": "round", "type": "u8"}]
    }"#;
    let server = async {
        let (mut peer, _) = Peer::accept(&listener).await;
        peer.welcome_to(first, 1, 1, 0.01).await;
        peer.frame(1, &[SPAWN, (section::DATA, &[1, 0, 9]), SYNCED]).await;
        peer.command().await;
        peer.frame(2, &[CHANGE, (section::JUMPS, &[1, 0])]).await;
        peer.frame(3, &[CHANGE]).await;
        peer.welcome_to(NEXT, 2, 4, 0.01).await;
        peer.frame(4, &[REPLACE, (section::MESSAGES, &[1, message::REPLY, 2, 1, 42])]).await;
        peer
    };
    let client = async {
        let mut client = Client::connect(&url, &hello).await.unwrap();
        client.call("Ask", &Value::Struct(Vec::new())).await.unwrap();
        client.next().await.unwrap()
    };
    let (updates, _peer) = tokio::join!(client, server);
    let [
        Update::Spawned(PLAYER),
        Update::Synced,
        Update::Changed { fields: old, teleported: true, .. },
        Update::Schema,
        Update::Changed { fields: new, .. },
    ] = &updates[..]
    else {
        panic!("{updates:?}")
    };
    assert_eq!((old.len(), new.len()), (0, 2));
}

#[tokio::test]
async fn bots_count_and_verify_through_a_swap() {
    for verify in [false, true] {
        let script = async |peer: &mut Peer| {
            peer.frame(2, &[CHANGE]).await;
            peer.welcome_to(NEXT, GENERATION + 1, 4, 0.02).await;
            peer.frame(4, &[]).await;
            let checksum = frame::hash(&[5, 1, 7, 3, 2]).to_le_bytes();
            peer.frame(5, &[REPLACE, SYNCED, (section::CHECKSUM, &checksum)]).await;
        };
        let report = run(1, |options| options.verify = verify, script).await.unwrap();
        assert_eq!((report.ticks, report.updates, report.missed_ticks), (3.0, 2, 1));
        assert_eq!((report.checksums, report.mismatches), (u64::from(verify), 0));
    }
}

#[tokio::test]
async fn bots_send_under_the_new_schema_and_outlast_one_without_their_command() {
    for verify in [false, true] {
        let adjust =
            |options: &mut BotOptions| (options.send, options.verify) = (Some("Steer".into()), verify);
        let script = async |peer: &mut Peer| {
            let old = peer.command().await;
            peer.welcome_to(r#"{"name": "script"}"#, GENERATION + 1, 2, 0.01).await;
            peer.frame(2, &[]).await;
            peer.welcome_to(NEXT, GENERATION + 2, 3, 0.01).await;
            peer.frame(3, &[REPLACE, SYNCED]).await;
            let new = first_command_of(peer, GENERATION + 2).await;
            assert_eq!(new.sequence > old.sequence, verify);
            assert_eq!((new.command.0, new.payload.len()), (1, 4));
        };
        assert_eq!(run(1, adjust, script).await.unwrap().mismatches, 0);
    }
}

#[tokio::test]
async fn bots_take_up_the_pace_of_a_new_schema() {
    let (listener, url) = listen().await;
    let mut options = BotOptions::new(url, 1, 600.0);
    options.send = Some("Steer".into());
    let server = async {
        let (mut peer, _) = Peer::accept(&listener).await;
        peer.welcome_to(NEXT, 1, 1, 3600.0).await;
        peer.frame(1, &[SYNCED]).await;
        peer.command().await;
        peer.welcome_to(NEXT, 2, 2, 0.01).await;
        peer.frame(2, &[SYNCED]).await;
        for _ in 0..2 {
            assert_eq!(peer.command().await.generation, 2);
        }
    };
    tokio::join!(tickhost_client::bots::run(&options, || {}), server).0.unwrap();
}
