//! `--watch`: a new build takes over whenever the game's files or maps change.

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{fs, io, thread};

use anyhow::{Result, bail};
use tickhost::{Build, Configs, DeployError, DeployOptions, Directory, Module, Sandbox, printable};

use crate::game::{component, maps};

/// Polling also works on network drives and in containers, where change events often don't arrive.
const PERIOD: Duration = Duration::from_millis(100);
const SOURCES: [&str; 3] = ["rs", "toml", "wit"];
const MAPS: [&str; 9] = ["tmx", "tmj", "tsx", "tsj", "tx", "tj", "json", "ldtk", "ldtkl"];
const MAX_DEPTH: usize = 12;

pub struct Watcher {
    game: PathBuf,
    map_dir: Option<PathBuf>,
    /// What the last build read, which may lie outside the project's folder.
    inputs: Vec<PathBuf>,
    seen: Stamps,
}

/// Where new builds go.
pub struct Target {
    pub sandbox: Sandbox,
    pub configs: Configs,
    pub directory: Arc<Directory>,
    /// None while its sources have changed since it was built.
    pub module: Option<Module>,
    /// The last one.
    pub build: Build,
    pub options: DeployOptions,
}

/// Inode, size, and the time of the last change.
type Stamp = (u64, u64, i64, i64);
type Stamps = BTreeMap<PathBuf, Stamp>;

impl Watcher {
    /// Call this before the first build, so that no change is missed.
    pub fn new(game: &Path, map_dir: Option<&Path>) -> Self {
        let mut watcher = Self {
            game: game.into(),
            map_dir: map_dir.map(Into::into),
            inputs: Vec::new(),
            seen: Stamps::new(),
        };
        watcher.seen = watcher.look();
        watcher
    }

    pub fn start(mut self, built: &Path, mut target: Target) -> io::Result<()> {
        self.follow_inputs_of(built);
        let watch = move || {
            // The compiler inherits it.
            tickhost::lower_thread_priority();
            loop {
                let before = self.seen.clone();
                self.wait_for_change();
                let changed = match &self.map_dir {
                    Some(dir) if self.code_of(&before).eq(self.code_of(&self.seen)) => dir,
                    _ => {
                        target.module = None;
                        &self.game
                    }
                };
                tracing::info!(target: "tickhost", "{} has changed", changed.display());
                if let Err(error) = self.swap(&mut target) {
                    tracing::error!(target: "tickhost", "the old game stays: {error:#}");
                }
            }
        };
        thread::Builder::new().name("watch".into()).stack_size(2 << 20).spawn(watch).map(drop)
    }

    /// Each room logs what comes of its swap.
    fn swap(&mut self, target: &mut Target) -> Result<()> {
        let Target { sandbox, configs, directory, module, build, options } = target;
        let module = match module {
            Some(module) => module,
            None => {
                let built = component(&self.game)?;
                self.follow_inputs_of(&built);
                module.insert(sandbox.load_file(built)?)
            }
        };
        let allow_data_loss = build.allow_data_loss;
        *build = Build::of(build.version + 1, module.clone()).with_maps(maps(configs)?);
        build.allow_data_loss = allow_data_loss;
        match directory.deploy(build.clone(), options) {
            Ok(deployed) if deployed.rooms.is_empty() => {
                tracing::info!(target: "tickhost", "new rooms get the new game")
            }
            Ok(_) | Err(DeployError::Swap(..)) => {}
            Err(DeployError::Plan(error)) => bail!("{error}\n{}", crate::data::LOSS_ADVICE),
            Err(error) => {
                bail!("{}", error.to_string().lines().map(printable).collect::<Vec<_>>().join("\n  "))
            }
        }
        Ok(())
    }

    /// Returns once the files have changed and then kept still, as they do when a write is done.
    fn wait_for_change(&mut self) {
        let mut changed = false;
        loop {
            thread::sleep(PERIOD);
            let now = self.look();
            if now == self.seen && changed {
                return;
            }
            changed |= now != self.seen;
            self.seen = now;
        }
    }

    fn code_of<'a>(&self, stamps: &'a Stamps) -> impl Iterator<Item = (&'a PathBuf, &'a Stamp)> {
        let is_map = |path: &PathBuf| {
            self.map_dir.as_ref().is_some_and(|dir| path.starts_with(dir)) && has_extension(path, &MAPS)
        };
        stamps.iter().filter(move |(path, _)| !is_map(path) || self.inputs.contains(path))
    }

    /// Cargo lists them beside the component, in the form of a makefile.
    fn follow_inputs_of(&mut self, built: &Path) {
        let rule = fs::read_to_string(built.with_extension("d")).ok().filter(|_| self.game.is_dir());
        let rule = rule.unwrap_or_default().replace("\\ ", "\0");
        let inputs = rule.split_once(": ").map_or("", |(_, inputs)| inputs).split_whitespace();
        let old =
            std::mem::replace(&mut self.inputs, inputs.map(|path| path.replace('\0', " ").into()).collect());
        for path in old.iter().filter(|path| !self.inputs.contains(path)) {
            self.seen.remove(path);
        }
        for path in self.inputs.iter().filter(|path| !old.contains(path)) {
            if !self.seen.contains_key(path) {
                stamp(path, &mut self.seen);
            }
        }
    }

    fn look(&self) -> Stamps {
        let mut stamps = Stamps::new();
        if self.game.is_dir() {
            stamp_sources(&self.game, &SOURCES, MAX_DEPTH, &mut stamps);
        } else {
            stamp(&self.game, &mut stamps);
        }
        self.map_dir.iter().for_each(|dir| stamp_sources(dir, &MAPS, MAX_DEPTH, &mut stamps));
        self.inputs.iter().for_each(|path| stamp(path, &mut stamps));
        stamps
    }
}

fn stamp(path: &Path, stamps: &mut Stamps) {
    if let Ok(file) = fs::metadata(path) {
        stamps.insert(path.into(), (file.ino(), file.size(), file.ctime(), file.ctime_nsec()));
    }
}

/// Cargo marks its output folder with `CACHEDIR.TAG`, whatever that is called.
fn stamp_sources(dir: &Path, extensions: &[&str], depth: usize, stamps: &mut Stamps) {
    for entry in fs::read_dir(dir).into_iter().flatten().flatten() {
        let (path, name) = (entry.path(), entry.file_name());
        if name.as_encoded_bytes().starts_with(b".") || name == "node_modules" || name == "target" {
            continue;
        }
        if entry.file_type().is_ok_and(|sort| sort.is_dir()) {
            if depth > 0 && !path.join("CACHEDIR.TAG").exists() {
                stamp_sources(&path, extensions, depth - 1, stamps);
            }
        } else if has_extension(&path, extensions) {
            stamp(&path, stamps);
        }
    }
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension)))
}
