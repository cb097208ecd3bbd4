use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::symlink;
use std::path::Path;
use std::time::Duration;

use tempfile::TempDir;
use tickhost_net::NetConfig;

use crate::support::{HANDSHAKE, PATIENCE, Server, read_to_end};

#[track_caller]
fn assert_response(response: &str, status: u16, words: &str) {
    assert!(response.starts_with(&format!("HTTP/1.1 {status} ")) && response.contains(words), "{response}");
}

fn serve_a_folder() -> (Server, TempDir) {
    let parent = TempDir::new().unwrap();
    for (name, text) in [
        ("private.txt", "secret"),
        ("web/.env", "secret"),
        ("web/.git/config", "secret"),
        ("web/index.html", "home"),
        ("web/my level/index.html", "level"),
        ("web/game.js", "script"),
        ("web/ws", "shadowed"),
        ("web/healthz", "shadowed"),
    ] {
        let path = parent.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let web = parent.path().join("web");
    fs::create_dir(web.join("linked")).unwrap();
    for (link, target) in [
        ("out.txt", "../private.txt"),
        ("up", ".."),
        ("env.txt", ".env"),
        ("linked/index.html", "../../private.txt"),
        ("alias.js", "game.js"),
    ] {
        symlink(target, web.join(link)).unwrap();
    }
    (Server::start(config! { static_dir: Some(web) }), parent)
}

#[test]
fn the_static_folder_is_served_and_other_routes_win() {
    let (server, _folder) = serve_a_folder();
    for (request, status, words) in [
        ("GET /", 200, "home"),
        ("GET /game.js?v=1", 200, "content-type: text/javascript"),
        ("GET /game.js", 200, "cache-control: no-cache"),
        ("GET /alias.js", 200, "\r\n\r\nscript"),
        ("GET /my%20level/", 200, "level"),
        ("GET //my%20level?a=1", 307, "location: ./my%20level/?a=1"),
        ("GET /missing.js", 404, "no such file"),
        ("GET /%00", 404, "no such file"),
        ("GET /%ff", 404, "no such file"),
        ("POST /game.js", 405, "allow: GET"),
        ("GET /healthz", 200, "\r\n\r\nok"),
        ("GET /ws", 400, "only WebSocket"),
    ] {
        assert_response(&server.request(request), status, words);
    }
}

#[test]
fn no_path_leaves_the_static_folder_or_shows_a_hidden_file() {
    let (server, folder) = serve_a_folder();
    let absolute = format!("/{}/private.txt", folder.path().display());
    for path in [
        "/../private.txt",
        "/%2e%2e/private.txt",
        "/..%2fprivate.txt",
        "/out.txt",
        "/up/private.txt",
        "/linked/",
    ] {
        assert_response(&server.request(&format!("GET {path}")), 403, "leaves the static folder");
    }
    for path in ["/.env", "/%2eenv", "/.git/config", "/env.txt"] {
        assert_response(&server.request(&format!("GET {path}")), 403, "start with a dot");
    }
    assert!(!server.request(&format!("GET {absolute}")).contains("secret"));
}

#[test]
fn the_javascript_client_is_served_as_it_is_in_the_source() {
    let server = Server::start(NetConfig::default());
    let source = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("js/index.js")).unwrap();
    let response = server.request("GET /tickhost/index.js");
    assert_response(&response, 200, "content-type: text/javascript");
    assert!(response.ends_with(&source));
    assert_response(&server.request("GET /tickhost/../Cargo.toml"), 404, "no such file");
    assert_response(&server.request("GET /"), 404, "no static folder");
}

fn handshake_status(server: &Server, request: &str) -> String {
    let mut stream = server.dial();
    stream.write_all(request.as_bytes()).unwrap();
    BufReader::new(stream).lines().next().unwrap().unwrap()
}

#[test]
fn a_page_from_a_foreign_origin_is_refused_unless_allowed() {
    let allowed_origins = vec!["https://friend.test".into()];
    let server = Server::start(config! { allowed_origins: allowed_origins });
    for (header, status) in [
        ("", 101),
        ("Origin: http://game.test\r\n", 101),
        ("Origin: https://friend.test\r\n", 101),
        ("Origin: https://stranger.test\r\n", 403),
        ("Origin: null\r\n", 403),
    ] {
        assert_response(&handshake_status(&server, &format!("{HANDSHAKE}{header}\r\n")), status, "");
    }
}

#[test]
fn the_websocket_path_can_be_set() {
    let server = Server::start(config! { ws_path: "/play".into() });
    let request = format!("{HANDSHAKE}\r\n");
    assert_response(&handshake_status(&server, &request.replace("/ws", "/play")), 101, "");
    assert_response(&handshake_status(&server, &request), 404, "");
}

#[test]
fn a_stalled_request_is_dropped_and_its_place_goes_to_the_next() {
    let (short, long) = (Duration::from_millis(500), PATIENCE * 4);
    for (header_timeout, http_timeout) in [(short, long), (long, short * 2)] {
        let config =
            config! { max_http_connections: 1, header_timeout: header_timeout, http_timeout: http_timeout };
        let server = Server::start(config);
        let [mut stalled, mut next] = [server.dial(), server.dial()];
        stalled.write_all(b"GET / HT").unwrap();
        next.write_all(b"GET /healthz HTTP/1.1\r\nConnection: close\r\n\r\n").unwrap();
        assert_response(&read_to_end(next), 200, "ok");
        // The first has ended by now, or this read fails.
        stalled.set_nonblocking(true).unwrap();
        assert_eq!(read_to_end(stalled), "");
    }
}

#[test]
fn one_address_cannot_take_every_http_connection() {
    let config = config! { max_connections_per_address: Some(1), header_timeout: PATIENCE };
    let server = Server::start(config);
    let _idle: Vec<_> = (0..17).map(|_| server.dial()).collect();
    assert_response(&read_to_end(server.dial()), 429, "max_connections_per_address");
}

#[tokio::test]
async fn a_failure_to_listen_names_the_cause_and_the_fix() {
    let first = tickhost_net::bind("127.0.0.1:0").await.unwrap();
    let address = first.local_addr().unwrap();
    let error = tickhost_net::bind(address).await.unwrap_err().to_string();
    assert!(
        [&address.to_string(), "in use", "another port"].iter().all(|words| error.contains(words)),
        "{error}"
    );
    assert!(tickhost_net::bind("8080").await.unwrap_err().to_string().contains("HOST:PORT"));
}
