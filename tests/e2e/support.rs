//! Builds the fixture games, and runs them in a room or under the command.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::{LazyLock, Mutex};

use serde_json::Value as Json;
use tickhost::schema::{EntityId, SessionId, Value};
use tickhost::wire::{ClientMessage, Hello, Mirror, Update};
use tickhost::{Event, Module, Room, RoomConfig, Sandbox, SandboxConfig};

pub const PLAYER: SessionId = SessionId(1);

pub fn root() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))
}

/// The command, with a cache that isn't the user's.
pub fn tickhost() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tickhost"));
    command.current_dir(root()).env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"));
    command
}

/// The stdout of a command that must succeed.
pub fn succeeds(command: &mut Command) -> String {
    let Output { status, stdout, stderr } = command.output().unwrap();
    assert!(status.success(), "{command:?}: {}", String::from_utf8_lossy(&stderr));
    String::from_utf8(stdout).unwrap()
}

pub fn json(command: &mut Command) -> Json {
    serde_json::from_str(&succeeds(command.arg("--json"))).unwrap()
}

/// Checks that a command fails without a panic, and that its message has all of `words`.
#[track_caller]
pub fn fails(command: &mut Command, words: &[&str]) {
    let Output { status, stderr, .. } = command.output().unwrap();
    let message = String::from_utf8_lossy(&stderr);
    assert!(matches!(status.code(), Some(1 | 2)), "{command:?} ended with {status}: {message}");
    assert_has(&message, words);
}

#[track_caller]
pub fn assert_has(text: &str, words: &[&str]) {
    assert!(words.iter().all(|word| text.contains(word)), "expected {words:?} in:\n{text}");
}

/// The component of an example or a fixture game.
pub fn wasm(name: &str) -> PathBuf {
    static BUILT: Mutex<BTreeMap<String, PathBuf>> = Mutex::new(BTreeMap::new());
    let build = || {
        let folders =
            ["examples", "examples/arena/mods", "tests/games"].map(|parent| root().join(parent).join(name));
        let folder = folders.into_iter().find(|folder| folder.is_dir()).unwrap();
        succeeds(tickhost().arg("build").arg(folder)).trim_end().into()
    };
    BUILT.lock().unwrap().entry(name.into()).or_insert_with(build).clone()
}

pub fn sandbox(adjust: impl FnOnce(&mut SandboxConfig)) -> Sandbox {
    let mut config = SandboxConfig::default();
    config.cache_dir = Some(Path::new(env!("CARGO_TARGET_TMPDIR")).join("tickhost"));
    adjust(&mut config);
    Sandbox::new(config).unwrap()
}

/// With a budget that no honest fixture reaches, even on an unoptimised host.
pub fn module(name: &str) -> Module {
    compile(&std::fs::read(wasm(name)).unwrap())
}

pub fn compile(wasm: &[u8]) -> Module {
    static SANDBOX: LazyLock<Sandbox> = LazyLock::new(|| {
        let minute = std::time::Duration::from_secs(60);
        sandbox(|config| {
            (config.tick_budget, config.load_budget, config.mod_tick_budget) = (minute, minute, minute)
        })
    });
    SANDBOX.load(wasm).unwrap()
}

/// A built game with some text in it replaced by as much other text, which is much faster than another build.
pub fn patched(name: &str, old: &str, new: &str) -> Vec<u8> {
    let mut bytes = std::fs::read(wasm(name)).unwrap();
    assert!(replace_all(&mut bytes, old, new) > 0, "{name} has no {old}");
    bytes
}

/// Returns how often it was there.
pub fn replace_all(bytes: &mut [u8], old: &str, new: &str) -> usize {
    let places: Vec<_> = (0..bytes.len()).filter(|&at| bytes[at..].starts_with(old.as_bytes())).collect();
    places.iter().for_each(|&at| bytes[at..at + old.len()].copy_from_slice(new.as_bytes()));
    places.len()
}

