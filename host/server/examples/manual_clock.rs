//! Steps a game on a manual clock, and watches its updates.
//!
//! `cargo run --example manual_clock -- GAME.wasm`

use tickhost::{
    ManualClock, Observer, Room, RoomConfig, Sandbox, SandboxConfig, Server, ServerConfig, TickOutput, World,
};

struct Printer;

impl Observer for Printer {
    fn on_updates(&mut self, world: &World, updates: &TickOutput) {
        let (spawned, changed, removed) = (&updates.spawned, &updates.changed, &updates.removed);
        println!(
            "tick {} at {:?}: {} spawned, {} changed, {} removed",
            updates.tick,
            world.time(),
            spawned.len(),
            changed.len(),
            removed.len(),
        );
    }
}

fn main() -> anyhow::Result<()> {
    let path = std::env::args().nth(1).ok_or_else(|| anyhow::anyhow!("name a game's .wasm file"))?;
    let module = Sandbox::new(SandboxConfig::default())?.load_file(path)?;
    let room = Room::new(module.game(), RoomConfig::default())?;

    let (clock, dt) = (ManualClock::default(), room.dt());
    let mut server =
        Server::new(room, ServerConfig::default()).with_clock(clock.clone()).with_observer(Printer);
    for _ in 0..10 {
        clock.advance(dt);
        server.poll();
    }
    Ok(())
}
