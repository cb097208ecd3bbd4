use std::io::Write;

use tickhost_net::{NetConfig, Transport};
use tungstenite::Message;

use crate::support::{HANDSHAKE, Server, next_message, numbered};

#[test]
fn messages_of_every_length_class_cross_in_both_directions() {
    let mut server = Server::start(NetConfig::default());
    let (mut client, id) = server.join();
    for len in [0, 1, 125, 126, 65_535, 65_536, NetConfig::default().max_message_bytes] {
        let message = numbered(len, len);
        server.tick_during(|| client.send(Message::binary(message.clone())).unwrap());
        server.tick_until(|server| !server.messages.is_empty());
        assert_eq!(server.messages.pop(), Some((id, message.clone())));
        server.transport.send(id, &message);
        assert_eq!(server.tick_during(|| next_message(&mut client)), message);
    }
}

#[test]
fn a_message_right_behind_the_handshake_is_kept() {
    let mut server = Server::start(NetConfig::default());
    let mut stream = server.dial();
    stream.write_all(&[HANDSHAKE.as_bytes(), b"\r\n\x82\x82\0\0\0\0hi"].concat()).unwrap();
    server.tick_until(|server| !server.messages.is_empty());
    assert_eq!(server.messages[0].1, b"hi");
}

#[test]
fn several_threads_send_at_once() {
    let mut server = Server::start(NetConfig::default());
    let mut clients: Vec<_> = (0..40).map(|_| server.join()).collect();
    std::thread::scope(|scope| {
        for share in server.opened.chunks(10) {
            let transport = &server.transport;
            scope.spawn(move || share.iter().for_each(|&id| transport.send(id, &id.0.to_le_bytes())));
        }
    });
    for (client, id) in &mut clients {
        assert_eq!(next_message(client), id.0.to_le_bytes());
    }
}

#[test]
fn a_client_that_pauses_catches_up_with_no_gap() {
    let mut server = Server::start(NetConfig::default());
    let (mut client, id) = server.join();
    let mut sent = 0;
    while server.transport.backlog(id) < 1 << 20 {
        server.transport.send(id, &numbered(sent, 10_007));
        sent += 1;
        assert!(sent < 100_000, "the backlog never grew");
    }
    server.tick_during(|| {
        (0..sent).for_each(|index| assert!(next_message(&mut client) == numbered(index, 10_007)))
    });
    assert_eq!(server.transport.backlog(id), 0);
    server.assert_works(&mut client, id);
}

#[test]
fn one_message_may_be_larger_than_the_queue() {
    let mut server = Server::start(config! { max_backlog_bytes: 1000 });
    let (mut client, id) = server.join();
    let message = numbered(0, 12 << 20);
    server.transport.send(id, &message);
    assert!(server.tick_during(|| next_message(&mut client)) == message);
}

#[test]
fn a_ping_is_answered() {
    let mut server = Server::start(NetConfig::default());
    let (mut client, _) = server.join();
    client.send(Message::Ping("there?".into())).unwrap();
    assert_eq!(server.tick_during(|| client.read().unwrap()), Message::Pong("there?".into()));
}
