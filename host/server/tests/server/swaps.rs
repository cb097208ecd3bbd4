//! Swaps through a handle, and what collision keeps over a swap or a restore.

use std::time::Duration;

use tickhost::schema::{FieldId, KindId, Schema, SessionId};
use tickhost::{
    ContactReport, Game, HookResult, LoadReason, PendingSwap, Room, RoomConfig, Snapshot, SwapError,
    SwapOptions, Swapped, Trap, World,
};

use crate::support::{DT, Notes, Rig};

/// It has the counter's kind, and breaks in its `n`th tick.
struct Fragile(Schema, usize);

fn fragile(extra: &str, n: usize) -> Box<dyn Game> {
    let kinds = r#"[{"name": "Counter", "fields": [{"name": "tick", "type": "u64"}]}]"#;
    let schema = format!(r#"{{"name": "counter", "hooks": ["on-tick"], "kinds": {kinds} {extra}}}"#);
    Box::new(Fragile(Schema::parse(&schema).unwrap(), n))
}

impl Game for Fragile {
    fn schema(&self) -> &Schema {
        &self.0
    }

    fn on_tick(&mut self, _: &mut World, _: f64) -> HookResult {
        self.1 -= 1;
        if self.1 == 0 { Err(Trap::new("it broke").into()) } else { Ok(()) }
    }
}

fn answer(rig: &mut Rig, pending: &PendingSwap) -> Result<Swapped, SwapError> {
    loop {
        rig.ticks(1);
        if let Some(answer) = pending.try_wait() {
            return answer;
        }
    }
}

#[test]
fn a_rehearsal_keeps_a_bad_game_out_while_the_old_one_ticks() {
    let mut rig = Rig::new(|_| {});
    let (mut peer, handle) = (rig.join(), rig.server.handle());
    let refusal = answer(&mut rig, &handle.swap(fragile("", 7), SwapOptions::default())).unwrap_err();
    assert_eq!(refusal.to_string(), "it failed in tick 7 of its rehearsal: on-tick: it broke");
    assert_eq!((peer.frames(), handle.stats().traps), (handle.stats().ticks, 0));

    let swapped = answer(&mut rig, &handle.swap(fragile("", 1000), SwapOptions::default())).unwrap();
    assert_eq!((swapped.tick, handle.stats().swaps, peer.reason()), (handle.stats().ticks, 1, None));
}

#[test]
fn a_new_tick_rate_sets_the_pace_from_the_swap_on() {
    let mut rig = Rig::new(|_| {});
    let (handle, mut options) = (rig.server.handle(), SwapOptions::default());
    options.rehearsal_ticks = 0;
    let swapped = answer(&mut rig, &handle.swap(fragile(r#", "tick_rate": 100"#, 1000), options)).unwrap();
    assert_eq!((swapped.tick, swapped.changes[0].to_string()), (1, "tick_rate: 20 becomes 100".into()));
    rig.pass(2 * DT);
    assert_eq!((handle.stats().ticks, rig.server.room().world().time()), (11, Duration::from_millis(150)));
}

#[test]
fn every_swap_gets_an_answer() {
    let rig = Rig::new(|_| {});
    let handle = rig.server.handle();
    let swap = || handle.swap(fragile("", 1000), SwapOptions::default());
    let (first, second) = (swap(), swap());
    assert_eq!(first.wait().unwrap_err().to_string(), "a later swap took its place");
    drop(rig);
    for pending in [second, swap()] {
        assert_eq!(pending.wait().unwrap_err().to_string(), "the server has stopped");
    }
}

/// A ball that flies through a trigger, which the game itself gave to a gate.
struct Pitch(Schema, Notes);

fn pitch(notes: &Notes, reordered: bool) -> Box<dyn Game> {
    let mut kinds = [
        r#"{"name": "Ball", "position": "at", "fields": [{"name": "at", "type": "vec2"}],
            "body": {"mode": "dynamic"}, "colliders": [{"shape": {"ball": 0.5}}]}"#,
        r#"{"name": "Gate", "position": "at", "fields": [{"name": "at", "type": "vec2"}]}"#,
    ];
    kinds.rotate_left(reordered.into());
    let schema = format!(
        r#"{{"name": "pitch", "hooks": ["on-contacts"], "collision": {{"backend": "rigid"}}, "kinds": [{}]}}"#,
        kinds.join(",")
    );
    Box::new(Pitch(Schema::parse(&schema).unwrap(), notes.clone()))
}

impl Game for Pitch {
    fn schema(&self) -> &Schema {
        &self.0
    }

    fn on_load(&mut self, world: &mut World, reason: LoadReason) -> HookResult {
        if reason == LoadReason::Fresh {
            let ball = world.create(KindId(0), SessionId::NONE, &[])?;
            world.set_velocity(ball, [20.0, 0.0, 0.0])?;
            let gate = world.create(KindId(1), SessionId::NONE, &[(FieldId(0), [5.0, 0.0].into())])?;
            let trigger = serde_json::from_str(r#"{"shape": {"ball": 2.25}, "trigger": true}"#).unwrap();
            world.set_collider(gate, 0, trigger)?;
        }
        Ok(())
    }

    fn on_contacts(&mut self, world: &mut World, contacts: &[ContactReport]) -> HookResult {
        for ContactReport { phase, kind, other_kind, .. } in contacts {
            let [a, b] = [kind, other_kind].map(|kind| &self.0.kinds[kind.0 as usize].name);
            self.1.push(format!("{} {phase:?} {a} {b}", world.tick()));
        }
        Ok(())
    }
}

#[test]
fn colliders_velocities_and_contacts_outlast_a_swap_and_a_restore() {
    let play = |interrupt: &dyn Fn(&mut Room, &Notes)| {
        let notes = Notes::default();
        let mut room = Room::new(pitch(&notes, false), RoomConfig::default()).unwrap();
        for tick in 1..=12 {
            if tick == 5 {
                interrupt(&mut room, &notes);
            }
            room.tick(Vec::new());
        }
        notes.take("")
    };
    let undisturbed = play(&|_, _| {});
    assert!(
        undisturbed[0].contains("Enter Ball Gate") && undisturbed[2].starts_with("5 Stay"),
        "{undisturbed:?}"
    );
    assert!(undisturbed.last().unwrap().contains("Exit"));
    for reordered in [false, true] {
        assert_eq!(play(&|room, notes| room.swap(pitch(notes, reordered), false).unwrap()), undisturbed);
        let restore = |room: &mut Room, notes: &Notes| {
            let snapshot = Snapshot::from_bytes(&room.snapshot().to_bytes()).unwrap();
            *room = Room::restore(pitch(notes, reordered), RoomConfig::default(), snapshot, false).unwrap();
        };
        assert_eq!(play(&restore), undisturbed);
    }
}
