//! Wrong settings, and uploads that are refused.

use std::fs;

use serde_json::json;
use tar::EntryType::{Link, Regular, Symlink};
use tempfile::TempDir;

use super::{Hosted, serve, tar};
use crate::served::Served;
use crate::shop::{Flaw, old};
use crate::support::{assert_has, bare_component, fails, tickhost};

#[test]
fn a_wrong_config_is_named_by_file_line_and_key_with_or_without_bom_and_crlf() {
    let folder = TempDir::new().unwrap();
    for (text, words) in [
        ("# mine\n\nadr = \"x\"\n", ["line 3", "adr: there is no such key"]),
        ("addr = 8080\n", ["line 1", "addr: it must be text"]),
        ("data = \"d\"\naddr = \"nowhere\"\n", ["line 2", "addr: write it as HOST:PORT"]),
        ("threads = 0\n", ["line 1", "threads: it must be from 1"]),
        ("[limits]\nmax_rooms = 5\nmax_romos = 5\n", ["line 3", "limits.max_romos: there is no such limit"]),
        ("[limits]\ntick_budget = 5\n", ["line 2", "limits.tick_budget: it takes a time"]),
        ("data = \"d\"\ndomain = games.test\n", ["line 2", "domain: "]),
        ("threads = 1\nthreads = 2\n", ["line 2", "threads: duplicate key"]),
    ] {
        for text in [text.to_owned(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
            fs::write(folder.path().join("host.toml"), text).unwrap();
            fails(&mut serve(&folder, "--config=host.toml"), &["host.toml", words[0], words[1]]);
        }
    }
    fails(
        serve(&folder, "").env("TICKHOST_LIMIT_MAX_ROMOS", "5"),
        &["TICKHOST_LIMIT_MAX_ROMOS", "no such limit"],
    );
    fails(&mut serve(&folder, "--config=none.toml"), &["can't read none.toml"]);
    fails(tickhost().args(["run", "x", "--limit=tenant_sessions=1"]), &["only `serve` has"]);
    assert!(!folder.path().join("tickhost-data").exists());
}

#[test]
fn a_flag_beats_the_environment_and_that_beats_the_file() {
    let folder = TempDir::new().unwrap();
    let text =
        "\u{feff}data = \"kept\"\r\n[limits]\r\nmax_games = 1\r\nmax_rooms = 1\r\nmax_files = \"1\"\r\n";
    fs::write(folder.path().join("host.toml"), text).unwrap();
    let mut command = serve(&folder, "--limit=max_files=3");
    command.envs([
        ("TICKHOST_CONFIG", "host.toml"),
        ("TICKHOST_LIMIT_MAX_ROOMS", "2"),
        ("TICKHOST_LIMIT_MAX_FILES", "2"),
    ]);
    let served = Served::start(command);
    let [admin, operator] = ["admin API on ", "operator token: "].map(|prefix| served.said(prefix).unwrap());
    let hosted = Hosted { served, admin, operator, folder, database: None };
    hosted.call("POST", "", json!({"name": "studio"}));
    let limits = &hosted.get("/studio")["effective_limits"];
    assert_eq!([&limits["max_games"], &limits["max_rooms"], &limits["max_files"]], ["1", "2", "3"]);
    assert!(hosted.path("kept/tickhost.db").is_file());
}

#[test]
fn a_bad_upload_is_refused_with_its_cause_and_leaves_nothing_behind() {
    let (hosted, wasm) = (Hosted::start("--limit=max_files=2"), old(Flaw::None));
    hosted.call("POST", "", json!({"name": "studio"}));
    let with = |name, sort| tar(&[("game.wasm", Regular, &wasm), (name, sort, b"")]);
    let files = |names: &[&'static str]| {
        tar(&names.iter().map(|name| (*name, Regular, &b"x"[..])).collect::<Vec<_>>())
    };
    let whole = with("web/index.html", Regular);
    for (upload, status, cause) in [
        (Vec::new(), 400, "is empty"),
        (b"some text".repeat(100), 400, "neither a component nor"),
        (vec![0x1f, 0x8b, 8, 0], 400, "compressed"),
        (whole[..2000].to_vec(), 400, "cut short"),
        (with("web/../../escape", Regular), 400, "leaves the upload's folder"),
        (with("/escape", Regular), 400, "leaves the upload's folder"),
        (with("web/..\\escape", Regular), 400, "backslash"),
        (with("web/link", Symlink), 400, "is a link"),
        (with("web/link", Link), 400, "is a link"),
        (with("notes.txt", Regular), 400, "has no place"),
        (with("game.wasm", Regular), 400, "twice"),
        (files(&["web/a", "web/a/b"]), 400, "both a file and a folder"),
        (files(&["web/a", "web/b", "web/c", "web/d"]), 400, "max_files is 2"),
        (files(&["web/a"]), 400, "no game.wasm"),
        (files(&["game.wasm"]), 422, "isn't WebAssembly"),
        (wasm[..wasm.len() / 2].to_vec(), 422, "cut short or damaged"),
        (bare_component("{}", ""), 422, "its schema is wrong"),
    ] {
        let answer = hosted.upload("studio", &upload);
        assert!(answer.0 == status && answer.1.contains(cause), "expected {cause:?}, got {answer:?}");
    }
    assert_eq!(hosted.get("/studio/games")["games"], json!([]));
    assert_eq!(hosted.get("/studio/usage")["quotas"]["tenant_storage_bytes"]["used"], 0);
    assert_eq!(hosted.upload("studio", &whole).0, 200);

    hosted.call("PATCH", "/studio", json!({"limits": {"max_upload_bytes": "1MiB"}}));
    fs::write(hosted.path("large.wasm"), vec![0; 40 << 20]).unwrap();
    fails(
        &mut hosted.command("deploy large.wasm studio/game"),
        &["large.wasm", "max_upload_bytes is 1048576"],
    );
}

#[test]
fn a_wrong_request_names_its_key() {
    let hosted = Hosted::start("");
    hosted.tenant("studio", json!({}), &std::fs::read(crate::support::wasm("lobby")).unwrap());
    let game = "/v1/tenants/studio/games/game";
    for (route, body, cause) in [
        ("POST /v1/tenants".into(), r#"{"name": "../x"}"#, "small letters"),
        ("POST /v1/tenants".into(), r#"{"name": "studio"}"#, "already"),
        (
            "POST /v1/tenants".into(),
            r#"{"name": "x", "limits": {"max_connections": "1"}}"#,
            "limits.max_connections",
        ),
        ("PATCH /v1/tenants/studio".into(), r#"{"suspend": true}"#, "unknown field `suspend`"),
        (format!("POST {game}/deploy"), r#"{"version": "one"}"#, "version: invalid type"),
        (format!("POST {game}/deploy"), r#"{"version": 9}"#, "no such version"),
        (format!("POST {game}/deploy"), r#"{"rooms": ["none"]}"#, "no such room"),
        (format!("PATCH {game}"), r#"{"settings": {"mdoe": "x"}}"#, "no setting"),
        (format!("PATCH {game}"), r#"{"allowed_origins": ["fans.test"]}"#, "a scheme and a host"),
        (
            format!("PATCH {game}"),
            r#"{"auth": {"jwks": {"kty": "oct", "k": "c2hvcnQ"}}}"#,
            "less than 32 bytes",
        ),
        (format!("PUT {game}/rooms/a%2Fb"), "{}", "a room's name"),
        (format!("PUT {game}/rooms/a"), r#"{"settings": {"mode": "bad"}}"#, "no such mode"),
        (format!("PUT {game}/rooms/a"), "{", "line 1"),
    ] {
        let (status, text) = hosted.ask(&hosted.operator, &route, body.as_bytes());
        assert!((400..500).contains(&status), "{route}: {status}");
        assert_has(&text, &[cause]);
    }
    assert_eq!(hosted.get("/studio/games/game/rooms")["rooms"], json!([]));
    fails(hosted.command("tenants list").env_remove("TICKHOST_TOKEN"), &["TICKHOST_TOKEN"]);
    fails(
        &mut hosted.command(&format!("tenants list --server {}", hosted.served.address)),
        &["a port of its own"],
    );
}
