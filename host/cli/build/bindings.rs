//! The WIT as Go and C see it. Making it here spares their users a bindings generator.

use std::path::Path;

use anyhow::Result;
use wit_bindgen_core::wit_parser::Resolve;
use wit_bindgen_core::{Files, WorldGenerator};
use wit_component::StringEncoding;

/// The generator's own runtime package holds all that the host returns until a hook ends, so the SDK has another.
const GO_EDITS: [(&str, &str); 7] = [
    ("tickhost_game_", ""),
    (r#""go.bytecodealliance.org/pkg/wit/runtime""#, r#""tickhost/internal/abi""#),
    (r#""go.bytecodealliance.org/pkg/wit/types""#, r#""tickhost/wit""#),
    (r#""runtime""#, r#"runtime "tickhost/internal/abi""#),
    ("unsafe.Slice(", "runtime.Slice("),
    ("unsafe.String(", "runtime.String("),
    ("Allocate(&staticPinner, ", "Reserve("),
];

/// Files by name.
pub fn generate(wit: &Path) -> Result<Vec<(String, Vec<u8>)>> {
    let mut resolve = Resolve::default();
    let package = resolve.push_path(wit)?.0;
    let world = resolve.select_world(&[package], Some("game"))?;
    let run = |mut generator: Box<dyn WorldGenerator>| -> Result<Files> {
        let mut files = Files::default();
        generator.generate(&mut resolve.clone(), world, &mut files)?;
        Ok(files)
    };

    let mut section = b"\0asm\x01\0\0\0".to_vec();
    let header = section.len();
    wit_component::embed_component_metadata(&mut section, &resolve, world, StringEncoding::UTF8)?;
    let mut all = vec![("world-section".to_owned(), section.split_off(header))];

    let c = wit_bindgen_c::Opts { no_object_file: true, ..Default::default() };
    all.extend(
        run(c.build())?.iter().map(|(name, bytes)| (format!("sdk/c/bindings/{name}"), bytes.to_vec())),
    );

    let (format, pkg_name) = (wit_bindgen_go::Format::False, Some("tickhost/raw".into()));
    for (name, bytes) in run(wit_bindgen_go::Opts { format, pkg_name, ..Default::default() }.build())?.iter()
    {
        if let Some((package, _)) = name.split_once('/').filter(|_| name.ends_with(".go")) {
            let folder = format!("sdk/go/raw/{}", package.trim_start_matches("tickhost_game_"));
            let source = go_for_wasm(str::from_utf8(bytes)?);
            all.push((format!("{folder}/bindings_native.go"), go_for_editors(&source).into()));
            all.push((format!("{folder}/bindings_wasm.go"), source.into()));
        }
    }
    Ok(all)
}

/// One package of the SDK has all of the hooks.
fn go_for_wasm(source: &str) -> String {
    let source = GO_EDITS.iter().fold(source.to_owned(), |source, (old, new)| source.replace(old, new));
    let line = |line: &str| match line.trim().strip_prefix(r#""tickhost/raw/export_"#) {
        Some(name) => format!("export_{} \"tickhost/internal/hooks\"\n", name.trim_end_matches('"')),
        None => format!("{line}\n"),
    };
    source.lines().map(line).collect()
}

/// Lets `go vet` and `go test` compile a game natively.
fn go_for_editors(source: &str) -> String {
    let line = |line: &str| match line.starts_with("func wasm_import_") {
        true => format!("{line} {{ panic(\"tickhost: this call needs the server\") }}\n"),
        false => format!("{line}\n"),
    };
    let lines = source.lines().filter(|line| !line.starts_with("//go:wasm"));
    ["//go:build !wasm\n"].into_iter().chain(lines).map(line).collect()
}
