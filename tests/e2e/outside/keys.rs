use std::sync::Arc;

use rustix::process::Signal;
use tempfile::TempDir;
use tickhost::{Saves, SqliteStore};

use super::{Visitor, bazaar, start, visit};
use crate::served::Served;
use crate::support::{assert_has, json, succeeds, tickhost, wasm};

#[tokio::test]
async fn keys_are_read_listed_and_written_all_or_none() {
    let (served, _folder) = start("--limit=max_store_bytes=1000 --limit=max_request_bytes=2000");
    let mut ada = visit(&served, "main").await;
    let [long, longer] = [1000, 2000].map(|bytes| format!("write a {} -", "x".repeat(bytes)));
    ada.expect(&[
        ("scan   9", "scan: 0"),
        ("write p/b 2 0 p/é 3 0 p/a 1 0 q 4 -", "write: 1"),
        ("write p/a 5 1 p/b 6 0", "write: error 8 the key \"p/b\" has version 1, and not 0"),
        ("get p/a none", "get: 0  p/a=1@1 none=@0"),
        ("scan p/  2", "scan: 1  p/a=1@1 p/b=2@1"),
        ("scan p/ p/b 2", "scan: 0  p/é=3@1"),
        ("write p/a - 1", "write: 2"),
        ("write p/a 7 0", "write: 3"),
        ("write p/a 8 1", "write: error 8"),
        ("write a 1 - a 2 -", "refused 3 the key \"a\" is there twice"),
        ("get \n", "refused 3 a key has 1 to 256 bytes"),
        ("scan p/  101", "refused 3 a request has 1 to 100 keys"),
        (&long, "write: error 4 the store is full: max_store_bytes is 1000"),
        (&longer, "refused 4"),
        ("write profile knight -;get profile", "write: 4"),
    ])
    .await;
    assert_eq!(ada.hear().await, "get: 0  profile=knight@4");
    assert_eq!(Visitor::join(&served.address, "other", "Patient").await.hear().await, "profile knight");
}

#[tokio::test]
async fn the_last_write_of_a_room_that_ends_is_kept() {
    let (served, _folder) = start("--data=data --limit=save_write_gap=600min");
    let mut ada = visit(&served, "main").await;
    assert_eq!(ada.ask("match final").await, "match: 0");
    let mut bo = visit(&served, "final").await;
    assert_eq!(bo.ask("write round 1 -").await, "write: 1");
    bo.say("write winner Bo -;end").await;
    while ada.ask("get winner").await != "get: 0  winner=Bo@2" {}
}

#[tokio::test]
async fn an_answer_that_traps_waits_for_a_mended_game() {
    let (mut served, folder) = start("--data=data --set=fragile=true");
    let mut ada = visit(&served, "main").await;
    ada.say("write a 1 -").await;
    served.logs("it is fragile");
    for _ in 0..10 {
        assert!(ada.ask("audit").await.starts_with("0 0"));
    }
    served.stop();
    let mut served = Served::start(bazaar(&folder, "--data=data"));
    let _ada = visit(&served, "main").await;
    served.logs("write: 1");
}

#[tokio::test]
async fn a_write_in_an_older_save_is_not_made_again() {
    let (served, folder) = start("--data=data --save-interval=600min");
    let mut ada = visit(&served, "main").await;
    ada.expect(&[("write b 0 -", "write: 1"), ("write b 0 -", "write: 2"), ("write a 1 -", "write: 3")])
        .await;
    served.end(Signal::KILL);
    let store = Arc::new(SqliteStore::inspect(folder.path().join("data")).unwrap());
    let saves = Saves::new(store, "main").list().unwrap();
    assert_eq!(saves.iter().map(|save| save.number).collect::<Vec<_>>(), [4, 1]);

    let mut served = Served::start(bazaar(&folder, "--data=data"));
    let mut ada = visit(&served, "main").await;
    served.logs("write: 3");
    ada.say("write a 2 -").await;
    served.logs("write: 4");
    served.stop();
    let mut served = Served::start(bazaar(&folder, "--data=data --restore=4"));
    served.logs("write: error 11");
    assert_eq!(visit(&served, "other").await.ask("get a").await, "get: 0  a=2@4");
}

#[test]
fn a_simulation_has_a_store_and_replays() {
    let folder = TempDir::new().unwrap();
    let sim = || {
        let flags = "--ticks=200 --set=busy=true --dump --record=sim.rec --limit=tick_budget=1min";
        json(tickhost().current_dir(&folder).arg("sim").arg(wasm("bazaar")).args(flags.split(' ')))
    };
    let [first, second] = [sim(), sim()];
    assert_eq!(first["hash"], second["hash"]);
    assert!(first["world"]["data"]["Books"]["moves"].as_u64().unwrap() > 100, "{first}");
    assert_has(&succeeds(tickhost().current_dir(&folder).args(["replay", "sim.rec"])), &["200"]);
}

#[tokio::test]
async fn after_fifty_kills_each_item_exists_exactly_once() {
    let (served, folder) = start("--data=data");
    assert_eq!(visit(&served, "main").await.ask("create annex").await, "create: 0");
    served.stop();
    for round in 0..50 {
        let mut served =
            Served::start(bazaar(&folder, "--data=data --set=busy=true --tick-rate=200 --log=debug"));
        let _ada = visit(&served, ["main", "annex"][round % 2]).await;
        (0..4 + round % 11).for_each(|_| drop(served.logs(" has tick ")));
        // Not a wait: it spreads the kills over a save's transaction.
        std::thread::sleep(std::time::Duration::from_micros(round as u64 * 170));
        served.end(Signal::KILL);
    }

    let served = Served::start(bazaar(&folder, "--data=data"));
    crate::visitor::audit([visit(&served, "main").await, visit(&served, "annex").await], 50).await;
}

#[tokio::test]
async fn a_room_that_ends_before_a_read_is_answered_says_so() {
    let (mut served, _folder) = start("");
    visit(&served, "main").await.say("get total;end").await;
    assert_has(&served.logs("of its reads of the store"), &["closes while 1 of"]);
}
