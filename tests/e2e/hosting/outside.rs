//! Keys, services and letters, between games and tenants.

use serde_json::json;

use super::Hosted;
use crate::outside::service::Service;
use crate::support::{assert_has, fails, succeeds, wasm};
use crate::visitor::Visitor;

async fn visit(hosted: &Hosted, game: &str) -> Visitor {
    Visitor::join(&format!("ws://{}/{game}/ws", hosted.served.address), "main", "Ada").await
}

fn start() -> Hosted {
    let (hosted, bazaar) =
        (Hosted::start("--limit=save_write_gap=1ms"), std::fs::read(wasm("bazaar")).unwrap());
    ["studio", "nosy"].into_iter().for_each(|tenant| hosted.tenant(tenant, json!({}), &bazaar));
    hosted
}

#[tokio::test]
async fn no_tenant_reaches_anothers_keys_rooms_or_services() {
    let (hosted, service) = (start(), Service::start());
    std::fs::write(hosted.path("services.toml"), service.toml()).unwrap();
    let shown =
        succeeds(hosted.command("tenants set studio --services services.toml").env("SHOP_TOKEN", "sesame"));
    assert!(shown.contains("shop") && !hosted.get("/studio").to_string().contains("sesame"), "{shown}");
    succeeds(hosted.command("deploy").arg(wasm("bazaar")).arg("studio/sequel"));
    let hosted = hosted.restart();

    let (mut ada, mut eve) = (visit(&hosted, "studio/game").await, visit(&hosted, "nosy/game").await);
    ada.expect(&[
        ("write gold 5 -", "write: 1"),
        ("create vault", "create: 0"),
        ("call shop /x", "call: 200"),
        ("subscribe chat", "subscribed"),
    ])
    .await;
    assert_has(&service.next_request(), &["bearer sesame"]);
    eve.expect(&[
        ("publish chat psst;scan   100", "scan: 0"),
        ("get gold ../../studio/game/gold", "get: 0  gold=@0 ../../studio/game/gold=@0"),
        ("call shop /x", "call: error 1 there is no service shop; the operator has named none"),
        ("send vault hi", "send: error 1 there is no such room"),
        ("send sequel/main hi", "send: error 1 there is no such game"),
        ("send studio/game/main hi", "refused 3"),
    ])
    .await;

    assert_eq!(ada.ask("move sequel/main gold").await, "move: 1");
    assert_eq!(ada.hear().await, "Ada brings gold");
    ada.expect(&[("get gold", "get: 0  gold=@0"), ("send game/vault hi", "send: 0")]).await;
    hosted.logged("studio", "sequel/main says hi");
    hosted.call("DELETE", "/studio/games/game/rooms/vault", json!({}));
    succeeds(&mut hosted.command("tenants set studio --remove-service shop"));
    ada.expect(&[("send game/vault hi", "send: error 1"), ("call shop /x", "call: error 1")]).await;
}

#[tokio::test]
async fn a_backend_writes_to_a_room_and_the_operator_reads_and_deletes_keys() {
    let hosted = start();
    let mut ada = visit(&hosted, "studio/game").await;
    ada.ask("create vault").await;
    for (page, word) in ["a", "b"].into_iter().enumerate() {
        let changes: String = (0..70).map(|n| format!(" {word}/{n} {n} -")).collect();
        assert_eq!(ada.ask(&format!("write{changes}")).await, format!("write: {}", page + 1));
    }
    let hosted = hosted.restart();

    let write = |room: &str, body: serde_json::Value| {
        let route = format!("POST /v1/tenants/studio/games/game/rooms/{room}/letters");
        hosted.ask(&hosted.operator, &route, body.to_string().as_bytes())
    };
    assert_eq!(write("vault", json!({"name": "Note", "payload": "hi"})), (200, r#"{"reply":"HI"}"#.into()));
    for (room, name, payload, status, words) in [
        ("vault", "Note", json!("no"), 422, "no thanks"),
        ("vault", "Note", json!(5), 400, "Note: "),
        ("vault", "Memo", json!("hi"), 400, "it has Note, Item"),
        ("vault", "Note", json!("panic"), 503, "the game failed"),
        ("cellar", "Note", json!("hi"), 404, "no such room"),
    ] {
        let answer = write(room, json!({"name": name, "payload": payload}));
        assert!(answer.0 == status && answer.1.contains(words), "{answer:?}");
    }

    let count =
        |words| succeeds(&mut hosted.command(words)).lines().filter(|line| line.contains('/')).count();
    assert_eq!(
        [count("keys list studio/game"), count("keys list studio/game b/"), count("keys list nosy/game")],
        [140, 70, 0]
    );
    assert_eq!(succeeds(&mut hosted.command("keys get studio/game a/7")), "7\n");
    succeeds(&mut hosted.command("keys delete studio/game a/7"));
    fails(&mut hosted.command("keys get studio/game a/7"), &["no such key"]);
    succeeds(&mut hosted.command("games delete studio/game"));
    succeeds(hosted.command("deploy").arg(wasm("bazaar")).arg("studio/game"));
    assert_eq!(count("keys list studio/game"), 0);
}
