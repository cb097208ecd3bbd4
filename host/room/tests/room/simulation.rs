//! A seeded game that does everything at random, checked after every tick against a plain model.

mod actions;
mod copy;
mod dice;
mod model;
mod network;
mod observer;
mod schemas;
mod straggler;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use actions::{Actor, Doom, FATES};
use dice::Dice;
use network::Faults;
use observer::Observer;
use serde_json::Value as Json;
use straggler::Straggler;
use tickhost_room::{RoomConfig, SwapError, SwapOutcome};
use tickhost_schema::{EntityId, SessionId};
use tickhost_wire::Hello;

use crate::harness::{Build, HELD, Rig};

const SEEDS: u64 = 18;
const TICKS: u64 = 150;
/// After the last fault of the network, every mirror is right within this many ticks. `docs/connections.md` says so.
const TICKS_TO_CONVERGE: usize = 12;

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
    HalfSwap,
    Leak,
    /// A client acknowledges datagrams that it never got.
    FalseReceipt,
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
#[should_panic(expected = "the world is wrong")]
fn a_failed_swap_that_is_not_undone_is_noticed() {
    run_with(Bug::HalfSwap);
}

#[test]
#[should_panic(expected = "a hidden value was sent")]
fn a_leak_is_noticed() {
    run_with(Bug::Leak);
}

#[test]
fn on_a_bad_network_no_mirror_is_ever_wrong_and_all_converge() {
    let spaces = [Space::Plane, Space::NoInterest].into_iter().cycle();
    let runs = (0..4 * SEEDS).zip(spaces).flat_map(|(seed, space)| run_on_a_bad_network(space, seed, None));
    let coverage: Coverage = runs.collect();
    for wanted in
        ["datagram checksum", "held datagram", "migration", "resume", "stale entity", "states in a frame"]
    {
        assert!(coverage.contains(wanted), "{wanted}");
    }
}

#[test]
#[should_panic(expected = "the mirror is wrong")]
fn a_false_receipt_is_noticed() {
    (0..SEEDS).for_each(|seed| drop(run_on_a_bad_network(Space::Plane, seed, Some(Bug::FalseReceipt))));
}

/// With every other pair of seeds the game rests once the faults stop, so that only time-outs can mend things.
fn run_on_a_bad_network(space: Space, seed: u64, bug: Option<Bug>) -> Coverage {
    let mut simulation = Simulation::new(space, seed, bug, false);
    simulation.faults = Some(Faults { loss_percent: [5, 15, 30][seed as usize % 3], lies: bug.is_some() });
    simulation.play();
    simulation.faults = None;
    simulation.actor.lock().unwrap().resting = seed % 4 > 1;
    (0..TICKS_TO_CONVERGE).for_each(|_| simulation.tick());
    for _ in 0..10 {
        let (actor, schema) = (simulation.actor.clone(), simulation.rig.world().schema().clone());
        for (&session, straggler) in &simulation.stragglers {
            let view = &simulation.observers[&session].view;
            straggler.check_converged(&schema, &actor.lock().unwrap().model, view, &simulation.rig[session]);
        }
        simulation.tick();
    }
    simulation.coverage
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
        "early event over a migration",
        "empty room",
        "exit",
        "failed migration",
        "failed swap",
        "failed tick",
        "handover",
        "jump",
        "lag",
        "lag over two migrations",
        "last words",
        "migration",
        "rerun",
        "silence",
        "swap",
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
    /// The room's schema, and the other one.
    schemas: [Json; 2],
    /// Whether a swap that is waiting has the other one.
    migrates: bool,
    observers: BTreeMap<SessionId, Observer>,
    /// While there are any, new clients are stragglers.
    faults: Option<Faults>,
    stragglers: BTreeMap<SessionId, Straggler>,
    coverage: Coverage,
    frames: Vec<Vec<u8>>,
}

fn run(space: Space, seed: u64, bug: Option<Bug>) -> Simulation {
    let mut simulation = Simulation::new(space, seed, bug, seed % 2 == 1);
    simulation.play();
    simulation.converge();
    simulation
}

/// Each instance has its own copies of the tables.
fn build(actor: &Arc<Mutex<Actor>>, schema: &Json, doom: Option<Doom>) -> Build {
    let (actor, mut copies) = (actor.clone(), Default::default());
    Build::new(schema.clone(), move |world, call| {
        let mut actor = actor.lock().unwrap();
        std::mem::swap(&mut actor.copies, &mut copies);
        let outcome = actor.hook(world, call, doom);
        std::mem::swap(&mut actor.copies, &mut copies);
        outcome
    })
}

