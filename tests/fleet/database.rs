//! Reaching the database, its format, and moving into it.

use std::io::Write;
use std::process::Stdio;

use serde_json::json;
use tempfile::TempDir;
use tickhost::{Edit, PostgresStore, Store};
use tickhost_client::{Conditions, Relay};

use crate::fleet::{Fleet, game};
use crate::hosted::{Hosted, serve};
use crate::postgres::Postgres;
use crate::served::eventually;
use crate::support::{assert_has, fails, succeeds};
use crate::visitor::Visitor;

#[test]
fn a_wrong_url_or_a_newer_format_stops_the_start_and_no_password_is_shown() {
    let (mut database, folder) = (Postgres::quick(), TempDir::new().unwrap());
    let url = database.url().replace("tickhost@", "tickhost:sesame@");
    let refused = |flags: String, words: &[&str]| {
        let output = serve(&folder, &flags).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && !said.contains("sesame"), "{said}");
        assert_has(&said, words);
    };
    refused("--database=127.0.0.1/sesame".into(), &["postgres://USER:PASSWORD@HOST"]);
    refused(format!("--database={url}ql"), &["database \"postgresql\" does not exist"]);
    refused(
        format!("--database={}", url.replace("tickhost:", "nobody:")),
        &["role \"nobody\" does not exist"],
    );
    refused(format!("--database={url}?sslmode=require"), &["does not support TLS"]);
    refused(format!("--database={url} --public-url=games.test"), &["http://HOST:PORT"]);
    refused(format!("--database={url} --lease=10ms"), &["from 1s"]);
    refused("--capacity=5".into(), &["--database"]);
    database.sql("INSERT INTO tickhost.migrations VALUES (2, now())");
    refused(format!("--database={url}"), &["has format 2", "reads format 1", "newer"]);
    database.stop();
    refused(format!("--database={url}"), &["can't reach the database 127.0.0.1:", "refused"]);
}

#[test]
fn tls_trusts_only_the_named_certificate_for_the_named_host() {
    let mut database = Postgres::quick();
    let [own, other] = [(); 2].map(|()| rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap());
    database.write("server.key", &own.signing_key.serialize_pem());
    let roots =
        [("server.crt", own), ("other.crt", other)].map(|(name, it)| database.write(name, &it.cert.pem()));
    database.sql("ALTER SYSTEM SET ssl = on");
    database.write("pg_hba.conf", "hostssl all all 127.0.0.1/32 trust\nhostssl all all ::1/128 trust");
    database.stop();
    database.start_again();

    let connect = |url: &str, root: usize| {
        PostgresStore::connect(&format!("{url}?sslrootcert={}", roots[root].display()))
    };
    let store = connect(&database.url(), 0).unwrap();
    store.apply(&[Edit::Put("a".into(), vec![1])]).unwrap();
    let why = |outcome: Result<PostgresStore, _>| {
        outcome.err().map(|error: tickhost::StoreError| error.to_string()).unwrap()
    };
    assert_has(&why(connect(&database.url(), 1)), &["certificate"]);
    assert_has(
        &why(connect(&database.url().replace("127.0.0.1", "localhost"), 0)),
        &["certificate", "localhost"],
    );
    assert_has(&why(PostgresStore::connect(&database.url())), &["no encryption"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_change_whose_answer_is_lost_is_made_once_and_reported_as_made() {
    let database = Postgres::quick();
    let relay = Relay::before(&format!("127.0.0.1:{}", database.port), Conditions::default()).await.unwrap();
    let store = PostgresStore::connect(&format!("postgres://tickhost@{}/postgres", relay.address())).unwrap();
    let mut blocker = database.psql().stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    writeln!(blocker.stdin.as_ref().unwrap(), "BEGIN; SELECT tickhost.hold('prize', true);").unwrap();
    let await_locks = |which: &str, count: &str| {
        eventually(|| {
            (database.sql(&format!("SELECT count(*) FROM pg_locks WHERE {which}")) == count).then_some(())
        })
    };
    await_locks("locktype = 'advisory'", "1");

    let edits = [Edit::Expect("prize".into(), None), Edit::Put("prize".into(), vec![1])];
    let writer = std::thread::spawn(move || store.apply(&edits));
    await_locks("NOT granted", "1");
    relay.cut();
    await_locks("NOT granted", "2");
    drop(blocker.stdin.take());
    blocker.wait().unwrap();
    assert_eq!(writer.join().unwrap(), Ok(()));
}

#[test]
fn a_fence_sees_the_claim_that_it_waited_for_whatever_the_default_isolation() {
    let database = Postgres::quick();
    database.sql("ALTER DATABASE postgres SET default_transaction_isolation = 'repeatable read'");
    let store = PostgresStore::connect(&database.url()).unwrap();
    let mut claimer = database.psql().stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    let claim =
        "BEGIN; SELECT tickhost.hold('a/b/c', true); INSERT INTO tickhost.hosts VALUES (1, '', 0, '');
                 INSERT INTO tickhost.leases VALUES ('a/b/c', 1, 7, NULL);";
    writeln!(claimer.stdin.as_ref().unwrap(), "{claim}").unwrap();
    let await_lock = |which: &str| {
        eventually(|| {
            (!database.sql(&format!("SELECT 1 FROM pg_locks WHERE {which}")).is_empty()).then_some(())
        })
    };
    await_lock("locktype = 'advisory'");

    let writer = std::thread::spawn(move || store.apply(&[Edit::Fence("a/b/c".into(), 0)]));
    await_lock("NOT granted");
    writeln!(claimer.stdin.take().unwrap(), "COMMIT;").unwrap();
    claimer.wait().unwrap();
    assert_eq!(writer.join().unwrap(), Err(tickhost::StoreError::Fenced));
}

#[tokio::test]
async fn a_data_folder_moves_into_the_database_whole_and_only_once() {
    let (mut alone, database) = (Hosted::launch(None, |folder| serve(folder, "")), Postgres::quick());
    alone.tenant("studio", json!({}), &game("bazaar"));
    let mut ada = Visitor::join(&format!("{}/studio/game", alone.served.address), "main", "Ada").await;
    ada.expect(&[("write gold 5 -", "write: 1"), ("create vault", "create: 0")]).await;
    let copy = format!("copy-data tickhost-data --database {}", database.url());
    fails(&mut alone.command(&copy), &["another process is using"]);
    alone.served.signal(rustix::process::Signal::TERM);
    assert!(alone.served.ended().success());

    fails(&mut serve(&alone.folder, &format!("--database={}", database.url())), &["tickhost copy-data"]);
    assert_has(&succeeds(&mut alone.command(&copy)), &["of 2 rooms"]);
    fails(&mut alone.command(&copy), &["in use already"]);
    let export = |store: &str| succeeds(alone.command("export --room studio/game/main").arg(store));
    assert_eq!(export("tickhost-data"), export(&database.url()));

    let mut fleet = Fleet { hosts: Vec::new(), database, operator: Some(alone.operator.clone()) };
    (0..2).for_each(|_| fleet.add(""));
    let mut ada = Visitor::join(&fleet.url(1), "main", "Ada").await;
    ada.expect(&[("get gold", "get: 0  gold=5@1"), ("send vault hi", "send: 0")]).await;
    std::fs::write(alone.path("world.json"), export("tickhost-data")).unwrap();
    let import = format!("import {} world.json --room studio/game/main", fleet.database.url());
    fails(&mut alone.command(&import), &["the room is running"]);
}
