use std::time::Duration;

use tickhost_net::{NetConfig, Transport};
use tickhost_wire::{Close, CloseCode};
use tungstenite::Message;

use crate::support::{PATIENCE, Server, expect_close, next_message, numbered};

#[test]
fn a_client_that_leaves_is_heard_out_and_answered() {
    let mut server = Server::start(NetConfig::default());
    let (mut client, id) = server.join();
    client.send(Message::binary(&b"bye"[..])).unwrap();
    client.close(None).unwrap();
    assert_eq!(server.wait_for_close(id).code, CloseCode::LEFT);
    assert_eq!(server.messages, [(id, b"bye".to_vec())]);
    assert!(matches!(client.read().unwrap(), Message::Close(_)));
    drop(client);
    server.tick_until(|server| server.transport.connections() == 0);
}

#[test]
fn a_hang_up_right_behind_a_message_is_noticed() {
    let mut server = Server::start(NetConfig::default());
    let (mut client, id) = server.join();
    client.send(Message::binary(&b"last"[..])).unwrap();
    drop(client);
    assert_eq!(server.wait_for_close(id).code, CloseCode::LOST);
    assert_eq!(server.messages, [(id, b"last".to_vec())]);
}

#[test]
fn the_reason_reaches_a_client_that_is_still_sending() {
    let mut server = Server::start(NetConfig::default());
    let (mut client, id) = server.join();
    let reason = "é".repeat(200);
    server.transport.send(id, b"before");
    server.transport.close(id, &Close::new(CloseCode::KICKED, &reason));
    server.transport.send(id, b"after");
    server.tick_during(|| (0..100).for_each(|_| client.send(Message::binary(vec![0; 10_000])).unwrap()));
    assert_eq!(expect_close(&mut client, CloseCode::KICKED, &reason), [b"before"]);
    drop(client);
    server.tick_until(|server| server.transport.connections() == 0);
    assert!(server.messages.is_empty() && server.closed.is_empty());
}

#[test]
fn a_closed_client_that_stays_is_dropped_and_its_id_goes_dead() {
    let mut server = Server::start(NetConfig::default());
    let (_stays, old) = server.join();
    let kick = Close::new(CloseCode::KICKED, "go");
    server.transport.close(old, &kick);
    server.tick_at(4);
    assert_eq!(server.transport.connections(), 1);
    server.tick_at(5);
    assert_eq!(server.transport.connections(), 0);

    let (mut client, new) = server.join();
    server.transport.send(old, b"stale");
    server.transport.close(old, &kick);
    server.assert_works(&mut client, new);
}

#[test]
fn only_the_client_that_ignores_pings_times_out() {
    let mut server = Server::start(NetConfig::default());
    let (mut silent, silent_id) = server.join();
    let (mut alive, alive_id) = server.join();
    server.tick_at(10);
    assert!(matches!(alive.read().unwrap(), Message::Ping(_)));
    server.assert_works(&mut alive, alive_id);
    server.tick_at(29);
    assert!(server.closed.is_empty());
    server.tick_at(30);
    assert_eq!(server.closed.iter().map(|(id, _)| *id).collect::<Vec<_>>(), [silent_id]);
    expect_close(&mut silent, CloseCode::TIMED_OUT, "idle_timeout");
}

#[test]
fn a_stall_of_the_server_times_nobody_out() {
    let mut server = Server::start(NetConfig::default());
    let (mut client, id) = server.join();
    server.tick_at(3600);
    server.tick_at(3601);
    server.assert_works(&mut client, id);
}

#[test]
fn finishing_delivers_the_backlog_and_the_reason_and_refuses_latecomers() {
    let mut server = Server::start(NetConfig::default());
    let (mut client, id) = server.join();
    let large = numbered(0, 12 << 20);
    server.transport.send(id, &large);
    let reader = std::thread::spawn(move || expect_close(&mut client, CloseCode::SHUTDOWN, "good night"));
    server.transport.finish(&Close::new(CloseCode::SHUTDOWN, "good night"), PATIENCE);
    assert!(reader.join().unwrap() == [large]);
    expect_close(&mut server.handshake(), CloseCode::SHUTDOWN, "good night");
}

#[test]
fn finishing_gives_up_on_a_client_that_never_hangs_up() {
    let mut server = Server::start(NetConfig::default());
    let (mut client, _) = server.join();
    let close = Close::new(CloseCode::SHUTDOWN, "good night");
    server.transport.finish(&close, Duration::from_millis(10));
    assert_eq!(server.transport.connections(), 0);
    assert_eq!(next_message(&mut client), close.encode());
}
