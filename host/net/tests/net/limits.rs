use std::io::Write;
use std::time::Duration;

use tickhost_net::{NetConfig, Transport};
use tickhost_wire::CloseCode;
use tungstenite::Message;

use crate::support::{Server, expect_close, numbered};

#[test]
fn a_flooder_gets_its_share_of_each_tick_and_another_clients_disconnect_arrives() {
    let mut server = Server::start(config! { max_read_bytes_per_tick: 100 });
    let (mut flooder, flooder_id) = server.join();
    let (mut leaver, leaver_id) = server.join();
    // Each is 10 bytes with its header.
    (0..1000u32).for_each(|index| flooder.write(Message::binary(index.to_le_bytes().to_vec())).unwrap());
    flooder.flush().unwrap();
    leaver.close(None).unwrap();

    let mut seen = 0;
    server.tick_until(|server| {
        assert!(server.messages.len() - seen <= 10);
        seen = server.messages.len();
        seen == 1000
    });
    assert!(
        server.messages.drain(..).eq((0..1000u32).map(|index| (flooder_id, index.to_le_bytes().to_vec())))
    );
    assert_eq!(server.wait_for_close(leaver_id).code, CloseCode::LEFT);
}

#[test]
fn a_client_that_stops_reading_gets_no_gap_and_then_the_reason() {
    let mut server = Server::start(config! { max_backlog_bytes: 100_000 });
    let (mut stalled, id) = server.join();
    let (mut other, other_id) = server.join();
    let mut sent = 0;
    server.tick_until(|server| {
        for _ in 0..50 {
            server.transport.send(id, &numbered(sent, 10_007));
            sent += 1;
        }
        assert!(server.transport.backlog(id) < 101_000);
        !server.closed.is_empty()
    });
    assert_eq!(server.wait_for_close(id).code, CloseCode::TOO_SLOW);
    server.assert_works(&mut other, other_id);

    let got =
        server.tick_during(|| expect_close(&mut stalled, CloseCode::TOO_SLOW, "max_backlog_bytes is 100000"));
    assert!(!got.is_empty() && got.len() < sent);
    assert!(got.iter().enumerate().all(|(index, message)| *message == numbered(index, 10_007)));
}

#[test]
fn bad_input_closes_only_its_sender() {
    let mut server = Server::start(config! { max_message_bytes: 100 });
    let (mut bystander, bystander_id) = server.join();
    for (bytes, code, words) in [
        (&b"\x82\xe5\0\0\0\0"[..], CloseCode::TOO_LARGE, "max_message_bytes is 100"),
        (b"\x81\x82\0\0\0\0hi", CloseCode::MALFORMED, "binary"),
        (b"GET / HTTP/1.1\r\n\r\n", CloseCode::MALFORMED, "opcode"),
    ] {
        let (mut client, id) = server.join();
        client.get_mut().write_all(bytes).unwrap();
        assert_eq!(server.wait_for_close(id).code, code);
        expect_close(&mut client, code, words);
        server.assert_works(&mut bystander, bystander_id);
    }
}

#[test]
fn connections_over_a_limit_are_told_which_until_a_place_is_free() {
    for (config, words) in [
        (config! { max_connections: 2 }, "max_connections is 2"),
        (config! { max_connections_per_address: Some(2) }, "max_connections_per_address is 2"),
    ] {
        let mut server = Server::start(config);
        let ((first, first_id), _second) = (server.join(), server.join());
        expect_close(&mut server.handshake(), CloseCode::FULL, words);
        drop(first);
        server.wait_for_close(first_id);
        let (mut client, id) = server.join();
        server.assert_works(&mut client, id);
        assert_eq!(server.opened.len(), 3);
    }
}

#[test]
fn settings_that_cannot_work_are_named() {
    for (config, words) in [
        (config! { ws_path: "ws".into() }, "ws_path"),
        (config! { ws_path: "/{room".into() }, "ws_path"),
        (config! { ws_path: "/healthz".into() }, "taken"),
        (config! { static_dir: Some("no-such-folder".into()) }, "no-such-folder"),
        (config! { allowed_origins: vec!["game.test".into()] }, "a scheme and a host"),
        (config! { max_connections: 0 }, "max_connections"),
        (config! { idle_timeout: Duration::from_secs(1) }, "idle_timeout"),
    ] {
        let error = tickhost_net::transport(&config).err().unwrap().to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn the_open_file_limit_rises_to_what_is_reported() {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    let before = getrlimit(Resource::Nofile);
    let lowered = before.current.unwrap_or(u64::MAX).min(10_000) - 1;
    setrlimit(Resource::Nofile, Rlimit { current: Some(lowered), ..before }).unwrap();
    let limit = tickhost_net::raise_open_file_limit();
    assert!(limit > lowered);
    assert_eq!(getrlimit(Resource::Nofile).current, Some(limit));
}

#[test]
fn a_flood_of_pings_is_a_flood() {
    let mut server = Server::start(NetConfig::default());
    let (mut flooder, id) = server.join();
    (0..1001).for_each(|_| flooder.write(Message::Ping(Default::default())).unwrap());
    flooder.flush().unwrap();
    assert_eq!(server.wait_for_close(id).code, CloseCode::FLOODING);
}

#[test]
fn a_client_may_not_stay_behind_for_ever() {
    let mut server = Server::start(config! { max_backlog_bytes: 1 << 30 });
    let (_stalled, id) = server.join();
    server.transport.send(id, &vec![0; 64 << 20]);
    server.tick_at(29);
    assert!(server.closed.is_empty());
    server.tick_at(31);
    assert_eq!(server.wait_for_close(id).code, CloseCode::TOO_SLOW);
}
