//! `--data`: a world outlasts its process.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use rustix::process::{Pid, Resource, Rlimit, Signal, getrlimit, prlimit};
use serde_json::{Value as Json, json};
use tickhost_client::Client;

use crate::served::Served;
use crate::shop::{self, NOTHING, Shop, all, ledger, until};
use crate::support::{assert_has, fails, json, replace_all, succeeds};

const DATABASE: &str = "data/tickhost.db";

impl Shop {
    fn export(&self, flags: &str) -> Json {
        serde_json::from_str(&succeeds(&mut self.command(&format!("export data {flags}")))).unwrap()
    }

    fn saves(&self) -> Vec<Json> {
        json(&mut self.command("saves data"))["saves"].as_array().unwrap().clone()
    }

    /// One whole run, in which a customer makes a crate. Returns its id.
    async fn visit(&self, flags: &str) -> u64 {
        let served = Served::start(self.run(&format!("--data=data {flags}")));
        let id = make(&mut served.join().await).await;
        served.stop();
        id
    }
}

async fn make(client: &mut Client) -> u64 {
    let tickhost_client::Value::Entity(id) = client.call("Make", &NOTHING).await.unwrap() else { panic!() };
    id.0
}

#[tokio::test]
async fn a_restart_goes_on_where_the_last_run_stopped_also_with_a_new_build() {
    let shop = Shop::open();
    let first = shop.visit("").await;
    let world = shop.export("");
    assert_eq!(
        (all(&world, "Crate").len(), all(&world, "Spark").len(), all(&world, "Player").len()),
        (11, 0, 0)
    );
    assert_eq!(world["data"]["Ledger"]["ticks"], world["tick"]);

    shop.deploy(&shop::new());
    assert_has(
        &succeeds(&mut shop.command("check game.wasm --from data")),
        &["Player.gold: renamed from coins"],
    );
    // Two visitors and a player come before it.
    assert_eq!(shop.visit("").await, first + 4);
    let world = shop.export("");
    assert_eq!(
        (&world["data"]["Takings"]["euros"], &world["data"]["Ledger"]["restored"]),
        (&json!(12), &json!(1))
    );
    assert_eq!(world["data"]["Ledger"]["ticks"], world["tick"]);

    shop.deploy(&shop::old(shop::Flaw::None));
    fails(&mut shop.run("--data=data"), &["kind Visitor: dropped", "--allow-data-loss"]);
    assert_eq!(shop.export(""), world);
    shop.visit("--allow-data-loss").await;
    assert_eq!(all(&shop.export(""), "Crate").len(), 13);
}

#[tokio::test]
async fn the_game_can_ask_for_a_save() {
    let shop = Shop::open();
    let mut served = Served::start(shop.run("--data=data --save-interval=600min --log=debug"));
    let mut client = served.join().await;
    make(&mut client).await;
    client.send("Save", &NOTHING).await.unwrap();
    served.logs("save 2 has tick");
    served.end(Signal::KILL);
    assert_eq!(all(&shop.export(""), "Crate").len(), 11);
}

/// How old such a save is depends on the machine, so `tickhost-bench kills` measures that.
#[tokio::test]
async fn fifty_kills_each_leave_a_whole_world_and_repeat_no_id() {
    let (shop, mut ids, mut sessions) = (Shop::open(), BTreeSet::new(), BTreeSet::new());
    for round in 0..50 {
        let served = Served::start(shop.run("--data=data --save-interval=5ms --tick-rate=500 --log=debug"));
        let mut clients = Vec::new();
        for _ in 0..10 {
            clients.push(served.join().await);
        }
        let client = &mut clients[9];
        let books = ledger(client);
        assert_eq!(books["joins"].as_u64().unwrap() - books["leaves"].as_u64().unwrap(), 10, "{books}");
        assert!(sessions.insert(client.mirror().session()));
        for _ in 0..round % 7 {
            assert!(ids.insert(make(client).await));
        }
        let (_, log) = served.end(Signal::KILL);

        let world = shop.export("");
        let (tick, books) = (world["tick"].as_u64().unwrap(), &world["data"]["Ledger"]);
        let last_reported = log.rsplit_once(" has tick ").map(|(_, rest)| rest.split(',').next().unwrap());
        assert!(tick >= last_reported.map_or(0, |tick| tick.parse().unwrap()), "{log}");
        assert_eq!([&books["ticks"], &books["restored"]], [tick, round]);
        assert!(all(&world, "Crate")[..10].iter().all(|it| it["at"][0] == tick as f64));
        let present = (books["joins"].as_u64().unwrap() - books["leaves"].as_u64().unwrap()) as usize;
        assert_eq!([all(&world, "Player").len(), world["sessions"].as_array().unwrap().len()], [present; 2]);
    }
}

