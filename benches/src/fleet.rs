//! Three hosts on one PostgreSQL server: joins, the database's load, and the pause of a drain.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/e2e/postgres.rs"]
mod postgres;

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::{Value as Json, json};
use tickhost_client::{Client, Hello, RoomRequest, Transport};

use self::postgres::Postgres;
use crate::hosting::host::Host;
use crate::load::runner::{Runner, join};
use crate::load::workloads::{ROOM, SWARM, Workload};
use crate::project::Project;
use crate::report::{self, figure, print_table, spread, verdict};

/// A join waits for a tick or two, so it takes this many at once to keep the machine busy.
const JOINERS: usize = 1024;

#[derive(clap::Args)]
pub struct Options {
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u64).range(1..))]
    runs: u64,
    /// How long the database's load is measured. Rooms save every 30 s
    #[arg(long, default_value_t = 60, value_parser = clap::value_parser!(u64).range(1..=600))]
    seconds: u64,
    #[command(flatten)]
    project: Project,
}

struct Fleet {
    hosts: Vec<Host>,
    database: Postgres,
}

pub fn run(options: &Options) -> Result<()> {
    let runner = Runner::new(&options.project, options.seconds)?;
    let (swarm, lobby) = (std::fs::read(&runner.game)?, std::fs::read(options.project.fixture("lobby")?)?);
    let (mut joins, mut pauses) = ([const { Vec::new() }; 3], Vec::new());
    for _ in 0..options.runs {
        for (hosts, by_name, rates) in [(0, true, 0), (3, true, 1), (3, false, 2)] {
            joins[rates].push(Fleet::start(&runner, hosts, &lobby, "")?.joins_per_second(by_name)?);
        }
        pauses.push(Fleet::start(&runner, 3, &swarm, SWARM.settings)?.pause_ms(&runner)?);
    }
    let load = Fleet::start(&runner, 3, &swarm, ROOM.settings)?.load(options.seconds)?;

    println!(
        "{}, shared by hosts, database and clients. Medians of {} runs.",
        report::machine(),
        options.runs
    );
    let names = ["by name, one server on SQLite", "by name, three hosts", "any match, three hosts"];
    print_table(["Joins a second", ""], &[0, 1, 2].map(|at| [names[at].into(), spread(&joins[at])]));
    let [_, limit, outcome] = verdict(pauses.iter().copied().reduce(f64::max), 1000.0);
    print_table(
        ["Draining swarm", "Measured", "Limit", ""],
        &[["the longest pause, ms".into(), spread(&pauses), limit, outcome]],
    );
    print_table(
        ["The database, with 1,000 rooms", ""],
        &load.map(|(name, value)| [name.into(), figure(Some(value))]),
    );
    Ok(())
}

impl Fleet {
    /// With no hosts, it is one server on SQLite.
    fn start(runner: &Runner, hosts: usize, game: &[u8], settings: &str) -> Result<Self> {
        let mut fleet = Self { hosts: Vec::new(), database: Postgres::start(&[]) };
        let flags = ["--database", &fleet.database.url()];
        for _ in 0..hosts.max(1) {
            let host = Host::start_with(
                &runner.tickhost,
                if hosts > 0 { &flags } else { &[] },
                fleet.hosts.first(),
            )?;
            fleet.hosts.push(host);
        }
        let limits = json!({
            "max_rooms": "5000", "max_running_rooms": "5000", "tenant_memory_bytes": "16GiB", "tenant_sessions": "10000",
            "tenant_cpu_per_second": "1min", "tenant_request_cpu_per_second": "1min", "room_cpu_per_second": "1min",
            "tenant_bytes_per_second": "1GiB", "room_bytes_per_second": "1GiB",
        });
        fleet.hosts[0].admin.deploy("studio", limits, game, settings).map(|()| fleet)
    }

    fn url(&self, at: usize) -> String {
        format!("{}/studio/game/", self.hosts[at % self.hosts.len()].url)
    }

    fn create(&self, rooms: usize) -> Result<()> {
        (0..rooms).try_for_each(|n| {
            self.hosts[0].admin.call("PUT", "studio", &format!("/rooms/r{n}"), &json!({})).map(drop)
        })
    }

