//! A host that dies, one that stalls, and a database that goes away.

use std::time::Duration;

use rustix::process::Signal;
use serde_json::json;
use tickhost_client::{Client, CloseCode, Hello, RoomRequest, Transport, Update};

use crate::fleet::{Fleet, game, listed};
use crate::range::{hear, over, tally};
use crate::served::{end_of, eventually, http};
use crate::support::{assert_has, fails};

/// The first host has the room `main` and a short lease. The player came in by the second.
async fn start(flags: &str) -> (Fleet, Client) {
    let mut fleet = Fleet::of_one(&format!("--lease=3s {flags}"), &game("range"));
    eventually(|| {
        (fleet[0].ask(&fleet[0].operator, "PUT /v1/tenants/studio/games/game/rooms/main", b"").0 == 200)
            .then_some(())
    });
    // The others' leases can't lapse, so only one host's rooms ever stand still.
    (0..2).for_each(|_| fleet.add(flags));
    let client = fleet.join(1, RoomRequest::any(), Transport::WebSocket).await;
    (fleet, client)
}

async fn add(client: &mut Client, amount: u32) -> u64 {
    let sum = client.call("Add", &amount.into()).await.unwrap();
    tickhost::schema::Type::U32.to_json(&sum).as_u64().unwrap()
}

#[tokio::test]
async fn the_rooms_of_a_killed_host_come_back_from_their_last_save() {
    let (mut fleet, mut client) = start("--limit=save_interval=300ms").await;
    assert_eq!(add(&mut client, 5).await, 5);
    fleet.await_save("main", client.mirror().tick());
    assert_eq!(add(&mut client, 1).await, 6);
    let at = fleet.holder("main").unwrap();
    fleet.hosts.remove(at).served.end(Signal::KILL);

    // One who comes meanwhile waits for the room.
    let newcomer = fleet.join(1, RoomRequest::any(), Transport::WebSocket).await;
    assert!(tally(&newcomer)["sum"].as_u64() >= Some(5));
    assert!(
        hear(&mut client, |it| if let Update::Resumed(it) = it { Some(it) } else { None }).await.restored
    );
    assert_eq!(add(&mut client, 1).await, 7);
    assert_eq!(listed(&fleet[0]).len(), 2);
    fleet.check_saves();
}

#[tokio::test]
async fn a_host_that_stalls_past_its_lease_neither_saves_nor_serves_again() {
    let (mut fleet, mut client) = start("--limit=save_interval=300ms").await;
    let mut stranded = fleet[0].join("studio/game/ws").await.unwrap();
    assert_eq!(add(&mut client, 5).await, 5);
    fleet.await_save("main", client.mirror().tick());
    fleet[0].served.signal(Signal::STOP);
    let last_tick: u64 = eventually(|| {
        let tick = "SELECT max(tick) FROM audit WHERE token = (SELECT min(token) FROM audit)";
        fleet.holder("main").filter(|&at| at != 0).map(|_| fleet.database.sql(tick).parse().unwrap())
    });
    stranded.send("Add", &1000u32.into()).await.unwrap();
    assert_eq!(add(&mut client, 1).await, 6);

    fleet[0].served.signal(Signal::CONT);
    assert_eq!(end_of(&mut stranded).await.code, CloseCode::RESTARTING);
    assert_eq!(tally(&stranded)["sum"], 5);
    fleet.hosts[0].served.logs("silent for its whole lease");
    let newest = "SELECT max(tick) FROM audit WHERE token = (SELECT min(token) FROM audit)";
    assert_eq!(fleet.database.sql(newest), last_tick.to_string());
    // It is a host again, and sends players on.
    assert_eq!(add(&mut fleet.join(0, RoomRequest::any(), Transport::WebSocket).await, 1).await, 7);
    assert_eq!(listed(&fleet[1]).len(), 3);
    fleet.check_saves();
}

#[tokio::test]
async fn a_host_that_wrongly_trusts_its_lease_is_stopped_by_its_token() {
    let mut fleet = Fleet::of_one("--limit=save_interval=300ms", &game("range"));
    let mut client = fleet[0].join("studio/game/ws").await.unwrap();
    // What another host's claim does, which this one has no way of knowing.
    let last = fleet.database.sql(
        "SELECT tickhost.hold('studio/game/main', true); UPDATE tickhost.leases SET token = token + 1;
         SELECT count(*) FROM audit",
    );
    assert_has(&end_of(&mut client).await.reason, &["another host"]);
    fleet.hosts[0].served.logs("the world wasn't saved");
    assert_eq!(fleet.database.sql("SELECT count(*) FROM audit"), last.trim());
}

#[tokio::test]
async fn without_the_database_rooms_play_on_then_stand_still_and_lose_nothing() {
    let (mut fleet, mut client) = start("--limit=save_interval=10min").await;
    let rooms = fleet.room_on_each(json!({}));
    let mut unhurried = fleet.join(1, RoomRequest::named(&rooms[1]), Transport::WebSocket).await;
    assert_eq!(add(&mut client, 5).await, 5);
    let leases = "SELECT name, host, token FROM tickhost.leases ORDER BY name";
    let before = fleet.database.sql(leases);
    fleet.database.stop();

    let status =
        hear(&mut client, |it| if let Update::Status(status) = it { Some(status) } else { None }).await;
    assert!(status.paused && status.reason.contains("database"), "{status:?}");
    assert_eq!((fleet[0].page("readyz").0, fleet[0].page("healthz").0), (503, 200));
    assert_eq!(add(&mut unhurried, 2).await, 2);
    fails(&mut fleet[1].command("tenants list"), &["can't reach its database"]);
    let metrics = http(
        "GET",
        &format!("{}/metrics", fleet[0].admin),
        &[("authorization", &format!("Bearer {}", fleet[0].operator))],
        &[],
    );
    assert_has(&metrics.1, &["tickhost_host_has_lease{} 0"]);

    client.send("Add", &1u32.into()).await.unwrap();
    fleet.database.start_again();
    assert_eq!(add(&mut client, 1).await, 7);
    fleet.await_save("main", 1);
    fleet.hosts.iter().for_each(|host| assert_eq!(listed(host).len(), 3));
    assert_eq!(fleet.database.sql(leases), before);
    fleet.check_saves();
}

#[tokio::test(flavor = "multi_thread")]
async fn a_session_outlasts_an_outage_that_is_longer_than_its_client_reconnects() {
    let (mut fleet, _) = start("").await;
    let (mut options, hello) = (over(Transport::WebSocket), Hello::new("Player"));
    options.reconnect_for = Duration::from_secs(8);
    let mut client = Client::join_with(&fleet.url(1), &RoomRequest::any(), &hello, &options).await.unwrap();
    assert_eq!(add(&mut client, 5).await, 5);
    fleet.database.stop();
    hear(&mut client, |it| matches!(it, Update::Away(_)).then_some(())).await;
    tokio::time::sleep(options.reconnect_for + Duration::from_secs(2)).await;
    fleet.database.start_again();
    assert_eq!(add(&mut client, 1).await, 6);
}

#[test]
fn a_host_that_is_stopped_without_its_database_says_what_it_loses() {
    let mut fleet = Fleet::of_one("--drain-timeout=1s", &game("range"));
    fleet[0].call("PUT", "/studio/games/game/rooms/main", json!({}));
    fleet.database.stop();
    let (succeeded, log) = fleet.hosts.remove(0).served.end(Signal::TERM);
    assert!(!succeeded);
    assert_has(&log, &["0 rooms are handed over, and 1 are not", "earlier world"]);
}
