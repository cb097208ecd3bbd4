//! Many rooms of one game under `run`, and who may play in them.

use std::fs;

use jsonwebtoken::{EncodingKey, Header};
use serde_json::{Value as Json, json};
use tempfile::TempDir;
use tickhost_client::{Client, ClientError, Create, Hello, RoomRequest, Value};

use crate::served::{Served, end_of, eventually, http, refusal, run};
use crate::shop::NOTHING;
use crate::support::{assert_has, patched};
use crate::tokens::{token, write_keys};

struct Lobby {
    served: Served,
    folder: TempDir,
}

impl Lobby {
    /// `tests/games/lobby/src/mode.rs` says what each mode declares.
    fn start(mode: u8, flags: &str) -> Self {
        Self::start_in(TempDir::new().unwrap(), mode, flags)
    }

    fn start_in(folder: TempDir, mode: u8, flags: &str) -> Self {
        fs::write(
            folder.path().join("lobby.wasm"),
            patched("lobby", "LOBBY-MODE:0", &format!("LOBBY-MODE:{mode}")),
        )
        .unwrap();
        write_keys(&folder);
        let mut command = run("lobby.wasm".as_ref(), flags);
        command.current_dir(&folder);
        Self { served: Served::start(command), folder }
    }

    async fn join(&self, request: RoomRequest) -> Result<Client, ClientError> {
        crate::served::join(&self.served.address, &request, &Hello::new("Player").with_checksums()).await
    }

    async fn log_in(&self, request: RoomRequest, token: &str) -> Result<Client, ClientError> {
        crate::served::join(&self.served.address, &request, &Hello::new("Player").with_token(token)).await
    }

    fn rooms(&self, query: &str) -> Vec<Json> {
        let (_, text) = http("GET", &format!("http://{}/rooms?{query}", self.served.address), &[], &[]);
        serde_json::from_str::<Json>(&text).unwrap()["rooms"].as_array().unwrap().clone()
    }
}

fn info(client: &Client) -> Json {
    client.mirror().schema().data[0].ty.to_json(client.mirror().data("Info").unwrap())
}

fn named(name: &str) -> RoomRequest {
    RoomRequest::named(name).create(Create::IfNeeded)
}

#[tokio::test]
async fn players_who_come_at_once_fill_one_room_after_another() {
    let lobby = Lobby::start(0, "");
    let mut joining = tokio::task::JoinSet::new();
    for address in vec![lobby.served.address.clone(); 10] {
        joining.spawn(async move { Client::connect(&address, &Hello::new("Player")).await.unwrap() });
    }
    let clients = joining.join_all().await;
    let rooms = lobby.rooms("");
    assert_eq!(rooms.iter().map(|room| room["players"].clone()).collect::<Vec<_>>(), [4, 4, 2]);
    assert!(
        clients
            .iter()
            .all(|client| info(client)["room"] == client.mirror().room() && info(client)["seats"] == 4)
    );
    assert_has(
        &refusal(lobby.join(RoomRequest::named(rooms[0]["name"].as_str().unwrap())).await),
        &["full", "4 seats"],
    );
}

