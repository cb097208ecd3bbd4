//! A game that keeps failing gives way to the one before it, or is paused until the next.

use std::time::Duration;

use serde_json::{Value as Json, json};
use tickhost_room::{LoadReason, SwapOutcome, Trap};
use tickhost_schema::EntityId;

use crate::harness::*;

/// It works up to and including this tick.
fn failing_after(tick: u64, schema: Json) -> Build {
    Build::trapping(schema, move |world, call| *call == Call::Tick && world.tick() > tick)
}

/// Runs until the room goes back or pauses, and returns whether it went back.
fn goes_back(rig: &mut Rig) -> bool {
    let ending = (0..100).find_map(|_| {
        let output = rig.tick();
        let went_back = matches!(output.swap, Some(SwapOutcome::WentBack(_)));
        (went_back || output.paused).then_some(went_back)
    });
    ending.expect("the game went on failing")
}

#[test]
fn the_previous_game_gets_the_world_as_it_is_now_and_the_input_that_waits() {
    for next in [json!({}), reshaped(json!({}))] {
        let mut rig = Rig::plain();
        let [session] = rig.join();
        let id = rig.run(|world| dot(world, 0.0, 0.0));
        rig.swap(failing_after(4, next));
        rig.run(move |world| world.set(id, field(world, id, "hp"), &5.into()));
        rig.command(session, "Echo", EntityId::NONE, 1);
        assert!(goes_back(&mut rig));
        let command = Call::Command(session, EntityId::NONE, 1u32.into());
        assert_eq!(rig.reactions(), [Call::Load(LoadReason::Recovered), command]);
        assert_eq!((rig.world().tick(), rig[session].get(id, "hp")), (10, Some(5u32.into())));
        let news = rig[session].news();
        assert!(news.contains(&"reply to 1: 1".into()) && !news.concat().contains("paused"), "{news:?}");
        assert!((0..10).all(|_| !rig.tick().failed));
    }
}

#[test]
fn the_backlog_of_a_failing_game_does_not_bar_the_way_back() {
    let mut rig = Rig::plain();
    let [session] = rig.join();
    let mut spent = 0;
    rig.on(move |world, call| {
        match call {
            Call::Load(_) | Call::Frame(_) => spent = 0,
            Call::Message(..) => {
                spent += 1;
                world.broadcast_raw(b"heard")?;
            }
            Call::Tick if spent > 6 => return Err(Trap::out_of_budget("too slow").into()),
            _ => {}
        }
        Ok(())
    });
    rig.swap(failing_after(2, json!({})));
    (0..10).for_each(|_| rig.say(session, "hello"));
    assert!(goes_back(&mut rig));
    let heard = (0..5).map(|_| {
        rig.tick();
        rig[session].news().len()
    });
    assert_eq!(heard.sum::<usize>(), 10);
}

#[test]
fn a_way_back_that_loses_data_is_open_only_for_the_trial_period_and_none_leads_past_a_migration() {
    let renamed = edited(json!({}), [("/data/0", json!({"name": "level", "was": ["round"], "type": "u32"}))]);
    let reused = edited(renamed.clone(), [("/data/1", json!({"name": "round", "type": "u32"}))]);
    let migrations = json!({"migrations": [{"data": "motto", "type": "string"}]});
    let migrated = edited(migrations, [("/data/1/type", "u8".into())]);
    for (next, good_ticks, expected) in [
        (json!({}), 50, true),
        (renamed, 50, true),
        (reshaped(json!({})), 16, true),
        (reshaped(json!({})), 17, false),
        (reused, 1, false),
        (migrated, 1, false),
    ] {
        let mut rig = Rig::limited(|limits| limits.trial_period = Duration::from_secs(1));
        rig.swap(failing_after(good_ticks, next.clone()));
        assert_eq!(goes_back(&mut rig), expected, "{good_ticks} good ticks of {next}");
        assert_eq!(rig.room.is_paused(), !expected);
    }
}

#[test]
fn a_room_goes_back_one_game_only_and_a_refused_swap_is_no_game() {
    let mut rig = Rig::plain();
    rig.swap(failing_after(20, json!({"name": "second"})));
    rig.swap(failing_after(3, json!({"name": "third"})));
    assert!(rig.try_swap(failing_after(0, json!({"name": "fourth"}))).is_err());
    assert!(goes_back(&mut rig) && !goes_back(&mut rig));
    assert_eq!(rig.world().schema().name, "second");
}

#[test]
fn the_room_pauses_if_the_previous_game_fails_too() {
    let mut rig = Rig::plain();
    let [session] = rig.join();
    rig.swap(failing_after(2, reshaped(json!({}))));
    rig.on(|_, _| trap());
    assert!(!goes_back(&mut rig));
    assert!(matches!(rig.room.output().swap, Some(SwapOutcome::Refused(_))));
    assert_eq!((rig[session].news(), rig[session].mirror().generation()), (vec!["paused: true".into()], 2));
}

#[test]
fn a_swap_ends_a_pause_and_clients_are_told_both_times() {
    for next in [json!({}), reshaped(json!({}))] {
        let mut rig = Rig::new(json!({"hooks": ["on-tick", "on-hand-over"]}));
        let [session] = rig.join();
        let timer = rig.run(|world| world.start_timer(BELL, 1.0, 0.0, EntityId::NONE, &1.into()));
        rig.on(|_, _| trap());
        assert!(!goes_back(&mut rig));
        assert_eq!(rig[session].news(), ["paused: true"]);
        (0..50).for_each(|_| _ = rig.tick());

        rig.swap(failing_after(70, next));
        assert_eq!(rig.reactions(), [Call::Load(LoadReason::Swapped)]);
        assert_eq!(rig[session].news().last().unwrap(), "paused: false");
        assert_eq!(rig.world().timer_remaining(timer), Some(Duration::from_millis(700)));
        let [newcomer] = rig.join();
        assert!(rig[newcomer].mirror().is_synced());
        assert!(!goes_back(&mut rig), "it went back to the game that was paused");
    }
}
