use serde_json::json;
use tickhost::{SqliteStore, Store};
use tickhost_client::{CloseCode, Hello};

use super::{Visitor, bazaar, start, visit};
use crate::served::{Served, end_of, eventually, http};
use crate::tokens::{token, write_keys};

#[tokio::test]
async fn a_letter_is_taken_or_comes_back() {
    let (served, _folder) = start("--data=data --limit=empty_timeout=1ms");
    let mut ada = visit(&served, "main").await;
    ada.expect(&[
        ("send annex hi", "send: error 1 there is no such room"),
        ("create annex", "create: 0"),
        ("create annex", "create: error 8"),
        ("send a/b/c hi", "refused 3 an address is"),
        ("send other/annex hi", "send: error 1 this server runs one game"),
    ])
    .await;
    // Nobody is there, so it is unloaded and woken again and again.
    for _ in 0..5 {
        assert_eq!(ada.ask("send annex hi").await, "send: 0 \"HI\"");
    }
    assert!(!http("GET", &format!("http://{}/rooms", served.address), &[], &[]).1.contains("annex"));

    let mut bo = visit(&served, "annex").await;
    ada.expect(&[("send annex no", "send: error 100 no thanks"), ("send annex panic", "send: error 7")])
        .await;
    ada.say("send annex one;send annex two").await;
    assert_eq!([bo.hear().await, bo.hear().await], ["main says one", "main says two"]);
}

#[tokio::test]
async fn a_topic_reaches_the_rooms_that_subscribe() {
    let (served, _folder) = start("");
    let mut rooms = [visit(&served, "a").await, visit(&served, "b").await, visit(&served, "c").await];
    for (room, topic) in rooms.iter_mut().zip(["chat", "chat", "news"]) {
        room.ask(&format!("subscribe {topic}")).await;
    }
    assert_eq!(rooms[0].ask("publish chat hello;publish news extra").await, "a says hello");
    assert_eq!([rooms[1].hear().await, rooms[2].hear().await], ["a says hello", "a says extra"]);
}

#[tokio::test]
async fn a_client_follows_a_move_and_stays_after_one_that_fails() {
    let (served, _folder) = start("--data=data");
    let (mut ada, mut guard) = (visit(&served, "main").await, visit(&served, "keep").await);
    guard.ask("lock").await;
    ada.expect(&[
        ("move nowhere gold", "move: error 1 there is no such room"),
        ("move keep gold", "move: error 4 the room is locked"),
        ("match arena", "match: 0"),
        ("move arena no", "move: error 5 not you"),
        ("move arena gold;move arena gold", "refused 8"),
    ])
    .await;
    assert_eq!(ada.client.mirror().room(), "main");
    assert_eq!([ada.hear().await, ada.hear().await], ["move: 2", "Ada brings gold"]);
    assert_eq!((ada.client.mirror().room(), ada.client.mirror().session().0), ("arena", 2));
    ada.ask("move main silver").await;
    assert_eq!((&*ada.hear().await, ada.client.mirror().room()), ("Ada brings silver", "main"));
    let rooms = || http("GET", &format!("http://{}/rooms", served.address), &[], &[]).1;
    eventually(|| (rooms().matches("\"players\":1").count() == 2).then_some(()));
}

#[tokio::test]
async fn mail_has_a_quota_and_none_is_left_for_a_room_that_has_ended() {
    let (served, folder) = start("--data=data --limit=max_mail_bytes=150000");
    let (mut ada, mut bo) = (visit(&served, "main").await, visit(&served, "annex").await);
    let mut told = [bo.ask("send main a;send main b;send main c").await, bo.hear().await, bo.hear().await];
    told.sort();
    let full = "send: error 4 too many letters wait: max_mail_bytes is 150000";
    assert_eq!(told, ["send: 0 \"A\"", "send: 0 \"B\"", full]);
    bo.say("send main last;end").await;
    while ada.hear().await != "annex says last" {}
    served.stop();
    let store = SqliteStore::inspect(folder.path().join("data")).unwrap();
    assert_eq!(store.records("own-mail/").unwrap(), []);
}

#[tokio::test]
async fn a_user_who_moves_stays_that_user_and_keeps_one_seat() {
    let folder = tempfile::TempDir::new().unwrap();
    write_keys(&folder);
    let served = Served::start(bazaar(&folder, "--jwks=keys.json"));
    let log_in =
        |room| Visitor::greet(&served.address, room, Hello::new("Ada").with_token(token("ada", json!({}))));
    let mut ada = log_in("main").await;
    ada.expect(&[
        ("create annex", "create: 0"),
        ("move annex no", "move: error 5"),
        ("move annex hi", "move: 2"),
    ])
    .await;
    assert_eq!(ada.hear().await, "Ada brings hi");
    assert_eq!(ada.ask("whoami").await, "Some(\"ada\")");
    let _again = log_in("main").await;
    assert_eq!(end_of(&mut ada.client).await.code, CloseCode::REPLACED);
}
