//! The build that `run` serves. With `--watch`, a new one takes over whenever its files change.

use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};
use std::{io, thread};

use anyhow::{Result, bail};
use tickhost::{Build, Configs, DeployError, DeployOptions, Directory, Module, Sandbox, printable};

use super::files::Files;
use super::overlay::Overlay;
use crate::game::{GameArgs, component, maps};
use crate::mods::ModArgs;
use crate::project::with_transcript;

/// Polling also works on network drives and in containers, where change events often don't arrive.
const PERIOD: Duration = Duration::from_millis(25);
/// A look at a large project takes long, so the pause after it is at least this many times as long.
const REST: u32 = 20;
const PROGRESS_PERIOD: Duration = Duration::from_secs(3);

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
        let name = self.files.path.display().to_string();
        let built = with_progress(&format!("building {name}"), || component(&self.files.path))?;
        self.files.follow_inputs_of(&built);
        let module =
            with_progress(&format!("compiling {name} to machine code"), || sandbox.load_file(built))?;
        Ok(self.module.insert(module).clone())
    }
}

/// Says now and then that a step is still under way.
fn with_progress<T>(step: &str, work: impl FnOnce() -> T) -> T {
    let ((working, done), started) = (mpsc::channel::<()>(), Instant::now());
    thread::scope(|scope| {
        scope.spawn(move || {
            while done.recv_timeout(PROGRESS_PERIOD.max(started.elapsed() / 4))
                == Err(mpsc::RecvTimeoutError::Timeout)
            {
                tracing::info!(target: "tickhost", "{step}: {} s so far", started.elapsed().as_secs());
            }
        });
        let _working = working;
        work()
    })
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

    /// Tries again after each change, until there is a build.
    pub fn build_patiently(&mut self) -> Build {
        loop {
            match self.build().and_then(|build| Ok(build.room_schema().map(|_| build.clone())?)) {
                Ok(build) => return build,
                Err(error) => tracing::error!(target: "tickhost", "{error:#}; waiting for a change"),
            }
            self.wait_for_change();
        }
    }

    pub fn watch(
        mut self,
        directory: Arc<Directory>,
        options: DeployOptions,
        overlay: Option<Arc<Overlay>>,
    ) -> io::Result<()> {
        let watch = move || {
            // The compiler inherits it.
            tickhost::lower_thread_priority();
            loop {
                tracing::info!(target: "tickhost", "{} has changed", self.wait_for_change().display());
                overlay.iter().for_each(|overlay| overlay.begin_build());
                let mut swap = || self.swap(&directory, &options);
                let (swapped, said) =
                    if overlay.is_some() { with_transcript(swap) } else { (swap(), String::new()) };
                if let Err(error) = &swapped {
                    tracing::error!(target: "tickhost", "the old game stays: {error:#}");
                }
                overlay.iter().for_each(|overlay| overlay.end_build(&swapped, &said));
            }
        };
        thread::Builder::new().name("watch".into()).stack_size(2 << 20).spawn(watch).map(drop)
    }

    /// Returns whether every room took the build. Each logs what comes of its swap.
    fn swap(&mut self, directory: &Arc<Directory>, options: &DeployOptions) -> Result<bool> {
        match directory.deploy(self.build()?, options) {
            Ok(deployed) if deployed.rooms.is_empty() => {
                tracing::info!(target: "tickhost", "new rooms get the new game");
                Ok(true)
            }
            Ok(deployed) => Ok(deployed.rooms.iter().all(|(_, outcome)| outcome.is_ok())),
            Err(DeployError::Swap(..)) => Ok(false),
            Err(DeployError::Plan(error)) => bail!("{error}\n{}", crate::data::LOSS_ADVICE),
            Err(error) => {
                bail!("{}", error.to_string().lines().map(printable).collect::<Vec<_>>().join("\n  "))
            }
        }
    }

    /// Returns once the files have changed and then kept still, as they do when a write is done.
    fn wait_for_change(&mut self) -> PathBuf {
        let (mut first, mut cost) = (None, Duration::ZERO);
        loop {
            thread::sleep(PERIOD.max(cost * REST).min(Duration::from_secs(1)));
            let started = Instant::now();
            let changed = self.look();
            cost = started.elapsed();
            match (changed, first.take()) {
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
