//! Builds what the benchmarks run.

use std::fs;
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
        self.build(&root().join("examples/swarm"))
    }

    pub fn fixture(&self, name: &str) -> Result<PathBuf> {
        self.build(&root().join("tests/games").join(name))
    }

    /// Swarm with one field of each mover widened, and one added.
    pub fn migrated_game(&self) -> Result<Vec<u8>> {
        let (mut source, folder) =
            (fs::read_to_string(root().join("examples/swarm/src/lib.rs"))?, scratch()?);
        for (old, new) in
            [("health: i32,", "health: i64, shield: u8,"), ("health: 100,", "health: 100, shield: 0,")]
        {
            ensure!(source.contains(old), "swarm no longer has `{old}`");
            source = source.replace(old, new);
        }
        let manifest = format!(
            "[package]\nname = 'swarm-migrated'\nedition = '2024'\n[lib]\npath = 'lib.rs'\ncrate-type = ['cdylib']\n\
             [dependencies]\ntickhost-guest.path = {:?}\n[workspace]",
            root().join("guest-sdk/rust")
        );
        fs::write(folder.join("lib.rs"), source)?;
        fs::write(folder.join("Cargo.toml"), manifest)?;
        fs::copy(root().join("Cargo.lock"), folder.join("Cargo.lock"))?;
        Ok(fs::read(self.build(&folder)?)?)
    }

    pub fn build(&self, project: &Path) -> Result<PathBuf> {
        let printed = output(Command::new(self.tickhost()?).arg("build").arg(project))?;
        printed.lines().last().map(PathBuf::from).context("`tickhost build` printed no path")
    }
}

/// A folder on the workspace's disk, since the temporary one may be in memory.
pub fn scratch() -> Result<PathBuf> {
    let folder = root().join("target/bench");
    fs::create_dir_all(&folder)?;
    Ok(folder)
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

pub fn root() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
}
