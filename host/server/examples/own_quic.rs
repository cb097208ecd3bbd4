//! Mounts WebTransport on a QUIC endpoint of your own, which may speak other protocols too.
//!
//! `cargo run --example own_quic -- GAME.wasm [HOST:PORT]`, then connect as usual.

use tickhost::net::quinn::Endpoint;
use tickhost::net::{self, Certificate, NetConfig};
use tickhost::{Room, RoomConfig, Sandbox, SandboxConfig, Server, ServerConfig};

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let path = std::env::args().nth(1).ok_or_else(|| anyhow::anyhow!("name a game's .wasm file"))?;
    let address = std::env::args().nth(2).unwrap_or_else(|| "127.0.0.1:8080".into());
    let module = Sandbox::new(SandboxConfig::default())?.load_file(path)?;
    let room = Room::new(module.game(), RoomConfig::default())?;

    let (config, certificate) = (NetConfig::default(), Certificate::self_signed()?);
    let (transport, acceptor) = net::transport(&config)?;
    let running = Server::new(room, ServerConfig::default()).with_transport(transport).start()?;
    // With the certificate on its requests, `/wt` offers WebTransport to clients.
    let router = net::router(&config, &acceptor).layer(axum::Extension(certificate.clone()));

    let listener = net::bind(address).await?;
    let endpoint = Endpoint::server(net::quic_config(&certificate, &config)?, listener.local_addr()?)?;
    println!("listening on http://{}", listener.local_addr()?);
    tokio::spawn(net::serve(listener, router.clone(), &config, std::future::pending()));
    while let Some(incoming) =
        tokio::select! { it = endpoint.accept() => it, _ = tokio::signal::ctrl_c() => None }
    {
        let (router, config) = (router.clone(), config.clone());
        tokio::spawn(async move {
            if let Ok(connection) = incoming.await {
                net::accept_webtransport(connection, router, &config).await;
            }
        });
    }
    running.stop().shut_down("the server is stopping");
    Ok(())
}
