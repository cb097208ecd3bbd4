//! `--record` and `replay`.

use std::fs;
use std::time::Duration;

use rustix::process::Signal;
use serde_json::{Value as Json, json};
use tickhost::schema::{EntityId, SessionId, Value};
use tickhost::wire::{Command, Hello};
use tickhost::{Event, Room, RoomConfig, SwapOutcome};

use crate::served::Served;
use crate::shop::{self, Flaw, NOTHING, Shop, all, count, until};
use crate::support::{assert_has, compile, fails, json, module, patched, sandbox, wasm};

/// A module with next to no budget traps whenever the clock happens to catch it, which no replay could repeat
/// by itself.
fn fight_and_replay(game: &str, renamed: [&str; 2], steer: impl Fn(f32) -> Value) {
    let hasty = sandbox(|config| config.tick_budget = Duration::from_nanos(1)).load_file(wasm(game)).unwrap();
    let builds = [hasty, compile(&patched(game, renamed[0], renamed[1]))];
    let mut config = RoomConfig::default();
    config.record = true;
    let mut room = Room::new(module(game).game(), config).unwrap();
    room.tick((1..=4).map(|id| Event::Connect(SessionId(id), Hello::new("Bot").into())).collect());

    let (mut traps, mut swaps, mut schemas) = (0, 0, 1);
    while room.world().tick() < 400 || traps == 0 {
        let (tick, schema) = (room.world().tick(), room.world().schema().clone());
        assert!(tick < 100_000, "nothing trapped");
        if tick % 50 == 0 || tick % 50 == 45 {
            room.swap(builds[usize::from(tick % 50 == 0)].game(), false).unwrap();
        }
        let command = schema.command_id("Steer").unwrap();
        let events = (1..=4).map(|id| {
            let payload =
                schema.command(command).unwrap().ty.encoded(&steer((tick * id) as f32 / 20.0)).unwrap();
            let command = Command {
                sequence: tick,
                generation: schemas,
                command,
                target: EntityId::NONE,
                seen: 0,
                payload,
            };
            Event::Command(SessionId(id), command)
        });
        let output = room.tick(events.collect());
        traps += output.traps.len();
        swaps += usize::from(matches!(output.swap, Some(SwapOutcome::Done(_) | SwapOutcome::WentBack(_))));
        schemas += u32::from(*room.world().schema() != schema);
    }
    assert!(swaps >= 7 && schemas >= 2);

    let shop = Shop::open();
    fs::write(shop.path("game.rec"), room.take_recording()).unwrap();
    let (world, report) = (room.world(), json(&mut shop.command("replay game.rec --log=off")));
    let expected = json!({
        "ticks": world.tick(), "entities": world.entity_count(), "hash": format!("{:016x}", world.hash()),
        "traps": traps, "swaps": swaps, "cut": false, "difference": null,
    });
    assert_eq!(report, expected);
}

#[test]
fn the_arena_repeats_at_every_tick_through_traps_and_swaps() {
    let steer = |turn: f32| {
        Value::Struct(vec![
            [turn.cos(), turn.sin()].into(),
            turn.into(),
            true.into(),
            (turn % 2.0 < 1.0).into(),
        ])
    };
    fight_and_replay("arena", ["Stopped", "Stooped"], steer);
}

#[test]
fn so_do_rigid_bodies() {
    let steer = |turn: f32| Value::Struct(vec![[turn.cos(), turn.sin()].into(), (turn % 2.0 < 0.2).into()]);
    fight_and_replay("tumble", ["Throw", "Thraw"], steer);
}

#[tokio::test]
async fn a_server_records_from_a_restored_world_up_to_its_death() {
    let shop = Shop::open();
    let flags = "--data=data --record=game.rec --watch --tick-rate=100";
    Served::start(shop.run(flags)).stop();
    let mut served = Served::start(shop.run(flags));
    let mut client = served.join().await;
    client.send("Crash", &NOTHING).await.unwrap();
    until(&mut client, "recovered", 1).await;
    shop.deploy(&shop::new());
    until(&mut client, "swapped", 1).await;
    client.call("Count", &count(&client, 1)).await.unwrap();
    served.logs("took over");
    served.stop();

    let report = json(&mut shop.command("replay game.rec"));
    assert_eq!([&report["traps"], &report["swaps"]], [1, 1]);
    let mut replayed = json(&mut shop.command(&format!("replay game.rec --at {}", report["ticks"])));
    let saved: Json = serde_json::from_slice(&shop.command("export data").output().unwrap().stdout).unwrap();
    assert_eq!(replayed["world"].take(), saved);
    assert_eq!(json(&mut shop.command("replay game.rec.1"))["swaps"], 0);

    Served::start(shop.run(flags)).end(Signal::KILL);
    assert!(shop.path("game.rec.2").exists());
}

