//! Running Cranelift, which promises nothing about the time or the memory that it takes.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use wasmtime::Engine;

use crate::module::{engine, one_line};
use crate::{LoadError, SandboxConfig, lower_thread_priority};

const CHECK_INTERVAL: Duration = Duration::from_millis(5);
/// The budget is CPU time, of which a busy machine gives the compiler little. This ends one that hangs.
const WALL_TIME_FACTOR: u32 = 30;

/// Native code for `engine`.
pub(crate) fn compile(engine: &Engine, config: &SandboxConfig, wasm: &[u8]) -> Result<Vec<u8>, LoadError> {
    match config.compiler.as_slice() {
        [] => here(engine, wasm),
        [program, arguments @ ..] => in_child(program, arguments, config, wasm),
    }
}

/// The whole job of the program behind [`SandboxConfig::compiler`]: it compiles stdin to stdout.
/// If this fails, the program must print the error to stderr and exit with 1.
pub fn compile_stdin() -> Result<(), LoadError> {
    #[cfg(target_os = "linux")]
    rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::KILL))
        .map_err(io::Error::from)?;
    let mut wasm = Vec::new();
    io::stdin().read_to_end(&mut wasm)?;
    let code = here(&engine().map_err(|error| LoadError::Engine(one_line(&error)))?, &wasm)?;
    let mut stdout = io::stdout();
    Ok(stdout.write_all(&code).and_then(|()| stdout.flush())?)
}

/// wasmtime spreads its work over the pool that it is called from. The threads end with the pool, which gives
/// their memory back.
fn here(engine: &Engine, wasm: &[u8]) -> Result<Vec<u8>, LoadError> {
    let pool = rayon::ThreadPoolBuilder::new().thread_name(|n| format!("compile-{n}"));
    let pool = pool.start_handler(|_| lower_thread_priority()).build().map_err(io::Error::other)?;
    pool.install(|| engine.precompile_component(wasm)).map_err(|error| LoadError::Invalid(one_line(&error)))
}

/// Files stand in for pipes, so that neither side ever waits for the other.
fn in_child(
    program: &OsString,
    arguments: &[OsString],
    config: &SandboxConfig,
    wasm: &[u8],
) -> Result<Vec<u8>, LoadError> {
    let (mut input, output, errors) = (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
    input.write_all(wasm).and_then(|()| input.rewind())?;
    let mut command = Command::new(program);
    command.args(arguments).env_clear().stdin(input).stdout(output.try_clone()?).stderr(errors.try_clone()?);
    let mut child = command.spawn()?;
    let watched = watch(&mut child, config);
    // Killing fails only if it has ended.
    _ = child.kill();
    let status = child.wait()?;
    watched?;
    let read = |mut file: File| {
        let mut bytes = Vec::new();
        file.rewind().and_then(|()| file.read_to_end(&mut bytes)).map(|_| bytes)
    };
    match status.code() {
        Some(0) => Ok(read(output)?),
        Some(1) => Err(LoadError::Compiler(String::from_utf8_lossy(&read(errors)?).trim().into())),
        _ => Err(LoadError::Compiler(format!("its compiler crashed ({status})"))),
    }
}

/// Returns when the child has ended or has passed a limit. Only Linux tells what it uses.
fn watch(child: &mut Child, config: &SandboxConfig) -> Result<(), LoadError> {
    let (started, &SandboxConfig { compile_budget, max_compile_bytes, .. }) = (Instant::now(), config);
    while child.try_wait()?.is_none() {
        let stat = fs::read_to_string(format!("/proc/{}/stat", child.id())).unwrap_or_default();
        let fields: Vec<_> = stat.rsplit(") ").next().unwrap_or_default().split(' ').collect();
        // Numbered as in proc(5), where the first two come before the bracket.
        let field =
            |number: usize| fields.get(number - 3).and_then(|text| text.parse::<u64>().ok()).unwrap_or(0);
        let cpu =
            Duration::from_millis((field(14) + field(15)) * 1000 / rustix::param::clock_ticks_per_second());
        if cpu > compile_budget
            || started.elapsed()
                > compile_budget.saturating_mul(WALL_TIME_FACTOR).max(Duration::from_secs(60))
        {
            return Err(LoadError::Compiler(format!(
                "it takes too long to compile: compile_budget is {compile_budget:?}"
            )));
        }
        if field(24) as usize * rustix::param::page_size() > max_compile_bytes {
            let message =
                format!("it takes too much memory to compile: max_compile_bytes is {max_compile_bytes}");
            return Err(LoadError::Compiler(message));
        }
        std::thread::sleep(CHECK_INTERVAL);
    }
    Ok(())
}
