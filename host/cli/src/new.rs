//! `tickhost new`: a project that plays.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::output;
use crate::project::{Language, embedded};

/// What the starters call the game.
const PLACEHOLDER: &str = "my-game";

#[derive(clap::Args)]
pub struct Args {
    /// A new or empty folder, which gives the game its name
    dir: PathBuf,
    /// The language of its rules
    #[arg(long, default_value = "rust")]
    lang: Language,
}

pub fn main(Args { dir, lang }: Args) -> Result<()> {
    let shown = dir.display();
    std::fs::create_dir_all(&dir).with_context(|| format!("can't make the folder {shown}"))?;
    let mut entries = dir.read_dir().with_context(|| format!("can't read {shown}"))?.flatten();
    ensure!(entries.all(|entry| entry.file_name() == ".git"), "{shown} isn't empty; name a new folder");

    let name = name_of(&dir.canonicalize()?);
    for folder in ["shared", lang.folder()] {
        for (file, bytes) in embedded::folder(&format!("templates/{folder}")) {
            let text = String::from_utf8_lossy(bytes).replace(PLACEHOLDER, &name);
            embedded::write(&dir.join(file), text.as_bytes())?;
        }
    }
    lang.unpack_sdk(&dir)?;
    output::print(format_args!(
        "Made the game {name}. To play it, run this in {shown} and open http://127.0.0.1:8080:\n\n    tickhost dev"
    ))
}

/// A name that the schema and each language's packages can have.
fn name_of(dir: &Path) -> String {
    let name = dir.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let words = name.split(|it: char| !it.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut name = words.collect::<Vec<_>>().join("-");
    if !name.starts_with(|it: char| it.is_ascii_alphabetic()) || name.starts_with("tickhost") {
        name.insert_str(0, "game-");
    }
    name.truncate(48);
    name.trim_end_matches('-').into()
}