#[tokio::test]
async fn a_client_chooses_by_name_settings_seats_and_labels() {
    let lobby = Lobby::start(0, "");
    let mut teams = lobby.join(RoomRequest::any().setting("mode", "teams").seats(2)).await.unwrap();
    let (free, hidden) =
        (lobby.join(named("free")).await.unwrap(), lobby.join(RoomRequest::any().private()).await.unwrap());
    assert_eq!(
        [&info(&teams)["mode"], &info(&teams)["seats"], &info(&free)["mode"]],
        [&json!("teams"), &json!(2), &json!("free")]
    );
    teams.call("Label", &Value::Struct(vec!["map".into(), "a <b> & c".into()])).await.unwrap();
    let listed = eventually(|| lobby.rooms("label.map=a+%3Cb%3E+%26+c").pop());
    let labels = json!({"map": "a <b> & c", "mode": "teams"});
    let name = teams.mirror().room();
    assert_eq!(
        listed,
        json!({"name": name, "players": 1, "seats": 2, "locked": false, "labels": labels, "settings": {"mode": "teams"}})
    );
    assert_eq!(lobby.rooms("").len(), 2);

    assert_eq!(lobby.join(RoomRequest::any().label("map", "a <b> & c")).await.unwrap().mirror().room(), name);
    assert_eq!(info(&lobby.join(RoomRequest::named(hidden.mirror().room())).await.unwrap())["joins"], 2);
    for (request, words) in [
        (RoomRequest::named("none"), "not-found: there is no such room"),
        (RoomRequest::any().label("map", "none").create(Create::Never), "not-found: no room matches"),
        (RoomRequest::named("free").create(Create::Always), "denied: there is a room of that name"),
        (
            RoomRequest::any().setting("secret", "mine"),
            "denied: the settings that a client may choose are: mode",
        ),
        (RoomRequest::any().seats(5), "denied: a room of this game has at most 4 seats"),
        (named("a/b"), "malformed: a room's name"),
        (
            named("broken").setting("mode", "bad"),
            "game-failed: the room didn't open: on-load returned an error: no such mode",
        ),
    ] {
        assert_has(&refusal(lobby.join(request).await), &[words]);
    }
    assert_eq!(lobby.rooms("").len(), 2);
    assert_has(&refusal(Lobby::start(2, "").join(RoomRequest::any()).await), &["doesn't let clients create"]);
}

#[tokio::test]
async fn a_game_locks_and_ends_its_room() {
    let lobby = Lobby::start(1, "--data=data");
    let (mut first, mut second) =
        (lobby.join(named("duel")).await.unwrap(), lobby.join(RoomRequest::any()).await.unwrap());
    first.call("Lock", &true.into()).await.unwrap();
    assert_has(&refusal(lobby.join(named("duel")).await), &["the room is locked"]);
    eventually(|| (lobby.rooms("")[0]["locked"] == true).then_some(()));
    assert_ne!(lobby.join(RoomRequest::any()).await.unwrap().mirror().room(), "duel");

    first.send("End", &NOTHING).await.unwrap();
    assert_eq!(end_of(&mut second).await.to_string(), "ended: game over");
    eventually(|| lobby.rooms("").iter().all(|room| room["name"] != "duel").then_some(()));
    assert_eq!(info(&lobby.join(named("duel")).await.unwrap())["joins"], 1);
}

#[tokio::test]
async fn a_forged_resume_neither_loads_a_room_nor_tells_that_it_exists() {
    let lobby = Lobby::start(1, "--data=data --limit=empty_timeout=1ms --limit=max_running_rooms=1");
    let mut hello = Hello::new("Player");
    let client = Client::join(&lobby.served.address, &named("home"), &hello).await.unwrap();
    hello.resume = Some(client.mirror().resume().unwrap());
    client.close().await;
    // From now on, an attempt to load it would break the quota.
    let _other = loop {
        if let Ok(client) = lobby.join(named("other")).await {
            break client;
        }
    };
    let resume = async |room| refusal(Client::join(&lobby.served.address, &named(room), &hello).await);
    assert_eq!(resume("home").await, resume("nowhere").await);
}

#[tokio::test]
async fn an_empty_room_goes_if_it_is_temporary_and_otherwise_comes_back() {
    let lobby = Lobby::start(0, "--data=data --limit=empty_timeout=50ms --record=game.rec");
    lobby.join(named("brief")).await.unwrap().close().await;
    eventually(|| lobby.rooms("").is_empty().then_some(()));
    assert!(lobby.folder.path().join("game.rec.room-brief").is_file());

    // With so short a wait, joins keep meeting a room that is being unloaded.
    let lobby = Lobby::start(1, "--data=data --limit=empty_timeout=1ms --tick-rate=500");
    for joins in 1..=40 {
        let client = lobby.join(named("home").setting("mode", "cosy")).await.unwrap();
        assert_eq!(info(&client)["joins"], joins);
        client.close().await;
        tokio::time::sleep(std::time::Duration::from_micros(500 * joins)).await;
    }
    lobby.served.stop();
    let lobby = Lobby::start_in(lobby.folder, 1, "--data=data");
    assert_eq!(lobby.rooms("")[0]["labels"], json!({"mode": "cosy"}));
    let books = info(&lobby.join(RoomRequest::any().setting("mode", "cosy")).await.unwrap());
    assert_eq!([&books["joins"], &books["leaves"]], [41, 40]);
}

