//! A host beside a stand-in for Agones' sidecar.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::mpsc::{Receiver, channel};

use serde_json::json;

use crate::fleet::{game, listed};
use crate::hosted::{Hosted, serve};
use crate::postgres::Postgres;
use crate::served::PATIENCE;

/// Gives each request as its method, path and body. Like the real one, it has no address at first.
fn sidecar() -> (u16, Receiver<String>) {
    let (listener, (sender, requests)) = (TcpListener::bind("127.0.0.1:0").unwrap(), channel());
    let port = listener.local_addr().unwrap().port();
    std::thread::spawn(move || {
        for (number, stream) in listener.incoming().enumerate() {
            let mut stream = BufReader::new(stream.unwrap());
            let head: Vec<_> =
                stream.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
            let length = head
                .iter()
                .find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
            let body = std::io::read_to_string(stream.by_ref().take(length.unwrap_or(0))).unwrap_or_default();
            let address = if number == 0 { "" } else { "127.0.0.9" };
            let answer = json!({"status": {"address": address, "ports": [{"name": "game", "port": 7003}]}})
                .to_string();
            _ = write!(
                stream.get_mut(),
                "HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{answer}",
                answer.len()
            );
            _ = head.first().map(|line| sender.send(line.replace("HTTP/1.1", &body)));
        }
    });
    (port, requests)
}

#[test]
fn a_host_learns_its_address_and_reports_readiness_health_rooms_and_its_end() {
    let (database, (port, requests)) = (Postgres::quick(), sidecar());
    let host = Hosted::launch(None, |folder| {
        let mut command = serve(folder, &format!("--database={} --capacity=7 --lease=10min", database.url()));
        command.env("AGONES_SDK_HTTP_PORT", port.to_string()).env("TICKHOST_LIMIT_EMPTY_TIMEOUT", "10min");
        command
    });
    let expect = |wanted: &str| while requests.recv_timeout(PATIENCE / 5).unwrap() != wanted {};
    assert_eq!(listed(&host)[0]["url"], "http://127.0.0.9:7003");
    expect("POST /ready {}");
    expect("POST /health {}");
    host.tenant("studio", json!({}), &game("range"));
    host.call("PUT", "/studio/games/game/rooms/main", json!({}));
    expect(r#"PATCH /v1beta1/counters/rooms {"capacity":"7","count":"1"}"#);
    expect("POST /health {}");
    host.served.stop();
    expect("POST /shutdown {}");
    assert_eq!(database.sql("SELECT count(*) FROM tickhost.hosts"), "0");
}
