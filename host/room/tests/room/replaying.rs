//! A recording makes a room live through the same ticks again.

use std::io::Cursor;
use std::ops::Range;

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use tickhost_room::{Difference, Event, Loader, Progress, Replay, ReplayError, RoomConfig, SwapOutcome};
use tickhost_schema::EntityId;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::harness::*;
use crate::refused_swaps::busy_room;

/// What a step must repeat: the tick, the hash, and what else happened.
type Summary = (u64, u64, String);

#[derive(Default)]
struct Recording {
    bytes: Vec<u8>,
    /// The start and each tick, with the length of the recording after it.
    steps: Vec<(Summary, usize)>,
}

fn summary(room: &tickhost_room::Room) -> Summary {
    let it = room.output();
    let rest = format!("{:?}", (&it.swap, &it.traps, it.failed, it.paused, &it.joined, &it.closed));
    (it.tick, room.world().hash(), rest)
}

pub fn recorded() -> RoomConfig {
    let mut config = RoomConfig::default();
    (config.record, config.seed) = (true, 7);
    config
}

/// Runs `ticks` ticks. `script` runs each of them.
fn record(mut rig: Rig, ticks: u64, mut script: impl FnMut(&mut Rig, u64)) -> Recording {
    let mut recording = Recording::default();
    for tick in 0..=ticks {
        if tick > 0 {
            script(&mut rig, tick);
        }
        recording.bytes.extend(rig.room.take_recording());
        recording.steps.push((summary(&rig.room), recording.bytes.len()));
    }
    recording
}

/// Everything that can happen to a room, on a machine that is slower than the one of the replay.
fn eventful(rig: Rig) -> Recording {
    let mut sessions = Vec::new();
    record(rig, 60, |rig, tick| {
        let swap = match tick {
            6 => Some("breaks-in-tick"),
            8 => Some("drifts"),
            13 => Some("reshaped breaks-in-load"),
            17 => Some("reshaped sickens"),
            26 => Some("reshaped"),
            30 => Some("reshaped migrating breaks-in-migrate"),
            35 => Some("reshaped migrating sickens"),
            47 => Some("migrating"),
            _ => None,
        };
        swap.into_iter().for_each(|code| rig.offer(garden_on_a_slow_machine(code), true).unwrap());
        if tick % 7 == 1 {
            sessions.push(rig.connect(if tick == 8 { HELD } else { "player" }));
        }
        let talker =
            sessions.iter().copied().rfind(|&it| rig[it].mirror.is_some() && rig[it].closed.is_none());
        match (tick % 12, talker) {
            (2, Some(session)) => ["plant", "spin", "plant"].iter().for_each(|text| rig.say(session, text)),
            (4, Some(session)) => rig.input.push(Event::Send(session, b"from outside".into())),
            (7, Some(session)) => rig.say(session, "poison"),
            (9, Some(session)) if tick > 20 => rig.leave(session),
            (_, Some(session)) => rig.command(session, "Echo", EntityId::NONE, tick as u32 % 14),
            (_, None) => {}
        }
        if tick % 5 == 0 { _ = rig.rehearsal() } else { _ = rig.tick() }
    })
}

fn fresh() -> Recording {
    eventful(Rig::of(garden_on_a_slow_machine(""), recorded()))
}

fn restored() -> Recording {
    let saved = busy_room().room.snapshot();
    eventful(Rig::restore(garden_on_a_slow_machine("drifts"), recorded(), saved).unwrap())
}

/// Ten ticks with a player, and perhaps a swap in the third.
fn short(swap: Option<&str>) -> Recording {
    let mut rig = Rig::of(garden_on_a_slow_machine(""), recorded());
    let session = rig.connect("player");
    record(rig, 10, |rig, tick| {
        swap.filter(|_| tick == 3).into_iter().for_each(|code| rig.offer(garden(code), false).unwrap());
        match tick {
            1 => {}
            2 if swap.is_none() => rig.say(session, "spin"),
            8 => rig.say(session, "poison"),
            _ => rig.command(session, "Echo", EntityId::NONE, 1),
        }
        rig.tick();
    })
}

fn open_with(bytes: &[u8], loader: Loader) -> Result<Replay, ReplayError> {
    Replay::open(Box::new(Cursor::new(bytes.to_vec())), loader, RoomConfig::default())
}

fn open(bytes: &[u8]) -> Result<Replay, ReplayError> {
    open_with(bytes, Box::new(|code| Ok(garden(str::from_utf8(code).map_err(|e| e.to_string())?).game())))
}

/// The steps that came out the same, and what came then.
fn play(replay: &mut Replay) -> (Vec<Summary>, Result<Progress, ReplayError>) {
    let mut steps = Vec::new();
    loop {
        match replay.step() {
            Ok(Progress::Same) => steps.push(summary(replay.room())),
            other => return (steps, other),
        }
    }
}

