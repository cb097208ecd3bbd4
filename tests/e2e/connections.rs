//! WebTransport beside WebSocket, TLS, and play on a bad network.

use std::fs;
use std::time::{Duration, Instant};

use serde_json::json;
use tempfile::TempDir;
use tickhost_client::{
    Client, Conditions, Interpolator, Lane, Options, Predictor, Relay, Transport, Update, Value,
};

use crate::range::{BOTH, hear, join, over, start, tally, until};
use crate::served::{http, run};
use crate::support::{assert_has, fails, json, tickhost, wasm};

async fn echo(client: &mut Client, lane: Lane, text: &str) -> String {
    loop {
        client.send_raw_on(lane, text.as_bytes()).await.unwrap();
        let answer = hear(client, |update| if let Update::Raw(bytes) = update { Some(bytes) } else { None });
        let patience = if lane == Lane::Unreliable { Duration::from_secs(1) } else { Duration::MAX };
        if let Ok(bytes) = tokio::time::timeout(patience, answer).await {
            return String::from_utf8(bytes).unwrap();
        }
    }
}

#[tokio::test]
async fn both_transports_share_a_room_and_carry_every_lane() {
    let served = start("");
    let mut watcher = join(&served.address, &over(Transport::WebSocket)).await.unwrap();
    for (transport, sum) in BOTH.into_iter().zip([3u32, 6]) {
        let mut client = join(&served.address, &over(transport)).await.unwrap();
        assert_eq!((client.transport(), client.mirror().entities().len()), (Some(transport), 3));
        let long = "unordered ".repeat(5000);
        assert_eq!(echo(&mut client, Lane::Ordered, &long[1..]).await, long[1..]);
        assert_eq!(echo(&mut client, Lane::Unordered, &long).await, long);
        assert_eq!(echo(&mut client, Lane::Unreliable, &"u".repeat(1000)).await, "U".repeat(1000));
        let refused = client.send_raw_on(Lane::Unreliable, &[0; 1001]).await.unwrap_err();
        assert_has(&refused.to_string(), &["at most 1000 bytes"]);
        client.call("Add", &1u32.into()).await.unwrap();
        assert_eq!(client.call("AddSoon", &2u32.into()).await.unwrap(), sum.into());

        until(&mut client, |it| it.mirror().checksums() > 5 && it.round_trip().is_some()).await;
        assert!(client.server_time().unwrap() > 0.0);
        client.close().await;
        until(&mut watcher, |it| tally(it)["sum"] == sum && it.mirror().entities().len() == 2).await;
    }
    assert_eq!(tally(&watcher)["endings"], json!([1, 1]));
}

#[tokio::test]
async fn a_client_falls_back_if_udp_is_blocked_or_not_served() {
    let served = start("");
    let (relay, mut options) =
        (Relay::before(&served.address, Conditions::default()).await.unwrap(), Options::default());
    relay.set_blocks_udp(true);
    options.via = Some(relay.address());
    assert_eq!(join(&served.address, &options).await.unwrap().transport(), Some(Transport::WebSocket));

    let served = start("--no-webtransport");
    assert_eq!(http("GET", &format!("http://{}/wt", served.address), &[], &[]), (200, "{}".into()));
    assert_eq!(
        join(&served.address, &Options::default()).await.unwrap().transport(),
        Some(Transport::WebSocket)
    );
    let refused = join(&served.address, &over(Transport::WebTransport)).await.unwrap_err();
    assert_has(&refused.to_string(), &["offers no WebTransport"]);
}

#[tokio::test]
async fn on_a_bad_network_ones_own_moves_show_at_once_and_a_shot_at_what_was_seen_hits() {
    let served = start("--latency=150ms --jitter=20ms --loss=5 --limit=max_rewind=1min");
    for transport in BOTH {
        let mut client = join(&served.address, &over(transport)).await.unwrap();
        let (mut predictor, mut scene, speed) =
            (Predictor::new("Walk"), Interpolator::default(), Value::from(20f32));
        let hare = client.mirror().entities().next().unwrap().id();
        let x = |entity: &tickhost_client::Entity| entity.get("at").unwrap().as_vector().unwrap()[0];
        let walk = |x: &mut f32, speed: &Value, dt| *x += speed.as_float().unwrap() as f32 * dt;

        predictor.advance(&mut client, 0.125, &speed).await.unwrap();
        let predicted = predictor.predict(client.mirror(), &speed, x, walk).unwrap();
        assert!((predicted - 2.5).abs() < 1e-4 && client.mirror().owned().all(|own| x(own) == 0.0));

        let (mut shots, mut hits) = (0, 0);
        while hits < 20 {
            let updates = client.next().await.unwrap();
            scene.observe(client.mirror(), &updates, Instant::now());
            for update in updates {
                if let Update::Answer { result: Ok(Value::List(outcome)), .. } = update {
                    assert_eq!(outcome[1], false.into(), "the hare was still there");
                    (shots, hits) = (shots + 1, hits + u32::from(outcome[0] == true.into()));
                }
            }
            client.set_seen(scene.advance(Instant::now()));
            client.send("Shoot", &scene.position(hare).unwrap()[0].into()).await.unwrap();
            assert!(shots < 400, "{hits} of {shots} shots hit");
        }
        assert!(client.round_trip().is_none_or(|time| time >= Duration::from_millis(150)));
    }
}

