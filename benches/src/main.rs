//! The benchmarks of tickhost. `benches/README.md` says what they measure.

mod floor;
mod load;
mod process;
mod project;
mod report;

use clap::Parser;

/// Measures tickhost beside its baselines, and prints Markdown tables.
#[derive(Parser)]
enum Benchmark {
    /// Serve bots on loopback: tickhost, the floor and Colyseus, side by side
    Load(load::Options),
    /// The server that only writes, which `load` starts
    #[command(hide = true)]
    Floor(floor::Options),
}

fn main() -> anyhow::Result<()> {
    // The servers and the bots inherit the limit.
    tickhost_net::raise_open_file_limit();
    match Benchmark::parse() {
        Benchmark::Load(options) => load::run(&options),
        Benchmark::Floor(options) => floor::run(&options),
    }
}