/// Asserts that the rig's recording, played by `build`, leads to the state that the rig is in.
#[track_caller]
pub fn replayed(rig: &mut Rig, build: Build) -> Replay {
    let mut replay =
        open_with(&rig.room.take_recording(), Box::new(move |_| Ok(build.clone().game()))).unwrap();
    let (steps, end) = play(&mut replay);
    assert_eq!(steps.last(), Some(&summary(&rig.room)), "{end:?}");
    replay
}

#[test]
fn a_replay_with_deferred_loading_matches_at_every_tick() {
    let mut config = recorded();
    config.defer_loading = true;
    let recording = eventful(Rig::of(garden_on_a_slow_machine(""), config));
    let (steps, _) = play(&mut open(&recording.bytes).unwrap());
    assert_eq!(steps, Vec::from_iter(recording.steps.into_iter().map(|step| step.0)));
}

#[test]
fn a_replay_matches_at_every_tick() {
    for recording in [fresh(), restored()] {
        let (steps, end) = play(&mut open(&recording.bytes).unwrap());
        assert_eq!(end.unwrap(), Progress::Ended { cut: false });
        assert_eq!(steps, Vec::from_iter(recording.steps.into_iter().map(|step| step.0)));
        let all: String = steps.into_iter().map(|step| step.2 + "\n").collect();
        let wanted = [
            "Done([])",
            "Done([Change",
            "Refused",
            "WentBack",
            "on-migrate: boom",
            "goes through",
            "on-message: boom",
            "on-command: boom",
            "on-message: too slow",
            "on-tick-end: too slow",
            "true, true",
        ];
        wanted.into_iter().for_each(|words| assert!(all.contains(words), "the run had no {words:?}:\n{all}"));
    }
}

#[test]
fn a_module_is_recorded_once_and_nothing_is_recorded_unasked() {
    let code = "x".repeat(10_000);
    let recording = record(Rig::of(garden(&code), recorded()), 5, |rig, _| rig.swap(garden(&code)));
    assert!((10_000..20_000).contains(&recording.bytes.len()), "{}", recording.bytes.len());
    assert!(busy_room().room.take_recording().is_empty());
    let mut rig = Rig::of(garden(""), recorded());
    rig.room.stop_recording();
    rig.tick();
    assert!(rig.room.take_recording().is_empty());
}

/// Each record's type and the place of its body.
fn records(bytes: &[u8]) -> Vec<(u8, Range<usize>)> {
    let (mut all, mut at) = (Vec::new(), 8);
    while at < bytes.len() {
        let end = at + 12 + u64::from_le_bytes(bytes[at + 1..at + 9].try_into().unwrap()) as usize;
        all.push((bytes[at], at + 12..end));
        at = end + 8;
    }
    all
}

#[test]
fn a_recording_that_is_cut_replays_up_to_the_cut() {
    let Recording { bytes, steps } = short(Some("drifts"));
    let ends: Vec<_> = records(&bytes).into_iter().map(|(_, body)| body.end + 8).collect();
    for length in 0..=bytes.len() {
        let whole = steps.iter().filter(|step| step.1 <= length).count();
        match open(&bytes[..length]).map(|mut replay| play(&mut replay)) {
            Err(ReplayError::Empty) => assert_eq!(whole, 0, "at {length}"),
            Ok((played, Ok(Progress::Ended { cut }))) => {
                assert_eq!((played.len(), cut), (whole, !ends.contains(&length)), "at {length}");
            }
            other => panic!("at {length}: {other:?}"),
        }
    }
}

#[test]
fn a_wrong_bit_anywhere_is_an_error_that_names_the_last_good_tick() {
    let Recording { bytes, steps } = short(Some("drifts"));
    for place in 0..bytes.len() {
        let mut flipped = bytes.clone();
        flipped[place] ^= 1 << (place % 8);
        let good = steps.iter().rfind(|step| step.1 <= place).map_or(0, |step| step.0.0);
        match (place, open(&flipped).and_then(|mut replay| play(&mut replay).1)) {
            (..7, Err(ReplayError::NotARecording)) | (7, Err(ReplayError::Version(_))) => {}
            (8.., Err(ReplayError::Damaged { tick, .. })) => assert_eq!(tick, good, "at {place}"),
            other => panic!("{other:?}"),
        }
    }
}