#[tokio::test]
async fn a_rewind_past_the_history_is_refused_to_its_sender() {
    let served = start("--limit=max_rewind=100ms");
    let mut client = served.join().await;
    until(&mut client, |it| it.mirror().tick() > 5).await;
    client.set_seen(1.0);
    assert_has(&client.call("Shoot", &0f32.into()).await.unwrap_err().to_string(), &["max_rewind is 100ms"]);
    assert_eq!(client.call("Add", &1u32.into()).await.unwrap(), 1u32.into());
}

#[test]
fn bots_verify_the_arena_over_webtransport_on_a_bad_network() {
    let served = crate::served::Served::start(run(&wasm("arena"), "--limit=tick_budget=1min"));
    let flags = "--clients=4 --seconds=3 --verify --send=Steer --transport=webtransport --latency=50 --jitter=30ms --loss=5%";
    let report = json(tickhost().args(["bots", &served.address]).args(flags.split(' ')));
    assert_eq!([&report["mismatches"], &report["disconnects"], &report["refused_commands"]], [0, 0, 0]);
    fails(
        tickhost().args(["bots", "x", "--clients=1", "--seconds=1", "--loss=100"]),
        &["--loss", "below 100"],
    );
}

#[tokio::test]
async fn tls_comes_from_files_and_follows_them() {
    let folder = TempDir::new().unwrap();
    let [chain, key] = ["chain.pem", "key.pem"].map(|name| folder.path().join(name).display().to_string());
    let [first, second] = [(); 2].map(|()| rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap());
    let trusting = |root: &rcgen::Certificate, transport| {
        let mut options = over(transport);
        options.roots = root.pem().into();
        options
    };
    fs::write(&chain, format!("\u{feff}{}", first.cert.pem().replace('\n', "\r\n"))).unwrap();
    fs::write(&key, second.signing_key.serialize_pem()).unwrap();
    let flags = format!("--tls-cert={chain} --tls-key={key}");
    for (flags, words) in [
        (flags.clone(), "isn't that of the first certificate"),
        (format!("--tls-cert={chain}"), "needs its key"),
        (format!("--tls-cert={chain} --tls-key={chain}"), "has no private key"),
        (format!("--tls-cert={key} --tls-key={key}"), "has no certificate"),
        (format!("--tls-cert={chain} --tls-key={key}.old"), "can't read"),
    ] {
        fails(&mut run(&wasm("range"), &flags), &[".pem", words]);
    }

    fs::write(&key, first.signing_key.serialize_pem()).unwrap();
    let mut served = start(&flags);
    assert!(served.address.starts_with("https://"));
    let mut clients = Vec::new();
    for transport in BOTH {
        clients.push(join(&served.address, &trusting(&first.cert, transport)).await.unwrap());
        assert_has(&join(&served.address, &over(transport)).await.unwrap_err().to_string(), &["TLS failed"]);
    }

    // Between the two files' changes they don't fit, and the old certificate serves on.
    fs::write(&chain, second.cert.pem()).unwrap();
    let (url, old) = (served.address.clone(), trusting(&first.cert, Transport::WebSocket));
    let complaint = tokio::task::spawn_blocking(move || (served.logs("the old certificate stays"), served).1);
    while !complaint.is_finished() {
        join(&url, &old).await.unwrap().close().await;
    }
    let _served = complaint.await.unwrap();
    fs::write(&key, second.signing_key.serialize_pem()).unwrap();
    while join(&url, &trusting(&second.cert, Transport::WebTransport)).await.is_err() {}
    for client in &mut clients {
        client.call("Add", &1u32.into()).await.unwrap();
    }
}
