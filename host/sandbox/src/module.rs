//! From a file to a game that is compiled and checked.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tickhost_room::{Game, Trap, World};
use tickhost_schema::{Hook, Schema, SchemaError};
use wasmtime::component::{HasSelf, InstancePre, Linker};
use wasmtime::{Config, Engine};

use crate::bindings::hooks::{
    connection_hooks, contact_hooks, entity_hooks, outside_hooks, session_hooks, setup, signal_hooks,
    swap_hooks, tick_hooks, timer_hooks,
};
use crate::budget::Watchdog;
use crate::game::WasmGame;
use crate::instance::{Host, Instance};
use crate::{SandboxConfig, bindings, cache, wasi};

/// Compiles components. Keep one per process.
#[derive(Clone)]
pub struct Sandbox {
    linker: Arc<Linker<Host>>,
    watchdog: Watchdog,
    config: SandboxConfig,
}

/// A compiled game. Copies share the code, and each [`Module::game`] gets its own instance.
#[derive(Clone)]
pub struct Module {
    pub(crate) linked: Arc<Linked>,
    pub(crate) schema: Arc<Schema>,
    pub(crate) config: Arc<SandboxConfig>,
    /// For recordings.
    pub(crate) wasm: Arc<[u8]>,
}

pub(crate) struct Linked {
    pub watchdog: Watchdog,
    pub component: InstancePre<Host>,
    pub setup: setup::GuestIndices,
    pub ticks: Option<tick_hooks::GuestIndices>,
    pub sessions: Option<session_hooks::GuestIndices>,
    pub connections: Option<connection_hooks::GuestIndices>,
    pub entities: Option<entity_hooks::GuestIndices>,
    pub timers: Option<timer_hooks::GuestIndices>,
    pub signals: Option<signal_hooks::GuestIndices>,
    pub outside: Option<outside_hooks::GuestIndices>,
    pub contacts: Option<contact_hooks::GuestIndices>,
    pub swaps: Option<swap_hooks::GuestIndices>,
}

