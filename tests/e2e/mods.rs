//! Mods in the sandbox, and under the commands.

use std::collections::BTreeSet;
use std::fs;
use std::time::Duration;

use serde_json::{Value as Json, json};
use tempfile::TempDir;
use tickhost::maps::Maps;
use tickhost::schema::mods::Grant;
use tickhost::wire::Update;
use tickhost::{Module, Room, Rules};

use crate::range::until;
use crate::served::{Served, run};
use crate::support::{
    Play, assert_has, config, fails, json, module, root, sandbox, succeeds, tickhost, wasm,
};

const TINKERS: [&str; 5] =
    ["read Vault.guards", "write Vault.coins", "create Vault", "send Knock", "hear Knock"];

fn keep() -> Rules {
    let maps = Maps::from_folder(&crate::maps::folder(), &Default::default()).unwrap();
    Rules::from(module("keep").game()).with_maps(maps.into())
}

fn grants(texts: &[&str]) -> Vec<Grant> {
    texts.iter().map(|text| text.parse().unwrap()).collect()
}

fn tinkering(tinker: &Module) -> Play {
    let rules = keep().with_mod(tinker.game(), grants(&TINKERS));
    Play::of(Room::new(rules, config("password=sesame tinker:motto=onwards")).unwrap()).joined()
}

fn act(play: &mut Play, what: &str) -> String {
    let updates = play.command("tinker:Do", what.into());
    let answers = updates.iter().filter(|update| matches!(update, Update::Answer { .. }));
    format!("{:?}", answers.collect::<Vec<_>>())
}

fn world(room: &Room) -> Json {
    serde_json::to_value(room.snapshot().to_json()).unwrap()
}

/// Each function of each interface that a game can import, as `interface.function`.
fn imports() -> BTreeSet<String> {
    let files = fs::read_dir(root().join("wit"))
        .unwrap()
        .map(|file| fs::read_to_string(file.unwrap().path()).unwrap());
    let (wit, mut interface, mut all) = (files.collect::<String>(), "", BTreeSet::new());
    for line in wit.lines().map(str::trim) {
        interface = line.strip_prefix("interface ").map_or(interface, |rest| rest.trim_end_matches(" {"));
        let function = line.split_once(": func(").filter(|_| wit.contains(&format!("import {interface};")));
        all.extend(function.map(|(name, _)| format!("{interface}.{name}").replace('-', "_")));
    }
    all
}

#[test]
fn a_mod_with_no_grant_reads_and_changes_nothing() {
    let [(mut alone, heard_alone), (mut prowled, heard)] = [false, true].map(|has_mod| {
        let mut config = config("password=sesame");
        (config.name, config.limits.log_bytes_per_second) = ("cellar".into(), 1 << 20);
        let mut play = Play::of(Room::new(keep(), config).unwrap()).joined();
        let rules =
            if has_mod { keep().with_mod(module("prowler").game(), grants(&["all"])) } else { keep() };
        play.room.swap(rules, false).unwrap();
        let heard = play.tick(Vec::new());
        (play, heard)
    });
    let log = prowled.log();
    let results: Vec<_> =
        log.lines().filter_map(|line| line.split_once(' ')).filter(|it| it.0.contains('.')).collect();
    assert_eq!(results.iter().map(|(name, _)| name.to_string()).collect::<BTreeSet<_>>(), imports());
    let answered: Vec<_> =
        results.iter().filter(|(_, result)| *result != "nothing").map(|(name, _)| *name).collect();
    let public =
        ["clock.tick", "clock.time", "clock.dt", "clock.utc_ms", "random.next_u64", "random.next_f64"];
    assert_eq!(
        answered.into_iter().filter(|name| !public.contains(name)).collect::<Vec<_>>(),
        [""; 0],
        "{log}"
    );

    assert!(!prowled.room.output().save_requested && prowled.room.output().traps.is_empty());
    let messages = |heard: &[Update]| {
        heard.iter().filter(|it| matches!(it, Update::Raw(..) | Update::Event { .. })).count()
    };
    assert_eq!((messages(&heard), messages(&heard_alone)), (0, 0));
    let [mut a, mut b] = [&mut alone, &mut prowled].map(|play| {
        play.tick(Vec::new());
        world(&play.room)
    });
    (a["schema"], b["schema"]) = (Json::Null, Json::Null);
    assert_eq!(a, b);
    assert_eq!(alone.room.world().hash(), prowled.room.world().hash());
}

#[test]
fn a_mod_has_what_it_is_granted_and_no_more() {
    let mut play = tinkering(&module("tinker"));
    assert_eq!(play.data("tinker:Motto"), "onwards");
    assert_has(&act(&mut play, "bribe"), &["must ask for `write Vault.guards`"]);
    assert_has(&act(&mut play, "look"), &["guards: 3, coins: 11"]);
    assert_has(&act(&mut play, "raze"), &["must ask for `delete Vault`"]);
    assert_has(&act(&mut play, "rob"), &["coins: 0"]);
    act(&mut play, "build");
    let vaults = world(&play.room)["entities"].take();
    assert_eq!(vaults[0]["fields"], json!({"at": [0.0, 0.0], "secret": "sesame", "coins": 6, "guards": 3}));
    assert_eq!(vaults[3]["fields"], json!({"at": [0.0, 0.0], "secret": "", "coins": 80, "guards": 0}));

    act(&mut play, "knock");
    assert_eq!(play.log(), "tinker knocks 2 times\n");
    act(&mut play, "knock and run");
    assert_eq!(play.log(), "");

    let refusal =
        Room::new(keep().with_mod(module("tinker").game(), grants(&TINKERS[2..])), config("")).err().unwrap();
    assert_has(&refusal.to_string(), &["the mod tinker", "`read Vault.guards`", "`write Vault.coins`"]);
}

