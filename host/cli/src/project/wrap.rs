//! Makes a component of a core module for WASI 0.1, which is what Go and clang give.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use wasi_preview1_component_adapter_provider::{
    WASI_SNAPSHOT_PREVIEW1_ADAPTER_NAME as ADAPTER_NAME, WASI_SNAPSHOT_PREVIEW1_REACTOR_ADAPTER as ADAPTER,
};
use wit_component::ComponentEncoder;

use super::{component_in, embedded};

pub const CORE_MODULE: &str = ".tickhost/core.wasm";

pub fn wrap(dir: &Path) -> Result<()> {
    let mut core = fs::read(dir.join(CORE_MODULE)).context("the compiler made no module")?;
    core.extend(embedded::world_section());
    let encode = || ComponentEncoder::default().module(&core)?.adapter(ADAPTER_NAME, ADAPTER)?.encode();
    let component = encode().context("the program isn't a game; does it use tickhost's SDK?")?;
    embedded::write(&component_in(dir), &component)
}
