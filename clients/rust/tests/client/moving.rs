use std::time::{Duration, Instant};

use tickhost_client::{
    Client, ClientError, Close, CloseCode, Hello, Interpolator, Lane, Move, Options, Predictor, Resumed,
    RoomRequest, SessionId, Update, Value,
};
use tickhost_wire::frame::section;
use tickhost_wire::{ClientMessage, Receipt, Welcome};
use tokio::net::TcpListener;

use crate::script::{Peer, SPAWN, SYNCED, listen};
use crate::session::PLAYER;

const SCHEMA: &str = r#"{
    "name": "rooms",
    "kinds": [{"name": "Player", "position": "at", "fields": [{"name": "at", "type": "vec2", "step": 1}]}],
    "commands": [
        {"name": "Walk", "target": "Player", "type": "u8", "input": true},
        {"name": "Double", "type": "u8", "reply": "u8"}
    ],
    "data": [{"name": "round", "type": "u8"}]
}"#;

fn moved(reason: &str) -> Close {
    Close::new(CloseCode::MOVED, reason)
}

fn caves() -> Welcome<'static> {
    let (session, resumed) = (SessionId(17), Some(Resumed::default()));
    Welcome {
        session,
        resumed,
        room: "caves",
        generation: 1,
        tick: 2,
        seconds_per_tick: 0.25,
        life: 4,
        ..lobby()
    }
}

fn lobby() -> Welcome<'static> {
    Welcome {
        session: SessionId(7),
        generation: 3,
        tick: 100,
        seconds_per_tick: 0.25,
        schema: SCHEMA,
        room: "lobby",
        life: 9,
        resumable: true,
        ..Welcome::default()
    }
}

/// Shows the session its player at (`x`, 0). Also gives the hello, and the path that the client asked for.
async fn admit(listener: &TcpListener, welcome: Welcome<'_>, x: u8) -> (Peer, Hello, String) {
    let (mut peer, hello, target) = Peer::accept_with_target(listener).await;
    peer.send(welcome.encode()).await;
    let player = [1, 0, 5, 0, welcome.session.0 as u8, 2 * x, 0];
    peer.frame(welcome.tick, &[(section::FULL_STATES, &player), SYNCED]).await;
    (peer, hello, target)
}

/// Answers the next hello with a close, and gives the path that the client asked for.
async fn refuse(listener: &TcpListener, close: Close) -> String {
    let (mut peer, _, target) = Peer::accept_with_target(listener).await;
    peer.send(close.encode()).await;
    peer.drain().await;
    target
}

async fn until_synced(client: &mut Client) -> Vec<Update> {
    let mut updates = Vec::new();
    while !matches!(updates.last(), Some(Update::Synced)) {
        updates.extend(client.next().await.unwrap());
    }
    updates
}

struct Scene {
    client: Client,
    peer: Peer,
    listener: TcpListener,
    hello: Hello,
}

impl Scene {
    async fn new() -> Self {
        Self::reconnecting_for(Options::default().reconnect_for).await
    }

    async fn reconnecting_for(limit: Duration) -> Self {
        let ((listener, url), mut options) = (listen().await, Options::default());
        options.reconnect_for = limit;
        let (url, request, hello) = (format!("{url}/t/g"), RoomRequest::any(), Hello::new("player"));
        let (client, (peer, hello, _)) =
            tokio::join!(Client::join_with(&url, &request, &hello, &options), admit(&listener, lobby(), 50));
        let mut client = client.unwrap();
        client.next().await.unwrap();
        Self { client, peer, listener, hello }
    }

    /// Lets the client into the room that it dials next.
    async fn arrive(&mut self, welcome: Welcome<'_>) -> (Vec<Update>, String) {
        let (updates, (peer, hello, target)) =
            tokio::join!(until_synced(&mut self.client), admit(&self.listener, welcome, 1));
        (self.peer, self.hello) = (peer, hello);
        (updates, target)
    }

    async fn close(&mut self, close: Close) {
        self.peer.send(close.encode()).await;
    }
}

