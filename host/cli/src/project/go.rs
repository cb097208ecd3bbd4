//! Builds with the standard Go compiler.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::tools::{self, GO};
use super::wrap::{CORE_MODULE, wrap};

pub fn build(dir: &Path) -> Result<()> {
    tools::check_version(Command::new("go").args(["env", "GOVERSION"]), [1, 26], dir, &GO)?;
    let mut go = Command::new("go");
    go.envs([("GOOS", "wasip1"), ("GOARCH", "wasm"), ("CGO_ENABLED", "0")]);
    go.args(["build", "-buildmode=c-shared", "-trimpath", "-buildvcs=false", "-o", CORE_MODULE]);
    // The SDK's `cabi_realloc` takes memory from the runtime without waking its collector.
    tools::run(go.args(["-ldflags=-checklinkname=0", "."]), dir, &GO)?;
    wrap(dir)
}
