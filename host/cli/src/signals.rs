//! Ctrl-C, and its kin from a supervisor.

use anyhow::{Context, Result};
use tokio::runtime::Runtime;
use tokio::signal::unix::{SignalKind, signal};

/// The handlers are in place when this returns, and the result waits for one of them.
pub fn stop_signal(runtime: &Runtime) -> Result<impl Future<Output = ()> + use<>> {
    let _context = runtime.enter();
    let listen = |kind| signal(kind).context("can't listen for signals");
    let (mut interrupt, mut terminate) = (listen(SignalKind::interrupt())?, listen(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}
