//! Each misbehaving tenant gets a named error, while a neighbour's world goes on as if it were alone.

use std::collections::BTreeMap;
use std::net::TcpListener;

use serde_json::{Value as Json, json};
use tickhost::Room;

use super::{Hosted, tar};
use crate::served::{end_of, eventually, refusal};
use crate::support::{assert_has, bare_component, config, module, wasm};

/// A server on which a good tenant plays.
struct Street {
    hosted: Hosted,
    /// The neighbour's hash at some of its ticks.
    seen: BTreeMap<u64, String>,
}

impl Street {
    fn new() -> Self {
        let hosted = Hosted::start("--limit=empty_timeout=10min --threads=2");
        hosted.tenant("good", json!({}), &std::fs::read(wasm("swarm")).unwrap());
        let settings = json!({"movers": "50", "wander": "1", "colliders": "1", "side": "100"});
        hosted.call("PUT", "/good/games/game/rooms/main", json!({"settings": settings, "seed": 0}));
        Self { hosted, seen: BTreeMap::new() }
    }

    /// Waits for the neighbour's next tick.
    fn look(&mut self) {
        let last = self.seen.keys().next_back().copied();
        let world = eventually(|| {
            Some(self.hosted.get("/good/games/game/rooms/main")["world"].take())
                .filter(|it| it["tick"].as_u64() > last)
        });
        self.seen.insert(world["tick"].as_u64().unwrap(), world["hash"].as_str().unwrap().into());
    }

    /// Gives a new tenant these limits, and starts its room. Returns its name, and the answer.
    fn move_in(&mut self, game: &str, limits: Json, settings: Json) -> (String, String) {
        let name = format!("bad-{}", self.seen.len());
        self.hosted.tenant(&name, json!({}), &std::fs::read(wasm(game)).unwrap());
        self.hosted.call("PATCH", &format!("/{name}"), json!({"limits": limits}));
        let (route, body) = (
            format!("PUT /v1/tenants/{name}/games/game/rooms/main"),
            json!({"settings": settings}).to_string(),
        );
        let (_, answer) = self.hosted.ask(&self.hosted.operator, &route, body.as_bytes());
        self.look();
        (name, answer)
    }

    /// The neighbour ticks while the tenant misbehaves, which a suspension then ends.
    fn expect(&mut self, tenant: &str, words: &[&str]) {
        words.iter().for_each(|words| drop(self.hosted.logged(tenant, words)));
        self.look();
        self.hosted.call("PATCH", &format!("/{tenant}"), json!({"suspended": true}));
    }

    fn check_neighbour(mut self) {
        self.look();
        let mut alone =
            Room::new(module("swarm").game(), config("movers=50 wander=1 colliders=1 side=100")).unwrap();
        for (tick, hash) in &self.seen {
            (alone.world().tick()..*tick).for_each(|_| _ = alone.tick(Vec::new()));
            assert_eq!(format!("{:016x}", alone.world().hash()), *hash, "at tick {tick}");
        }
        assert_eq!(
            self.hosted.get("/good/logs")["lines"]
                .as_array()
                .unwrap()
                .iter()
                .filter(|it| it["level"] != "info")
                .count(),
            0
        );
        assert_eq!(self.hosted.page("healthz").0, 200);
    }
}