#[tokio::test]
async fn a_token_proves_a_user_and_goes_no_further() {
    let lobby = Lobby::start(0, "--jwks=keys.json --issuer=studio --record=game.rec --log=debug");
    let good = token("user-1", json!({}));
    let client = lobby.log_in(named("a"), &good).await.unwrap();
    let player = client.mirror().owned().next().unwrap();
    assert_eq!(
        ["user", "role", "token"].map(|field| player.get(field).unwrap().clone()),
        ["user-1", "captain", ""].map(Value::from)
    );
    assert_eq!(
        lobby.join(named("a")).await.unwrap().mirror().owned().next().unwrap().get("user"),
        Some(&"".into())
    );

    let claims = good.split('.').nth(1).unwrap();
    let forged = jsonwebtoken::encode(
        &Header::default(),
        &json!({"sub": "x"}),
        &EncodingKey::from_secret(&[7; 32]).unwrap(),
    )
    .unwrap();
    for (token, cause) in [
        ("nonsense".into(), "isn't a JWT"),
        (format!("eyJhbGciOiJub25lIn0.{claims}."), "isn't a JWT"),
        (forged, "none of the game's keys"),
        (token("x", json!({"exp": 1000})), "has expired"),
        (token("x", json!({"exp": null})), "`exp`"),
        (token("x", json!({"nbf": 3_999_999_999u64})), "isn't valid yet"),
        (token("x", json!({"iss": "other"})), "another issuer"),
        (token("x", json!({"aud": "other"})), "another audience"),
        (token("", json!({})), "`sub`"),
    ] {
        assert_has(&refusal(lobby.log_in(named("a"), &token).await), &["denied", cause]);
    }
    let in_url =
        Client::connect(&format!("ws://{}/ws?token={good}", lobby.served.address), &Hello::new("Player"))
            .await;
    assert_has(&refusal(in_url), &["never in the URL"]);
    let (_, log) = lobby.served.end(rustix::process::Signal::TERM);
    let recording = fs::read(lobby.folder.path().join("game.rec.room-a")).unwrap();
    assert!(!log.contains(claims) && !String::from_utf8_lossy(&recording).contains(claims));
}

#[tokio::test]
async fn the_game_says_what_a_second_login_does() {
    let (user, keys) = (token("user-1", json!({})), "--jwks=keys.json");
    let lobby = Lobby::start(0, keys);
    let mut first = lobby.log_in(named("solo").seats(1), &user).await.unwrap();
    let mut second = lobby.log_in(named("solo"), &user).await.unwrap();
    assert_has(&end_of(&mut first).await.to_string(), &["replaced"]);
    assert_eq!([&info(&second)["joins"], &info(&second)["leaves"]], [2, 1]);
    let _third = lobby.log_in(named("elsewhere"), &user).await.unwrap();
    assert_has(&end_of(&mut second).await.to_string(), &["replaced"]);

    let lobby = Lobby::start(3, keys);
    assert_has(&refusal(lobby.join(named("a")).await), &["needs a token"]);
    let first = lobby.log_in(named("a"), &user).await.unwrap();
    assert_has(&refusal(lobby.log_in(named("b"), &user).await), &["already playing"]);
    first.close().await;
    while lobby.log_in(named("b"), &user).await.is_err() {}

    let lobby = Lobby::start(4, keys);
    let _first = lobby.log_in(named("a"), &user).await.unwrap();
    assert_eq!(lobby.log_in(named("a"), &user).await.unwrap().mirror().entities().len(), 2);
}