    /// Each joiner asks the hosts in turn, waits for its view, and leaves.
    fn joins_per_second(&self, by_name: bool) -> Result<f64> {
        self.create(if by_name { JOINERS } else { 0 })?;
        let (urls, window): (Vec<_>, _) = ((0..3).map(|at| self.url(at)).collect(), Duration::from_secs(8));
        let (mut options, started) = (tickhost_client::Options::default(), Instant::now());
        options.transport = Some(Transport::WebSocket);
        let joiner = async move |number: usize| {
            let mut count = 0;
            while started.elapsed() < window {
                let request =
                    if by_name { RoomRequest::named(format!("r{number}")) } else { RoomRequest::any() };
                Client::join_with(&urls[(number + count) % 3], &request, &Hello::new("Bot"), &options)
                    .await?
                    .close()
                    .await;
                count += 1;
            }
            anyhow::Ok(count)
        };
        let all = async {
            let tasks =
                (0..JOINERS).map(|number| (joiner.clone(), number)).map(|(it, n)| async move { it(n).await });
            tasks.collect::<tokio::task::JoinSet<_>>().join_all().await.into_iter().sum::<Result<usize>>()
        };
        let joins = tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(all)?;
        Ok(joins as f64 / started.elapsed().as_secs_f64())
    }

    /// The longest that any bot went without its view.
    fn pause_ms(&self, runner: &Runner) -> Result<f64> {
        let (workload, mut crowds) = (Workload { input: true, ..SWARM }, Vec::new());
        for (clients, flags) in [(450, &["--resume"][..]), (50, &["--resume", "--verify"])] {
            let mut bots = runner.bots();
            bots.args(flags);
            crowds.push((clients, join(bots, &self.url(0), &workload, clients, Duration::from_secs(12))?));
        }
        std::thread::sleep(Duration::from_secs(2));
        let url = self.database.sql("SELECT url FROM tickhost.leases JOIN tickhost.hosts ON id = host");
        self.hosts.iter().find(|host| host.url == url).context("no host has the room")?.server.terminate()?;
        crowds.into_iter().try_fold(0.0, |longest: f64, (clients, mut bots)| {
            let report: Json = serde_json::from_str(&format!("{{{}", bots.wait_for_line("{")?))?;
            let is_whole =
                report["resumes"] == clients && report["disconnects"] == 0 && report["mismatches"] == 0;
            ensure!(is_whole, "the bots report {report}");
            Ok(longest.max(report["longest_pause_ms"].as_f64().context("the bots timed no pause")?))
        })
    }

    fn load(&self, seconds: u64) -> Result<[(&'static str, f64); 5]> {
        self.create(1000)?;
        let read = || -> Result<Vec<f64>> {
            let sql = "SELECT xact_commit, pg_current_wal_lsn() - '0/0', (SELECT sum(last_save) FROM tickhost.rooms),
                       pg_database_size(datname) FROM pg_stat_database WHERE datname = current_database()";
            let counts =
                self.database.sql(sql).split('|').map(str::parse).collect::<Result<Vec<f64>, _>>()?;
            Ok([counts, vec![cpu_seconds(self.database.server.id())?]].concat())
        };
        let (before, started) = (read()?, Instant::now());
        std::thread::sleep(Duration::from_secs(seconds));
        let after = read()?;
        let rate = |at: usize| (after[at] - before[at]) / started.elapsed().as_secs_f64();
        Ok([
            ("saves a second", rate(2)),
            ("transactions a second", rate(0)),
            ("KiB of write-ahead log a second", rate(1) / 1024.0),
            ("% of a core", rate(4) * 100.0),
            ("MiB on disk", after[3] / 1048576.0),
        ])
    }
}

/// Of a process and its children, living or not.
fn cpu_seconds(parent: u32) -> Result<f64> {
    let children = std::fs::read_to_string(format!("/proc/{parent}/task/{parent}/children"))?;
    let of = |pid: &str| {
        let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).unwrap_or_default();
        // User and system time, its own and that of the children that it has waited for, in hundredths of a second.
        stat.rsplit(") ")
            .next()
            .unwrap_or_default()
            .split(' ')
            .skip(11)
            .take(4)
            .flat_map(str::parse::<f64>)
            .sum::<f64>()
    };
    Ok(children.split_whitespace().chain([&*parent.to_string()]).map(of).sum::<f64>() / 100.0)
}
