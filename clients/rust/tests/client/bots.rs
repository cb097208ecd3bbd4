use tickhost_client::bots::{self, BotError, BotOptions, BotReport};
use tickhost_client::{ClientError, Close, CloseCode};
use tickhost_wire::frame::{message, section};
use tokio::sync::oneshot;

use crate::script::{CHANGE, GENERATION, Peer, SPAWN, SYNCED, checksum, listen};

/// Long enough that a run ends only when its last bot does.
pub fn options(url: String, clients: usize) -> BotOptions {
    BotOptions::new(url, clients, 600.0)
}

/// Admits the bots, plays `script` with each once all have joined, and closes them.
pub async fn run(
    clients: usize,
    adjust: impl FnOnce(&mut BotOptions),
    mut script: impl AsyncFnMut(&mut Peer),
) -> Result<BotReport, BotError> {
    let (listener, url) = listen().await;
    let mut options = options(url, clients);
    adjust(&mut options);
    let (joined, all_joined) = oneshot::channel();
    let server = async {
        let mut peers = Vec::new();
        for _ in 0..clients {
            peers.push(Peer::admit(&listener).await);
        }
        all_joined.await.unwrap();
        for mut peer in peers {
            script(&mut peer).await;
            peer.send(Close::new(CloseCode::SHUTDOWN, "the end").encode()).await;
            peer.drain().await;
        }
    };
    tokio::join!(bots::run(&options, || joined.send(()).unwrap()), server).0
}

#[tokio::test]
async fn bots_count_what_comes_after_all_have_joined() {
    let mut bytes = 0;
    let script = async |peer: &mut Peer| {
        bytes += peer.frame(2, &[CHANGE]).await;
        bytes += peer.frame(5, &[CHANGE, (section::EXITS, &[1, 0])]).await;
        bytes += peer.frame(6, &[SPAWN]).await;
    };
    let report = run(3, |_| {}, script).await.unwrap();
    assert_eq!((report.clients, report.ticks, report.bytes), (3, 3.0, bytes));
    assert_eq!((report.updates, report.missed_ticks, report.disconnects, report.mismatches), (12, 6, 3, 0));
    assert_eq!(report.failure, Some(ClientError::Closed(Close::new(CloseCode::SHUTDOWN, "the end"))));
}

#[tokio::test]
async fn verifying_bots_tell_a_right_checksum_from_a_wrong_one() {
    let mut scores = [2, 3].into_iter();
    let script = async |peer: &mut Peer| {
        peer.frame(2, &[CHANGE, (section::CHECKSUM, &checksum(scores.next().unwrap()))]).await;
    };
    let report = run(2, |options| options.verify = true, script).await.unwrap();
    assert_eq!((report.checksums, report.mismatches, report.disconnects), (1, 1, 1));
}

#[tokio::test]
async fn bots_send_changing_commands_that_fit_the_schema() {
    for verify in [false, true] {
        let adjust =
            |options: &mut BotOptions| (options.send, options.verify) = (Some("Steer".into()), verify);
        let script = async |peer: &mut Peer| {
            let (first, second) = (peer.command().await, peer.command().await);
            assert_eq!([first.sequence, second.sequence], if verify { [1, 2] } else { [0, 0] });
            assert_eq!(first.generation, GENERATION);
            assert!(first.payload.len() == 8 && first.payload != second.payload);
            peer.frame(2, &[(section::MESSAGES, &[1, message::ERROR, 3, 1, 100, 0])]).await;
        };
        assert_eq!(run(1, adjust, script).await.unwrap().refused_commands, u64::from(verify));
    }
}

#[tokio::test]
async fn a_run_ends_on_time_with_a_goodbye_and_passes_only_if_it_verified_something() {
    for sends_checksum in [true, false] {
        let (listener, url) = listen().await;
        let mut options = options(url, 1);
        options.verify = true;
        options.seconds = 0.01;
        let server = async {
            let (mut peer, hello) = Peer::accept(&listener).await;
            assert!(hello.checksums);
            peer.welcome().await;
            let sections = [SPAWN, SYNCED, (section::CHECKSUM, &checksum(1))];
            peer.frame(1, &sections[..2 + usize::from(sends_checksum)]).await;
            assert!(peer.drain().await);
        };
        match tokio::join!(bots::run(&options, || {}), server).0 {
            Ok(report) => assert!(sends_checksum && report.failure.is_none() && report.seconds >= 0.01),
            Err(error) => assert!(!sends_checksum && matches!(error, BotError::NothingVerified)),
        }
    }
}

#[tokio::test]
async fn an_unknown_command_or_a_senseless_option_stops_the_run() {
    let (listener, url) = listen().await;
    let mut unknown = options(url.clone(), 1);
    unknown.send = Some("Jump".into());
    let server = async { Peer::accept(&listener).await.0.welcome().await };
    let error = tokio::join!(bots::run(&unknown, || panic!("nobody joined")), server).0.unwrap_err();
    assert!(error.to_string().contains("no command \"Jump\""), "{error}");

    let mut roomless = options(url.clone(), 1);
    roomless.rooms = Some(0);
    assert!(matches!(bots::run(&roomless, || {}).await, Err(BotError::Options)));
    for (clients, seconds) in [(0, 1.0), (1, -1.0), (1, f64::NAN), (1, f64::INFINITY)] {
        let mut options = options(url.clone(), clients);
        options.seconds = seconds;
        assert!(matches!(bots::run(&options, || {}).await, Err(BotError::Options)));
    }
}
