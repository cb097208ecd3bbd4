//! Builds what the benchmarks run.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

#[derive(clap::Args)]
pub struct Project {
    /// The `tickhost` binary [default: a release build of this workspace]
    #[arg(long, value_name = "FILE")]
    tickhost: Option<PathBuf>,
    /// The swarm component [default: a build of examples/swarm]
    #[arg(long, value_name = "FILE")]
    game: Option<PathBuf>,
}

impl Project {
    pub fn tickhost(&self) -> Result<PathBuf> {
        if let Some(path) = &self.tickhost {
            return Ok(path.clone());
        }
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["build", "--release", "--bin", "tickhost", "--message-format=json-render-diagnostics"]);
        let executable = |line: &str| {
            let message: serde_json::Value = serde_json::from_str(line).ok()?;
            message["executable"].as_str().map(PathBuf::from)
        };
        output(cargo.current_dir(root()))?
            .lines()
            .find_map(executable)
            .context("cargo built no tickhost binary")
    }

    pub fn game(&self) -> Result<PathBuf> {
        if let Some(path) = &self.game {
            return Ok(path.clone());
        }
        let printed = output(Command::new(self.tickhost()?).arg("build").arg(root().join("examples/swarm")))?;
        printed.lines().last().map(PathBuf::from).context("`tickhost build` printed no path")
    }
}

/// Installs the Colyseus baseline's packages if they are missing, and returns its folder.
pub fn colyseus() -> Result<PathBuf> {
    let folder = root().join("benches/colyseus");
    if !folder.join("node_modules").exists() {
        output(Command::new("npm").args(["ci", "--ignore-scripts"]).current_dir(&folder))
            .context("the Colyseus baseline needs Node.js and npm; `--colyseus never` skips it")?;
    }
    Ok(folder)
}

/// Runs a command to its end, and returns its stdout.
pub fn output(command: &mut Command) -> Result<String> {
    let output =
        command.stderr(Stdio::inherit()).output().with_context(|| format!("can't start {command:?}"))?;
    ensure!(output.status.success(), "{command:?} ended with {}", output.status);
    Ok(String::from_utf8(output.stdout)?)
}

fn root() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
}
