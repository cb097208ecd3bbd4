//! `tickhost test`.

use std::process::Output;

use tempfile::TempDir;

use crate::shop::{Flaw, Shop, old};
use crate::support::{assert_has, fails, released, succeeds, tickhost, wasm};

const JOIN: &str = r#"{"tick": 1, "session": 1, "connect": {"name": "Blue"}}"#;
const BUDGETS: [&str; 2] = ["--limit=tick_budget=1min", "--limit=load_budget=1min"];

#[test]
fn each_failing_test_names_its_line_and_its_cause_and_the_others_still_run() {
    let cases = [
        (r#"{"tick": 2, "expect": {"entity": {"kind": "Gem"}, "count": {"max": 11}}}"#, "12 entities match"),
        (
            r#"{"tick": 2, "expect": {"entity": {"kind": "Player", "fields": {"name": "Red"}}}}"#,
            r#"fields.name is "Blue", not "Red""#,
        ),
        (r#"{"tick": 2, "expect": {"entity": {"kind": "Gme"}, "count": 0}}"#, "Gme"),
        (r#"{"tick": 2, "expect": {"entity": {"fields": {"scroe": 0}}, "count": 0}}"#, "scroe"),
        (r#"{"tick": 2, "expect": {"message": {"event": "Won"}, "count": 0}}"#, "Won"),
        (r#"{"tick": 2, "expect": {"data": {"Round": 1}}}"#, "Round"),
        (r#"{"tick": 2, "expect": {}}"#, "exactly one of"),
        (r#"{"expect": {"entity": {}}}"#, "`tick`"),
        (r#"{"tick": 2, "edit": {"entity": {"owner": 9}, "fields": {}}}"#, "no entity matches"),
        (r#"{"tick": 2, "edit": {"entity": {"owner": 1}, "fields": {"score": -1}}}"#, "score"),
        (r#"{"tick": 2, "session": 1, "command": "Jump"}"#, "Jump"),
        ("{", "one whole JSON object"),
    ];
    let (folder, mut command) = (TempDir::new().unwrap(), tickhost());
    command.current_dir(&folder).arg("test").arg(released("game.wasm")).args(BUDGETS);
    let mut add = |name: &str, text: String| {
        std::fs::write(folder.path().join(name), text).unwrap();
        command.arg(name);
    };
    let passing = r#"{"tick": 2, "expect": {"entity": {"owner": 1}, "count": 1}}"#;
    for (number, (line, _)) in cases.iter().enumerate() {
        add(&format!("{number}.jsonl"), format!("{JOIN}\n{line}\n{passing}"));
    }
    add("idle.jsonl", JOIN.into());
    add("good.jsonl", format!("\u{feff}# a comment\r\n{JOIN}\r\n\r\n{passing}\r\n"));

    let Output { status, stdout, .. } = command.output().unwrap();
    let said = String::from_utf8(stdout).unwrap();
    assert_eq!(status.code(), Some(1), "{said}");
    for ((number, (_, cause)), report) in cases.iter().enumerate().zip(said.split("FAILED").skip(1)) {
        assert_has(report, &[&format!("{number}.jsonl, line 2"), cause]);
    }
    assert_has(
        &said,
        &["it tests nothing", "ok      good.jsonl", &format!("1 passed, {} failed", cases.len() + 1)],
    );
}

#[test]
fn a_test_reads_data_and_messages_and_fails_if_the_game_does() {
    let shop = Shop::open();
    let lines = [
        JOIN,
        r#"{"tick": 2, "session": 1, "command": "Count", "payload": {"n": 1}}"#,
        r#"{"tick": 2, "expect": {"data": {"Ledger": {"joins": 1, "leaves": 0}}}}"#,
        r#"{"tick": 3, "edit": {"data": {"Ledger": {"joins": 40}}}}"#,
        r#"{"tick": 3, "expect": {"data": {"Ledger": {"joins": 40}}}}"#,
        r#"{"tick": 3, "session": 1, "disconnect": true}"#,
        r#"{"tick": 2, "expect": {"message": {"closed": {}}, "count": 0}}"#,
        r#"{"tick": 3, "expect": {"message": {"session": 1, "closed": {}}, "count": 1}}"#,
    ];
    std::fs::write(shop.path("count.jsonl"), lines.join("\n")).unwrap();
    let test = || shop.command(&format!("test game.wasm count.jsonl {}", BUDGETS.join(" ")));
    assert_has(&succeeds(&mut test()), &["1 passed, 0 failed"]);

    shop.deploy(&old(Flaw::PanicsInCount));
    assert_has(&String::from_utf8(test().output().unwrap().stdout).unwrap(), &["the game failed in tick 2"]);
    let slip = r#"{"tick": 0, "expect": {"data": {"Ledger": {"jions": 0}}, "count": 0}}"#;
    std::fs::write(shop.path("count.jsonl"), slip).unwrap();
    assert_has(
        &String::from_utf8(test().arg("--dump").output().unwrap().stdout).unwrap(),
        &["`jions`", "entities", "1 failed"],
    );
    fails(&mut shop.command("test game.wasm"), &["has no .jsonl file"]);
    fails(&mut shop.command("test count.jsonl"), &["tickhost test . count.jsonl"]);
}

#[test]
fn a_test_fills_the_store_and_reads_it() {
    let lines = [
        r#"{"setup": {"keys": {"profile": "knight", "board": {"best": 7}}}}"#,
        r#"{"tick": 1, "session": 1, "connect": {"name": "Patient"}}"#,
        r#"{"tick": 4, "expect": {"message": {"message": "profile knight"}}}"#,
        r#"{"tick": 4, "expect": {"keys": {"total": null, "board": {"best": {"min": 7}}}}}"#,
        r#"{"tick": 5, "session": 1, "message": "write total 12 -"}"#,
        r#"{"tick": 5, "expect": {"keys": {"total": 12}}}"#,
        r#"{"tick": 5, "expect": {"keys": {"total": "12"}}}"#,
    ];
    let shop = Shop::open();
    std::fs::write(shop.path("keys.jsonl"), lines.join("\n")).unwrap();
    assert_has(
        &succeeds(shop.command("test").arg(wasm("bazaar")).arg("keys.jsonl").args(BUDGETS)),
        &["1 passed"],
    );
}
