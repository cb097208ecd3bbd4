//! The console's routes, under `dev` and under `serve`.

use serde_json::{Value as Json, json};
use tickhost::schema::Value;
use tickhost::wire::Update;
use tickhost_client::Client;

use crate::hosted::Hosted;
use crate::served::{Served, eventually, http};
use crate::shop::{Flaw, Shop, old};
use crate::support::{assert_has, json, released};

/// A room's URL, and a token for it.
struct Inspector(String, String);

impl Inspector {
    fn of_dev(served: &Served) -> Self {
        let link = served.said("console on ").unwrap();
        let (origin, token) = link.split_once("/console/#token=").unwrap();
        Self(format!("{origin}/v1/tenants/dev/games/any/rooms/main"), token.into())
    }

    fn ask(&self, method: &str, route: &str, body: Json) -> (u16, Json) {
        let (url, header) = (format!("{}/{route}", self.0), format!("Bearer {}", self.1));
        let (status, text) = http(method, &url, &[("authorization", &header)], body.to_string().as_bytes());
        (status, serde_json::from_str(&text).unwrap())
    }

    #[track_caller]
    fn call(&self, method: &str, route: &str) -> Json {
        let (status, answer) = self.ask(method, route, json!({}));
        assert_eq!(status, 200, "{answer}");
        answer
    }

    fn tick(&self) -> u64 {
        self.call("GET", "view")["tick"].as_u64().unwrap()
    }

    fn step(&self) {
        let next = self.tick() + 1;
        self.call("POST", "step");
        assert_eq!(eventually(|| Some(self.tick()).filter(|&tick| tick >= next)), next);
    }
}

async fn until_status(client: &mut Client, paused: bool) {
    let is_it = |update: &Update| matches!(update, Update::Status(status) if status.paused == paused);
    while !client.next().await.unwrap().iter().any(is_it) {}
}

async fn tour(room: &Inspector, mut player: Client) {
    let view = room.call("GET", "view");
    assert_eq!(view["kinds"], json!([{"name": "Player", "count": 1}, {"name": "Gem", "count": 12}]));
    assert_eq!(
        (&view["sessions"][0]["in_view"], &view["bodies"][0][0]["shape"]),
        (&json!(13), &json!({"ball": 16.0}))
    );
    let entity = format!("entities/{}", view["entities"][0][0]);
    let field = |name: &str| {
        let fields = room.call("GET", &entity)["fields"].take();
        fields.as_array().unwrap().iter().find(|field| field["name"] == name).unwrap()["value"].clone()
    };

    assert_eq!(room.ask("POST", "step", json!({})).0, 409);
    room.call("PUT", "pause");
    until_status(&mut player, true).await;
    let paused_at = room.tick();
    for (fields, cause) in
        [(json!({"score": "many"}), "score"), (json!({"luck": 1}), "luck"), (json!({"at": [1e30, 0]}), "at")]
    {
        let (status, answer) = room.ask("PATCH", &entity, json!({"fields": fields}));
        assert_eq!(status, 400);
        assert_has(answer["error"]["message"].as_str().unwrap(), &[cause]);
    }
    assert_eq!(room.ask("PATCH", "entities/999", json!({"fields": {}})).0, 404);
    let edit = json!({"fields": {"score": 4000, "at": [300, 300]}});
    assert_eq!(room.ask("PATCH", &entity, edit), (200, json!({"tick": paused_at + 1})));
    assert!(field("score").as_u64() < Some(4000));
    room.step();
    assert!(field("score").as_u64() >= Some(4000) && field("at") == json!([300.0, 300.0]));

    // What a player sends in a pause waits for the next tick.
    let heading = Value::Struct(vec![[1.0f32, 0.0].into()]);
    player.send("Steer", &heading).await.unwrap();
    room.call("DELETE", "pause");
    until_status(&mut player, false).await;
    let totals =
        eventually(|| Some(room.call("GET", "view")["totals"].take()).filter(|_| field("at")[0] != 300.0));
    assert!(totals["phase_seconds"].as_array().unwrap().iter().any(|phase| phase[1].as_f64() > Some(0.0)));
    let bytes = |totals: &Json| {
        (totals["kind_bytes"][0][1].as_u64().unwrap(), totals["frame_bytes"].as_u64().unwrap())
    };
    let (of_players, all) =
        eventually(|| Some(bytes(&room.call("GET", "view")["totals"])).filter(|it| it.0 > 0));
    assert!(of_players < all);
}

