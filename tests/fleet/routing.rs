//! Any host leads to the one that has the room.

use std::collections::BTreeSet;

use serde_json::{Value as Json, json};
use tickhost_client::{ClientError, CloseCode, Create, Hello, RoomRequest, Transport};

use crate::fleet::{Fleet, game};
use crate::range::BOTH;
use crate::served::{end_of, eventually, http, join, refusal};
use crate::support::{assert_has, fails, patched, succeeds};
use crate::tokens::{token, write_keys};

fn named(room: &str) -> RoomRequest {
    RoomRequest::named(room).create(Create::IfNeeded)
}

#[tokio::test]
async fn players_who_ask_different_hosts_at_once_meet_in_one_room() {
    let fleet = Fleet::start("", &game("range"));
    let ask = |n: usize| fleet.join(n % 3, RoomRequest::any(), BOTH[n % 2]);
    let mut clients: [_; 6] = tokio::join!(ask(0), ask(1), ask(2), ask(3), ask(4), ask(5)).into();
    for (sum, client) in (1u32..).zip(&mut clients) {
        assert_eq!(client.call("Add", &1u32.into()).await.unwrap(), sum.into());
    }
    let holder = fleet.id(fleet.holder("main").unwrap());
    for host in &fleet.hosts {
        let room = host.get("/studio/games/game/rooms/main");
        assert_eq!((&room["host"], &room["players"]), (&json!(holder), &json!(6)));
        assert!(room["world"]["tick"].as_u64() > Some(0));
    }
    fleet.check_saves();
}

#[tokio::test]
async fn rooms_go_where_there_is_capacity_until_there_is_none() {
    let (fleet, mut clients) = (Fleet::start("--capacity=2", &game("lobby")), Vec::new());
    for number in 0..6 {
        clients.push(fleet.join(0, named(&format!("r{number}")), Transport::WebSocket).await);
    }
    let mut holders: Vec<_> = (0..6).map(|number| fleet.holder(&format!("r{number}")).unwrap()).collect();
    holders.sort_unstable();
    assert_eq!(holders, [0, 0, 1, 1, 2, 2]);
    assert_has(
        &refusal(fleet[1].join("studio/game/ws/r6?create=if-needed").await),
        &["full", "capacity is 2"],
    );
    assert_has(&refusal(fleet[1].join("studio/game/ws/r7").await), &["no such room"]);
    assert_has(&refusal(fleet[2].join("studio/game/ws/r0?create=always").await), &["already"]);
}

#[tokio::test]
async fn a_match_fills_from_every_host_and_an_empty_one_leaves_nothing() {
    let (fleet, mut clients) = (Fleet::start("--limit=empty_timeout=2s", &game("lobby")), Vec::new());
    let players = |at: usize| {
        let list: Json = serde_json::from_str(&fleet[at].page("studio/game/rooms").1).unwrap();
        list["rooms"]
            .as_array()
            .unwrap()
            .iter()
            .map(|room| room["players"].as_u64().unwrap())
            .collect::<Vec<_>>()
    };
    for number in 0..10 {
        // Another host's list is a moment behind.
        eventually(|| (players(number % 3).iter().sum::<u64>() == number as u64).then_some(()));
        clients.push(fleet.join(number % 3, RoomRequest::any(), Transport::WebSocket).await);
    }
    assert_eq!(clients.iter().map(|client| client.mirror().room()).collect::<BTreeSet<_>>().len(), 3);
    (0..3).for_each(|at| eventually(|| (players(at) == [4, 4, 2]).then_some(())));

    for client in clients {
        client.close().await;
    }
    let left = "SELECT room FROM tickhost.saves UNION SELECT name FROM tickhost.leases
                UNION SELECT encode(key, 'escape') FROM tickhost.records WHERE key LIKE 'room/%'";
    eventually(|| fleet.database.sql(left).is_empty().then_some(()));
}

#[tokio::test]
async fn a_user_has_one_seat_in_the_whole_fleet() {
    let fleet = Fleet::start("", &game("lobby"));
    write_keys(&fleet[0].folder);
    succeeds(&mut fleet[0].command("games set studio/game --jwks keys.json"));
    fleet.hosts.iter().for_each(|host| _ = host.get("/studio"));
    let (rooms, hello) =
        (fleet.room_on_each(json!({})), Hello::new("Ada").with_token(token("ada", json!({}))));
    let log_in = async |at: usize| join(&fleet.url(0), &RoomRequest::named(&rooms[at]), &hello).await;
    let (mut first, second) = (log_in(1).await.unwrap(), log_in(2).await.unwrap());
    assert_eq!(end_of(&mut first).await.code, CloseCode::REPLACED);

    fleet[0].upload("studio", &patched("lobby", "LOBBY-MODE:0", "LOBBY-MODE:3"));
    fleet[0].call("POST", "/studio/games/game/deploy", json!({}));
    assert_has(&refusal(log_in(1).await), &["already playing"]);
    second.close().await;
    while let Err(ClientError::Closed(close)) = log_in(0).await {
        assert_eq!(close.code, CloseCode::DENIED);
    }
}

#[test]
fn with_a_domain_a_hosts_own_name_takes_connections_and_has_no_pages() {
    let fleet = Fleet::of_one("--domain=games.test", &game("lobby"));
    let get =
        |path: &str, origin| http("GET", &format!("{}{path}", fleet.url(0)), &[("origin", origin)], &[]).0;
    // 400 says that all is well but that it isn't a WebSocket's handshake.
    let origins =
        ["https://studio.games.test", "http://studio.games.test:81", "https://other.games.test", "null"];
    assert_eq!(origins.map(|origin| get("ws/den", origin)), [400, 400, 403, 403]);
    assert_eq!(["", "rooms", "tickhost/index.js"].map(|path| get(path, origins[0])), [404; 3]);
    fails(&mut fleet[0].command(&format!("hosts drain {}", fleet.id(0))), &["no other host is open"]);
}
