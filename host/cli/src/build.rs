//! `tickhost build`: from a project to a component.

use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::{output, project};

#[derive(clap::Args)]
pub struct Args {
    /// The project's folder
    dir: PathBuf,
    /// Copy the component to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn main(Args { dir, output }: Args) -> Result<()> {
    let mut path = project::build(&dir)?;
    if let Some(copy) = output {
        // Not `fs::copy`, which empties a file that is copied onto itself.
        let wasm = std::fs::read(&path).with_context(|| format!("can't read {}", path.display()))?;
        std::fs::write(&copy, wasm).with_context(|| format!("can't write {}", copy.display()))?;
        path = copy;
    }
    output::print(path.display())
}
