//! How much play a kill costs.

use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use tickhost::{Clock, RealClock};

use crate::load::runner::{join, listen};
use crate::load::workloads::SWARM;
use crate::project::{self, Project};
use crate::report::{self, figure, median, print_table, verdict};

const INTERVAL_MS: u64 = 1000;
const MOVERS: u64 = 10_000;
const PLAYERS: u64 = 10;

#[derive(clap::Args)]
pub struct Options {
    #[arg(long, default_value_t = 50, value_parser = clap::value_parser!(u32).range(1..=1000))]
    kills: u32,
    #[command(flatten)]
    project: Project,
}

pub fn run(options: &Options) -> Result<()> {
    let (tickhost, game) = (options.project.tickhost()?, options.project.game()?);
    let (folder, clock) = (tempfile::tempdir_in(project::scratch()?)?, RealClock::default());
    let (mut random, mut ages) = (Xoshiro256PlusPlus::seed_from_u64(1), Vec::new());
    for _ in 0..options.kills {
        let mut server = Command::new(&tickhost);
        server
            .arg("run")
            .arg(&game)
            .arg("--addr=127.0.0.1:0")
            .arg(format!("--save-interval={INTERVAL_MS}ms"));
        let (server, url) = listen(server.arg("--data").arg(folder.path()))?;
        let (started, mut bots) = (clock.utc_ms(), Command::new(&tickhost));
        bots.arg("bots");
        let _bots = join(bots, &url, &SWARM, PLAYERS as usize, Duration::from_secs(60))?;
        std::thread::sleep(Duration::from_millis(random.random_range(0..3 * INTERVAL_MS)));
        let killed = clock.utc_ms();
        drop(server);

        let listed = project::output(Command::new(&tickhost).args(["saves", "--json"]).arg(folder.path()))?;
        let newest = &serde_json::from_str::<serde_json::Value>(&listed)?["saves"][0];
        let number = |key| newest[key].as_u64().with_context(|| format!("`saves` printed {listed}"));
        let is_whole =
            newest["damage"].is_null() && (MOVERS..=MOVERS + PLAYERS).contains(&number("entities")?);
        ensure!(is_whole, "the newest save is {newest}");
        ages.push(killed.saturating_sub(number("utc_ms")?.max(started)) as f64);
    }
    println!("{}. {} kills, and each restart opened a whole world.", report::machine(), options.kills);
    let [longest, limit, outcome] = verdict(ages.iter().copied().reduce(f64::max), INTERVAL_MS as f64);
    print_table(
        ["Median play lost, ms", "Most", "Interval", ""],
        &[[figure(median(ages)), longest, limit, outcome]],
    );
    Ok(())
}