impl Simulation {
    fn new(space: Space, seed: u64, bug: Option<Bug>, narrow: bool) -> Self {
        // The test runner shows this only after a failure.
        println!("seed {seed}");
        let mut config = RoomConfig::default();
        config.limits.hold_timeout = Duration::from_secs(1);
        if narrow {
            config.limits.spawn_bytes_per_frame = 100;
        }
        let (actor, schemas) =
            (Arc::new(Mutex::new(Actor::new(space, seed, bug))), schemas::both(space, seed));
        Self {
            rig: Rig::of(build(&actor, &schemas[0], None), config),
            schemas,
            migrates: false,
            actor,
            dice: Dice::new(!seed),
            bug,
            narrow,
            observers: BTreeMap::new(),
            faults: None,
            stragglers: BTreeMap::new(),
            coverage: Coverage::new(),
            frames: Vec::new(),
        }
    }

    fn play(&mut self) {
        for _ in 0..TICKS {
            self.queue_input();
            self.offer_swap();
            self.tick();
        }
    }

    fn offer_swap(&mut self) {
        if self.dice.one_in(15) {
            self.migrates = self.dice.one_in(2);
            let doom =
                self.dice.pick(&[Doom::Migrate, Doom::Load, Doom::Tick]).filter(|_| self.dice.one_in(2));
            let schema = &self.schemas[usize::from(self.migrates)];
            self.rig.offer(build(&self.actor, schema, doom), true).unwrap();
        }
    }

    fn queue_input(&mut self) {
        let (dice, rig) = (&mut self.dice, &mut self.rig);
        if dice.one_in(2 + self.observers.len()) {
            let name = dice.pick(&["player", "player", "player", HELD, HELD, FATES[1], FATES[2]]).unwrap();
            let mut hello = Hello::new(name);
            // A planted bug is for the model to find.
            hello.checksums = self.bug.is_none();
            hello.key = self.faults.map(|_| [0; 16]);
            let session = rig.connect_with(hello);
            if self.faults.is_some() {
                self.stragglers.insert(session, Straggler::new(session, &mut rig[session], dice));
            }
            self.observers.insert(session, Observer::new(session));
        }
        let exodus = dice.one_in(100);
        for &session in self.observers.keys() {
            if rig[session].mirror.is_some() && self.faults.is_none() {
                if dice.one_in(6) {
                    let fate = dice.pick(&[0u32, 0, 0, 0, 1, 1, 1, 2]).unwrap();
                    rig.command(session, "Echo", EntityId::NONE, fate);
                }
                if dice.one_in(30) {
                    rig.say(session, dice.pick(&[FATES[0], FATES[2]]).unwrap());
                }
                rig[session].lossy = self.bug == Some(Bug::LostFrame) && rig.world().tick() == TICKS / 2;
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
        match (&output.swap, self.migrates) {
            (None, _) => {}
            (Some(SwapOutcome::Done(_)), true) => {
                self.schemas.reverse();
                actor.adopt(self.rig.world().schema());
                self.observers.values_mut().for_each(|observer| observer.renew(&mut self.coverage));
                self.coverage.insert("migration");
            }
            (Some(SwapOutcome::Done(_)), false) => _ = self.coverage.insert("swap"),
            (Some(SwapOutcome::Refused(SwapError::Trap(_))), migrates) => {
                self.coverage.insert(if migrates { "failed migration" } else { "failed swap" });
            }
            (Some(other), _) => panic!("{other:?}"),
        }
        assert!(!output.paused, "{:?}", output.traps);
        let (model, before, world) = (&actor.model, &actor.committed, self.rig.world());
        model.check(before, world, &output);
        let schema = world.schema().clone();

        for (&session, observer) in &mut self.observers {
            if let Some(straggler) = self.stragglers.get_mut(&session) {
                straggler.expect(&schema, model, observer.follow(&schema, model, before));
                straggler.exchange(&mut self.rig, self.faults, &mut self.dice, &mut self.coverage);
                continue;
            }
            let client = &self.rig[session];
            observer.check(&schema, model, before, client, self.narrow, &mut self.coverage);
            self.frames.extend(client.messages.iter().cloned());
        }
        self.observers.retain(|&session, _| self.rig[session].closed.is_none());
        self.stragglers.retain(|session, _| self.observers.contains_key(session));
        let world = self.rig.world();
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

    /// Once the game rests, nobody may be left waiting.
    fn converge(&mut self) {
        self.actor.lock().unwrap().resting = true;
        // Joins that a trap put off come first.
        (0..3).for_each(|_| self.tick());
        let waiting = self.observers.values().map(|observer| observer.awaited.len()).max().unwrap_or(0);
        (0..waiting).for_each(|_| self.tick());
        assert!(self.observers.values().all(|observer| observer.awaited.is_empty()));
    }
}