#[test]
fn a_mod_that_spins_hoards_or_echoes_costs_only_itself() {
    let tight = sandbox(|config| {
        (config.mod_tick_budget, config.tick_budget) = (Duration::from_millis(300), Duration::from_secs(60))
    });
    let mut play = tinkering(&tight.load_file(wasm("tinker")).unwrap());
    for (what, words) in [
        ("spin", "mod_tick_budget is 300ms"),
        ("hoard", "max_mod_memory_bytes"),
        ("hammer", "max_hook_chain"),
    ] {
        let ledger = play.data("Ledger");
        assert_has(&act(&mut play, what), &["the mod tinker has failed"]);
        assert_has(&play.room.output().traps[0].message, &["the mod tinker: ", words]);
        assert!(!play.room.output().failed && play.data("Ledger") != ledger);
        assert_has(&act(&mut play, "look"), &["guards: 3"]);
    }
}

#[test]
fn the_arena_plays_with_its_mods() {
    assert_has(
        &succeeds(tickhost().arg("check").arg(wasm("hill"))),
        &["hill: a mod", "  read Ship.at\n", "  send Award"],
    );
    let needs = json(tickhost().arg("check").arg(wasm("repair")))["needs"].take();
    assert_eq!(needs, json!(["read Ship.health", "write Ship.health", "collision"]));
    let sim = |mods: &[&str]| {
        let mut command = tickhost();
        command.arg("sim").arg(wasm("arena")).args([
            "--ticks=130",
            "--dump",
            "--set=bots=1",
            "--set=hill:radius=5000",
        ]);
        command.args(["--limit=tick_budget=1min", "--limit=mod_tick_budget=1min"]);
        mods.iter().for_each(|name| _ = command.arg("--mod").arg(wasm(name)));
        command
    };
    let [plain, modded] =
        [sim(&[]), sim(&["hill", "repair"])].map(|mut command| json(&mut command)["world"].take());
    let gems = |world: &Json| world["data"]["Scoreboard"]["pilots"][0]["gems"].as_u64().unwrap();
    assert_eq!(gems(&modded), gems(&plain) + 4);
    assert_has(&modded["entities"].to_string(), &["hill:Zone", "repair:Kit"]);

    fails(&mut sim(&["hill", "hill"]), &["hill", "a mod of that name already"]);
    fails(&mut sim(&["tinker"]), &["tinker", "the game has no kind Vault"]);
    fails(sim(&["hill"]).arg("--grant=hil=all"), &["no --mod is called that"]);
    fails(sim(&["hill"]).arg("--grant=hill=eat Ship"), &["is no grant"]);
    fails(sim(&["hill"]).arg("--set=hill:radios=1"), &["no setting", "hill:radius"]);
    fails(&mut run(&wasm("hill"), ""), &["is a mod, and not a game"]);
}

#[tokio::test]
async fn mods_come_and_go_under_watch_and_the_recording_replays() {
    let dir = TempDir::new().unwrap();
    let (mods, recording) = (dir.path().join("mods"), dir.path().join("match.rec"));
    fs::create_dir(&mods).unwrap();
    let add = |name: &str| {
        fs::copy(wasm(name), dir.path().join("next")).unwrap();
        fs::rename(dir.path().join("next"), mods.join(format!("{name}.wasm"))).unwrap();
    };
    let mut command = run(&wasm("arena"), "--watch --limit=tick_budget=1min --limit=mod_tick_budget=1min");
    command.arg("--mod").arg(&mods).arg("--record").arg(&recording);
    let mut served = Served::start(command);
    let mut client = served.join().await;
    let has = |client: &tickhost_client::Client, kind| client.mirror().schema().kind_id(kind).is_ok();

    add("repair");
    until(&mut client, |client| has(client, "repair:Kit")).await;
    add("hill");
    until(&mut client, |client| has(client, "hill:Zone")).await;
    fs::remove_file(mods.join("repair.wasm")).unwrap();
    until(&mut client, |client| !has(client, "repair:Kit")).await;
    fs::remove_file(mods.join("hill.wasm")).unwrap();
    served.logs("kind hill:Zone: dropped");
    drop(client);
    served.stop();

    let replayed = json(tickhost().arg("replay").arg(&recording));
    assert_eq!((&replayed["swaps"], &replayed["difference"]), (&json!(3), &Json::Null));
    assert_eq!(
        json(tickhost().arg("replay").arg(&recording).arg("--module").arg(wasm("arena")))["difference"],
        Json::Null
    );
}
