//! A file that isn't a game gets a message with its name and the cause.

use crate::support::{bare_component, fails, json, tickhost, wasm};

#[track_caller]
fn assert_refused(bytes: &[u8], words: &[&str]) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("bad.wasm");
    std::fs::write(&path, bytes).unwrap();
    for command in [&["check"][..], &["sim", "--ticks=1"], &["run", "--addr=127.0.0.1:0"]] {
        fails(tickhost().args(command).arg(&path), &[&["bad.wasm"], words].concat());
    }
}

#[test]
fn a_missing_file() {
    fails(tickhost().args(["check", "no-such.wasm"]), &["no-such.wasm", "No such file"]);
}

#[test]
fn a_file_that_is_empty_or_something_else() {
    assert_refused(b"", &["empty"]);
    assert_refused(b"<html>", &["isn't WebAssembly"]);
    assert_refused(&wat::parse_str("(module)").unwrap(), &["core module", "wasm32-wasip2"]);
}

#[test]
fn a_file_that_is_cut_short() {
    let whole = std::fs::read(wasm("swarm")).unwrap();
    for length in [3, 7, 100, whole.len() / 2, whole.len() - 1] {
        assert_refused(&whole[..length], &["cut short"]);
    }
}

#[test]
fn a_file_that_is_too_large() {
    fails(
        tickhost().args(["check", "--limit=max_module_bytes=1KiB"]).arg(wasm("swarm")),
        &["max_module_bytes"],
    );
}

#[test]
fn a_component_for_another_world() {
    assert_refused(&wat::parse_str("(component)").unwrap(), &["another world", "tickhost:game/setup"]);
    let importer = r#"(component (import "other:world/api" (instance (export "f" (func)))))"#;
    assert_refused(&wat::parse_str(importer).unwrap(), &["another world", "other:world/api"]);
}

#[test]
fn a_component_for_another_version_of_the_hooks() {
    let mut game = bare_component(r#"{"name": "bare"}"#, "");
    let field = game.windows(7).position(|bytes| bytes == b"message").unwrap();
    game[field] = b'p';
    assert_refused(&game, &["this server's SDK"]);
}

#[test]
fn a_wrong_schema() {
    let game = |schema| bare_component(schema, "");
    assert_refused(&game("{"), &["schema", "isn't JSON"]);
    assert_refused(&game(r#"{"name": "a", "kind": []}"#), &["schema", "kind"]);
    let field = r#"{"name": "a", "kinds": [{"name": "A", "fields": [{"name": "x", "type": "float"}]}]}"#;
    assert_refused(&game(field), &["kinds[0].fields[0].type", "float"]);
    assert_refused(&game(r#"{"name": "a", "hooks": ["on-tick"]}"#), &["tick-hooks"]);
}

#[test]
fn a_game_needs_only_the_setup_interface() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bare_component(r#"{"name": "bare"}"#, "")).unwrap();
    assert_eq!(json(tickhost().args(["sim", "--ticks=3"]).arg(file.path()))["ticks"], 3);
}

#[test]
fn a_folder_that_is_not_a_game() {
    let folder = tempfile::tempdir().unwrap();
    let build =
        |words| fails(tickhost().arg("build").arg(folder.path()).env_remove("CARGO_TARGET_DIR"), words);
    let write = |name, text| std::fs::write(folder.path().join(name), text).unwrap();
    build(&["has none of Cargo.toml"]);
    write("Cargo.toml", "[package]\nname = 'plain'\nedition = '2024'\n[lib]\npath = 'lib.rs'\n[workspace]");
    write("lib.rs", "pub fn f() -> u8 { true }");
    build(&["didn't build", "lib.rs:1"]);
    write("lib.rs", "");
    build(&["cdylib"]);
}

#[test]
fn a_damaged_cache_is_not_trusted() {
    let (cache, game) = (tempfile::tempdir().unwrap(), wasm("swarm"));
    let check = || json(tickhost().arg("check").arg(&game).env("XDG_CACHE_HOME", cache.path()));
    let schema = check();
    let entry = cache.path().join("tickhost").read_dir().unwrap().next().unwrap().unwrap().path();
    let good = std::fs::read(&entry).unwrap();
    let mut damaged = good.clone();
    damaged[4096..8192].fill(0xcc);
    std::fs::write(&entry, damaged).unwrap();
    assert_eq!(check(), schema);
    assert!(std::fs::read(&entry).unwrap() == good);
}
