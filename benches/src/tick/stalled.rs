//! A server whose game waits for a service that never answers.

use std::collections::BTreeMap;
use std::net::TcpListener;

use anyhow::{Result, anyhow, ensure};
use tickhost::requests::{HttpCall, Request};
use tickhost::schema::{KindId, Schema};
use tickhost::{Game, HookResult, LoadReason, ManualClock, Room, Server, Service, Services, World};

use super::Tick;

/// Makes its calls as it loads, and is otherwise the game within.
struct Caller<G>(G, usize);

impl<G: Game> Game for Caller<G> {
    fn schema(&self) -> &Schema {
        self.0.schema()
    }

    fn on_load(&mut self, world: &mut World, reason: LoadReason) -> HookResult {
        let call =
            HttpCall { service: "slow".into(), method: "GET".into(), path: "/".into(), ..Default::default() };
        (0..self.1).try_for_each(|_| world.request(Request::Call(call.clone()), None).map(drop))?;
        self.0.on_load(world, reason)
    }

    fn tick(&mut self, world: &mut World, kind: KindId, dt: f64) -> HookResult {
        self.0.tick(world, kind, dt)
    }
}

/// Each call has a connection of its own, which the service has accepted before the first timed tick.
pub fn server(game: impl Game + 'static, movers: usize, calls: usize) -> Result<Tick> {
    let (listener, mut service) = (TcpListener::bind("127.0.0.1:0")?, Service::default());
    service.url = format!("http://{}", listener.local_addr()?);
    (service.timeout_ms, service.calls_per_second, service.max_connections) = (600_000, 1000, 1000);
    let services =
        Services::new(&BTreeMap::from([("slow".into(), service)])).map_err(|error| anyhow!(error))?;
    let (room, clock) =
        (Room::new(Box::new(Caller(game, calls)), Default::default())?, ManualClock::default());
    let mut server = Server::new(room, Default::default()).with_services(services).with_clock(clock.clone());
    let mut tick = move || {
        let before = server.room().world().tick();
        clock.advance(server.room().dt());
        server.poll();
        let (world, changed) = (server.room().world(), server.room().output().changed.len());
        ensure!(world.tick() == before + 1 && changed == movers, "{changed} of {movers} movers changed");
        ensure!(calls == 0 || world.is_pending(1) && world.is_pending(calls as u64), "a call has ended");
        Ok(())
    };
    tick()?;
    let connections = listener.incoming().take(calls).collect::<Result<Vec<_>, _>>()?;
    Ok(Box::new(move || {
        let _open = &connections;
        tick()
    }))
}