/// `settings` is like `a=1 b=2`.
pub fn config(settings: &str) -> RoomConfig {
    let mut config = RoomConfig::default();
    let pairs = settings.split_whitespace().map(|pair| pair.split_once('=').unwrap());
    config.settings = pairs.map(|(key, value)| (key.into(), value.into())).collect();
    config
}

/// A room, and the mirror of its one player once that has joined.
pub struct Play {
    pub room: Room,
    mirror: Option<Mirror>,
}

impl Play {
    pub fn new(module: &Module, config: RoomConfig) -> Self {
        Self::of(Room::new(module.game(), config).unwrap())
    }

    pub fn of(room: Room) -> Self {
        Self { room, mirror: None }
    }

    /// Runs ticks until the player is in.
    pub fn joined(mut self) -> Self {
        self.tick(vec![Event::Connect(PLAYER, Hello::new("Player").with_checksums().into())]);
        while self.mirror.is_none() {
            assert!(self.room.world().tick() < 10, "{:?}", self.room.output());
            self.tick(Vec::new());
        }
        self
    }

    pub fn mirror(&mut self) -> &mut Mirror {
        self.mirror.as_mut().unwrap()
    }

    /// Returns what the player heard.
    pub fn tick(&mut self, events: Vec<Event>) -> Vec<Update> {
        let mut updates = Vec::new();
        self.room.tick(events);
        self.room.deliver(|_, message| match &mut self.mirror {
            Some(mirror) => updates.extend(mirror.apply(message).unwrap()),
            None => self.mirror = Some(Mirror::new(message).unwrap()),
        });
        updates
    }

    pub fn command(&mut self, name: &str, payload: Value) -> Vec<Update> {
        let (_, message) = self.mirror().command(name, EntityId::NONE, &payload).unwrap();
        let Ok(ClientMessage::Command(command)) = ClientMessage::decode(&message) else { panic!() };
        self.tick(vec![Event::Command(PLAYER, command)])
    }

    pub fn data(&self, name: &str) -> Json {
        let (world, schema) = (self.room.world(), self.room.world().schema());
        let id = schema.data_id(name).unwrap();
        schema.datum(id).unwrap().ty.to_json(&world.datum(id).unwrap())
    }

    /// The last tick's log.
    pub fn log(&self) -> String {
        self.room.output().logs.iter().map(|line| format!("{}\n", line.text)).collect()
    }
}

/// Exports `setup` from a component's `$core` and `$memory`.
pub const SETUP: &str = r#"
    (type $error (record (field "code" u32) (field "message" string)))
    (func $describe (result string) (canon lift (core func $core "describe") (memory $memory)))
    (func $on-load (param "reason" u32) (result (result (error $error)))
        (canon lift (core func $core "on-load") (memory $memory)))
    (instance $setup
        (export "error" (type $error))
        (export "describe" (func $describe))
        (export "on-load" (func $on-load)))
    (export "tickhost:game/setup@0.1.0" (instance $setup))"#;

/// A component that only describes itself. `extra` goes into its core module.
pub fn bare_component(schema: &str, extra: &str) -> Vec<u8> {
    let (length, escaped) = (schema.len(), schema.replace('"', "\\\""));
    let text = format!(
        r#"(component
            (core module $module
                (memory (export "memory") 1)
                (data (i32.const 64) "{escaped}")
                (func (export "describe") (result i32)
                    (i32.store (i32.const 0) (i32.const 64))
                    (i32.store (i32.const 4) (i32.const {length}))
                    (i32.const 0))
                (func (export "on-load") (param i32) (result i32) (i32.const 16))
                {extra})
            (core instance $core (instantiate $module))
            (alias core export $core "memory" (core memory $memory))
            {SETUP})"#
    );
    wat::parse_str(text).unwrap()
}

/// A file that the first release made. Its `game.wasm` is what `tickhost new` starts with.
pub fn released(name: &str) -> PathBuf {
    root().join("tests/compatibility/0.1.0").join(name)
}