#[test]
fn what_a_guest_can_do_to_a_plain_host() {
    let mut street = Street::new();
    let (file, socket) = (tempfile::NamedTempFile::new().unwrap(), TcpListener::bind("127.0.0.1:0").unwrap());
    let quarter = json!({"tick_budget": "12500us", "tick_budget_percent": "25"});
    for (when, deed, limits, words) in [
        ("tick", "spin", quarter.clone(), &["tick_budget is 12.5ms", "it is paused"][..]),
        ("tick", "spin-in-host", quarter, &["tick_budget is 12.5ms"]),
        ("tick", "panic \u{1b}[2Jboom", json!({}), &["\\u{1b}[2Jboom", "it is paused"]),
        ("tick", "recurse", json!({}), &["call stack exhausted"]),
        ("tick", "grow", json!({}), &["max_memory_bytes is 134217728"]),
        ("tick", "aliased-call", json!({}), &["max_call_bytes"]),
        ("tick", "random", json!({}), &["too many random bytes"]),
        ("tick", "handles", json!({}), &["too many WASI handles"]),
        ("tick", "flood", json!({}), &["log_bytes_per_second is 16384"]),
        ("start", "spin", json!({"load_budget": "50ms"}), &["load_budget is 50ms"]),
        ("start", "sleep", json!({}), &["outcome: done"]),
        ("start", "environment", json!({}), &["outcome: 0"]),
        ("start", &format!("read {}", file.path().display()), json!({}), &["outcome: None"]),
        ("start", &format!("connect {}", socket.local_addr().unwrap()), json!({}), &["outcome: false"]),
    ] {
        let (tenant, _) = street.move_in("hostile", limits, json!({when: deed}));
        street.expect(&tenant, words);
    }
    street.check_neighbour();
}

#[tokio::test]
async fn the_quotas_on_what_a_game_uses() {
    let mut street = Street::new();
    for (when, deed, limits, words) in [
        ("start", "fill entities", json!({}), "max_entities is 50000"),
        ("start", "fill strings", json!({}), "max_state_bytes is 33554432"),
        ("start", "fill timers", json!({}), "max_timers is 50000"),
        ("start", "fill events", json!({}), "max_section_bytes is 262144"),
        ("tick", "work 9000000", json!({"room_cpu_per_second": "5ms"}), "ticks: room_cpu_per_second is 5ms"),
        (
            "tick",
            "work 9000000",
            json!({"tenant_cpu_per_second": "20ms"}),
            "ticks: tenant_cpu_per_second is 20ms",
        ),
        (
            "tick",
            "hoard",
            json!({"tenant_memory_bytes": "8MiB"}),
            "closed, since a quota is used up: tenant_memory_bytes",
        ),
        (
            "tick",
            "flood",
            json!({"tenant_log_bytes_per_second": "1000"}),
            "tenant_log_bytes_per_second is 1000",
        ),
        (
            "start",
            "fill strings",
            json!({"tenant_storage_bytes": "4MiB"}),
            "stand: a quota is used up: tenant_storage_bytes",
        ),
    ] {
        let (tenant, _) = street.move_in("hostile", limits, json!({when: deed}));
        street.expect(&tenant, &[words]);
    }
    for name in ["room_bytes_per_second", "tenant_bytes_per_second"] {
        let (tenant, _) = street.move_in("hostile", json!({name: "10KiB"}), json!({"tick": "shout"}));
        let _listener = street.hosted.join(&format!("{tenant}/game/ws")).await.unwrap();
        street.expect(&tenant, &[&format!("ticks: {name} is 10KiB")]);
    }

    let (tenant, _) =
        street.move_in("swarm", json!({}), json!({"movers": "1000", "side": "1", "colliders": "1"}));
    street.expect(&tenant, &["max_collision_pairs"]);
    let (tenant, _) =
        street.move_in("swarm", json!({"max_total_in_view": "100"}), json!({"movers": "200", "radius": "0"}));
    let mut viewer = street.hosted.join(&format!("{tenant}/game/ws")).await.unwrap();
    assert_has(&end_of(&mut viewer).await.reason, &["max_total_in_view is 100"]);
    street.check_neighbour();
}

