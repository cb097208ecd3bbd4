//! A WASI that reaches nothing and never waits. Its clocks and randomness follow from the room's state.

use std::collections::VecDeque;
use std::io;
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll};

use bytes::Bytes;
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use tickhost_room::{Level, World};
use tokio::io::AsyncWrite;
use wasmtime::Result;
use wasmtime::component::{HasSelf, Linker, Resource, ResourceTable};
use wasmtime_wasi::cli::{IsTerminal, StdoutStream};
use wasmtime_wasi::p2::bindings::clocks::{monotonic_clock, wall_clock};
use wasmtime_wasi::p2::{DynPollable, OutputStream, Pollable, StreamResult, subscribe};
use wasmtime_wasi::{WasiCtx, WasiCtxView, WasiView};

use crate::instance::Host;

pub(crate) const MAX_HANDLES: usize = 1024;
pub(crate) const MAX_RANDOM_BYTES: u64 = 64 << 10;
/// How much of a hook's output is kept. It is the end, where a panic's message is.
const MAX_OUTPUT_BYTES: usize = 8 << 10;

pub(crate) struct Wasi {
    context: WasiCtx,
    handles: ResourceTable,
    stdout: Capture,
    stderr: Capture,
}

impl Wasi {
    pub fn new(seed: u64) -> Self {
        let (stdout, stderr) = (Capture::default(), Capture::default());
        let context = WasiCtx::builder()
            .stdout(stdout.clone())
            .stderr(stderr.clone())
            .secure_random(Xoshiro256PlusPlus::seed_from_u64(seed))
            .insecure_random(Xoshiro256PlusPlus::seed_from_u64(!seed))
            .insecure_random_seed(seed.into())
            .max_random_size(MAX_RANDOM_BYTES)
            .allow_tcp(false)
            .allow_udp(false)
            .allow_ip_name_lookup(false)
            .build();
        let mut handles = ResourceTable::new();
        handles.set_max_capacity(MAX_HANDLES);
        Self { context, handles, stdout, stderr }
    }

    /// Moves what the guest has printed to the room's log.
    pub fn flush(&self, world: &mut World) {
        for (capture, level) in [(&self.stdout, Level::Information), (&self.stderr, Level::Warning)] {
            world.log(level, &capture.take());
        }
    }

    /// What a guest that trapped said last.
    pub fn last_words(&self) -> String {
        self.stderr.take()
    }
}

/// Files and sockets are linked though nothing can be opened, since some runtimes import them regardless.
pub(crate) fn add_to_linker(linker: &mut Linker<Host>) -> Result<()> {
    wasmtime_wasi::p2::add_to_linker_sync(linker)?;
    linker.allow_shadowing(true);
    monotonic_clock::add_to_linker::<_, HasSelf<_>>(linker, |host| host)?;
    wall_clock::add_to_linker::<_, HasSelf<_>>(linker, |host| host)?;
    linker.allow_shadowing(false);
    Ok(())
}

impl WasiView for Host {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView { ctx: &mut self.wasi.context, table: &mut self.wasi.handles }
    }
}

/// wasmtime's own timers block the thread, where no epoch can interrupt them.
impl monotonic_clock::Host for Host {
    /// Go's runtime won't start at 0.
    fn now(&mut self) -> Result<u64> {
        Ok((self.world.time().as_nanos() as u64).saturating_add(1))
    }

    fn resolution(&mut self) -> Result<u64> {
        Ok(1)
    }

    fn subscribe_instant(&mut self, _: u64) -> Result<Resource<DynPollable>> {
        self.subscribe_duration(0)
    }

    fn subscribe_duration(&mut self, _: u64) -> Result<Resource<DynPollable>> {
        let elapsed = self.wasi.handles.push(Elapsed)?;
        subscribe(&mut self.wasi.handles, elapsed)
    }
}

impl wall_clock::Host for Host {
    fn now(&mut self) -> Result<wall_clock::Datetime> {
        let ms = self.world.utc_ms();
        Ok(wall_clock::Datetime { seconds: ms / 1000, nanoseconds: (ms % 1000) as u32 * 1_000_000 })
    }

    fn resolution(&mut self) -> Result<wall_clock::Datetime> {
        Ok(wall_clock::Datetime { seconds: 0, nanoseconds: 1_000_000 })
    }
}

struct Elapsed;

#[async_trait::async_trait]
impl Pollable for Elapsed {
    async fn ready(&mut self) {}
}

/// An output stream that is always ready, and drops its oldest bytes when it is full.
#[derive(Clone, Default)]
struct Capture(Arc<Mutex<VecDeque<u8>>>);

impl Capture {
    fn bytes(&self) -> MutexGuard<'_, VecDeque<u8>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn push(&self, new: &[u8]) {
        let mut bytes = self.bytes();
        bytes.extend(&new[new.len().saturating_sub(MAX_OUTPUT_BYTES)..]);
        let excess = bytes.len().saturating_sub(MAX_OUTPUT_BYTES);
        bytes.drain(..excess);
    }

    fn take(&self) -> String {
        let mut bytes = self.bytes();
        let text = String::from_utf8_lossy(bytes.make_contiguous()).into_owned();
        bytes.clear();
        text
    }
}

impl IsTerminal for Capture {
    fn is_terminal(&self) -> bool {
        false
    }
}

impl StdoutStream for Capture {
    fn async_stream(&self) -> Box<dyn AsyncWrite + Send + Sync> {
        Box::new(self.clone())
    }

    fn p2_stream(&self) -> Box<dyn OutputStream> {
        Box::new(self.clone())
    }
}

#[async_trait::async_trait]
impl Pollable for Capture {
    async fn ready(&mut self) {}
}

impl OutputStream for Capture {
    fn write(&mut self, bytes: Bytes) -> StreamResult<()> {
        self.push(&bytes);
        Ok(())
    }

    fn flush(&mut self) -> StreamResult<()> {
        Ok(())
    }

    fn check_write(&mut self) -> StreamResult<usize> {
        Ok(MAX_OUTPUT_BYTES)
    }
}

impl AsyncWrite for Capture {
    fn poll_write(self: Pin<&mut Self>, _: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.push(bytes);
        Poll::Ready(Ok(bytes.len()))
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}
