//! `tickhost generate`: a game's types, for the language of its clients.

mod typescript;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tickhost::Sandbox;

use crate::game::GameArgs;
use crate::output;
use crate::project::embedded;

/// The folder that a page imports the JavaScript client from.
const CLIENT_FOLDER: &str = "tickhost";
/// It tells a copy from a file of the user's, and spares the copy from the user's compiler options.
const COPY_MARK: &str = "// @ts-nocheck: `tickhost generate` wrote this copy.";

#[derive(clap::Args)]
pub struct Args {
    /// The language of the clients
    language: Language,
    #[command(flatten)]
    game: GameArgs,
    /// Write the types to this file [default: stdout]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Also copy the JavaScript client to the folder tickhost beside FILE
    #[arg(long, requires = "output")]
    with_client: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Language {
    #[value(name = "ts", alias = "typescript")]
    TypeScript,
}

pub fn main(args: Args) -> Result<()> {
    let configs = args.game.configs();
    let sandbox = Sandbox::new(configs.sandbox.clone())?;
    let module = args.game.load(&sandbox)?;
    let name = args.game.path.display();
    ensure!(!module.is_mod(), "{name} is a mod; name its game, and add `--mod {name}`");
    // Only a room's schema has what the mods declare.
    let room = args.game.open_room(&sandbox, &module, &configs)?;
    let (text, first_line) = match args.language {
        Language::TypeScript => (typescript::declarations(room.world().schema()), typescript::FIRST_LINE),
    };
    let Some(file) = &args.output else { return output::print(text.trim_end()) };
    check_replaceable(file, first_line)?;
    if args.with_client {
        copy_client(&file.with_file_name(CLIENT_FOLDER))?;
    }
    embedded::write(file, text.as_bytes())
}

/// A slip such as `-o src/game.ts` must not cost anyone their rules.
fn check_replaceable(path: &Path, mark: &str) -> Result<()> {
    let is_foreign = path.is_file()
        && fs::read(path).is_ok_and(|old| !old.is_empty() && !old.starts_with(mark.as_bytes()));
    ensure!(!is_foreign, "`generate` didn't write {}; move it away, or name another FILE", path.display());
    Ok(())
}

fn copy_client(folder: &Path) -> Result<()> {
    let files: Vec<_> =
        embedded::folder("sdk/client").map(|(name, bytes)| (folder.join(name), bytes)).collect();
    files.iter().try_for_each(|(path, _)| check_replaceable(path, COPY_MARK))?;
    for (path, bytes) in &files {
        embedded::write(path, &[format!("{COPY_MARK}\n").as_bytes(), *bytes].concat())?;
    }
    // The client of another version may have had other files.
    for path in fs::read_dir(folder)?.flatten().map(|entry| entry.path()) {
        let is_stale = files.iter().all(|(kept, _)| *kept != path)
            && path.is_file()
            && fs::read(&path).is_ok_and(|old| old.starts_with(COPY_MARK.as_bytes()));
        if is_stale {
            fs::remove_file(&path).with_context(|| format!("can't remove {}", path.display()))?;
        }
    }
    // Without it, Node takes the files for CommonJS.
    let manifest = folder.join("package.json");
    if manifest.exists() { Ok(()) } else { embedded::write(&manifest, b"{ \"type\": \"module\" }\n") }
}