fn recorded_shop() -> (Shop, Json) {
    let shop = Shop::open();
    let report = json(&mut shop.command("sim game.wasm --ticks=60 --record=game.rec"));
    (shop, report)
}

#[test]
fn a_replay_prints_the_world_at_any_tick() {
    let (shop, report) = recorded_shop();
    assert_eq!(json(&mut shop.command("replay game.rec"))["hash"], report["hash"]);
    for tick in [0, 17, 60] {
        let report = json(&mut shop.command(&format!("replay game.rec --at={tick}")));
        assert_eq!(all(&report["world"], "Crate")[3]["at"], json!([tick as f64, 30.0]));
    }
    fails(&mut shop.command("replay game.rec --at=61"), &["ends at tick 60"]);
}

#[test]
fn another_build_is_caught_at_its_first_other_field() {
    let (shop, _) = recorded_shop();
    assert_eq!(json(&mut shop.command("replay game.rec --module=game.wasm"))["difference"], Json::Null);
    shop.deploy(&shop::old(Flaw::Hurries));
    let mut command = shop.command("replay game.rec --module=game.wasm --json");
    fails(&mut command, &["tick 31 differs at Crate 1.at[0]", "has 31.0, and this run 32.0"]);
    let report: Json = serde_json::from_slice(&command.output().unwrap().stdout).unwrap();
    assert_eq!(
        report["difference"],
        json!({"tick": 31, "place": "Crate 1.at[0]", "recorded": 31.0, "found": 32.0})
    );
}

#[test]
fn a_recording_that_is_cut_replays_up_to_the_cut_and_damage_is_named() {
    let (shop, _) = recorded_shop();
    let mut bytes = fs::read(shop.path("game.rec")).unwrap();
    fs::write(shop.path("cut.rec"), &bytes[..bytes.len() - 3]).unwrap();
    let report = json(&mut shop.command("replay cut.rec"));
    assert_eq!((&report["ticks"], &report["cut"]), (&json!(59), &json!(true)));

    *bytes.last_mut().unwrap() ^= 1;
    fs::write(shop.path("bad.rec"), &bytes).unwrap();
    fails(&mut shop.command("replay bad.rec"), &["bad.rec", "damaged after tick 59"]);
    fs::write(shop.path("bad.rec"), &bytes[..100]).unwrap();
    fails(&mut shop.command("replay bad.rec"), &["ends before its room starts"]);
    fails(&mut shop.command("replay game.wasm"), &["isn't a recording"]);
    fails(&mut shop.command("replay none.rec"), &["can't read none.rec"]);
    fails(&mut shop.command("replay game.rec --limit=max_entities=5"), &["max_entities at 1000000"]);

    fails(&mut shop.command("sim game.wasm --ticks=1 --record=game.wasm"), &["isn't a recording"]);
    assert!(fs::read(shop.path("game.wasm")).unwrap() == shop::old(Flaw::None));
}

#[tokio::test]
async fn a_recording_ends_at_its_limit_and_the_game_goes_on() {
    let shop = Shop::open();
    let limit = fs::metadata(shop.path("game.wasm")).unwrap().len() + 2000;
    let mut served = Served::start(
        shop.run(&format!("--record=game.rec --tick-rate=200 --limit=max_recording_bytes={limit}")),
    );
    assert_has(&served.logs("the recording ends here"), &["max_recording_bytes"]);
    served.join().await;
    served.stop();
    assert!(fs::metadata(shop.path("game.rec")).unwrap().len() <= limit);
    assert!(json(&mut shop.command("replay game.rec"))["ticks"].as_u64().unwrap() > 10);
}
