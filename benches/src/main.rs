//! The benchmarks of tickhost. `benches/README.md` says what they measure.

mod collision;
mod dev;
mod fleet;
mod floor;
mod hosting;
mod languages;
mod live;
mod load;
mod paths;
mod process;
mod project;
mod report;
mod tick;
mod transports;

use clap::Parser;

/// As in the server.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Measures tickhost beside its baselines, and prints Markdown tables.
#[derive(Parser)]
enum Benchmark {
    /// Serve bots on loopback: tickhost, the floor and Colyseus, side by side
    Load(load::Options),
    /// Serve `swarm` over WebTransport, beside WebSocket
    Transports(transports::Options),
    /// Time the tick alone: a bare loop, a native game and the wasm game
    Tick(tick::Options),
    /// Time collision detection beside rapier's own
    Collision(collision::Options),
    /// Time path finding beside plain A*
    Paths(paths::Options),
    /// Swap, save and record under load
    Live(live::Options),
    /// Kill a saving server at random moments
    Kills(live::kills::Options),
    /// Serve a thousand rooms, beside the floor
    Rooms(hosting::Options),
    /// Time a good room beside twenty greedy tenants
    Greedy(hosting::greedy::Options),
    /// Join, save and drain in a fleet of three hosts on PostgreSQL
    Fleet(fleet::Options),
    /// Time a game in each language
    Languages(languages::Options),
    /// Time a saved change under `tickhost dev`, beside cargo
    Dev(dev::Options),
    /// The server that only writes, which `load` starts
    #[command(hide = true)]
    Floor(floor::Options),
}

fn main() -> anyhow::Result<()> {
    // The servers and the bots inherit the limit.
    tickhost_net::raise_open_file_limit();
    match Benchmark::parse() {
        Benchmark::Load(options) => load::run(&options),
        Benchmark::Transports(options) => transports::run(&options),
        Benchmark::Tick(options) => tick::run(&options),
        Benchmark::Collision(options) => collision::run(&options),
        Benchmark::Paths(options) => paths::run(&options),
        Benchmark::Live(options) => live::run(&options),
        Benchmark::Kills(options) => live::kills::run(&options),
        Benchmark::Rooms(options) => hosting::run(&options),
        Benchmark::Greedy(options) => hosting::greedy::run(&options),
        Benchmark::Fleet(options) => fleet::run(&options),
        Benchmark::Languages(options) => languages::run(&options),
        Benchmark::Dev(options) => dev::run(&options),
        Benchmark::Floor(options) => floor::run(&options),
    }
}