#[tokio::test]
async fn a_damaged_save_is_kept_and_the_one_before_it_is_offered() {
    let shop = Shop::open();
    shop.visit("").await;
    shop.visit("").await;
    let newest = format!("\"tick\":{},", shop.saves()[0]["tick"]);
    let mut bytes = fs::read(shop.path(DATABASE)).unwrap();
    assert_eq!(replace_all(&mut bytes, &newest, &newest.replace("tick", "tock")), 1);
    fs::write(shop.path(DATABASE), &bytes).unwrap();

    fails(&mut shop.run("--data=data"), &["save 4", "checksum", "It is kept", "--restore 3"]);
    fails(&mut shop.command("export data"), &["save 4", "--save 3"]);
    assert!(fs::read(shop.path(DATABASE)).unwrap() == bytes);
    fails(&mut shop.run("--data=data --restore=9"), &["no save 9"]);

    shop.visit("--restore=3 --limit=max_saves=1").await;
    let saves = shop.saves();
    assert_eq!(saves.iter().map(|save| save["number"].clone()).collect::<Vec<_>>(), [6, 4]);
    assert_has(&succeeds(&mut shop.command("saves data")), &["pinned; it is damaged"]);
    assert!(!succeeds(&mut shop.command("saves data --delete 4")).contains("save 4"));
}

#[tokio::test]
async fn a_damaged_database_is_left_as_it_is() {
    let shop = Shop::open();
    shop.visit("").await;
    let whole = fs::read(shop.path(DATABASE)).unwrap();
    for bytes in
        [&[][..], b"some notes of mine, which are long enough to have a header", &whole[..whole.len() / 2]]
    {
        fs::write(shop.path(DATABASE), bytes).unwrap();
        fails(&mut shop.run("--data=data"), &["tickhost.db is damaged"]);
        assert!(fs::read(shop.path(DATABASE)).unwrap() == bytes);
    }
    fails(&mut shop.run("--data=game.wasm"), &["can't use game.wasm as a data folder"]);
    fails(&mut shop.command("saves nowhere"), &["nowhere has no tickhost.db"]);
}

#[test]
fn two_processes_cannot_share_a_folder_but_one_may_look() {
    let shop = Shop::open();
    let served = Served::start(shop.run("--data=data"));
    fails(&mut shop.run("--data=data"), &["another process is using data"]);
    fs::write(shop.path("world.json"), shop.export("").to_string()).unwrap();
    fails(&mut shop.command("import data world.json"), &["another process is using data"]);
    served.end(Signal::KILL);
    Served::start(shop.run("--data=data")).stop();
}

/// A limit on the size of files fails a write as a full disk does, and needs no privileges.
#[tokio::test]
async fn a_full_disk_is_reported_and_the_game_goes_on() {
    let shop = Shop::open();
    let (run, mut shell) =
        (shop.run("--data=data --save-interval=100ms --record=game.rec"), Command::new("sh"));
    shell.args(["-c", "trap '' XFSZ; exec \"$@\"", "sh"]).arg(run.get_program()).args(run.get_args());
    shell.current_dir(shop.path("")).envs(run.get_envs().map(|(key, value)| (key, value.unwrap())));
    let mut served = Served::start(shell);
    let pid = Pid::from_child(&served.child);
    let leave_room =
        |current| prlimit(Some(pid), Resource::Fsize, Rlimit { current, ..getrlimit(Resource::Fsize) });

    leave_room(Some(4096)).unwrap();
    let mut log = served.logs("wasn't saved");
    until(&mut served.join().await, "joins", 1).await;
    leave_room(None).unwrap();
    log += &served.logs("saving works again");
    leave_room(Some(4096)).unwrap();
    let (succeeded, rest) = served.end(Signal::TERM);
    assert_has(&(log + &rest), &["tickhost.db", "the recording ends here", "the last save failed"]);
    assert!(!succeeded && shop.export("")["tick"].as_u64() > Some(0));
}

#[tokio::test]
async fn a_world_goes_out_as_json_and_comes_back_edited() {
    let shop = Shop::open();
    shop.visit("").await;
    let mut world = shop.export("");
    world["data"]["Ledger"]["joins"] = 41.into();
    let text = format!("\u{feff}{world:#}").replace('\n', "\r\n");
    fs::write(shop.path("world.json"), &text).unwrap();
    assert_has(&succeeds(&mut shop.command("import data world.json")), &["save 3"]);
    assert_eq!((shop.export(""), &shop.saves()[1]["pinned"]), (world, &json!(true)));
    shop.visit("").await;
    assert_eq!(shop.export("")["data"]["Ledger"]["joins"], 42);

    for (old, new, cause) in [
        ("\"joins\": 41", "\"joins\": -1", "Ledger"),
        ("\"kind\": \"Shelf\"", "\"kind\": \"Shelve\"", "Shelve"),
        ("\"format\": 1", "\"format\": 2", "format 2"),
        ("\"tick\"", "tick", "line"),
    ] {
        fs::write(shop.path("world.json"), text.replacen(old, new, 1)).unwrap();
        fails(&mut shop.command("import other world.json"), &["world.json", cause]);
    }
    assert!(!shop.path("other").exists());
}
