use futures_util::{FutureExt, SinkExt, StreamExt};
use tickhost_client::{
    Client, ClientError, Close, CloseCode, EntityId, ErrorCode, Hello, MirrorError, Update, Value,
};
use tickhost_wire::ClientMessage;
use tickhost_wire::frame::{message, section};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio_tungstenite::tungstenite::Message;

use crate::script::{CHANGE, GENERATION, Peer, SPAWN, SYNCED, checksum, listen};

pub const PLAYER: EntityId = EntityId(5);

pub async fn pair() -> (Client, Peer) {
    let ((listener, url), hello) = (listen().await, Hello::new("player"));
    let (client, peer) = tokio::join!(Client::connect(&url, &hello), Peer::admit(&listener));
    let mut client = client.unwrap();
    client.next().await.unwrap();
    (client, peer)
}

fn score(client: &Client) -> Option<i128> {
    client.mirror().entity(PLAYER)?.get("score")?.as_integer()
}

#[tokio::test]
async fn connecting_sends_the_hello_and_waits_for_the_whole_view() {
    let (listener, url) = listen().await;
    let hello = Hello::new("player").with_token("t").with_parameter("team", "red");
    let server = async {
        let (mut peer, mut heard) = Peer::accept(&listener).await;
        assert!(heard.key.take().is_some());
        assert_eq!(heard, hello);
        peer.welcome().await;
        peer.frame(1, &[SPAWN]).await;
        peer.frame(2, &[CHANGE, SYNCED]).await;
        peer
    };
    let (client, _peer) = tokio::join!(Client::connect(&url, &hello), server);
    let mut client = client.unwrap();
    assert_eq!(score(&client), Some(2));
    let updates = client.next().await.unwrap();
    assert!(matches!(
        updates[..],
        [Update::Spawned(PLAYER), Update::Changed { id: PLAYER, .. }, Update::Synced]
    ));
}

#[tokio::test]
async fn updates_and_events_arrive_even_after_a_cancelled_wait() {
    let (mut client, mut peer) = pair().await;
    assert!(client.next().now_or_never().is_none());
    peer.frame(2, &[CHANGE, (section::MESSAGES, &[1, message::EVENT, 3, 0, 5, 9])]).await;
    let updates = client.next().await.unwrap();
    let [Update::Changed { .. }, Update::Event { name, entity: PLAYER, payload }] = &updates[..] else {
        panic!("{updates:?}")
    };
    assert_eq!((name.as_str(), payload, score(&client)), ("Scored", &9u8.into(), Some(2)));
}

#[tokio::test]
async fn commands_and_raw_bytes_reach_the_server_and_wrong_ones_do_not() {
    let (mut client, mut peer) = pair().await;
    let steer = Value::Struct(vec![[1.0, 0.0].into()]);
    for (outcome, words) in [
        (client.send("Stear", &steer).await.err(), "it has Steer, Double"),
        (client.send("Steer", &true.into()).await.err(), "a bool"),
        (client.call("Steer", &steer).await.err(), "declares no reply"),
    ] {
        assert!(
            matches!(&outcome, Some(ClientError::Command(error)) if error.message.contains(words)),
            "{outcome:?}"
        );
    }
    let sequence = client.send_to(PLAYER, "Steer", &steer).await.unwrap();
    client.send_raw(b"raw").await.unwrap();
    let command = peer.command().await;
    assert_eq!((command.sequence, command.generation, command.target), (sequence, GENERATION, PLAYER));
    assert_eq!(command.payload, [1f32.to_le_bytes(), [0; 4]].concat());
    assert_eq!(peer.receive().await, ClientMessage::Raw(sequence + 1, b"raw".to_vec()));
}

