//! A room that says beforehand which ticks need a new instance.

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::json;
use tickhost_room::{LoadReason, RoomConfig};
use tickhost_schema::{EntityId, SessionId};
use tickhost_wire::CloseCode;

use crate::failure::parrot;
use crate::harness::*;

fn deferring(build: Build) -> Rig {
    let mut config = RoomConfig::default();
    config.defer_loading = true;
    Rig::of(build, config)
}

fn has_loaded(rig: &Rig) -> bool {
    rig.calls().iter().any(|call| matches!(call, Call::Load(_)))
}

/// Runs `ticks` ticks, and returns all that the session heard in them.
#[track_caller]
fn listen(rig: &mut Rig, session: SessionId, ticks: usize) -> Vec<String> {
    let mut news = Vec::new();
    for _ in 0..ticks {
        let announced = rig.room.will_load();
        rig.tick();
        assert_eq!(has_loaded(rig), announced, "in tick {}", rig.world().tick());
        news.extend(rig[session].news());
    }
    news
}

#[test]
fn the_rerun_waits_for_the_next_tick_and_drops_only_the_poison() {
    let mut rig = deferring(Build::new(json!({}), parrot));
    let [session] = rig.join();
    ["before", "poison", "after"].iter().for_each(|text| rig.say(session, text));
    assert!(listen(&mut rig, session, 1).is_empty());
    assert!(rig.room.output().failed && rig.room.will_load());
    rig.say(session, "later");
    assert_eq!(listen(&mut rig, session, 1), ["raw before"]);
    assert_eq!(rig.calls()[0], Call::Load(LoadReason::Recovered));
    assert!(rig.room.output().traps.is_empty() && !rig.room.will_load());
    assert_eq!(listen(&mut rig, session, 1), ["raw after", "raw later"]);
}

#[test]
fn a_flood_of_poison_stops_neither_the_game_nor_other_input() {
    let mut rig = deferring(Build::new(json!({}), parrot));
    let [honest, rogues @ ..] = rig.join::<6>();
    for round in 0..4 {
        rogues.iter().for_each(|&rogue| rig.say(rogue, "poison"));
        rig.say(honest, &round.to_string());
    }
    assert_eq!(listen(&mut rig, honest, 40), ["raw 0", "raw 1", "raw 2", "raw 3"]);
    assert_eq!(rogues.map(|rogue| rig[rogue].close_code()), [Some(CloseCode::GAME_FAILED); 5]);
}

#[test]
fn a_timer_that_traps_misses_its_turn() {
    let mut rig = deferring(Build::trapping(json!({}), |_, call| matches!(call, Call::Timer(..))));
    let [session] = rig.join();
    let timer = rig.run(|world| world.start_timer(BELL, 0.0, 0.0, EntityId::NONE, &1.into()));
    listen(&mut rig, session, 2);
    assert!(!rig.room.output().failed && rig.world().timer_remaining(timer).is_none());
}

#[test]
fn a_session_ends_although_on_disconnect_traps() {
    let mut rig = deferring(Build::trapping(json!({}), |_, call| matches!(call, Call::Disconnect(..))));
    let [session, witness] = rig.join();
    rig.leave(session);
    listen(&mut rig, witness, 2);
    assert_eq!(rig[session].close_code(), Some(CloseCode::LEFT));
}

#[test]
fn a_hand_over_that_traps_in_a_rehearsal_puts_off_the_load() {
    let changes = json!({"hooks": ["on-hand-over"]});
    let mut rig = deferring(Build::trapping(changes, |_, call| *call == Call::HandOver));
    rig.rehearsal();
    assert!(!has_loaded(&rig) && rig.room.will_load());
    assert!(!rig.tick().failed && has_loaded(&rig));
}

#[test]
fn a_paused_room_loads_only_for_a_swap() {
    let mut rig = deferring(Build::idle(json!({})));
    let [session] = rig.join();
    rig.on(|_, call| if *call == Call::Tick { trap() } else { Ok(()) });
    listen(&mut rig, session, 8);
    assert!(rig.room.is_paused() && !rig.room.will_load());
    rig.offer(Build::idle(json!({})), false).unwrap();
    listen(&mut rig, session, 2);
    assert!(!rig.room.is_paused());
}

#[test]
fn no_tick_loads_unannounced_whatever_happens() {
    let versions = ["", "sickens", "reshaped", "reshaped sickens", "breaks-in-load", "breaks-in-tick"];
    for seed in 0..20 {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut rig = deferring(garden_on_a_slow_machine(""));
        let mut session = rig.connect("player");
        for _ in 0..150 {
            match random.next_u32() as usize % 40 {
                version @ 0..6 if random.next_u32() % 3 == 0 => {
                    rig.offer(garden_on_a_slow_machine(versions[version]), true).unwrap();
                }
                6..9 => session = rig.connect("player"),
                9 => rig.leave(session),
                10..15 => rig.say(session, "poison"),
                15..18 => rig.say(session, "spin"),
                _ => rig.say(session, "plant"),
            }
            let announced = rig.room.will_load();
            rig.tick();
            assert!(announced || !has_loaded(&rig), "seed {seed}, tick {}", rig.world().tick());
        }
    }
}