#[tokio::test]
async fn the_quotas_on_what_a_tenant_has() {
    let mut street = Street::new();
    let limits = json!({"max_rooms": "2", "max_running_rooms": "1", "tenant_sessions": "1", "max_games": "1", "max_versions": "1", "max_tokens": "1"});
    let (tenant, _) = street.move_in("hostile", limits, json!({}));
    let hosted = &street.hosted;
    let refused = |method: &str, route: &str, body: &[u8], limit: &str| {
        let (status, text) =
            hosted.ask(&hosted.operator, &format!("{method} /v1/tenants/{tenant}{route}"), body);
        assert!(matches!(status, 422 | 429) && text.contains(limit), "expected {limit}, got {status} {text}");
    };
    let allow = |limits: Json| hosted.call("PATCH", &format!("/{tenant}"), json!({"limits": limits}));
    let bare = |number: u32, extra: &str| {
        bare_component(&format!(r#"{{"name": "bare", "tick_rate": {number}}}"#), extra)
    };

    let _player = hosted.join(&format!("{tenant}/game/ws")).await.unwrap();
    assert_has(&refusal(hosted.join(&format!("{tenant}/game/ws")).await), &["tenant_sessions is 1"]);
    refused("PUT", "/games/game/rooms/second", b"{}", "max_running_rooms is 1");
    allow(json!({"max_rooms": "1", "max_running_rooms": "2"}));
    refused("PUT", "/games/game/rooms/second", b"{}", "max_rooms is 1");
    refused("POST", "/games/other/versions", &bare(20, ""), "max_games is 1");
    refused("POST", "/games/game/versions", &bare(20, ""), "max_versions is 1");
    hosted.token(json!({"tenant": tenant, "scope": "read"}));
    let body = json!({"tenant": tenant, "scope": "read"}).to_string();
    assert_has(&hosted.ask(&hosted.operator, "POST /v1/tokens", body.as_bytes()).1, &["max_tokens is 1"]);

    allow(json!({"max_versions": "2", "max_games": "2", "load_budget": "50ms"}));
    refused(
        "POST",
        "/games/game/versions",
        &bare(20, "(func $start (loop $l (br $l))) (start $start)"),
        "load_budget is 50ms",
    );
    let slow =
        bare(20, &"(func (result i32) (i32.add (i32.const 1) (i32.load (i32.const 0))))".repeat(50_000));
    allow(json!({"compile_budget": "20ms"}));
    refused("POST", "/games/game/versions", &slow, "compile_budget is 20ms");
    allow(json!({"compile_budget": null, "max_compile_bytes": "1MiB"}));
    refused("POST", "/games/game/versions", &slow, "max_compile_bytes is 1048576");
    allow(json!({"max_compile_bytes": null, "tenant_storage_bytes": "512KiB"}));
    refused("POST", "/games/game/versions", &slow, "tenant_storage_bytes is 524288");
    allow(json!({"tenant_storage_bytes": null}));

    let page = tar(&[
        ("game.wasm", tar::EntryType::Regular, &bare(1000, "")),
        ("web/index.html", tar::EntryType::Regular, &[b'x'; 100_000]),
    ]);
    assert_eq!(
        hosted.ask(&hosted.operator, &format!("POST /v1/tenants/{tenant}/games/other/versions"), &page).0,
        200
    );
    refused("POST", "/games/other/deploy", b"{}", "max_tick_rate is 60");
    allow(json!({"max_tick_rate": "1000", "tenant_bytes_per_second": "100"}));
    hosted.call("POST", &format!("/{tenant}/games/other/deploy"), json!({}));
    assert_eq!([(); 2].map(|()| hosted.page(&format!("{tenant}/other/")).0), [200, 429]);
    allow(json!({"tenant_request_cpu_per_second": "1us"}));
    let (status, text) =
        eventually(|| Some(hosted.page(&format!("{tenant}/game/rooms"))).filter(|it| it.0 != 200));
    assert_has(&format!("{status} {text}"), &["429", "tenant_request_cpu_per_second is 1µs"]);
    assert_has(&refusal(hosted.join(&format!("{tenant}/game/ws")).await), &["tenant_sessions is 1"]);
    street.check_neighbour();
}