/// Why some bytes aren't a game.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: Box<LoadError> },
    #[error("it can't be read: {0}")]
    Read(#[from] io::Error),
    #[error("{0}")]
    Compiler(String),
    #[error("it is empty; build the game again")]
    Empty,
    #[error("it is larger than max_module_bytes, which is {0}")]
    TooLarge(usize),
    #[error("it isn't WebAssembly; a game is a .wasm file from `tickhost build`, or a project folder")]
    NotWasm,
    #[error("it is a core module, not a component; build it for wasm32-wasip2")]
    CoreModule,
    #[error("it is cut short or damaged; build or copy it again ({0})")]
    Invalid(String),
    #[error("it is a component for another world than tickhost:game; build it against tickhost's WIT ({0})")]
    OtherWorld(String),
    #[error("its schema asks for hooks from `{0}`, and it doesn't export that interface")]
    MissingHooks(&'static str),
    #[error("it failed to start or to describe itself: {0}")]
    Describe(Trap),
    #[error("its schema is wrong: {0}")]
    Schema(SchemaError),
    #[error("the WebAssembly engine didn't start: {0}")]
    Engine(String),
}

impl Sandbox {
    pub fn new(config: SandboxConfig) -> Result<Self, LoadError> {
        let linker = Self::linker().map_err(|error| LoadError::Engine(format!("{error:#}")))?;
        let watchdog = Watchdog::spawn(linker.engine(), config.tick_budget.min(config.load_budget))
            .map_err(|error| LoadError::Engine(error.to_string()))?;
        Ok(Self { linker: Arc::new(linker), watchdog, config })
    }

    /// The same engine, under other limits.
    pub fn with_config(&self, config: SandboxConfig) -> Self {
        Self { config, ..self.clone() }
    }

    fn linker() -> wasmtime::Result<Linker<Host>> {
        let mut linker = Linker::new(&engine()?);
        wasi::add_to_linker(&mut linker)?;
        bindings::Game::add_to_linker::<_, HasSelf<_>>(&mut linker, |host| host)?;
        Ok(linker)
    }

    /// Whether the cache has this component, so that loading it will likely not compile.
    pub fn has_compiled(&self, wasm: &[u8]) -> bool {
        self.config
            .cache_dir
            .as_ref()
            .is_some_and(|dir| dir.join(cache::name(self.linker.engine(), wasm)).is_file())
    }

    /// Like [`Sandbox::load`], with errors that name the file.
    pub fn load_file(&self, path: impl AsRef<Path>) -> Result<Module, LoadError> {
        let (path, mut wasm) = (path.as_ref(), Vec::new());
        File::open(path)
            .and_then(|file| {
                file.take((self.config.max_module_bytes as u64).saturating_add(1)).read_to_end(&mut wasm)
            })
            .map_err(LoadError::Read)
            .and_then(|_| self.load(&wasm))
            .map_err(|cause| LoadError::File { path: path.into(), cause: cause.into() })
    }

    /// Compiles a component, and asks it for its schema. The compiler's threads yield to those that tick.
    pub fn load(&self, wasm: &[u8]) -> Result<Module, LoadError> {
        match wasm {
            [] => return Err(LoadError::Empty),
            [0, b'a', b's', b'm', 1, 0, 0, 0, ..] => return Err(LoadError::CoreModule),
            _ if !b"\0asm".starts_with(&wasm[..wasm.len().min(4)]) => return Err(LoadError::NotWasm),
            _ if wasm.len() > self.config.max_module_bytes => {
                return Err(LoadError::TooLarge(self.config.max_module_bytes));
            }
            _ => {}
        }
        let component = cache::compile(self.linker.engine(), &self.config, wasm)?;
        let other_world = |error| LoadError::OtherWorld(one_line(&error));
        let component = self.linker.instantiate_pre(&component).map_err(other_world)?;
        let linked = Arc::new(Linked {
            watchdog: self.watchdog.clone(),
            setup: setup::GuestIndices::new(&component).map_err(other_world)?,
            ticks: tick_hooks::GuestIndices::new(&component).ok(),
            sessions: session_hooks::GuestIndices::new(&component).ok(),
            connections: connection_hooks::GuestIndices::new(&component).ok(),
            entities: entity_hooks::GuestIndices::new(&component).ok(),
            timers: timer_hooks::GuestIndices::new(&component).ok(),
            signals: signal_hooks::GuestIndices::new(&component).ok(),
            outside: outside_hooks::GuestIndices::new(&component).ok(),
            contacts: contact_hooks::GuestIndices::new(&component).ok(),
            swaps: swap_hooks::GuestIndices::new(&component).ok(),
            component,
        });

        let mut nothing = World::default();
        let json = Instance::new(&linked, &self.config, &mut nothing)
            .and_then(|mut instance| {
                instance.call(&mut nothing, |hooks, store| hooks.setup.call_describe(store))
            })
            .map_err(LoadError::Describe)?;
        let schema = Schema::parse(&json).map_err(LoadError::Schema)?;
        linked.exports_hooks_of(&schema)?;
        Ok(Module { linked, schema: schema.into(), config: self.config.clone().into(), wasm: wasm.into() })
    }
}

impl Linked {
    fn exports_hooks_of(&self, schema: &Schema) -> Result<(), LoadError> {
        let wants = |hooks: &[Hook]| hooks.iter().any(|&hook| schema.wants(hook));
        let ticks = wants(&[Hook::OnFrame, Hook::OnTickStart, Hook::OnTick, Hook::OnTickEnd])
            || schema.kinds.iter().any(|kind| kind.tick);
        let sessions =
            wants(&[Hook::OnConnect, Hook::OnDisconnect, Hook::OnMessage]) || !schema.commands.is_empty();
        let entities = schema.kinds.iter().any(|kind| kind.on_spawn || kind.on_remove);
        let contacts =
            wants(&[Hook::OnContacts]) || schema.kinds.iter().any(|kind| !kind.contacts.is_empty());
        let swaps = wants(&[Hook::OnHandOver]) || !schema.migrations.is_empty();
        let connections = wants(&[Hook::OnDatagram, Hook::OnAway, Hook::OnBack]);
        let outside = !schema.requests.is_empty() || schema.letters.iter().any(|letter| letter.hears);
        let interfaces = [
            ("outside-hooks", outside && self.outside.is_none()),
            ("connection-hooks", connections && self.connections.is_none()),
            ("signal-hooks", schema.signals.iter().any(|signal| signal.hears) && self.signals.is_none()),
            ("swap-hooks", swaps && self.swaps.is_none()),
            ("contact-hooks", contacts && self.contacts.is_none()),
            ("tick-hooks", ticks && self.ticks.is_none()),
            ("session-hooks", sessions && self.sessions.is_none()),
            ("entity-hooks", entities && self.entities.is_none()),
            ("timer-hooks", !schema.timers.is_empty() && self.timers.is_none()),
        ];
        interfaces
            .into_iter()
            .find(|(_, missing)| *missing)
            .map_or(Ok(()), |(name, _)| Err(LoadError::MissingHooks(name)))
    }
}

impl Module {
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    pub fn is_mod(&self) -> bool {
        self.schema.as_mod.is_some()
    }

    /// The same code, whose games get other limits.
    pub fn with_config(&self, config: SandboxConfig) -> Self {
        Self { config: config.into(), ..self.clone() }
    }

    /// What it takes in memory, compiled and as it came.
    pub fn memory_bytes(&self) -> usize {
        let image = self.linked.component.component().image_range();
        self.wasm.len() + (image.end.addr() - image.start.addr())
    }

    /// The rules for one room.
    pub fn game(&self) -> Box<dyn Game> {
        Box::new(WasmGame::new(self.clone()))
    }
}

pub(crate) fn engine() -> wasmtime::Result<Engine> {
    Engine::new(
        Config::new()
            .epoch_interruption(true)
            .cranelift_nan_canonicalization(true)
            .relaxed_simd_deterministic(true)
            .max_wasm_stack(512 << 10),
    )
}

/// wasmtime's messages quote names from the file.
pub(crate) fn one_line(error: &wasmtime::Error) -> String {
    format!("{error:#}").chars().take(400).map(|c| if c.is_control() { ' ' } else { c }).collect()
}
