//! Who may use which route.

use rustix::process::Signal;
use serde_json::{Value as Json, json};

use super::Hosted;
use crate::shop::{Flaw, old};
use crate::support::{assert_has, succeeds};

/// Each route that takes a token, with the roles that it needs, from the server's own document.
fn routes(hosted: &Hosted) -> Vec<(String, Json)> {
    let document: Json = serde_json::from_str(&hosted.ask("", "GET /openapi.json", b"").1).unwrap();
    let items = document["paths"].as_object().unwrap().iter();
    let operations = items.flat_map(|(path, item)| {
        item.as_object().unwrap().iter().map(move |(method, it)| (method, path, it))
    });
    let routes = operations.map(|(method, path, it)| {
        (format!("{} {path}", method.to_uppercase()), it["security"][0]["token"].clone())
    });
    routes.filter(|(_, roles)| roles.is_array()).collect()
}

fn fill(route: &str, tenant: &str, token: &str) -> String {
    route
        .replace("{tenant}", tenant)
        .replace("{game}", "game")
        .replace("{room}", "main")
        .replace("{key}", "some")
        .replace("{entity}", "1")
        .replace("{host}", "1")
        .replace("{token}", token)
}

fn secret(token: &Json) -> &str {
    token["token"].as_str().unwrap()
}

#[tokio::test]
async fn no_route_opens_to_a_missing_wrong_revoked_or_foreign_token() {
    let hosted = Hosted::start("--log=debug");
    for name in ["victim", "nosy"] {
        hosted.tenant(name, json!({}), &old(Flaw::None));
    }
    let _player = hosted.join("victim/game/ws").await.unwrap();
    let [victims, nosy, revoked] =
        ["victim", "nosy", "victim"].map(|name| hosted.token(json!({"tenant": name, "scope": "admin"})));
    succeeds(&mut hosted.command(&format!("tokens revoke {}", revoked["id"].as_str().unwrap())));
    let (routes, id) = (routes(&hosted), victims["id"].as_str().unwrap());
    assert_eq!(routes.len(), 37);

    for (route, roles) in &routes {
        for token in ["", "tickhost_wrong", &secret(&victims)[..40], secret(&revoked)] {
            assert_eq!(hosted.ask(token, &fill(route, "victim", id), b"{}").0, 401, "{route}");
        }
        let [real, imagined] = [("victim", id), ("nobody", "0123456789abcdef")].map(|(tenant, id)| {
            let body = json!({"tenant": tenant, "scope": "read"}).to_string();
            hosted.ask(secret(&nosy), &fill(route, tenant, id), body.as_bytes())
        });
        assert_eq!(real, imagined, "{route}");
        let expected = match () {
            _ if route.contains("{host}") => 403,
            _ if route.contains('{') || route == "POST /v1/tokens" => 404,
            _ if roles[0] == "operator" => 403,
            _ => 200,
        };
        assert!(real.0 == expected && !real.1.contains("victim"), "{route}: {real:?}");
    }
    assert_eq!(hosted.get("/victim/games/game/rooms/main")["players"], 1);
    assert_eq!(hosted.ask(secret(&victims), "GET /v1/tenants/victim", b"").0, 200);

    let stored = match &hosted.database {
        Some(database) => database.sql("SELECT encode(key || value, 'escape') FROM tickhost.records").into(),
        None => std::fs::read(hosted.path("tickhost-data/tickhost.db")).unwrap(),
    };
    let (operator, (_, log)) = (hosted.operator.clone(), hosted.served.end(Signal::TERM));
    for token in [&operator, secret(&victims), secret(&nosy)] {
        assert!(!String::from_utf8_lossy(&stored).contains(&token[9..]) && !log.contains(&token[9..]));
    }
}

#[test]
fn a_token_reaches_no_further_than_its_scope_and_its_game() {
    let hosted = Hosted::start("");
    hosted.tenant("studio", json!({}), &old(Flaw::None));
    let scopes = ["read", "deploy", "admin"];
    for (rank, scope) in scopes.iter().enumerate() {
        let token = hosted.token(json!({"tenant": "studio", "scope": scope}));
        for (route, roles) in routes(&hosted) {
            let needed =
                scopes.iter().position(|scope| roles.as_array().unwrap().last().unwrap() == scope).unwrap();
            let route = fill(&route.replace("{game}", "other"), "studio", "none");
            let status = hosted.ask(secret(&token), &route, b"[]").0;
            assert_eq!(
                status == 403,
                needed > rank || roles[0] == "operator",
                "{scope} got {status} at {route}"
            );
        }
    }
    let admin = hosted.token(json!({"tenant": "studio", "scope": "admin"}));
    assert_eq!(
        hosted.ask(secret(&admin), "POST /v1/tokens", br#"{"operator": true, "scope": "read"}"#).0,
        403
    );
    assert_eq!(hosted.ask(&hosted.operator, "POST /v1/tokens", br#"{"scope": "read"}"#).0, 400);

    let narrow = hosted.token(json!({"tenant": "studio", "game": "other", "scope": "deploy"}));
    let ask = |route: &str| hosted.ask(secret(&narrow), &format!("GET /v1/tenants/studio/{route}"), b"");
    assert_eq!(ask("games/game"), ask("games/none"));
    assert_eq!(ask("games").1, r#"{"games":[]}"#);
    hosted.logged("studio", "version 1 is deployed");
    assert_has(&ask("logs").1, &[r#""lines":[]"#]);
}

#[test]
fn the_two_listeners_share_no_route_but_the_health_check() {
    let hosted = Hosted::start("");
    assert_eq!(
        [hosted.page("healthz"), hosted.ask("", "GET /healthz", b"")],
        [(200, "ok\n".into()), (200, "ok\n".into())]
    );
    for path in ["metrics", "openapi.json", "v1/tenants"] {
        assert_eq!(hosted.page(path).0, 404);
    }
}
