//! A tenant's life, from its first deploy to its deletion.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value as Json, json};

use super::Hosted;
use crate::served::{end_of, eventually, http, refusal};
use crate::shop::{self, Flaw, NOTHING, count, ledger, until};
use crate::support::{assert_has, fails, json, patched, succeeds};

impl Hosted {
    /// The tenant `studio`, with version 1 of its game deployed from the command line, and a page.
    fn with_shop(flags: &str) -> Self {
        let hosted = Self::start(flags);
        fs::create_dir_all(hosted.path("web/art")).unwrap();
        fs::create_dir_all(hosted.path("maps")).unwrap();
        let (old, new) = (shop::old(Flaw::None), shop::new());
        for (name, content) in [
            ("old.wasm", &old[..]),
            ("new.wasm", &new),
            ("web/index.html", b"first"),
            ("web/.env", b"secret"),
            ("maps/one.json", b"{}"),
        ] {
            fs::write(hosted.path(name), content).unwrap();
        }
        succeeds(&mut hosted.command("tenants create studio"));
        let said =
            succeeds(&mut hosted.command("deploy old.wasm studio/game --static-dir web --map-dir maps"));
        assert_has(&said, &["version 1 is live at"]);
        hosted
    }

    fn versions(&self) -> Vec<Json> {
        self.get("/studio/games/game/rooms")["rooms"]
            .as_array()
            .unwrap()
            .iter()
            .map(|room| room["version"].clone())
            .collect()
    }
}

#[tokio::test]
async fn a_deploy_goes_to_some_rooms_first_then_to_all_and_back() {
    let hosted = Hosted::with_shop("--limit=empty_timeout=10min");
    succeeds(&mut hosted.command("rooms create studio/game/beta"));
    let (mut main, mut beta) =
        (hosted.join("studio/game/ws").await.unwrap(), hosted.join("studio/game/ws/beta").await.unwrap());
    assert_eq!(
        [hosted.page("studio/game/"), hosted.page("studio/game/maps/one.json")],
        [(200, "first".into()), (200, "{}".into())]
    );
    assert_eq!(
        [
            hosted.page("studio/game").0,
            hosted.page("studio/game/.env").0,
            hosted.page("studio/game/tickhost/index.js").0
        ],
        [307, 403, 200]
    );

    fs::write(hosted.path("bad.wasm"), shop::old(Flaw::Panics)).unwrap();
    fails(
        &mut hosted.command("deploy bad.wasm studio/game"),
        &["nothing has changed", "rehearsal", "the shop is on fire"],
    );
    fs::write(hosted.path("web/index.html"), "second").unwrap();
    let plan = succeeds(&mut hosted.command("deploy new.wasm studio/game --static-dir web --dry-run"));
    assert_has(&plan, &["Player.gold: renamed from coins", "version 3 isn't deployed"]);
    succeeds(&mut hosted.command("deploy studio/game --version 3 --room beta"));
    until(&mut beta, "swapped", 1).await;
    assert_eq!(
        (hosted.versions(), hosted.page("studio/game/").1),
        (vec![json!(3), json!(1)], "first".into())
    );

    succeeds(&mut hosted.command("deploy studio/game --version 3"));
    until(&mut main, "swapped", 1).await;
    assert_eq!((hosted.versions(), hosted.page("studio/game/").1), (vec![json!(3); 2], "second".into()));
    assert_eq!(main.call("Count", &count(&main, 1)).await.unwrap(), 1u32.into());

    fails(&mut hosted.command("rollback studio/game"), &["kind Visitor: dropped", "--allow-data-loss"]);
    assert_eq!(json(&mut hosted.command("rollback studio/game --allow-data-loss"))["version"], 1);
    until(&mut main, "swapped", 2).await;
    assert_eq!((hosted.versions(), hosted.page("studio/game/").1), (vec![json!(1); 2], "first".into()));
    assert_eq!(main.call("Count", &count(&main, 2)).await.unwrap(), 2u32.into());
    fails(&mut hosted.command("rollback studio/game"), &["no earlier version"]);
}