#[tokio::test]
async fn the_client_follows_with_its_key_and_later_resumes_in_the_new_room() {
    let mut scene = Scene::new().await;
    let key = scene.hello.key;
    scene.peer.frame(101, &[(section::DATA, &[1, 0, 8])]).await;
    scene.client.next().await.unwrap();
    scene.close(moved("arena/caves 17")).await;
    let (updates, target) = scene.arrive(caves()).await;
    let [Update::Removed { deleted: false, .. }, Update::Moved(to), Update::Spawned(PLAYER), _] =
        &updates[..]
    else {
        panic!("{updates:?}")
    };
    assert_eq!((to.close(), &*target, scene.hello.key), (moved("arena/caves 17"), "/t/arena/ws/caves", key));
    let resume = scene.hello.resume.take().unwrap();
    assert_eq!((resume.session.0, resume.life, resume.tick, resume.oldest), (17, 0, 0, 1));
    assert_eq!(resume.receipt, Receipt::default());
    let mirror = scene.client.mirror();
    assert_eq!((mirror.room(), mirror.session().0, mirror.tick()), ("caves", 17, 2));
    assert_eq!(mirror.data("round"), Some(&0u8.into()));

    scene.close(Close::new(CloseCode::RESTARTING, "")).await;
    let (updates, target) = scene.arrive(caves()).await;
    assert!(matches!(updates[..], [Update::Away(_), _, Update::Resumed(_), ..]), "{updates:?}");
    let resume = scene.hello.resume.unwrap();
    assert_eq!((&*target, resume.session.0, resume.life), ("/t/arena/ws/caves", 17, 4));
}

#[tokio::test]
async fn nothing_that_was_meant_for_the_old_room_reaches_the_new_one() {
    let (mut scene, one) = (Scene::new().await, Value::from(1u8));
    let unanswered = scene.client.send("Double", &one).await.unwrap();
    scene.close(moved("caves 17")).await;
    let error = scene.client.call("Double", &one).await.unwrap_err();
    assert!(error.to_string().contains("moved to another room"), "{error}");
    assert!(scene.client.is_moving() && scene.client.is_away());
    for error in [scene.client.send("Double", &one).await.err(), scene.client.send_raw(&[1]).await.err()] {
        assert!(error.unwrap().to_string().contains("between two rooms"));
    }
    scene.client.send("Walk", &one).await.unwrap();
    scene.client.send_raw_on(Lane::Unreliable, &[1]).await.unwrap();
    let (updates, _) = scene.arrive(caves()).await;
    assert!(matches!(updates[0], Update::Answer { sequence, result: Err(_) } if sequence == unanswered));
    scene.client.send("Double", &2u8.into()).await.unwrap();
    let command = scene.peer.command().await;
    assert_eq!((command.sequence, command.generation, command.payload), (1, 1, vec![2]));
}

#[tokio::test]
async fn a_move_may_answer_a_resume_or_another_move_and_outlasts_a_restart() {
    let mut scene = Scene::new().await;
    scene.close(Close::new(CloseCode::TOO_SLOW, "")).await;
    let Scene { client, listener, .. } = &mut scene;
    let server = async {
        assert_eq!(refuse(listener, moved("arena/hall 4")).await, "/t/g/ws/lobby");
        assert_eq!(refuse(listener, Close::new(CloseCode::RESTARTING, "")).await, "/t/arena/ws/hall");
        let (mut hall, _, target) = Peer::accept_with_target(listener).await;
        let sent_at = Instant::now();
        hall.send(moved("caves 17").encode()).await;
        let (peer, _, next) = admit(listener, caves(), 1).await;
        assert!(sent_at.elapsed() >= Duration::from_millis(125));
        assert_eq!([target, next], ["/t/arena/ws/hall", "/t/arena/ws/caves"]);
        peer
    };
    let (updates, _peer) = tokio::join!(until_synced(client), server);
    let [Update::Away(_), Update::Removed { .. }, Update::Moved(to), ..] = &updates[..] else {
        panic!("{updates:?}")
    };
    assert_eq!(*to, Move { game: Some("arena".into()), room: "caves".into(), session: SessionId(17) });
}

#[tokio::test]
async fn a_join_follows_moves_and_reports_only_the_last_room() {
    let ((listener, url), hello) = (listen().await, Hello::new("player"));
    let url = format!("{}/ws/lobby", url.replace("http", "ws"));
    let server = async {
        refuse(&listener, moved("hall 7")).await;
        let (mut hall, _, target) = Peer::accept_with_target(&listener).await;
        assert_eq!(target, "/ws/hall");
        hall.send(Welcome { session: SessionId(7), room: "hall", ..caves() }.encode()).await;
        hall.frame(2, &[(SPAWN.0, &[1, 0, 6, 0, 7, 0, 0])]).await;
        hall.send(moved("caves 17").encode()).await;
        (hall, admit(&listener, caves(), 1).await)
    };
    let (client, _peers) = tokio::join!(Client::connect(&url, &hello), server);
    let updates = client.unwrap().next().await.unwrap();
    assert!(
        matches!(updates[..], [Update::Moved(_), Update::Spawned(PLAYER), Update::Synced]),
        "{updates:?}"
    );
}

