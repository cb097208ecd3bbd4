//! A new build takes over while people play.

use serde_json::{Value as Json, json};
use tickhost::{RoomConfig, SwapError, SwapOutcome};
use tickhost_client::Update;

use crate::served::{Served, run};
use crate::shop::{self, Flaw, Shop, all, count, ledger, until};
use crate::support::{Play, assert_has, compile, fails, json, module, root, succeeds, wasm};

fn world(play: &Play) -> Json {
    serde_json::to_value(play.room.snapshot().to_json()).unwrap()
}

#[test]
fn the_sdk_carries_a_world_to_a_new_schema() {
    let mut play = Play::new(&module("shop-old"), RoomConfig::default()).joined();
    (0..11).for_each(|_| drop(play.tick(Vec::new())));
    play.room.swap(module("shop-new").game(), false).unwrap();
    assert!(matches!(play.tick(Vec::new())[0], Update::Schema));
    assert!(matches!(play.room.output().swap, Some(SwapOutcome::Done(_))), "{:?}", play.room.output());
    (0..8).for_each(|_| drop(play.tick(Vec::new())));

    let world = world(&play);
    let player = json!({"title": "customer", "inputs": 0, "name": "Player", "level": 3, "at": [0.0, 0.0], "gold": 25, "health": 0.5});
    assert_eq!(all(&world, "Player"), [&player]);
    let label = json!({"size": "Large", "copies": 2, "caption": "tea"});
    let rack =
        json!({"delivered": 24, "label": label, "at": [-5.0, 0.0], "stock": 200, "aisle": 7, "price": 250});
    assert_eq!(all(&world, "Rack"), [&rack]);
    let visitors: Vec<_> = all(&world, "Visitor").into_iter().map(|it| it["name"].clone()).collect();
    assert_eq!(visitors, ["Marley", "Banquo"]);
    assert_eq!(world["data"]["Takings"], json!({"euros": 12, "cents": 34}));
    assert_eq!(world["data"]["Banner"], json!({"lamps": 4, "text": "open"}));
    let ledger = json!({"ticks": 21, "joins": 1, "leaves": 0, "swapped": 1, "recovered": 0, "restored": 0, "handed": 12, "beats": 4});
    assert_eq!(world["data"]["Ledger"], ledger);
    assert!(all(&world, "Crate").iter().all(|it| it["at"][0] == 21.0));
    assert_eq!(play.room.world().entity_count(), play.mirror().entities().len());
}

#[test]
fn a_migration_that_fails_leaves_the_old_game_playing() {
    let priceless = compile(&crate::support::patched("shop-old", "250", "2x0"));
    let mut play = Play::new(&priceless, RoomConfig::default()).joined();
    play.room.swap(module("shop-new").game(), false).unwrap();
    assert!(!play.tick(Vec::new()).iter().any(|update| matches!(update, Update::Schema)));
    let Some(SwapOutcome::Refused(SwapError::Trap(trap))) = &play.room.output().swap else { panic!() };
    assert_has(&trap.message, &["on-migrate", "\"2x0\" is no price"]);
    assert_eq!([&play.data("Ledger")["ticks"], &play.data("Ledger")["recovered"]], [2, 0]);
}

#[tokio::test]
async fn each_input_is_handled_once_through_twenty_swaps_and_a_new_schema() {
    let shop = Shop::open();
    let served = Served::start(shop.run("--watch --tick-rate=100"));
    let (mut client, mut sent, mut answered) = (served.join().await, 0, 0);
    for swap in 1..=21 {
        shop.deploy(&if swap > 10 { shop::new() } else { shop::old(Flaw::None) });
        while ledger(&client)["swapped"] != swap {
            sent += 1;
            client.send("Count", &count(&client, sent)).await.unwrap();
            for update in client.next().await.unwrap() {
                if let Update::Answer { result, .. } = update {
                    answered += 1;
                    assert_eq!(result.unwrap().as_integer(), Some(answered));
                }
            }
        }
    }
    assert_eq!(client.call("Count", &count(&client, sent + 1)).await.unwrap(), (sent + 1).into());
    assert_eq!((client.mirror().generation(), &ledger(&client)["recovered"]), (2, &json!(0)));
}

#[tokio::test]
async fn a_bad_build_is_refused_and_the_players_notice_nothing() {
    let shop = Shop::open();
    let mut served = Served::start(shop.run("--watch"));
    let (mut client, good) = (served.join().await, shop::old(Flaw::None));
    for (build, first, then) in [
        (good[..good.len() / 2].to_vec(), "the old game stays", "cut short"),
        (Vec::new(), "the old game stays", "it is empty"),
        (shop::old(Flaw::Panics), "tick 1 of its rehearsal", "the shop is on fire"),
        (shop::old(Flaw::Hangs), "tick 1 of its rehearsal", "tick_budget"),
        (shop::old(Flaw::RefusesToLoad), "didn't start", "the shop is closed"),
        (std::fs::read(wasm("swarm")).unwrap(), "kind Crate: dropped", "--allow-data-loss"),
    ] {
        shop.deploy(&build);
        assert_has(&served.logs(then), &[first]);
    }
    shop.deploy(&good);
    assert_has(&served.logs("took over"), &["has changed"]);
    let updates = until(&mut client, "swapped", 1).await;
    assert!(!updates.iter().any(|update| matches!(update, Update::Status(_) | Update::Schema)));
    assert_eq!([&ledger(&client)["ticks"], &ledger(&client)["recovered"]], [client.mirror().tick(), 0]);
}

