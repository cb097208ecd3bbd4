//! Sessions that outlast a connection, and a server.

use std::net::TcpListener;

use rustix::process::Signal;
use serde_json::json;
use tempfile::TempDir;
use tickhost::net::{self, NetConfig};
use tickhost::wire::{ClientMessage, Receipt, Resume, ServerMessage, Window};
use tickhost::{Room, RoomConfig, Server, ServerConfig};
use tickhost_client::{Client, CloseCode, Conditions, Hello, Relay, Resumed, Transport, Update};

use crate::range::{BOTH, hear, join, over, start, tally, until};
use crate::served::{Served, end_of, refusal};
use crate::support::{assert_has, module, succeeds, tickhost, wasm};

async fn resumed(client: &mut Client) -> Resumed {
    let resumed = hear(client, |update| if let Update::Resumed(it) = update { Some(it) } else { None }).await;
    until(client, |it| it.mirror().is_synced()).await;
    resumed
}

/// Starts a server on the port that another had.
fn start_again(address: &str, flags: &str) -> Served {
    crate::served::eventually(|| TcpListener::bind(address).ok());
    let mut command = tickhost();
    command
        .arg("run")
        .arg(wasm("range"))
        .args(["--limit=tick_budget=1min", "--addr", address])
        .args(flags.split(' '));
    Served::start(command)
}

#[tokio::test]
async fn a_client_comes_back_through_a_broken_network_and_each_command_counts_once() {
    let folder = TempDir::new().unwrap();
    let recording = folder.path().join("game.rec");
    let served = start(&format!("--record={}", recording.display()));
    let mut conditions = Conditions::default();
    conditions.latency = std::time::Duration::from_millis(60);
    let (relay, mut options) =
        (Relay::before(&served.address, conditions).await.unwrap(), over(Transport::WebSocket));
    options.via = Some(relay.address());
    let mut client = join(&served.address, &options).await.unwrap();
    let (session, player) = (client.mirror().session(), client.mirror().owned().next().unwrap().id());

    let mut answers = 0;
    for n in 0..60 {
        client.send(["Add", "AddSoon"][n % 2], &1u32.into()).await.unwrap();
        let updates = client.next().await.unwrap();
        answers += updates.iter().filter(|it| matches!(it, Update::Answer { result: Ok(_), .. })).count();
        if n % 20 == 10 {
            relay.cut();
        }
    }
    while answers < 60 {
        answers +=
            client.next().await.unwrap().iter().filter(|it| matches!(it, Update::Answer { .. })).count();
    }
    assert_eq!(client.call("Add", &0u32.into()).await.unwrap(), 60u32.into());
    assert_eq!((client.mirror().session(), client.mirror().owned().next().unwrap().id()), (session, player));
    assert!(tally(&client)["backs"].as_u64() > Some(0) && tally(&client)["aways"] == tally(&client)["backs"]);

    served.stop();
    assert_eq!(end_of(&mut client).await.code, CloseCode::SHUTDOWN);
    succeeds(tickhost().arg("replay").arg(recording));
}

#[tokio::test]
async fn a_client_whose_udp_goes_silent_carries_on_over_websocket() {
    let served = start("");
    let (relay, mut options) =
        (Relay::before(&served.address, Conditions::default()).await.unwrap(), over(Transport::WebSocket));
    (options.via, options.transport) = (Some(relay.address()), None);
    let mut client = loop {
        match join(&served.address, &options).await.unwrap() {
            client if client.transport() == Some(Transport::WebTransport) => break client,
            slow => slow.close().await,
        }
    };
    relay.set_blocks_udp(true);
    assert_eq!(client.call("Add", &5u32.into()).await.unwrap(), 5u32.into());
    assert_eq!(client.transport(), Some(Transport::WebSocket));
}