#[tokio::test]
async fn an_empty_room_is_unloaded_and_everything_outlasts_a_restart() {
    let hosted = Hosted::with_shop("--limit=empty_timeout=100ms");
    let token = succeeds(&mut hosted.command("tokens create studio --scope read"));
    succeeds(&mut hosted.command("tenants set studio --limit max_games=7"));
    let mut client = hosted.join("studio/game/ws").await.unwrap();
    let first = client.call("Make", &NOTHING).await.unwrap();
    client.close().await;
    eventually(|| (hosted.get("/studio/games/game/rooms/main")["state"] == "unloaded").then_some(()));
    eventually(|| (hosted.get("/studio/usage")["quotas"]["max_running_rooms"]["used"] == 0).then_some(()));
    succeeds(&mut hosted.command("deploy new.wasm studio/game --static-dir web"));
    let stored = hosted.get("/studio/usage")["quotas"]["tenant_storage_bytes"].clone();

    let hosted = hosted.restart();
    assert_eq!(hosted.get("/studio/usage")["quotas"]["tenant_storage_bytes"], stored);
    assert_has(&hosted.ask(token.trim(), "GET /v1/tenants/studio", b"").1, &[r#""max_games":"7""#]);
    let mut client = hosted.join("studio/game/ws").await.unwrap();
    assert_eq!([&ledger(&client)["restored"], &ledger(&client)["joins"]], [1, 2]);
    assert!(
        client.mirror().data("Takings").is_some() && client.call("Make", &NOTHING).await.unwrap() != first
    );
    assert_eq!((hosted.versions(), hosted.page("studio/game/").1), (vec![json!(2)], "first".into()));
    assert_has(&succeeds(hosted.command("export --room studio/game/main").arg(hosted.store())), &["Takings"]);
}

#[tokio::test]
async fn a_room_that_cannot_take_the_new_version_stays_on_its_own() {
    let hosted = Hosted::start("--limit=empty_timeout=100ms");
    hosted.tenant("studio", json!({}), &crate::support::patched("shop-old", "250", "2x0"));
    hosted.join("studio/game/ws").await.unwrap().close().await;
    eventually(|| (hosted.get("/studio/games/game/rooms/main")["state"] == "unloaded").then_some(()));
    hosted.upload("studio", &shop::new());
    hosted.call("POST", "/studio/games/game/deploy", json!({}));

    assert!(hosted.join("studio/game/ws").await.unwrap().mirror().data("Till").is_some());
    assert_has(hosted.logged("studio", "stays on version 1")["text"].as_str().unwrap(), &["is no price"]);
}

#[tokio::test]
async fn an_unloaded_room_holds_no_version_back_and_a_setting_none_out() {
    let hosted = Hosted::start("--limit=empty_timeout=100ms --limit=max_versions=2");
    let lobby = |mode| patched("lobby", "LOBBY-MODE:0", mode);
    hosted.tenant("studio", json!({}), &lobby("LOBBY-MODE:1"));
    fails(&mut hosted.command("games set studio/game --set colour=red"), &["no setting \"colour\""]);
    fails(&mut hosted.command("rooms create studio/game/old --set colour=red"), &["no setting \"colour\""]);
    succeeds(&mut hosted.command("games set studio/game --set mode=duel"));
    succeeds(&mut hosted.command("rooms create studio/game/old"));
    eventually(|| (hosted.get("/studio/games/game/rooms/old")["state"] == "unloaded").then_some(()));

    for wasm in [lobby("LOBBY-MODE:2"), shop::old(Flaw::None)] {
        assert_eq!(hosted.upload("studio", &wasm).0, 200);
        hosted.call("POST", "/studio/games/game/deploy", json!({"allow_data_loss": true}));
    }
    let kept = hosted.get("/studio/games/game")["versions"].clone();
    assert_eq!([&kept[0]["version"], &kept[1]["version"], &kept[2]], [&json!(2), &json!(3), &Json::Null]);
    assert_eq!(ledger(&hosted.join("studio/game/ws/old").await.unwrap())["restored"], 1);
}

#[tokio::test]
async fn a_suspension_keeps_everything_and_a_deletion_nothing() {
    let hosted = Hosted::with_shop("");
    let token = succeeds(&mut hosted.command("tokens create studio --scope admin"));
    let mut client = hosted.join("studio/game/ws").await.unwrap();
    succeeds(&mut hosted.command("tenants suspend studio"));
    assert_has(&end_of(&mut client).await.to_string(), &["quota", "suspended"]);
    assert_has(&refusal(hosted.join("studio/game/ws").await), &["suspended"]);
    assert_eq!(hosted.page("studio/game/").0, 403);
    fails(hosted.command("deploy old.wasm studio/game").env("TICKHOST_TOKEN", &token), &["suspended"]);

    succeeds(&mut hosted.command("tenants resume studio"));
    let mut client = hosted.join("studio/game/ws").await.unwrap();
    assert_eq!([&ledger(&client)["joins"], &ledger(&client)["leaves"]], [2, 1]);
    succeeds(&mut hosted.command("rooms delete studio/game/main"));
    assert_has(&end_of(&mut client).await.to_string(), &["ended", "deleted"]);
    assert_eq!(ledger(&hosted.join("studio/game/ws").await.unwrap())["joins"], 1);

    succeeds(&mut hosted.command("tenants delete studio"));
    hosted.tenant("studio", json!({}), &shop::old(Flaw::None));
    let hosted = hosted.restart();
    assert_eq!(hosted.ask(token.trim(), "GET /v1/tenants/studio", b"").0, 401);
    assert_eq!((hosted.versions(), hosted.page("studio/game/").0), (vec![], 404));
    assert_eq!(ledger(&hosted.join("studio/game/ws").await.unwrap())["restored"], 0);
    succeeds(&mut hosted.command("games delete studio/game"));
    assert_eq!(
        hosted.get("/studio/usage")["quotas"]
            .as_object()
            .unwrap()
            .values()
            .filter(|it| it["used"] != 0)
            .count(),
        0
    );
}

#[tokio::test]
async fn logs_can_be_followed_and_metrics_scraped() {
    let mut hosted = Hosted::with_shop("--log-format=json");
    let mut follower =
        hosted.command("logs studio/game/main --follow").stdout(Stdio::piped()).spawn().unwrap();
    let mut client = hosted.join("studio/game/ws").await.unwrap();
    client.send("Crash", &NOTHING).await.unwrap();
    let lines = BufReader::new(follower.stdout.take().unwrap()).lines();
    assert_has(
        &lines.map(Result::unwrap).find(|line| line.contains("rolled back")).unwrap(),
        &["error game/main host"],
    );
    follower.kill().and_then(|()| follower.wait()).unwrap();
    let line: Json = serde_json::from_str(hosted.served.logs("rolled back").lines().last().unwrap()).unwrap();
    assert_eq!(
        [&line["tenant"], &line["game"], &line["room"], &line["level"]],
        ["studio", "game", "main", "ERROR"]
    );

    until(&mut client, "recovered", 1).await;
    let text = hosted.ask(&hosted.operator, "GET /metrics", b"").1;
    let value = |name: &str, more: &str| {
        let line = text.lines().find(|line| {
            line.starts_with(&format!("tickhost_{name}{{tenant=\"studio\"")) && line.contains(more)
        });
        line.unwrap_or_else(|| panic!("no {name} in {text}"))
            .rsplit(' ')
            .next()
            .unwrap()
            .parse::<f64>()
            .unwrap()
    };
    assert_eq!([value("traps_total", ""), value("quota_used", "tenant_sessions")], [1.0, 1.0]);
    assert_eq!(value("tick_lateness_seconds_bucket", "+Inf"), value("ticks_total", ""));
    assert!(
        value("phase_seconds_total", "phase=\"game\"") > 0.0
            && value("sent_bytes_total", "") > 0.0
            && value("cpu_seconds_total", "") > 0.0
    );
    assert_has(&succeeds(&mut hosted.command("usage studio")), &["tenant_sessions: 1 of 2000"]);
}

#[test]
fn with_a_domain_a_tenant_is_only_at_its_own_host_name_and_origins_are_per_game() {
    let hosted = Hosted::with_shop("--domain=games.test");
    let get = |host, path, origin| {
        http(
            "GET",
            &format!("http://{}/{path}", hosted.served.address),
            &[("host", host), ("origin", origin)],
            &[],
        )
        .0
    };
    let own = "http://studio.games.test";
    assert_eq!(
        [
            get("Studio.games.test:80", "game/", own),
            get("games.test", "studio/game/", own),
            get("other.games.test", "game/", own)
        ],
        [200, 404, 404]
    );
    let allowed =
        || [own, "null", "https://fans.test"].map(|origin| get("studio.games.test", "game/rooms", origin));
    assert_eq!(allowed(), [200, 403, 403]);
    succeeds(&mut hosted.command("games set studio/game --allow-origin https://fans.test"));
    assert_eq!(allowed(), [200, 403, 200]);
    succeeds(&mut hosted.command("games set studio/game --allow-origin"));
    assert_eq!(allowed(), [200, 403, 403]);
}

#[tokio::test]
async fn a_game_gets_the_maps_of_its_upload() {
    let hosted = Hosted::start("");
    let (folder, file) = (crate::maps::folder(), tar::EntryType::Regular);
    let [map, tiles] = ["maze.tmx", "stone.tsx"].map(|name| std::fs::read(folder.join(name)).unwrap());
    let code = std::fs::read(crate::support::wasm("maze")).unwrap();
    let entries =
        [("game.wasm", file, &code[..]), ("maps/maze.tmx", file, &map), ("maps/stone.tsx", file, &tiles)];
    hosted.call("POST", "", json!({"name": "acme"}));
    let (status, refusal) = hosted.upload("acme", &super::tar(&entries[..2]));
    assert!(
        status == 422 && refusal.contains("maps/stone.tsx") && refusal.contains("maze.tmx"),
        "{status} {refusal}"
    );

    assert_eq!(hosted.upload("acme", &super::tar(&entries)).0, 200);
    hosted.call("PATCH", "/acme/games/game", json!({"settings": {"map": "maze.tmx", "walls": "Walls"}}));
    hosted.call("POST", "/acme/games/game/deploy", json!({}));
    let hosted = hosted.restart();
    let client = hosted.join("acme/game/ws").await.unwrap();
    let page = format!("acme/game/maps/{}", crate::maps::current(&client));
    assert_eq!(hosted.page(&page), (200, String::from_utf8(map.clone()).unwrap()));
    assert_eq!(hosted.page("acme/game/maps/maze.tmx"), (200, String::from_utf8(map).unwrap()));
}

#[tokio::test]
async fn a_setting_that_the_game_cannot_start_with_is_refused() {
    let hosted = Hosted::start("");
    hosted.tenant("studio", json!({}), &std::fs::read(crate::support::wasm("arena")).unwrap());
    fails(&mut hosted.command("games set studio/game --set round_seconds=five"), &["round_seconds", "five"]);
    assert_eq!(hosted.get("/studio/games/game")["settings"], json!({}));
    hosted.join("studio/game/ws").await.unwrap();
}
