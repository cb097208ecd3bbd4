//! A seeded game that does everything at random, checked after every tick against a plain model.

mod actions;
mod copy;
mod dice;
mod model;
mod observer;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use actions::{Actor, FATES};
use dice::Dice;
use observer::Observer;
use serde_json::{Value as Json, json};
use tickhost_room::RoomConfig;
use tickhost_schema::{EntityId, SessionId};
use tickhost_wire::Hello;

use crate::harness::{HELD, Rig};

const SEEDS: u64 = 18;
const TICKS: u64 = 150;

#[derive(Clone, Copy, PartialEq)]
enum Space {
    NoInterest,
    Plane,
    Sphere,
    Ground,
}

/// A mistake made on purpose, to show that the checks can fail.
#[derive(Clone, Copy, PartialEq)]
enum Bug {
    LostFrame,
    WrongMargin,
    NoUndo,
    Leak,
}

/// What happened at least once, so that a run can't pass by doing nothing.
type Coverage = BTreeSet<&'static str>;

#[test]
fn mirrors_match_the_model_without_interest() {
    run_seeds(Space::NoInterest);
}

#[test]
fn mirrors_match_the_model_in_a_plane() {
    run_seeds(Space::Plane);
}

#[test]
fn mirrors_match_the_model_in_a_sphere() {
    run_seeds(Space::Sphere);
}

#[test]
fn mirrors_match_the_model_on_the_ground() {
    run_seeds(Space::Ground);
}

#[test]
fn the_same_seed_gives_the_same_frames() {
    for seed in 0..4 {
        let [first, again, other] = [seed, seed, seed + 100].map(|seed| run(Space::Plane, seed, None).frames);
        assert!(first == again, "seed {seed} gave other frames the second time");
        assert!(first != other, "seed {seed} gave the frames of another seed");
    }
}

#[test]
#[should_panic(expected = "the mirror is wrong")]
fn a_lost_frame_is_noticed() {
    run_with(Bug::LostFrame);
}

#[test]
#[should_panic(expected = "the mirror is wrong")]
fn a_wrong_margin_is_noticed() {
    run_with(Bug::WrongMargin);
}

#[test]
#[should_panic(expected = "the world is wrong")]
fn a_refused_command_that_is_not_undone_is_noticed() {
    run_with(Bug::NoUndo);
}

#[test]
#[should_panic(expected = "a hidden value was sent")]
fn a_leak_is_noticed() {
    run_with(Bug::Leak);
}

fn run_with(bug: Bug) {
    (0..SEEDS).for_each(|seed| drop(run(Space::Plane, seed, Some(bug))));
}

fn run_seeds(space: Space) {
    let coverage: Coverage = (0..SEEDS).flat_map(|seed| run(space, seed, None).coverage).collect();
    let wanted = [
        "checksum",
        "deletion",
        "early event",
        "empty room",
        "exit",
        "failed tick",
        "handover",
        "jump",
        "lag",
        "last words",
        "rerun",
        "silence",
    ];
    assert_eq!(Vec::from_iter(coverage), wanted);
}

struct Simulation {
    rig: Rig,
    actor: Arc<Mutex<Actor>>,
    dice: Dice,
    bug: Option<Bug>,
    /// Whether full states are rationed.
    narrow: bool,
    observers: BTreeMap<SessionId, Observer>,
    coverage: Coverage,
    frames: Vec<Vec<u8>>,
}

fn run(space: Space, seed: u64, bug: Option<Bug>) -> Simulation {
    // The test runner shows this only after a failure.
    println!("seed {seed}");
    let narrow = seed % 2 == 1;
    let mut config = RoomConfig::default();
    config.limits.hold_timeout = Duration::from_secs(1);
    if narrow {
        config.limits.spawn_bytes_per_frame = 100;
    }
    let actor = Arc::new(Mutex::new(Actor::new(space, seed, bug)));
    let shared = actor.clone();
    let rig =
        Rig::start(schema(space, seed), config, move |world, call| shared.lock().unwrap().hook(world, call));
    let mut simulation = Simulation {
        rig: rig.unwrap(),
        actor,
        dice: Dice::new(!seed),
        bug,
        narrow,
        observers: BTreeMap::new(),
        coverage: Coverage::new(),
        frames: Vec::new(),
    };
    for _ in 0..TICKS {
        simulation.queue_input();
        simulation.tick();
    }
    simulation.converge();
    simulation
}

