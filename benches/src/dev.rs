//! From saving a Rust file to the new rules running, beside cargo's own rebuild.

use std::fs;
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};
use tickhost_client::{Client, Hello, RoomRequest};

use crate::process::Process;
use crate::project::{Project, output, scratch};
use crate::report::{self, median, print_table, spread, verdict};

const TICK: &str = "dt: f32) {";

#[derive(clap::Args)]
pub struct Options {
    #[arg(long, default_value_t = 9, value_parser = clap::value_parser!(u64).range(1..))]
    runs: u64,
    #[command(flatten)]
    project: Project,
}

pub fn run(options: &Options) -> Result<()> {
    let (tickhost, folder) = (options.project.tickhost()?, scratch()?.join("starter"));
    _ = fs::remove_dir_all(&folder);
    output(Command::new(&tickhost).arg("new").arg(&folder))?;
    let (file, cache) = (folder.join("src/lib.rs"), tempfile::tempdir()?);
    let source = fs::read_to_string(&file)?;
    ensure!(source.contains(TICK), "the starter no longer has `{TICK}`");
    let save = |score: u64| fs::write(&file, source.replace(TICK, &format!("{TICK} self.score = {score};")));

    // These are the flags of `tickhost build`, or that would compile everything again.
    let mut cargo = Command::new("cargo");
    cargo.current_dir(&folder).args([
        "build",
        "--quiet",
        "--lib",
        "--profile=game",
        "--target=wasm32-wasip2",
    ]);
    for config in ["inherits='release'", "lto=true", "codegen-units=1", "strip='debuginfo'"] {
        cargo.arg(format!("--config=profile.game.{config}"));
    }
    cargo.arg("--config=target.wasm32-wasip2.rustflags=['-Ctarget-feature=+simd128']");
    options.project.build(&folder)?;
    let (mut rebuilds, mut swaps) = (Vec::new(), Vec::new());
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    for run in 1..=options.runs {
        let started = Instant::now();
        save(run * 1000)?;
        output(&mut cargo)?;
        rebuilds.push(started.elapsed().as_secs_f64());

        let mut dev = Command::new(&tickhost);
        dev.arg("dev").arg(&folder).args(["--addr=127.0.0.1:0", "--admin-addr=127.0.0.1:0"]);
        let mut dev = Process::start(dev.env("XDG_CACHE_HOME", cache.path()))?;
        let url = dev.wait_for_line("listening on ")?;
        swaps.push(runtime.block_on(async {
            let mut client = Client::join(&url, &RoomRequest::any(), &Hello::new("Player")).await?;
            let (started, score) = (Instant::now(), run * 1000 + 500);
            save(score)?;
            while !has_score(&client, score) {
                client.next().await?;
            }
            anyhow::Ok(started.elapsed().as_secs_f64())
        })?);
    }

    let extra = median(swaps.iter().zip(&rebuilds).map(|(swap, rebuild)| swap - rebuild));
    let [extra, target, outcome] = verdict(extra, 0.5);
    println!("{}", report::machine());
    print_table(
        ["cargo's rebuild, s", "From save to a player's screen, s", "More than cargo, s", "Target", ""],
        &[[spread(&rebuilds), spread(&swaps), extra, target, outcome]],
    );
    Ok(())
}

fn has_score(client: &Client, score: u64) -> bool {
    client.mirror().owned().any(|player| player.get("score") == Some(&score.into()))
}
