//! What the operator and a tenant do at one host holds on all.

use serde_json::json;
use tickhost_client::{Client, RoomRequest, Transport};

use crate::fleet::{Fleet, game};
use crate::served::{end_of, eventually, refusal};
use crate::shop::{self, Flaw, NOTHING, ledger, until};
use crate::support::{assert_has, fails, succeeds};

async fn join_each(fleet: &Fleet, rooms: &[String]) -> Vec<Client> {
    let mut clients = Vec::new();
    for room in rooms {
        clients.push(fleet.join(0, RoomRequest::named(room), Transport::WebSocket).await);
    }
    clients
}

#[tokio::test]
async fn a_deploy_at_one_host_swaps_the_rooms_of_all_or_of_none() {
    let fleet = Fleet::start("", &shop::old(Flaw::None));
    let rooms = fleet.room_on_each(json!({}));
    let mut clients = join_each(&fleet, &rooms).await;
    let versions = |at: usize| {
        let version =
            |room| fleet[at].get(&format!("/studio/games/game/rooms/{room}"))["version"].as_u64().unwrap();
        rooms.iter().map(version).collect::<Vec<_>>()
    };
    fleet[1].upload("studio", &shop::old(Flaw::Panics));
    fails(&mut fleet[2].command("deploy studio/game --version 2"), &["nothing has changed", "on fire"]);
    assert_eq!(fleet[2].upload("studio", &shop::new()).1, r#"{"version":3}"#);
    fleet[0].call("POST", "/studio/games/game/deploy", json!({"rooms": rooms[1..]}));
    assert_eq!(versions(1), [1, 3, 3]);

    let deployed = fleet[1].call("POST", "/studio/games/game/deploy", json!({}));
    assert!((0..3).all(|at| deployed["rooms"][at]["tick"].is_u64()), "{deployed}");
    assert_eq!((versions(2), versions(0)), (vec![3; 3], vec![3; 3]));
    succeeds(&mut fleet[2].command("rollback studio/game --allow-data-loss"));
    for (client, swaps) in clients.iter_mut().zip([2, 3, 3]) {
        until(client, "swapped", swaps).await;
    }
    let listed = fleet[0].get("/studio/games/game/rooms");
    assert!(
        (0..3).all(|at| listed["rooms"][at]["version"] == 1 && listed["rooms"][at]["pinned"] == false),
        "{listed}"
    );

    clients[2].send("Crash", &NOTHING).await.unwrap();
    assert_eq!(fleet[0].logged("studio", "rolled back")["room"], json!(rooms[2]));
}

#[tokio::test]
async fn a_deploy_whose_question_is_lost_ends_soon_and_still_reaches_every_host() {
    let fleet = Fleet::start("", &shop::old(Flaw::None));
    let rooms = fleet.room_on_each(json!({}));
    let mut clients = join_each(&fleet, &rooms).await;
    fleet.database.sql(
        "ALTER FUNCTION tickhost.announce RENAME TO announce_all;
         CREATE FUNCTION tickhost.announce(messages text[]) RETURNS void LANGUAGE plpgsql AS $$ BEGIN
             PERFORM tickhost.announce_all(array(SELECT it FROM unnest(messages) AS it WHERE it NOT LIKE '%roll_out%'));
         END $$",
    );
    fleet[0].upload("studio", &shop::new());
    let started = std::time::Instant::now();
    let deployed = fleet[0].call("POST", "/studio/games/game/deploy", json!({}));
    assert!(started.elapsed() < crate::served::PATIENCE / 5);
    assert_has(&deployed.to_string(), &["didn't answer"]);
    for client in &mut clients {
        until(client, "swapped", 1).await;
    }
}

#[tokio::test]
async fn a_revoked_token_a_suspension_and_a_deletion_hold_on_every_host() {
    let fleet = Fleet::start("", &shop::old(Flaw::None));
    for at in 0..3 {
        let token = fleet[at].token(json!({"tenant": "studio", "scope": "read"}));
        let statuses = || {
            fleet.hosts.iter().map(|it| it.ask(token["token"].as_str().unwrap(), "GET /v1/tenants", b"").0)
        };
        assert!(statuses().all(|status| status == 200));
        succeeds(fleet[(at + 1) % 3].command("tokens revoke").arg(token["id"].as_str().unwrap()));
        assert!(statuses().all(|status| status == 401));
    }

    let rooms = fleet.room_on_each(json!({}));
    let clients = join_each(&fleet, &rooms).await;
    succeeds(&mut fleet[1].command("tenants suspend studio"));
    assert_eq!(fleet.database.sql("SELECT name FROM tickhost.leases"), "");
    for (mut client, host) in clients.into_iter().zip(&fleet.hosts) {
        assert_has(&end_of(&mut client).await.reason, &["suspended"]);
        assert_has(&refusal(host.join("studio/game/ws").await), &["suspended"]);
    }

    succeeds(&mut fleet[2].command("tenants resume studio"));
    fleet.hosts.iter().for_each(|host| _ = host.get("/studio"));
    let clients = join_each(&fleet, &rooms).await;
    assert!(clients.iter().all(|client| ledger(client)["joins"] == 2));
    succeeds(&mut fleet[0].command("games delete studio/game"));
    for mut client in clients {
        assert_has(&end_of(&mut client).await.reason, &["the game was deleted"]);
    }
    succeeds(&mut fleet[1].command("tenants delete studio"));
    let left = "SELECT room FROM tickhost.saves UNION SELECT name FROM tickhost.leases
                UNION SELECT encode(key, 'escape') FROM tickhost.records WHERE key NOT LIKE 'token/%'";
    assert_eq!(fleet.database.sql(left), "");
    fleet[2].tenant("studio", json!({}), &shop::old(Flaw::None));
    assert_eq!(ledger(&fleet[0].join("studio/game/ws").await.unwrap())["joins"], 1);
}

#[tokio::test]
async fn quotas_count_what_a_tenant_uses_on_all_hosts() {
    let fleet = Fleet::start("", &game("range"));
    let rooms = fleet.room_on_each(json!({}));
    let _clients = join_each(&fleet, &rooms).await;
    let limit = |limits| fleet[0].call("PATCH", "/studio", json!({"limits": limits}));
    limit(json!({"tenant_sessions": "3", "max_rooms": "3"}));
    for (at, host) in fleet.hosts.iter().enumerate() {
        let is_counted = |quotas: &serde_json::Value| {
            ["tenant_sessions", "max_running_rooms", "max_rooms"].iter().all(|name| quotas[name]["used"] == 3)
        };
        eventually(|| is_counted(&host.get("/studio/usage")["quotas"]).then_some(()));
        assert_has(
            &refusal(host.join(&format!("studio/game/ws/{}", rooms[at])).await),
            &["tenant_sessions is 3"],
        );
        fails(&mut host.command("rooms create studio/game/more"), &["max_rooms is 3"]);
    }
    limit(json!({"max_rooms": null, "max_running_rooms": "3"}));
    fails(&mut fleet[1].command("rooms create studio/game/more"), &["max_running_rooms is 3"]);
    let stored = |at: usize| {
        fleet[at].get("/studio/usage")["quotas"]["tenant_storage_bytes"]["used"].as_u64().unwrap()
    };
    assert!(stored(2) > game("range").len() as u64);
    // A room that moves doesn't count twice.
    succeeds(&mut fleet[0].command(&format!("hosts drain {}", fleet.id(1))));
    eventually(|| fleet.holder(&rooms[1]).filter(|&at| at != 1));
}
