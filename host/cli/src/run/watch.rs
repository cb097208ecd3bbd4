//! The build that `run` serves. With `--watch`, a new one takes over whenever its files change.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{io, thread};

use anyhow::{Result, bail};
use tickhost::{Build, Configs, DeployError, DeployOptions, Directory, Module, Sandbox, printable};

use super::files::Files;
use crate::game::{GameArgs, component, maps};
use crate::mods::ModArgs;

/// Polling also works on network drives and in containers, where change events often don't arrive.
const PERIOD: Duration = Duration::from_millis(100);

pub struct Builder {
    sandbox: Sandbox,
    configs: Configs,
    mod_args: ModArgs,
    allow_data_loss: bool,
    version: u64,
    /// The game, and then the mods.
    modules: Vec<Source>,
    maps: Option<Files>,
}

struct Source {
    files: Files,
    /// None while its files have changed since it was built.
    module: Option<Module>,
}

impl Source {
    fn new(path: &Path) -> Self {
        Self { files: Files::of_module(path), module: None }
    }

    fn module(&mut self, sandbox: &Sandbox) -> Result<Module> {
        if let Some(module) = &self.module {
            return Ok(module.clone());
        }
        let built = component(&self.files.path)?;
        self.files.follow_inputs_of(&built);
        Ok(self.module.insert(sandbox.load_file(built)?).clone())
    }
}

impl Builder {
    pub fn new(args: &GameArgs, configs: &Configs, allow_data_loss: bool) -> Result<Self> {
        Ok(Self {
            sandbox: Sandbox::new(configs.sandbox.clone())?,
            configs: configs.clone(),
            mod_args: args.mods.clone(),
            allow_data_loss,
            version: 0,
            modules: [&args.path]
                .into_iter()
                .chain(&args.mods.paths()?)
                .map(|path| Source::new(path))
                .collect(),
            maps: configs.net.map_dir.as_deref().map(Files::of_maps),
        })
    }

    /// Compiles only what has changed.
    pub fn build(&mut self) -> Result<Build> {
        let mut modules =
            self.modules.iter_mut().map(|source| source.module(&self.sandbox)).collect::<Result<Vec<_>>>()?;
        self.version += 1;
        let mut build = Build::of(self.version, modules.remove(0)).with_maps(maps(&self.configs)?);
        build.allow_data_loss = self.allow_data_loss;
        let mods = self.mod_args.with_grants(modules)?.into_iter();
        Ok(mods
            .fold(build, |build, (module, grants)| build.with_mod(Build::of(self.version, module), grants)))
    }

    pub fn watch(mut self, directory: Arc<Directory>, options: DeployOptions) -> io::Result<()> {
        let watch = move || {
            // The compiler inherits it.
            tickhost::lower_thread_priority();
            loop {
                tracing::info!(target: "tickhost", "{} has changed", self.wait_for_change().display());
                if let Err(error) = self.swap(&directory, &options) {
                    tracing::error!(target: "tickhost", "the old game stays: {error:#}");
                }
            }
        };
        thread::Builder::new().name("watch".into()).stack_size(2 << 20).spawn(watch).map(drop)
    }

    /// Each room logs what comes of its swap.
    fn swap(&mut self, directory: &Arc<Directory>, options: &DeployOptions) -> Result<()> {
        match directory.deploy(self.build()?, options) {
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
    fn wait_for_change(&mut self) -> PathBuf {
        let mut first = None;
        loop {
            thread::sleep(PERIOD);
            match (self.look(), first.take()) {
                (None, Some(path)) => return path,
                (now, earlier) => first = earlier.or(now),
            }
        }
    }

    /// One of the paths that have changed.
    fn look(&mut self) -> Option<PathBuf> {
        let mut changed = None;
        if let Ok(paths) = self.mod_args.paths() {
            let mut old = self.modules.split_off(1);
            for path in paths {
                let known =
                    old.iter().position(|source| source.files.path == path).map(|index| old.remove(index));
                self.modules.push(known.unwrap_or_else(|| Source::new(changed.insert(path))));
            }
            changed = changed.or(old.pop().map(|gone| gone.files.path));
        }
        for source in &mut self.modules {
            if source.files.have_changed() {
                (source.module, changed) = (None, Some(source.files.path.clone()));
            }
        }
        changed.or(self.maps.as_mut().and_then(|maps| maps.have_changed().then(|| maps.path.clone())))
    }
}
