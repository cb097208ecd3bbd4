//! One running copy of a component. A trap ends it.

use std::fmt::Write;

use tickhost_room::{Trap, World};
use wasmtime::component::{self, ResourceTableError};
use wasmtime::{CallHook, Store, UpdateDeadline, WasmBacktrace, format_err};

use crate::SandboxConfig;
use crate::bindings::hooks::{
    connection_hooks, contact_hooks, entity_hooks, outside_hooks, session_hooks, setup, signal_hooks,
    swap_hooks, tick_hooks, timer_hooks,
};
use crate::budget::{Budget, OverBudget};
use crate::memory::MemoryLimit;
use crate::module::Linked;
use crate::wasi::{MAX_HANDLES, MAX_RANDOM_BYTES, Wasi};

pub(crate) struct Instance {
    store: Store<Host>,
    hooks: Hooks,
}

/// What a guest's imports reach.
pub(crate) struct Host {
    /// A store can't borrow, so the room's world is swapped in for the length of a hook.
    pub world: World,
    pub wasi: Wasi,
    budget: Budget,
    memory: MemoryLimit,
}

pub(crate) struct Hooks {
    pub setup: setup::Guest,
    pub ticks: Option<tick_hooks::Guest>,
    pub sessions: Option<session_hooks::Guest>,
    pub connections: Option<connection_hooks::Guest>,
    pub entities: Option<entity_hooks::Guest>,
    pub timers: Option<timer_hooks::Guest>,
    pub signals: Option<signal_hooks::Guest>,
    pub outside: Option<outside_hooks::Guest>,
    pub contacts: Option<contact_hooks::Guest>,
    pub swaps: Option<swap_hooks::Guest>,
}

impl Hooks {
    fn load(
        linked: &Linked,
        store: &mut Store<Host>,
        instance: &component::Instance,
    ) -> wasmtime::Result<Self> {
        macro_rules! optional {
            ($interface:ident) => {
                linked.$interface.as_ref().map(|hooks| hooks.load(&mut *store, instance)).transpose()?
            };
        }
        Ok(Self {
            setup: linked.setup.load(&mut *store, instance)?,
            ticks: optional!(ticks),
            sessions: optional!(sessions),
            connections: optional!(connections),
            entities: optional!(entities),
            timers: optional!(timers),
            signals: optional!(signals),
            outside: optional!(outside),
            contacts: optional!(contacts),
            swaps: optional!(swaps),
        })
    }
}

impl Instance {
    /// It runs on the load budget until that is replaced.
    pub fn new(linked: &Linked, config: &SandboxConfig, world: &mut World) -> Result<Self, Trap> {
        let host = Host {
            world: World::default(),
            wasi: Wasi::new(world.random_fingerprint() ^ world.tick()),
            budget: Budget::start("load_budget", config.load_budget),
            memory: match world.mod_scope() {
                Some(_) => MemoryLimit::new("max_mod_memory_bytes", config.max_mod_memory_bytes),
                None => MemoryLimit::new("max_memory_bytes", config.max_memory_bytes),
            },
        };
        let mut store = Store::new(linked.component.engine(), host);
        store.limiter(|host| &mut host.memory);
        store.set_hostcall_fuel(config.max_call_bytes);
        store.set_epoch_deadline(1);
        let watchdog = linked.watchdog.clone();
        store.epoch_deadline_callback(move |store| {
            watchdog.wake_within(store.data().budget.remaining()?);
            Ok(UpdateDeadline::Continue(1))
        });
        // Epochs are checked only in loops and on entering a function, and one function can call the host
        // a million times in a row.
        let (watchdog, mut seen) = (linked.watchdog.clone(), linked.watchdog.rounds());
        store.call_hook(move |store, moment| {
            if matches!(moment, CallHook::CallingHost)
                && std::mem::replace(&mut seen, watchdog.rounds()) != seen
            {
                watchdog.wake_within(store.data().budget.remaining()?);
            }
            Ok(())
        });

        let hooks = enter(&mut store, world, |store| {
            let instance = &linked.component.instantiate(&mut *store)?;
            Hooks::load(linked, store, instance).map_err(|error| {
                format_err!("a hook's type isn't that of this server's WIT; build the game with this server's SDK ({error:#})")
            })
        })?;
        Ok(Self { store, hooks })
    }