#[tokio::test]
async fn a_refusal_or_a_wrong_welcome_in_the_new_room_ends_the_client() {
    for close in [Close::new(CloseCode::GONE, "who?"), moved("nowhere")] {
        let mut scene = Scene::new().await;
        scene.close(moved("caves 17")).await;
        let (outcome, _) = tokio::join!(scene.client.next(), refuse(&scene.listener, close.clone()));
        assert_eq!(outcome.unwrap_err(), ClientError::Closed(close));
    }
    let mut scene = Scene::new().await;
    scene.close(moved("caves 18")).await;
    let server = async { Peer::accept(&scene.listener).await.0.send(caves().encode()).await };
    let error = tokio::join!(scene.client.next(), server).0.unwrap_err();
    assert!(error.to_string().contains("doesn't resume session 18"), "{error}");
}

#[tokio::test]
async fn a_bad_reason_no_key_or_no_time_ends_the_client_as_moved() {
    for (reason, limit_ms) in [("caves", 600_000), ("caves 17", 0), ("caves 17", 1)] {
        let mut scene = Scene::reconnecting_for(Duration::from_millis(limit_ms)).await;
        scene.close(moved(reason)).await;
        assert_eq!(scene.client.next().await.unwrap_err(), ClientError::Closed(moved(reason)));
    }
}

#[tokio::test]
async fn a_bot_counts_a_move_as_a_disconnect() {
    let script = async |peer: &mut Peer| peer.send(moved("caves 17").encode()).await;
    let report = crate::bots::run(1, |_| {}, script).await.unwrap();
    assert_eq!((report.disconnects, report.failure), (1, Some(ClientError::Closed(moved("caves 17")))));
}

#[tokio::test]
async fn an_interpolator_goes_on_at_a_lower_or_higher_tick_and_rate() {
    for (tick, seconds_per_tick) in [(90, 0.25), (2, 0.5), (5000, 0.125)] {
        let (mut scene, mut interpolator, now) =
            (Scene::new().await, Interpolator::default(), Instant::now());
        interpolator.observe(scene.client.mirror(), &[], now);
        assert_eq!(interpolator.advance(now), 98.5);
        scene.close(moved("caves 17")).await;
        let (updates, _) = scene.arrive(Welcome { tick, seconds_per_tick, ..caves() }).await;
        interpolator.observe(scene.client.mirror(), &updates, now);
        assert_eq!(interpolator.advance(now), tick as f64 - 1.5);
        assert_eq!(interpolator.position(PLAYER), Some(vec![1.0, 0.0]));
    }
}

#[tokio::test]
async fn a_predictor_starts_afresh_and_rests_in_a_game_that_lacks_its_input() {
    let (mut scene, mut predictor, input) = (Scene::new().await, Predictor::new("Walk"), Value::from(1u8));
    let steps = |predictor: &Predictor, client: &Client| {
        predictor.predict(client.mirror(), &input, |_| 0, |steps, _, _| *steps += 1)
    };
    predictor.advance(&mut scene.client, 0.75, &input).await.unwrap();
    assert_eq!(steps(&predictor, &scene.client), Some(3));
    scene.close(moved("caves 17")).await;
    scene.arrive(caves()).await;
    assert_eq!(steps(&predictor, &scene.client), Some(0));
    predictor.advance(&mut scene.client, 0.25, &input).await.unwrap();
    assert_eq!(steps(&predictor, &scene.client), Some(1));
    assert!(matches!(scene.peer.receive().await, ClientMessage::Inputs(inputs) if inputs[0].sequence == 1));

    scene.close(moved("caves 17")).await;
    scene.arrive(Welcome { schema: &SCHEMA.replace("Walk", "Swim"), ..caves() }).await;
    predictor.advance(&mut scene.client, 0.25, &input).await.unwrap();
    assert_eq!(steps(&predictor, &scene.client), None);
}
