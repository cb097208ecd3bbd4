//! Lists the console's files, for `src/hosting/console/mod.rs` to embed.

use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=console");
    let mut rows = Vec::new();
    for entry in fs::read_dir("console")? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        if [".html", ".css", ".js"].iter().any(|extension| name.ends_with(extension)) {
            rows.push(format!(
                "({name:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/console/\", {name:?}))),\n"
            ));
        }
    }
    rows.sort();
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(out.join("console_files.rs"), format!("&[\n{}]\n", rows.concat()))
}