#[tokio::test]
async fn a_build_that_keeps_failing_gives_way_to_the_one_before() {
    let shop = Shop::open();
    let mut served = Served::start(shop.run("--watch --tick-rate=100"));
    let mut client = served.join().await;
    shop.deploy(&shop::old(Flaw::PanicsLater));
    assert_has(
        &served.logs("the one before it is back"),
        &["took over", "the shop is on fire", "common.rs:"],
    );
    until(&mut client, "recovered", 1).await;
    assert_eq!(client.call("Count", &count(&client, 1)).await.unwrap(), 1u32.into());
}

#[tokio::test]
async fn a_game_with_none_before_it_pauses_until_the_next_swap() {
    let shop = Shop::open();
    shop.deploy(&shop::old(Flaw::PanicsInCount));
    let mut served = Served::start(shop.run("--watch --rehearsal-ticks=0 --tick-rate=100"));
    let (mut client, mut culprit) = (served.join().await, served.join().await);
    while culprit
        .call("Count", &count(&culprit, 1))
        .await
        .is_err_and(|error| !error.to_string().contains("3 times"))
    {}

    // The migration rules out the way back.
    shop.deploy(&crate::support::patched("shop-new", "SHOP-MODE:0", "SHOP-MODE:3"));
    served.logs("it is paused");
    shop.deploy(&shop::new());
    let updates = until(&mut client, "swapped", 2).await;
    let statuses =
        updates.iter().filter_map(|it| if let Update::Status(it) = it { Some(it.paused) } else { None });
    let mut statuses: Vec<_> = statuses.collect();
    if let [Update::Status(status), ..] = &client.next().await.unwrap()[..] {
        statuses.push(status.paused);
    }
    assert_eq!(statuses, [true, false]);
    assert_eq!(client.call("Count", &count(&client, 1)).await.unwrap(), 1u32.into());
}

#[tokio::test]
async fn a_project_is_built_again_when_its_source_changes() {
    let project = tempfile::Builder::new().prefix("a project ").tempdir().unwrap();
    let write = |name: &str, text: &str| std::fs::write(project.path().join(name), text).unwrap();
    let sdk = root().join("guest-sdk/rust");
    let manifest = format!(
        "[package]\nname = 'greeter'\nedition = '2024'\n[lib]\npath = 'lib.rs'\ncrate-type = ['cdylib']\n\
         [dependencies]\ntickhost-guest.path = {sdk:?}\n[workspace]"
    );
    write("Cargo.toml", &manifest);
    std::fs::copy(root().join("Cargo.lock"), project.path().join("Cargo.lock")).unwrap();
    let source = |text: &str| {
        format!(
            "use tickhost_guest::prelude::*; #[game] impl Greeter {{ fn on_load(_: &mut World) {{ println!({text}); }} }}"
        )
    };
    write("lib.rs", &source(r#""says {}", include_str!("greeting.txt")"#));
    write("greeting.txt", "hello");

    // It shares what the other games have built.
    let mut command = run(project.path(), "--watch");
    command.env("CARGO_TARGET_DIR", wasm("swarm").ancestors().nth(3).unwrap());
    let mut served = Served::start(command);
    served.logs("says hello");
    write("greeting.txt", "good day");
    served.logs("says good day");
    write("lib.rs", &source("no such thing"));
    assert_has(&served.logs("the old game stays"), &["lib.rs", "didn't build"]);
    write("lib.rs", &source(r#""says goodbye""#));
    served.logs("says goodbye");
}

#[test]
fn check_prints_the_plan_and_fails_on_a_loss() {
    let shop = Shop::open();
    std::fs::write(shop.path("new.wasm"), shop::new()).unwrap();
    let plan = succeeds(&mut shop.command("check new.wasm --from game.wasm"));
    assert_has(
        &plan,
        &["kind Rack: renamed from Shelf", "Player.level: widened from u8 to u32", "Player.hp: goes through"],
    );
    assert_has(&succeeds(&mut shop.command("check game.wasm --from game.wasm")), &["stays as it is"]);

    fails(&mut shop.command("check game.wasm --from new.wasm"), &["would lose data", "--allow-data-loss"]);
    let back = json(&mut shop.command("check game.wasm --from new.wasm --allow-data-loss"));
    assert_eq!(back["loses_data"], true);
    let dropped = json!({"place": "kind Visitor", "what": "dropped", "lossy": true});
    assert!(back["changes"].as_array().unwrap().contains(&dropped), "{back}");
}
