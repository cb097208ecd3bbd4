use rustix::process::Signal;
use tempfile::TempDir;

use super::service::Service;
use super::{bazaar, visit};
use crate::served::Served;
use crate::support::{assert_has, fails, succeeds, tickhost};

fn serve(folder: &TempDir, toml: &str, flags: &str) -> Served {
    std::fs::write(folder.path().join("services.toml"), toml).unwrap();
    let mut command = bazaar(folder, &format!("--services=services.toml {flags}"));
    command.env("SHOP_TOKEN", "sesame");
    Served::start(command)
}

fn key(request: &str) -> &str {
    request.lines().find_map(|line| line.strip_prefix("idempotency-key: ")).unwrap()
}

#[tokio::test]
async fn a_call_gets_an_answer_or_an_error_and_replays_with_the_service_stopped() {
    let (mut service, folder) = (Service::start(), TempDir::new().unwrap());
    let served = serve(&folder, &service.toml(), "--record=game.rec --data=data");
    let mut ada = visit(&served, "main").await;
    assert_eq!(ada.ask("call shop /price?of=sword").await, "call: 200 /api/price?of=sword");
    assert_eq!(ada.ask("buy shop /buy").await, "buy: 200 /api/buy");
    let [first, second] = [(); 2].map(|()| service.next_request());
    assert_has(
        &second,
        &["post /api/buy ", "authorization: bearer sesame", "application/json", "\r\n\r\n[1]"],
    );
    assert_ne!(key(&first), key(&second));

    ada.expect(&[
        ("call shop /away", "call: 302 go"),
        ("call shop /big", "call: error 4 shop: it answered too much: max_response_bytes is 1000"),
        ("call shop /cut", "call: error 9 shop: it can't be reached"),
        ("call shop /../secret", "refused 3 the path may leave its service"),
        ("call shop /%2e%2e/secret", "refused 3 the path may leave"),
        ("call shop @localhost/secret", "refused 3 a path starts with"),
        ("call localhost:80 /secret", "refused 3 name a service"),
        ("call bank /", "call: error 1 there is no service bank; the operator has named hasty, shop"),
    ])
    .await;
    // On a loaded machine its time may be up before it is made.
    assert_has(&ada.ask("call hasty /stall").await, &["call: error", "hasty: "]);
    ada.say("call shop /secret;panic").await;
    ada.expect(&[("write a 1 -", "write: 1"), ("create annex", "create: 0"), ("send annex hi", "send: 0")])
        .await;
    let mut bo = visit(&served, "annex").await;
    assert_eq!(bo.ask("move main hi").await.split(' ').next(), Some("move:"));
    assert_eq!(bo.hear().await, "Ada brings hi");
    service.stop();
    assert!(service.requests_so_far().iter().all(|request| !request.contains("secret")));
    assert_eq!(ada.ask("call shop /").await, "call: error 9 shop: it refused the connection");
    served.stop();

    for name in ["game.rec", "game.rec.room-annex"] {
        let path = folder.path().join(name);
        assert!(!String::from_utf8_lossy(&std::fs::read(&path).unwrap()).contains("sesame"));
        let output = tickhost().arg("replay").arg(path).output().unwrap();
        let log = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.success() && (name != "game.rec" || log.contains("buy: 200 /api/buy")),
            "{log}"
        );
    }
}

#[tokio::test]
async fn a_pending_call_is_made_again_after_a_crash_with_the_same_key() {
    let (service, folder) = (Service::start(), TempDir::new().unwrap());
    let served = serve(&folder, &service.toml(), "--data=data");
    visit(&served, "main").await.say("buy shop /stall").await;
    let first = service.next_request();
    served.end(Signal::KILL);
    assert!(succeeds(tickhost().current_dir(&folder).args(["export", "data"])).contains("/stall"));

    let mut served = serve(&folder, &service.toml().replace("/api/", "/mended"), "--data=data");
    let _ada = visit(&served, "main").await;
    served.logs("buy: 200 /mended/stall");
    assert_eq!(key(&first), key(&service.next_request()));
}

#[tokio::test]
async fn calls_beyond_a_quota_are_errors() {
    let (service, folder) = (Service::start(), TempDir::new().unwrap());
    let toml = service.toml().replace("timeout_ms = 300", "timeout_ms = 300\ncalls_per_second = 1");
    let served = serve(&folder, &toml, "--limit=max_requests=20");
    let mut ada = visit(&served, "main").await;
    ada.say("flood hasty 20").await;
    let mut refused = 0;
    for _ in 0..20 {
        refused += usize::from(ada.hear().await.ends_with("the call wasn't made: calls_per_second is 1"));
    }
    assert!(refused >= 10, "{refused}");
    assert_has(&ada.ask("flood shop 21").await, &["refused 4", "max_requests is 20"]);
}

#[test]
fn a_wrong_file_of_services_names_its_fault_and_no_secret() {
    let (folder, url) = (TempDir::new().unwrap(), "[shop]\nurl = 'http://127.0.0.1:1'\n");
    for (text, words) in [
        ("[shop]\nurl = 'ftp://sesame'".into(), "shop.url: write it like"),
        ("[shop]\nurl = 'http://me:sesame@127.0.0.1'".into(), "no user"),
        (format!("{url}headers = 'sesame'"), "services.toml:3: invalid type: string, expected a map"),
        (format!("{url}headers = {{ a = sesame }}"), "services.toml:3"),
        (format!("{url}headers = {{ a = '${{NOT_SET_ANYWHERE}}' }}"), "NOT_SET_ANYWHERE isn't set"),
        (format!("{url}headers = {{ Host = 'sesame' }}"), "the server sets this one"),
        (format!("{url}timeout = 5"), "unknown field `timeout`"),
        (format!("{url}timeout_ms = 0"), "from 1 to 600000"),
    ] {
        std::fs::write(folder.path().join("services.toml"), text).unwrap();
        let mut command = bazaar(&folder, "--services=services.toml");
        fails(&mut command, &[words]);
        assert!(!String::from_utf8_lossy(&command.output().unwrap().stderr).contains("sesame"), "{words}");
    }
}
