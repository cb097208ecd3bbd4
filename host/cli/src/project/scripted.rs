//! TypeScript and Python. Their SDKs bring a build script, which installs the project's tools and runs them.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::tools::{self, NODE, PYTHON};

pub fn build_typescript(dir: &Path) -> Result<()> {
    tools::check_version(Command::new("node").arg("--version"), [20, 0], dir, &NODE)?;
    tools::run(Command::new("node").arg(".tickhost/typescript/build.js"), dir, &NODE)
}

pub fn build_python(dir: &Path) -> Result<()> {
    tools::check_version(Command::new("python3").arg("--version"), [3, 11], dir, &PYTHON)?;
    tools::run(Command::new("python3").args(["-I", ".tickhost/python/build_game.py", "."]), dir, &PYTHON)
}
