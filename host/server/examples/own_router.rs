//! Mounts a game in an axum router that has routes of its own.
//!
//! `cargo run --example own_router -- GAME.wasm [HOST:PORT]`, then connect to `/play`.

use axum::Router;
use axum::routing::get;
use tickhost::net::{self, NetConfig};
use tickhost::{Room, RoomConfig, Sandbox, SandboxConfig, Server, ServerConfig};

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let path = std::env::args().nth(1).ok_or_else(|| anyhow::anyhow!("name a game's .wasm file"))?;
    let address = std::env::args().nth(2).unwrap_or_else(|| "127.0.0.1:8080".into());
    let module = Sandbox::new(SandboxConfig::default())?.load_file(path)?;
    let room = Room::new(module.game(), RoomConfig::default())?;

    let (transport, acceptor) = net::transport(&NetConfig::default())?;
    let running = Server::new(room, ServerConfig::default()).with_transport(transport).start()?;
    let handle = running.handle();
    let router = Router::new()
        .route("/play", acceptor.handler())
        .route("/players", get(async move || handle.stats().sessions.to_string()));

    let listener = net::bind(address).await?;
    println!("listening on http://{}", listener.local_addr()?);
    axum::serve(listener, router).with_graceful_shutdown(async { _ = tokio::signal::ctrl_c().await }).await?;
    running.stop().shut_down("the server is stopping");
    Ok(())
}
