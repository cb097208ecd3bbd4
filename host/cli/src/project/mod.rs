//! A game's folder: which language it is in, and how it becomes a component.

mod c;
pub mod embedded;
mod go;
mod rust;
mod scripted;
mod tools;
mod transcript;
mod wrap;

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

pub use self::transcript::with_transcript;

/// In a project: the SDK, the WIT and all that a build makes.
const OWN_FOLDER: &str = ".tickhost";

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Language {
    Rust,
    #[value(name = "ts", alias = "typescript")]
    TypeScript,
    Python,
    Go,
    C,
}

impl Language {
    /// TypeScript comes last, since any project may have a `package.json` for its page.
    const MARKS: [(&str, Self); 5] = [
        ("Cargo.toml", Self::Rust),
        ("go.mod", Self::Go),
        ("game.c", Self::C),
        ("pyproject.toml", Self::Python),
        ("package.json", Self::TypeScript),
    ];

    pub fn of(dir: &Path) -> Result<Self> {
        let name = dir.display();
        ensure!(dir.is_dir(), "{name} isn't a folder; name a game's project folder");
        match Self::MARKS.iter().find(|(file, _)| dir.join(file).is_file()) {
            Some((_, language)) => Ok(*language),
            None => bail!(
                "{name} has none of {}; name a game's project folder, or make one with `tickhost new`",
                Self::MARKS.map(|(file, _)| file).join(", ")
            ),
        }
    }

    /// Of its SDK and of its starter.
    pub fn folder(self) -> &'static str {
        match self {
            Self::Rust => "rust",
            Self::TypeScript => "typescript",
            Self::Python => "python",
            Self::Go => "go",
            Self::C => "c",
        }
    }

    /// Of the files that a build reads.
    pub fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Rust => &["rs", "toml", "wit"],
            Self::TypeScript => &["ts", "mts", "js", "mjs", "json"],
            Self::Python => &["py", "toml"],
            Self::Go => &["go", "mod", "sum"],
            Self::C => &["c", "h", "txt"],
        }
    }

    /// Makes the project's copy of the SDK that of this binary.
    pub fn unpack_sdk(self, dir: &Path) -> Result<()> {
        for folder in ["wit", self.folder()] {
            embedded::mirror(&format!("sdk/{folder}"), &dir.join(OWN_FOLDER).join(folder))?;
        }
        embedded::write(&dir.join(OWN_FOLDER).join(".gitignore"), b"*\n")
    }
}

/// Returns the component's path. The toolchain's messages go to stderr.
pub fn build(dir: &Path) -> Result<PathBuf> {
    let language = Language::of(dir)?;
    let build = || {
        if language == Language::Rust && !rust::wants_sdk(dir) {
            return rust::build(dir);
        }
        let _turn = take_turn(dir)?;
        language.unpack_sdk(dir)?;
        match language {
            Language::Rust => return rust::build(dir),
            Language::TypeScript => scripted::build_typescript(dir)?,
            Language::Python => scripted::build_python(dir)?,
            Language::Go => go::build(dir)?,
            Language::C => c::build(dir)?,
        }
        Ok(component_in(dir))
    };
    build().with_context(|| format!("{} didn't build", dir.display()))
}

fn component_in(dir: &Path) -> PathBuf {
    dir.join(OWN_FOLDER).join("game.wasm")
}

/// Two builds of one project, as of `run --watch` and `sim`, would spoil each other's files.
fn take_turn(dir: &Path) -> Result<File> {
    let own = dir.join(OWN_FOLDER);
    let file = fs::create_dir_all(&own).and_then(|()| File::create(own.join("lock")));
    file.and_then(|file| file.lock().map(|()| file))
        .with_context(|| format!("can't write to {}", own.display()))
}
