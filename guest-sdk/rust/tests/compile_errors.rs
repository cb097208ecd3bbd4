//! Each mistake in `mistakes/` gets an error on its own line, and that error names the fix.
//!
//! A line that ends in `//~ text` must get an error that has the text. No other line may get one.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// The SDK as cargo built it for this test. If there are several builds, the newest is of these sources.
fn sdk_library(deps: &Path) -> PathBuf {
    let files = fs::read_dir(deps).unwrap().map(|entry| entry.unwrap().path());
    let libraries = files.filter(|path| {
        let name = path.file_name().unwrap().to_string_lossy();
        name.starts_with("libtickhost_guest-") && name.ends_with(".rlib")
    });
    libraries.max_by_key(|path| path.metadata().unwrap().modified().unwrap()).expect("cargo built the SDK")
}

/// The line and the whole text of each error.
fn compile(file: &str) -> Vec<(usize, String)> {
    let test = env::current_exe().unwrap();
    let deps = test.parent().unwrap();
    let output = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()))
        .args([file, "--edition=2024", "--crate-type=lib", "--emit=metadata", "--color=never", "-Awarnings"])
        .args(["--out-dir", env!("CARGO_TARGET_TMPDIR")])
        .arg(format!("-Ldependency={}", deps.display()))
        .arg(format!("--extern=tickhost_guest={}", sdk_library(deps).display()))
        .output()
        .expect("rustc runs");
    // rustc quotes the source, so without this each marker would find itself.
    let stderr = String::from_utf8_lossy(&output.stderr);
    let text: String = stderr.lines().flat_map(|line| ["\n", line.split("//~").next().unwrap()]).collect();
    let errors = text.split("\nerror").skip(1).filter(|error| !error.starts_with(": aborting"));
    let line_of = |error: &str| {
        let place = error.split_once("--> ")?.1.strip_prefix(file)?;
        place.split(':').nth(1)?.parse().ok()
    };
    errors.map(|error| (line_of(error).unwrap_or(0), format!("error{error}"))).collect()
}

fn check(name: &str) {
    let file = format!("tests/mistakes/{name}.rs");
    let source = fs::read_to_string(&file).unwrap();
    let marked = |(number, line): (usize, &str)| Some((number, line.split_once("//~ ")?.1.to_owned()));
    let expected: Vec<_> = (1..).zip(source.lines()).filter_map(marked).collect();
    assert!(!expected.is_empty(), "{file} marks no mistake");

    let errors = compile(&file);
    let missing = expected
        .iter()
        .filter(|(line, text)| !errors.iter().any(|(at, error)| at == line && error.contains(text)))
        .map(|(line, text)| format!("{file}:{line} got no error with {text:?}"));
    let stray = errors.iter().filter(|(at, _)| expected.iter().all(|(line, _)| line != at));
    let faults: Vec<_> = missing.chain(stray.map(|(_, error)| format!("unexpected {error}"))).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn mistakes_in_derives() {
    check("derives");
}

#[test]
fn mistakes_in_the_game_block() {
    check("game");
}

#[test]
fn mistakes_in_types() {
    check("types");
}
