//! `run` and `bots`, over real sockets.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Command;

use rustix::process::Signal;
use tickhost_client::{Client, Close, CloseCode, Mirror, MirrorError, Update, Value};
use tungstenite::client::IntoClientRequest;

use crate::served::{Served, end_of};
use crate::support::{assert_has, fails, json, tickhost, wasm};

impl Served {
    fn get(&self, path: &str) -> String {
        let (mut stream, mut response) = (TcpStream::connect(&self.address).unwrap(), String::new());
        write!(stream, "GET {path} HTTP/1.1\r\nhost: game\r\nconnection: close\r\n\r\n").unwrap();
        stream.read_to_string(&mut response).unwrap();
        response
    }

    /// Sends one message in place of a hello.
    fn refusal_of(&self, message: Vec<u8>) -> Close {
        let (mut socket, _) = tungstenite::connect(format!("ws://{}/ws", self.address)).unwrap();
        socket.send(message.into()).unwrap();
        match Mirror::new(&socket.read().unwrap().into_data()) {
            Err(MirrorError::Closed(close)) => close,
            other => panic!("{other:?}"),
        }
    }

    fn bots(&self, flags: &str) -> Command {
        let mut command = tickhost();
        command.args(["bots", &self.address]).args(flags.split_whitespace());
        command
    }
}

fn run(game: &str, flags: &str) -> Command {
    crate::served::run(&wasm(game), flags)
}

#[tokio::test]
async fn one_client_steers_and_another_sees_it_move_and_leave() {
    let served = Served::start(run("swarm", "--set=movers=0 --set=radius=0 --set=side=1000000"));
    let (mut player, mut watcher) = (served.join().await, served.join().await);
    let avatar = player.mirror().owned().next().unwrap().id();
    let place = |client: &Client| client.mirror().entity(avatar).unwrap().get("at").unwrap().clone();
    player.send("Steer", &Value::Struct(vec![Value::Vec2([0.0, 1.0])])).await.unwrap();
    loop {
        let before = place(&watcher);
        watcher.next().await.unwrap();
        let (Value::Vec2(before), Value::Vec2(after)) = (before, place(&watcher)) else { panic!() };
        if after == [before[0], before[1] + 1.5] {
            break;
        }
    }
    player.close().await;
    while watcher.mirror().entity(avatar).is_some() {
        watcher.next().await.unwrap();
    }
}

#[tokio::test]
async fn a_signal_closes_clients_with_a_reason() {
    for signal in [Signal::INT, Signal::TERM] {
        let mut served = Served::start(run("swarm", "--set=movers=10"));
        let mut client = served.join().await;
        served.signal(signal);
        assert_eq!(end_of(&mut client).await, Close::new(CloseCode::SHUTDOWN, "the server is stopping"));
        assert!(served.child.wait().unwrap().success());
        assert_has(&std::io::read_to_string(&mut served.stdout).unwrap(), &["ran ", " ticks, dropped "]);
    }
}

#[tokio::test]
async fn bad_clients_are_told_why_and_a_good_one_misses_no_tick() {
    let served = Served::start(run("swarm", "--set=movers=10 --set=radius=0 --limit=max_message_bytes=1KiB"));
    let mut good = served.join().await;
    assert_eq!(served.refusal_of(vec![0xff]).code, CloseCode::MALFORMED);
    assert_eq!(served.refusal_of(vec![1, 99]).code, CloseCode::VERSION);
    assert_has(&served.refusal_of(vec![1; 20_000]).to_string(), &["too-large", "a hello has at most"]);
    let mut wordy = served.join().await;
    wordy.send_raw(&[0; 2000]).await.unwrap();
    assert_has(&end_of(&mut wordy).await.to_string(), &["too-large", "max_message_bytes is 1024"]);

    let mut flooder = served.join().await;
    while flooder.send_raw(b"more").await.is_ok() {}
    assert_has(&end_of(&mut flooder).await.to_string(), &["flooding", "max_messages_per_second"]);

    while good.mirror().tick() <= flooder.mirror().tick() {
        let (tick, checksums) = (good.mirror().tick(), good.mirror().checksums());
        good.next().await.unwrap();
        assert_eq!(good.mirror().tick() - tick, good.mirror().checksums() - checksums);
    }
}

#[tokio::test]
async fn a_log_that_nobody_reads_holds_up_no_tick() {
    let flags =
        "--set=tick=flood --limit=log_bytes_per_second=1GiB --limit=tick_budget=1min --tick-rate=1000";
    let served = Served::start(run("hostile", flags));
    let mut client = served.join().await;
    // That is more than the pipe and the log's queue hold together.
    while client.mirror().tick() < 100 {
        assert!(!client.next().await.unwrap().iter().any(|update| matches!(update, Update::Status(_))));
    }
}

#[test]
fn a_project_brings_its_page_and_nothing_else() {
    wasm("arena");
    let served = Served::start(crate::served::run("examples/arena".as_ref(), ""));
    assert_has(&served.get("/"), &["200 OK", "<canvas"]);
    assert_has(&served.get("/tickhost/index.js"), &["200 OK", "text/javascript"]);
    assert_has(&served.get("/healthz"), &["200 OK"]);
    assert!(!served.get("/../Cargo.toml").contains("[package]"));
}

#[test]
fn a_foreign_page_connects_only_if_its_origin_is_allowed() {
    let served = Served::start(run("swarm", "--set=movers=0 --allow-origin=https://example.com"));
    let connects = |origin: &str| {
        let mut request = format!("ws://{}/ws", served.address).into_client_request().unwrap();
        request.headers_mut().insert("origin", origin.parse().unwrap());
        tungstenite::connect(request).is_ok()
    };
    assert!(connects("https://example.com") && !connects("https://example.org"));
}

#[test]
fn a_port_in_use_or_a_missing_folder_is_named() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap().to_string();
    fails(
        tickhost().arg("run").arg(wasm("swarm")).args(["--addr", &address]),
        &[&address, "in use", "another port"],
    );
    fails(&mut run("swarm", "--static-dir=no-such"), &["no-such", "static folder"]);
}

#[test]
fn bots_verify_their_mirrors() {
    let served =
        Served::start(run("swarm", "--set=movers=500 --set=side=600 --set=step=0.01 --set=wander=1"));
    let report = json(&mut served.bots("--clients=20 --seconds=1 --verify --send=Steer"));
    assert_eq!([&report["clients"], &report["mismatches"], &report["disconnects"]], [20, 0, 0]);
    assert!(report["checksums"].as_u64().unwrap() >= 20, "{report}");
}

#[test]
fn bots_say_why_they_cannot_join() {
    let served = Served::start(run("swarm", "--set=movers=0 --limit=max_sessions=3"));
    fails(&mut served.bots("--clients=4 --seconds=1"), &["max_sessions is 3"]);
    let served = Served::start(run("swarm", "--set=movers=0"));
    fails(&mut served.bots("--clients=1 --seconds=1 --send=Jump"), &["Jump", "it has Steer"]);
}
