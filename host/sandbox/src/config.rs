//! What a guest may use.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

/// A guest that passes a limit traps with a message that names the field.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SandboxConfig {
    /// CPU time for all hooks of a tick, with their calls to the host and their reruns.
    pub tick_budget: Duration,
    /// The same for a mod, whose budget runs only within its own hooks.
    pub mod_tick_budget: Duration,
    /// CPU time for starting an instance, `on-load` included.
    pub load_budget: Duration,
    /// An instance's memories and tables together.
    pub max_memory_bytes: usize,
    pub max_mod_memory_bytes: usize,
    /// The arguments of one call to the host, or the result of one hook.
    pub max_call_bytes: usize,
    /// The size of a component's file.
    pub max_module_bytes: usize,
    /// Where to keep compiled components. It must belong to this user alone, since it holds native code.
    pub cache_dir: Option<PathBuf>,
    pub max_cache_bytes: usize,
    /// A program that calls [`compile_stdin`](crate::compile_stdin), and its arguments. It must be this build of
    /// tickhost, since its output runs as native code. With none, components compile in this process, unlimited.
    pub compiler: Vec<OsString>,
    /// CPU time for that program, over all its threads.
    pub compile_budget: Duration,
    /// Its resident memory.
    pub max_compile_bytes: usize,
}

impl Default for SandboxConfig {
    fn default() -> Self {
        Self {
            tick_budget: Duration::from_millis(250),
            mod_tick_budget: Duration::from_millis(25),
            max_mod_memory_bytes: 128 << 20,
            load_budget: Duration::from_secs(5),
            max_memory_bytes: 256 << 20,
            max_call_bytes: 8 << 20,
            max_module_bytes: 64 << 20,
            cache_dir: None,
            max_cache_bytes: 2 << 30,
            compiler: Vec::new(),
            compile_budget: Duration::from_secs(60),
            max_compile_bytes: 1 << 30,
        }
    }
}