#[tokio::test(flavor = "multi_thread")]
async fn dev_pauses_steps_and_edits_a_room_and_its_recording_replays() {
    let shop = Shop::open();
    shop.deploy(&std::fs::read(released("game.wasm")).unwrap());
    let served = Served::start(
        shop.command("dev game.wasm --addr=127.0.0.1:0 --admin-addr=127.0.0.1:0 --record=game.rec"),
    );
    let room = Inspector::of_dev(&served);
    for token in ["", &room.1[1..]] {
        assert_eq!(Inspector(room.0.clone(), token.into()).ask("PUT", "pause", json!({})).0, 401);
    }
    tour(&room, served.join().await).await;
    served.stop();
    let world = json(&mut shop.command("replay game.rec"));
    assert!(world["ticks"].as_u64() > Some(3), "{world}");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_tenant_pauses_steps_and_edits_its_room() {
    let hosted = Hosted::start("");
    hosted.tenant("studio", json!({}), &std::fs::read(released("game.wasm")).unwrap());
    let token =
        hosted.token(json!({"tenant": "studio", "scope": "deploy"}))["token"].as_str().unwrap().to_owned();
    let room = Inspector(format!("{}/v1/tenants/studio/games/game/rooms/main", hosted.admin), token);
    assert_eq!(room.ask("GET", "view", json!({})).0, 404);
    tour(&room, hosted.join("studio/game/ws").await.unwrap()).await;
    room.call("PUT", "pause");
    eventually(|| (hosted.get("/studio/games/game/rooms/main")["state"] == "paused").then_some(()));
}

#[test]
fn dev_waits_for_a_first_build_and_swaps_a_paused_room() {
    let shop = Shop::open();
    shop.deploy(b"no component");
    let mut command = shop.command("dev game.wasm --addr=127.0.0.1:0 --admin-addr=127.0.0.1:0");
    let log = std::fs::File::create(shop.path("log")).unwrap();
    let mut waiting = command.stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap();
    let says = |words| {
        eventually(|| std::fs::read_to_string(shop.path("log")).unwrap().contains(words).then_some(()))
    };
    says("waiting for a change");
    shop.deploy(&old(Flaw::None));
    says("listening on");
    _ = (waiting.kill(), waiting.wait());

    let served = Served::start(shop.command("dev game.wasm --addr=127.0.0.1:0 --admin-addr=127.0.0.1:0"));
    let room = Inspector::of_dev(&served);
    room.call("PUT", "pause");
    shop.deploy(&crate::shop::new());
    let is_new = |view: &Json| view["kinds"].as_array().unwrap().iter().any(|kind| kind["name"] == "Rack");
    assert_eq!(eventually(|| Some(room.call("GET", "view")).filter(is_new))["paused"], true);
    room.step();
}

#[tokio::test(flavor = "multi_thread")]
async fn a_large_value_shows_its_size_and_an_edit_in_a_pause_is_saved() {
    let shop = Shop::open();
    shop.deploy(&crate::shop::new());
    let served =
        Served::start(shop.command("dev game.wasm --addr=127.0.0.1:0 --admin-addr=127.0.0.1:0 --data=data"));
    let (room, _player) = (Inspector::of_dev(&served), served.join().await);
    room.call("PUT", "pause");
    let view = room.call("GET", "view");
    let is_rack = |row: &&Json| view["kinds"][row[1].as_u64().unwrap() as usize]["name"] == "Rack";
    let rack = format!("entities/{}", view["entities"].as_array().unwrap().iter().find(is_rack).unwrap()[0]);
    assert_eq!(
        room.ask(
            "PATCH",
            &rack,
            json!({"fields": {"label": {"size": "Small", "copies": 1, "caption": "x".repeat(30_000)}}})
        )
        .0,
        200
    );
    room.step();
    assert_has(&room.call("GET", &rack).to_string(), &[r#""(30005 bytes)""#]);

    assert_eq!(room.ask("PATCH", &rack, json!({"fields": {"price": 4321}})).0, 200);
    served.stop();
    assert_has(&crate::support::succeeds(&mut shop.command("export data")), &["4321"]);
}