    pub fn memory_bytes(&self) -> usize {
        self.store.data().memory.used
    }

    pub fn budget(&mut self) -> &mut Budget {
        &mut self.store.data_mut().budget
    }

    pub fn call<T: Send>(
        &mut self,
        world: &mut World,
        hook: impl FnOnce(&Hooks, &mut Store<Host>) -> wasmtime::Result<T> + Send,
    ) -> Result<T, Trap> {
        enter(&mut self.store, world, |store| hook(&self.hooks, store))
    }
}

fn enter<T: Send>(
    store: &mut Store<Host>,
    world: &mut World,
    guest: impl FnOnce(&mut Store<Host>) -> wasmtime::Result<T> + Send,
) -> Result<T, Trap> {
    std::mem::swap(world, &mut store.data_mut().world);
    let result =
        if tokio::runtime::Handle::try_current().is_ok() { off_tokio(store, guest) } else { guest(store) };
    let host = store.data_mut();
    std::mem::swap(world, &mut host.world);
    let result = result.map_err(|error| explain(&error, host));
    host.wasi.flush(world);
    result
}

/// WASI's streams block on a tokio runtime, which panics inside another. So an embedder that steps a
/// room from a task pays for a thread per hook, rather than crashing when the guest prints.
#[cold]
fn off_tokio<T: Send>(
    store: &mut Store<Host>,
    guest: impl FnOnce(&mut Store<Host>) -> wasmtime::Result<T> + Send,
) -> wasmtime::Result<T> {
    store.data_mut().budget.pause();
    let result = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(2 << 20).spawn_scoped(scope, || {
            store.data_mut().budget.resume();
            let result = guest(store);
            store.data_mut().budget.pause();
            result
        })?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    });
    store.data_mut().budget.resume();
    result
}

/// A panic's message goes to the guest's stderr, and its frames come with the trap. This joins them.
#[cold]
fn explain(error: &wasmtime::Error, host: &Host) -> Trap {
    let last_words = host.wasi.last_words();
    // With a form feed an SDK says that it has printed the game's own frames. Those of its interpreter help no one.
    if let Some(trace) =
        last_words.trim_end_matches('\n').strip_suffix('\x0c').filter(|_| !error.is::<OverBudget>())
    {
        return Trap::new(trace.trim());
    }
    let mut message = cause_of(error);
    let said = last_words.lines().filter(|line| !line.is_empty() && !line.contains("RUST_BACKTRACE"));
    said.for_each(|line| _ = write!(message, "\n{line}"));
    let frames = error.downcast_ref::<WasmBacktrace>().map_or(&[][..], |trace| trace.frames());
    let name_of = |frame: &wasmtime::FrameInfo| match frame.func_name() {
        Some(name) => format!("{:#}", rustc_demangle::demangle(name)),
        None => format!("function {}", frame.func_index()),
    };
    let names: Vec<_> = frames.iter().map(name_of).collect();
    // How a panic ends the program is the same every time.
    let own = names.iter().rposition(|name| name.starts_with("core::panicking::")).map_or(0, |last| last + 1);
    for (index, name) in names[own..].iter().enumerate() {
        _ = write!(message, "\n  {index:>2}: {name}");
    }
    if error.is::<OverBudget>() { Trap::out_of_budget(message) } else { Trap::new(message) }
}

/// wasmtime's words for these limits don't say what the game did. Two of them have no public type.
fn cause_of(error: &wasmtime::Error) -> String {
    let cause = error.root_cause().to_string();
    if cause.contains("fuel allocated for hostcalls") {
        "a call's data is larger than max_call_bytes".into()
    } else if cause.starts_with("requested len") {
        format!("it asked for too many random bytes at once: the limit is {MAX_RANDOM_BYTES}")
    } else if matches!(error.downcast_ref(), Some(ResourceTableError::Full)) {
        format!("it holds too many WASI handles: the limit is {MAX_HANDLES}")
    } else {
        cause
    }
}
