//! Lists the SDKs and the starters for `src/project/embedded.rs`, with the bindings that Go and C need.
//!
//! Cargo packages no folder with a `Cargo.toml`, and git would obey a `.gitignore`. So such files end in `.in` here.

mod bindings;

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};

fn main() -> Result<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR").context("cargo sets OUT_DIR")?);
    let mut files = Vec::new();
    for folder in ["sdk", "templates"] {
        println!("cargo::rerun-if-changed={folder}");
        list(&std::path::absolute(folder)?, folder, &mut files)
            .with_context(|| format!("can't list {folder}"))?;
    }
    let generated = bindings::generate(Path::new("sdk/wit"))?;
    for (number, (name, bytes)) in generated.into_iter().enumerate() {
        let path = out.join(format!("generated-{number}"));
        fs::write(&path, bytes)?;
        files.push((name, path));
    }
    files.sort();
    let mut rows = String::new();
    for (name, path) in files {
        writeln!(rows, "({name:?}, include_bytes!({path:?})),")?;
    }
    Ok(fs::write(out.join("embedded.rs"), format!("&[\n{rows}]\n"))?)
}

fn list(folder: &Path, prefix: &str, files: &mut Vec<(String, PathBuf)>) -> Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let name = path.file_name().and_then(|name| name.to_str()).context("a name isn't UTF-8")?;
        let is_litter = name.starts_with('.') && !name.ends_with(".in")
            || ["node_modules", "__pycache__"].contains(&name);
        if is_litter
            || name.ends_with("_test.go")
            || name == "tests" && prefix.starts_with("sdk")
            || !path.exists()
        {
            continue;
        }
        let name = format!("{prefix}/{}", name.trim_end_matches(".in"));
        if path.is_dir() { list(&path, &name, files)? } else { files.push((name, path)) }
    }
    Ok(())
}