#[tokio::test]
async fn a_session_outlasts_a_restart_and_a_crash() {
    for transport in BOTH {
        let folder = TempDir::new().unwrap();
        let flags = format!("--data={} --save-interval=60min", folder.path().display());
        let served = start(&flags);
        let (address, mut client) =
            (served.address.clone(), join(&served.address, &over(transport)).await.unwrap());
        let player = client.mirror().owned().next().unwrap().id();
        client.call("Add", &1u32.into()).await.unwrap();

        let stopping = tokio::task::spawn_blocking(move || served.stop());
        hear(&mut client, |update| matches!(update, Update::Away(_)).then_some(())).await;
        stopping.await.unwrap();
        client.send("Add", &10u32.into()).await.unwrap();
        let served = start_again(&address, &flags);
        let Resumed { restored, went_back, .. } = resumed(&mut client).await;
        assert_eq!((restored, went_back), (true, false));
        assert_eq!(client.call("Add", &100u32.into()).await.unwrap(), 111u32.into());

        // The last save is the one that the server made as it started.
        served.end(Signal::KILL);
        let _served = start_again(&address, &flags);
        assert!(resumed(&mut client).await.went_back);
        assert_eq!(client.call("Add", &1000u32.into()).await.unwrap(), 1111u32.into());
        assert_eq!(
            (client.mirror().owned().next().unwrap().id(), &tally(&client)["endings"]),
            (player, &json!([]))
        );
    }
}

#[tokio::test]
async fn a_forged_or_expired_resume_and_a_false_receipt_are_refused_and_touch_nobody_else() {
    let served = start("--limit=max_grace=200ms");
    let mut good = join(&served.address, &over(Transport::WebSocket)).await.unwrap();
    let say = |messages: &[Vec<u8>]| {
        let (mut socket, _) = tungstenite::connect(format!("ws://{}/ws", served.address)).unwrap();
        let answers = messages.iter().map(|message| {
            socket.send(message.clone().into()).unwrap();
            std::iter::repeat_with(|| socket.read().unwrap().into_data())
                .find(|it| matches!(it.first(), Some(1 | 3)))
                .unwrap()
        });
        answers.last().unwrap()
    };
    let refusal = |messages: &[Vec<u8>]| match ServerMessage::decode(&say(messages)).unwrap() {
        ServerMessage::Close(close) => close.to_string(),
        other => panic!("{other:?}"),
    };
    let mut hello = Hello::new("Other");
    hello.key = Some([9; 16]);
    let resuming = |resume: Option<Resume>| {
        let mut hello = hello.clone();
        hello.resume = resume;
        [hello.encode()]
    };
    assert_has(&refusal(&resuming(good.mirror().resume())), &["gone", "its key is another"]);

    let dropped = tickhost_client::Mirror::new(&say(&resuming(None))).unwrap();
    until(&mut good, |it| tally(it)["endings"] == json!([2])).await;
    assert_has(&refusal(&resuming(dropped.resume())), &["gone", "it has ended"]);

    let mut receipt = Receipt::default();
    receipt.datagrams = Window::up_to(7);
    assert_has(
        &refusal(&[hello.encode(), receipt.ack()]),
        &["malformed", "datagram 7, which was never sent"],
    );
    let oversized = ClientMessage::Datagram(vec![0; 1001]).encode();
    assert_has(&refusal(&[hello.encode(), oversized]), &["too-large", "1000 bytes"]);
    assert_eq!((good.call("Add", &1u32.into()).await.unwrap(), good.is_away()), (1u32.into(), false));
}

#[tokio::test]
async fn sessions_that_are_away_count_against_their_address() {
    let served = start("--limit=max_connections_per_address=2 --limit=max_grace=60min");
    let mut good = join(&served.address, &over(Transport::WebSocket)).await.unwrap();
    drop(join(&served.address, &over(Transport::WebSocket)).await.unwrap());
    until(&mut good, |it| tally(it)["aways"] == 1).await;
    while !refusal(join(&served.address, &over(Transport::WebSocket)).await)
        .contains("sessions that are away")
    {}
}

#[tokio::test(flavor = "multi_thread")]
async fn a_client_resumes_on_an_embedded_server_whether_or_not_its_room_has_a_name() {
    for name in ["", "yard"] {
        let (mut room, config) = (RoomConfig::default(), NetConfig::default());
        room.name = name.into();
        let (transport, acceptor) = net::transport(&config).unwrap();
        let server = Server::new(Room::new(module("range").game(), room).unwrap(), ServerConfig::default());
        let _running = server.with_transport(transport).start().unwrap();
        let listener = net::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap().to_string();
        tokio::spawn(net::serve(listener, net::router(&config, &acceptor), &config, std::future::pending()));

        let (relay, mut options) =
            (Relay::before(&address, Conditions::default()).await.unwrap(), over(Transport::WebSocket));
        options.via = Some(relay.address());
        let mut client = join(&address, &options).await.unwrap();
        relay.cut();
        assert!(!resumed(&mut client).await.missed);
    }
}