#[test]
fn wrong_records_with_right_checksums_never_panic() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(3);
    let mut below = |end: usize| random.next_u64() as usize % end;
    let (bytes, mut outcomes) = (restored().bytes, [0; 2]);
    let records = records(&bytes);
    for _ in 0..150 {
        let mut mutant = bytes.clone();
        for _ in 0..3 {
            let (tag, body) = records[below(records.len())].clone();
            let place = body.start + below(body.len());
            mutant[place] = [0, 1, 2, 4, 127, 255, mutant[place] ^ 1 << below(8)][below(7)];
            let checksum = xxh3_64_with_seed(&mutant[body.clone()], tag.into());
            mutant[body.end..][..8].copy_from_slice(&checksum.to_le_bytes());
        }
        // It goes on after a difference, so that the room has to live with the wrong input.
        let outcome = open(&mutant).and_then(|mut replay| {
            while !matches!(replay.step()?, Progress::Ended { .. }) {}
            Ok(())
        });
        outcomes[usize::from(outcome.is_ok())] += 1;
    }
    assert!(outcomes.iter().all(|&count| count > 10), "{outcomes:?}");
}

#[test]
fn a_recording_may_not_raise_a_limit_and_a_module_may_fail_to_load() {
    let mut config = recorded();
    config.limits.max_entities += 1;
    let greedy = Rig::of(garden(""), config).room.take_recording();
    assert!(
        matches!(open(&greedy), Err(ReplayError::Limit { name, value: 1_000_001 }) if name == "max_entities")
    );
    let unloadable = open_with(&short(None).bytes, Box::new(|_| Err("no".into())));
    assert!(matches!(unloadable, Err(ReplayError::Module(why)) if why == "no"));
}

#[test]
fn a_module_that_does_not_repeat_itself_differs_by_its_hash() {
    let mut replay = open_with(&short(None).bytes, Box::new(|_| Ok(garden("drifts").game()))).unwrap();
    let Ok(Progress::Differs(difference)) = play(&mut replay).1 else { panic!("it came out the same") };
    assert_eq!((difference.tick, difference.place.as_str()), (5, "hash"));
}

fn compare(recording: &Recording, build: impl Fn() -> Build + 'static) -> Option<Difference> {
    let mut replay = open(&recording.bytes).unwrap();
    replay.compare_with(move || build().game()).unwrap();
    match play(&mut replay).1.unwrap() {
        Progress::Differs(difference) => Some(difference),
        _ => None,
    }
}

#[test]
fn another_build_is_compared_field_by_field_also_across_schemas() {
    for swap in [None, Some(""), Some("reshaped"), Some("reshaped breaks-in-tick")] {
        let recording = short(swap);
        for (code, differs) in [("", false), ("reshaped", false), ("drifts", true), ("reshaped drifts", true)]
        {
            let found = compare(&recording, move || garden(code)).map(|it| (it.tick, it.place));
            assert_eq!(found, differs.then(|| (5, "Dot 1.at[0]".into())), "{code:?} after {swap:?}");
        }
    }
}

#[test]
fn a_difference_says_what_each_side_has() {
    let idle = || Build::idle(serde_json::json!({}));
    let recording = record(Rig::of(idle(), recorded()), 3, |rig, _| _ = rig.tick());
    type Deed = fn(&mut tickhost_room::World) -> tickhost_schema::Result<()>;
    let cases: [(Deed, &str); 3] = [
        (|world| world.set_datum(ROUND, &4.into()), "data.round: the recording has 0, and this run 4"),
        (|world| dot(world, 0.0, 0.0).map(drop), "Dot 1: the recording has nothing, and this run {"),
        (|world| world.reserve_id().map(drop), "reserved[0]: the recording has nothing, and this run 1"),
    ];
    for (deed, expected) in cases {
        let mut replay = open_with(&recording.bytes, Box::new(move |_| Ok(idle().game()))).unwrap();
        let rules = move |world: &mut tickhost_room::World, call: &Call| match call {
            Call::Tick if world.tick() == 2 => Ok(deed(world)?),
            _ => Ok(()),
        };
        replay.compare_with(move || Build::new(serde_json::json!({}), rules).game()).unwrap();
        let Ok(Progress::Differs(difference)) = play(&mut replay).1 else { panic!("{expected}") };
        assert!(difference.to_string().starts_with(&format!("tick 2 differs at {expected}")), "{difference}");
    }
}

#[test]
fn the_same_build_does_not_differ_for_having_run_out_of_time_next_to_a_swap() {
    for (code, taken) in [("breaks-in-tick", false), ("reshaped breaks-in-load", false), ("migrating", true)]
    {
        let mut rig = Rig::of(garden_on_a_slow_machine(""), recorded());
        let session = rig.connect("player");
        let recording = record(rig, 14, |rig, tick| {
            if tick == 4 {
                rig.say(session, "spin");
                rig.offer(garden_on_a_slow_machine(code), false).unwrap();
                assert_eq!(matches!(rig.tick().swap, Some(SwapOutcome::Done(_))), taken);
            } else {
                rig.tick();
            }
        });
        // The motto has another type in one of them, which is a difference of its own.
        let found = compare(&recording, || garden("")).filter(|it| it.place != "data.motto");
        assert_eq!(found, None, "{code}");
    }
}