impl Simulation {
    fn queue_input(&mut self) {
        let (dice, rig) = (&mut self.dice, &mut self.rig);
        if dice.one_in(2 + self.observers.len()) {
            let name = dice.pick(&["player", "player", "player", HELD, HELD, FATES[1], FATES[2]]).unwrap();
            let mut hello = Hello::new(name);
            // A planted bug is for the model to find.
            hello.checksums = self.bug.is_none();
            let session = rig.connect_with(hello);
            self.observers.insert(session, Observer::new(session));
        }
        let exodus = dice.one_in(100);
        for &session in self.observers.keys() {
            if rig[session].mirror.is_some() {
                if dice.one_in(6) {
                    let fate = dice.pick(&[0u32, 0, 0, 0, 1, 1, 1, 2]).unwrap();
                    rig.command(session, "Echo", EntityId::NONE, fate);
                }
                if dice.one_in(30) {
                    rig.say(session, dice.pick(&[FATES[0], FATES[2]]).unwrap());
                }
                rig[session].lossy = self.bug == Some(Bug::LostFrame) && rig.world().tick() == TICKS / 2;
            }
            if self.narrow && dice.one_in(6) {
                rig[session].backlogged ^= true;
            }
            if exodus || dice.one_in(60) {
                rig.leave(session);
            }
        }
    }

    fn tick(&mut self) {
        let output = self.rig.tick().clone();
        let mut actor = self.actor.lock().unwrap();
        if output.failed {
            actor.roll_back();
            self.coverage.insert("failed tick");
        } else if !output.traps.is_empty() {
            self.coverage.insert("rerun");
        }
        assert!(!output.paused, "{:?}", output.traps);
        let (model, before, world) = (&actor.model, &actor.committed, self.rig.world());
        model.check(before, world, &output);

        for (&session, observer) in &mut self.observers {
            let client = &self.rig[session];
            observer.check(world.schema(), model, before, client, self.narrow, &mut self.coverage);
            self.frames.extend(client.messages.iter().cloned());
        }
        self.observers.retain(|&session, _| self.rig[session].closed.is_none());
        for &id in model.things.keys() {
            let viewers = self.observers.iter().filter(|(_, observer)| observer.view.contains(&id));
            assert!(world.viewers(id).unwrap().eq(viewers.map(|(&session, _)| session)), "viewers of {id}");
        }
        if self.observers.is_empty() && model.things.len() > 20 {
            self.coverage.insert("empty room");
        }
        self.frames.push(world.hash().to_le_bytes().into());
        actor.commit();
    }

    /// Once the game rests and the clients read, nobody may be left waiting.
    fn converge(&mut self) {
        self.actor.lock().unwrap().resting = true;
        self.observers.keys().for_each(|&session| self.rig[session].backlogged = false);
        // Joins that a trap put off come first.
        (0..3).for_each(|_| self.tick());
        let waiting = self.observers.values().map(|observer| observer.awaited.len()).max().unwrap_or(0);
        (0..waiting).for_each(|_| self.tick());
        assert!(self.observers.values().all(|observer| observer.awaited.is_empty()));
    }
}

/// Each string gets a value that no other has, so that one in the wrong frame can be found.
fn schema(space: Space, seed: u64) -> Json {
    let (dimensions, vector) =
        if matches!(space, Space::Sphere | Space::Ground) { (3, "vec3") } else { (2, "vec2") };
    let cell_size = [None, Some(1.5), Some(200.0)][seed as usize % 3];
    let shape = if space == Space::Ground { "ground" } else { "sphere" };
    json!({
        "dimensions": dimensions,
        "interest": (space != Space::NoInterest).then(|| json!({"cell_size": cell_size, "shape": shape})),
        "kinds": [
            {"name": "Unit", "position": "at", "fields": [
                {"name": "at", "type": vector, "step": 0.3},
                {"name": "plan", "type": "string", "sync": "never"},
                {"name": "diary", "type": "string", "audience": "owner"},
                {"name": "hp", "type": "u16"},
                {"name": "name", "type": "string", "sync": "once"},
                {"name": "charge", "type": "f32", "audience": "owner", "step": 2.0},
                {"name": "motto", "type": "string"},
            ]},
            {"name": "Avatar", "position": "at", "leaves_with_owner": true, "on_remove": true, "fields": [
                {"name": "at", "type": vector},
                {"name": "key", "type": "string", "sync": "once", "audience": "owner"},
                {"name": "score", "type": "i64"},
                {"name": "motto", "type": "string"},
            ]},
            {"name": "Beacon", "position": "at", "global": true, "fields": [
                {"name": "at", "type": vector},
                {"name": "motto", "type": "string"},
            ]},
            {"name": "Team", "global": true, "fields": [
                {"name": "odds", "type": "f64", "step": 0.001},
                {"name": "diary", "type": "string", "audience": "owner"},
            ]},
            {"name": "Idea", "fields": [{"name": "motto", "type": "string"}]},
        ],
        "events": [{"name": "Said", "type": {"struct": [
            {"name": "text", "type": "string"},
            {"name": "about", "type": "entity"},
        ]}}],
        "data": [
            {"name": "answer", "type": "string", "sync": "never"},
            {"name": "level", "type": "string", "sync": "once"},
            {"name": "score", "type": "string"},
        ],
    })
}