#[tokio::test]
async fn a_call_gets_its_own_answer_and_loses_no_update() {
    let (mut client, mut peer) = pair().await;
    let server = async {
        for _ in 0..2 {
            peer.command().await;
        }
        peer.frame(2, &[CHANGE, (section::MESSAGES, &[1, message::REPLY, 2, 1, 2])]).await;
        peer.frame(3, &[(section::MESSAGES, &[1, message::REPLY, 2, 2, 42])]).await;
        peer.command().await;
        peer.frame(4, &[(section::MESSAGES, &[1, message::ERROR, 5, 3, 100, 2, b'n', b'o'])]).await;
    };
    let calls = async {
        client.send("Double", &1u8.into()).await.unwrap();
        assert_eq!(client.call("Double", &21u8.into()).await, Ok(42u8.into()));
        assert_eq!(client.call("Double", &200u8.into()).await, Err(ErrorCode::GAME.because("no").into()));
    };
    tokio::join!(server, calls);
    assert!(matches!(
        client.next().await.unwrap()[..],
        [Update::Changed { .. }, Update::Answer { sequence: 1, .. }]
    ));
}

#[tokio::test]
async fn a_refusal_has_its_reason() {
    let ((listener, url), hello) = (listen().await, Hello::new("player"));
    let close = Close::new(CloseCode::REFUSED, "not today");
    let server = async { Peer::accept(&listener).await.0.send(close.encode()).await };
    let (outcome, ()) = tokio::join!(Client::connect(&url, &hello), server);
    assert_eq!(outcome.unwrap_err(), ClientError::Closed(close));
}

#[tokio::test]
async fn a_close_is_the_answer_to_every_later_call() {
    let (mut client, mut peer) = pair().await;
    let close = Close::new(CloseCode::KICKED, "enough");
    peer.send(close.encode()).await;
    let closed = ClientError::Closed(close);
    assert_eq!(client.next().await.unwrap_err(), closed);
    assert_eq!(client.next().await.unwrap_err(), closed);
    assert_eq!(client.send_raw(b"more").await, Err(closed));
    assert_eq!(score(&client), Some(1));
}

#[tokio::test]
async fn a_broken_connection_is_lost_and_a_goodbye_is_not() {
    let (mut client, peer) = pair().await;
    drop(peer);
    assert!(matches!(client.next().await, Err(ClientError::Closed(Close { code: CloseCode::LOST, .. }))));

    let (client, peer) = pair().await;
    assert!(tokio::join!(client.close(), peer.drain()).1);
}

#[tokio::test]
async fn a_wrong_checksum_ends_the_session() {
    let (mut client, mut peer) = pair().await;
    peer.frame(2, &[CHANGE, (section::CHECKSUM, &checksum(3))]).await;
    assert_eq!(client.next().await.unwrap_err(), ClientError::Mirror(MirrorError::Mismatch { tick: 2 }));
    assert!(!peer.drain().await);
}

#[tokio::test]
async fn a_waiting_client_answers_pings() {
    let (mut client, mut peer) = pair().await;
    peer.0.send(Message::Ping("there?".into())).await.unwrap();
    let mut pongs = peer.0.filter(|message| std::future::ready(!message.as_ref().unwrap().is_binary()));
    tokio::select! {
        outcome = client.next() => panic!("{outcome:?}"),
        answer = pongs.next() => assert_eq!(answer.unwrap().unwrap(), Message::Pong("there?".into())),
    }
}

#[tokio::test]
async fn a_wrong_path_names_the_address_and_the_answer() {
    let ((listener, url), hello) = (listen().await, Hello::new("player"));
    let server = async {
        let mut streams = Vec::new();
        for _each_transport in 0..2 {
            let mut stream = BufReader::new(listener.accept().await.unwrap().0);
            stream.read_line(&mut String::new()).await.unwrap();
            stream.write_all(b"HTTP/1.1 404 Not Found\r\ncontent-length: 0\r\n\r\n").await.unwrap();
            streams.push(stream);
        }
        streams
    };
    let error = tokio::join!(Client::connect(&url, &hello), server).0.unwrap_err().to_string();
    assert!(error.contains(&url) && error.contains("404"), "{error}");
}
