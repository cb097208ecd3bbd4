//! Rooms leave a host while people play.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use serde_json::json;
use tickhost_client::{Client, RoomRequest, Transport, Update};

use crate::fleet::{Fleet, game, listed};
use crate::range::{BOTH, hear, until};
use crate::served::{eventually, http};
use crate::shop::{self, Flaw, ledger};
use crate::support::{fails, succeeds};

/// Adds one in each tick until it is told to stop, and then waits for all answers. Gives those, and its resumes.
async fn keep_adding(mut client: Client, stop: Arc<AtomicBool>) -> (Vec<u64>, usize) {
    let (mut sent, mut sums, mut resumes, session) = (0, Vec::new(), 0, client.mirror().session());
    while !stop.load(SeqCst) || sums.len() < sent || client.is_away() {
        if !stop.load(SeqCst) && sent < sums.len() + 50 {
            client.send("Add", &1u32.into()).await.unwrap();
            sent += 1;
        }
        for update in client.next().await.unwrap() {
            match update {
                Update::Answer { result, .. } => {
                    sums.push(tickhost::schema::Type::U32.to_json(&result.unwrap()).as_u64().unwrap())
                }
                Update::Resumed(resumed) => {
                    assert!(!resumed.went_back);
                    resumes += 1;
                }
                _ => {}
            }
        }
    }
    assert_eq!(client.mirror().session(), session);
    (sums, resumes)
}

#[tokio::test(flavor = "multi_thread")]
async fn a_room_that_is_drained_twice_answers_each_command_exactly_once() {
    let (mut fleet, stop) = (Fleet::start("", &game("range")), Arc::new(AtomicBool::new(false)));
    fleet[0].call("PUT", "/studio/games/game/rooms/match", json!({"temporary": true}));
    let mut bots = tokio::task::JoinSet::new();
    for number in 0..12 {
        bots.spawn(keep_adding(
            fleet.join(number % 3, RoomRequest::named("match"), BOTH[number % 2]).await,
            stop.clone(),
        ));
    }
    let mut watcher = fleet.join(0, RoomRequest::named("match"), Transport::WebSocket).await;
    let mut await_backs =
        async |count: u64| until(&mut watcher, |it| crate::range::tally(it)["backs"] == count).await;

    let first = fleet.holder("match").unwrap();
    let (asked, id) = (&fleet[(first + 1) % 3], fleet.id(first));
    assert_eq!(succeeds(&mut asked.command(&format!("hosts drain {id}"))), "1 rooms have moved\n");
    await_backs(13).await;
    let state = listed(asked).into_iter().find(|host| host["id"] == id).unwrap();
    assert_eq!((&state["state"], &state["rooms"]), (&json!("draining"), &json!(0)));
    assert_eq!((fleet[first].page("readyz").0, fleet[first].page("healthz").0), (503, 200));

    let second = fleet.holder("match").unwrap();
    assert_ne!(first, second);
    succeeds(&mut asked.command(&format!("hosts resume {id}")));
    assert_eq!(http("GET", &format!("{}/readyz", fleet[first].admin), &[], &[]).0, 200);
    fleet.hosts.remove(second).served.stop();
    await_backs(26).await;

    stop.store(true, SeqCst);
    let (sums, resumes): (Vec<_>, Vec<_>) = bots.join_all().await.into_iter().unzip();
    let mut sums = sums.concat();
    sums.sort_unstable();
    assert!(sums.iter().copied().eq(1..=sums.len() as u64), "{sums:?}");
    assert_eq!(watcher.call("Add", &0u32.into()).await.unwrap(), (sums.len() as u32).into());
    assert_eq!((resumes, listed(&fleet[0]).len()), (vec![2; 12], 2));
    fleet.check_saves();
}

#[tokio::test]
async fn a_room_moves_with_what_no_save_keeps_and_stays_if_nobody_has_capacity() {
    let mut fleet = Fleet::of_one("--capacity=1", &shop::old(Flaw::None));
    let mut client = fleet.join(0, RoomRequest::any(), Transport::WebSocket).await;
    let before = client.mirror().entities().count();
    assert!(
        client.mirror().entities().any(|entity| entity.kind().name == "Spark"),
        "no save keeps this kind"
    );
    fleet.add("--capacity=1");
    succeeds(&mut fleet[0].command("rooms create studio/game/other"));
    eventually(|| listed(&fleet[0]).iter().all(|host| host["rooms"] == 1).then_some(()));
    let drain = format!("hosts drain {}", fleet.id(0));
    fails(&mut fleet[1].command(&drain), &["no other host has capacity", "studio/game/main"]);

    fleet.add("");
    succeeds(&mut fleet[1].command(&drain));
    shop::until(&mut client, "swapped", 1).await;
    until(&mut client, |it| it.mirror().is_synced()).await;
    assert_eq!((client.mirror().entities().count(), &ledger(&client)["restored"]), (before, &json!(0)));
    assert_eq!(fleet.holder("main"), Some(2));
}

#[tokio::test]
async fn the_last_host_leaves_its_rooms_to_the_next_that_starts() {
    let mut fleet = Fleet::of_one("", &game("range"));
    let (mut client, address) =
        (fleet.join(0, RoomRequest::any(), BOTH[1]).await, fleet[0].served.address.clone());
    client.call("Add", &5u32.into()).await.unwrap();
    fleet.hosts.remove(0).served.stop();
    eventually(|| std::net::TcpListener::bind(&address).ok());
    fleet.add(&format!("--addr={address}"));
    assert!(
        !hear(&mut client, |it| if let Update::Resumed(it) = it { Some(it) } else { None }).await.went_back
    );
    assert_eq!(client.call("Add", &1u32.into()).await.unwrap(), 6u32.into());
}

#[tokio::test(flavor = "multi_thread")]
async fn a_session_waits_while_the_next_host_is_full_and_then_fails_to_read_its_room() {
    let mut fleet = Fleet::of_one("--capacity=1", &game("range"));
    fleet[0].call("PUT", "/studio/games/game/rooms/main", json!({}));
    let await_full =
        |fleet: &Fleet| eventually(|| listed(&fleet[0]).iter().all(|it| it["rooms"] == 1).then_some(()));
    await_full(&fleet);
    fleet.add("--capacity=1");
    fleet[1].call("PUT", "/studio/games/game/rooms/other", json!({}));
    await_full(&fleet);
    let mut client = fleet.join(1, RoomRequest::any(), Transport::WebSocket).await;
    client.call("Add", &5u32.into()).await.unwrap();
    fleet.hosts.remove(0).served.stop();
    hear(&mut client, |it| matches!(it, Update::Away(_)).then_some(())).await;
    // Meanwhile the client asks the host that is full.
    tokio::time::sleep(std::time::Duration::from_secs(2)).await;

    fleet.database.sql(
        "ALTER TABLE tickhost.rooms RENAME TO kept;
         CREATE VIEW tickhost.rooms AS SELECT name, next_entity / 0 AS next_entity, next_session FROM tickhost.kept",
    );
    fleet[0].call("DELETE", "/studio/games/game/rooms/other", json!({}));
    fleet[0].logged("studio", "the room didn't open");
    fleet.database.sql("DROP VIEW tickhost.rooms; ALTER TABLE tickhost.kept RENAME TO rooms");
    assert_eq!(client.call("Add", &1u32.into()).await.unwrap(), 6u32.into());
}
