//! Runs a toolchain's programs, and says how to get one that is missing.

use std::io::ErrorKind;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Error, Result, anyhow, ensure};

pub struct Toolchain {
    needs: &'static str,
    install: &'static str,
}

pub const RUST: Toolchain = Toolchain {
    needs: "Rust 1.95 or later",
    install: "curl --proto '=https' --tlsv1.2 -sSf https://sh.rustup.rs | sh",
};
pub const NODE: Toolchain = Toolchain {
    needs: "Node.js 20 or later, with npm",
    install: "sudo apt-get install nodejs npm    # Debian 13; for other systems see https://nodejs.org/en/download",
};
pub const PYTHON: Toolchain = Toolchain {
    needs: "Python 3.11 or later",
    install: "sudo apt-get install python3 python3-venv    # Debian 12, Ubuntu 24.04 and later",
};
pub const GO: Toolchain = Toolchain {
    needs: "Go 1.26 or later",
    install: if cfg!(target_arch = "aarch64") {
        "curl -fL https://go.dev/dl/go1.26.3.linux-arm64.tar.gz | tar -xzC ~/.local && export PATH=~/.local/go/bin:$PATH"
    } else {
        "curl -fL https://go.dev/dl/go1.26.3.linux-amd64.tar.gz | tar -xzC ~/.local && export PATH=~/.local/go/bin:$PATH"
    },
};
pub const CLANG: Toolchain = Toolchain {
    needs: "clang 19 or later, with a linker and a C library for WASI",
    install: "sudo apt-get install clang-19 lld-19 wasi-libc libclang-rt-19-dev-wasm32    # or set WASI_SDK_PATH to a wasi-sdk",
};

impl Toolchain {
    pub fn is_missing(&self, sign: impl std::fmt::Display) -> Error {
        anyhow!("{sign}. It needs {}; to install that, run:\n\n    {}\n", self.needs, self.install)
    }
}

/// What it prints goes to stderr, since stdout is for results.
pub fn run(command: &mut Command, dir: &Path, toolchain: &Toolchain) -> Result<()> {
    execute(command, dir, toolchain, false).map(drop)
}

pub fn stdout_of(command: &mut Command, dir: &Path, toolchain: &Toolchain) -> Result<String> {
    execute(command, dir, toolchain, true)
}

fn execute(command: &mut Command, dir: &Path, toolchain: &Toolchain, wants_stdout: bool) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output =
        match super::transcript::output_of(command.current_dir(dir).stdin(Stdio::null()), wants_stdout) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                return Err(toolchain.is_missing(format_args!("there is no `{program}`")));
            }
            output => output.with_context(|| format!("can't start {program}"))?,
        };
    ensure!(output.status.success(), "{program} failed, and says why above");
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// Fails if the first numbers in what `command` prints are below `least`. Returns what it printed.
pub fn check_version(
    command: &mut Command,
    least: [u32; 2],
    dir: &Path,
    toolchain: &Toolchain,
) -> Result<String> {
    let text = stdout_of(command, dir, toolchain)?;
    let mut numbers = text.split(|it: char| !it.is_ascii_digit()).filter_map(|part| part.parse().ok());
    if [(); 2].map(|()| numbers.next().unwrap_or(0)) < least {
        let (program, version) = (command.get_program().display(), text.lines().next().unwrap_or(""));
        return Err(toolchain.is_missing(format_args!("`{program}` is too old: {version}")));
    }
    Ok(text)
}
