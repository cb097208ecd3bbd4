//! Several modules in one room. A native mod isn't held to its grants, so the end-to-end tests have those.

use std::io::Cursor;
use std::sync::{Arc, Mutex};

use serde_json::{Value as Json, json};
use tickhost_room::HookResult;
use tickhost_room::{
    Level, LoadReason, Progress, Replay, RoomConfig, Snapshot, StartError, SwapError, SwapOutcome, World,
};
use tickhost_schema::{EntityId, ErrorCode, KindId, Result, SignalId, TimerId, Value};
use tickhost_wire::Update;

use crate::harness::*;

type Diary = Arc<Mutex<Vec<String>>>;

/// It has a kind, a command, an event, a datum and a timer of its own, and sees the game's `Dot`.
fn declared(name: &str, more: Json) -> Json {
    let mut schema = json!({
        "name": name, "mod": {}, "hooks": ["on-tick", "on-connect", "on-disconnect"],
        "kinds": [
            {"name": "Dot", "of": "game", "on_spawn": true, "fields": [{"name": "hp", "type": "u32"}]},
            {"name": "Gem", "fields": [{"name": "label", "type": "string"}]},
        ],
        "commands": [{"name": "Echo", "type": "u32", "reply": "u32"}],
        "events": [{"name": "Ping", "type": "string"}],
        "data": [{"name": "round", "type": "u32"}],
        "timers": [{"name": "Bell", "type": "u32"}],
    });
    schema.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    schema
}

fn with_mods<const N: usize>(mut game: Build, mods: [Build; N]) -> Build {
    game.mods = mods.into();
    game
}

fn modded<const N: usize>(mods: [Build; N]) -> Build {
    with_mods(Build::idle(json!({})), mods)
}

fn named(name: &str, rules: impl FnMut(&mut World, &Call) -> HookResult + Send + 'static) -> Build {
    let mut build = Build::exactly(declared(name, json!({})), rules);
    build.code = name.into();
    build
}

fn gem(world: &mut World, label: &str) -> Result<EntityId> {
    let kind = world.mod_scope().unwrap().kinds[1].id;
    world.create(kind, NOBODY, &[(Default::default(), label.into())])
}

fn own_timer(world: &World) -> TimerId {
    TimerId(world.mod_scope().unwrap().timers.start)
}

/// It makes a gem in each tick.
fn miner(name: &str, breaks: impl Fn(u64) -> bool + Send + 'static) -> Build {
    named(name, move |world, call| match call {
        Call::Tick => {
            let label = world.random_u64().to_string();
            gem(world, &label)?;
            if breaks(world.tick()) { trap() } else { Ok(()) }
        }
        _ => Ok(()),
    })
}

fn count(rig: &Rig, name: &str) -> usize {
    rig.world().count(kind(rig.world(), name)).unwrap()
}

fn noting(diary: &Diary, name: &'static str) -> impl FnMut(&mut World, &Call) -> HookResult + use<> {
    let diary = diary.clone();
    move |_, call| {
        diary.lock().unwrap().push(format!("{name} {call:?}"));
        Ok(())
    }
}

fn read(diary: &Diary, word: &str) -> Vec<String> {
    std::mem::take(&mut *diary.lock().unwrap()).into_iter().filter(|line| line.contains(word)).collect()
}

#[test]
fn each_hook_goes_to_the_game_and_then_to_the_mods_with_their_own_ids() {
    let diary = Diary::default();
    let mods = ["b", "a"].map(|name| named(name, noting(&diary, name)));
    let mut rig =
        Rig::of(with_mods(Build::new(json!({}), noting(&diary, "game")), mods), RoomConfig::default());
    assert_eq!(read(&diary, ""), ["game Load(Fresh)", "b Load(Fresh)", "a Load(Fresh)"]);
    let [ada] = rig.join();
    assert_eq!(
        read(&diary, "Connect"),
        ["game", "b", "a"].map(|name| format!("{name} Connect(SessionId(1))"))
    );
    let id = rig.run(|world| dot(world, 0.0, 0.0));
    assert_eq!(read(&diary, "a Spawn"), [format!("a {:?}", Call::Spawn(KindId(0), vec![id]))]);

    rig.command(ada, "a:Echo", EntityId::NONE, 7u32);
    rig.tick();
    assert_eq!(read(&diary, "Command").iter().map(|line| &line[..2]).collect::<Vec<_>>(), ["a "]);
    assert!(rig[ada].updates.iter().any(|update| matches!(update, Update::Answer { result: Ok(_), .. })));
    rig.leave(ada);
    rig.tick();
    assert_eq!(read(&diary, "Disconnect").len(), 3);
}

#[test]
fn a_trap_reruns_the_tick_without_its_mod_and_many_switch_that_off() {
    let game = modded([miner("good", |_| false), miner("bad", |tick| tick == 2 || tick > 10)]);
    let mut rig = Rig::of(game.clone(), RoomConfig::default());
    let [ada] = rig.join();
    rig.command(ada, "bad:Echo", EntityId::NONE, 1u32);
    rig.command(ada, "Echo", EntityId::NONE, 2u32);
    let output = rig.tick();
    assert!(!output.failed && output.traps[0].message == "the mod bad: on-tick: boom", "{output:?}");
    assert_eq!([count(&rig, "good:Gem"), count(&rig, "bad:Gem")], [2, 1]);
    let heard = format!("{:?}", rig[ada].updates);
    assert!(heard.contains("the mod bad has failed") && heard.contains("Ok(Unsigned(2))"), "{heard}");

    let off: Vec<_> = (3..=20).filter(|_| rig.tick().switched_off == ["bad"]).collect();
    assert_eq!(off, [14]);
    assert_eq!([count(&rig, "good:Gem"), count(&rig, "bad:Gem")], [20, 9]);
    assert!(rig.room.output().traps.is_empty() && !rig.room.is_paused() && rig[ada].closed.is_none());

    let is_off = |rig: &Rig| rig.room.mods().map(|it| it.is_off).collect::<Vec<_>>();
    rig.swap(game);
    assert_eq!(is_off(&rig), [false, true]);
    let mut mended = miner("bad", |_| false);
    mended.code = "mended".into();
    rig.swap(modded([miner("good", |_| false), mended]));
    assert_eq!((is_off(&rig), count(&rig, "bad:Gem")), (vec![false, false], 10));
}

#[test]
fn a_mod_changes_neither_the_games_random_numbers_nor_its_timers() {
    let play =
        |game: Build| {
            let mut rig = Rig::of(game, RoomConfig::default());
            rig.run(|world| world.start_timer(BELL, 0.05, 0.0, EntityId::NONE, &1u32.into()));
            rig.on(|world, call| {
                if matches!(call, Call::Timer(..)) { Ok(dot(world, 0.0, 0.0).map(drop)?) } else { Ok(()) }
            });
            rig.tick();
            (rig.run(|world| Ok(world.random_u64())), count(&rig, "Dot"))
        };
    let touchy = named("touchy", |_, call| if matches!(call, Call::Spawn(..)) { trap() } else { Ok(()) });
    assert_eq!(play(modded([miner("good", |_| false), touchy])), play(modded([])));
}

#[test]
fn signals_arrive_in_order_and_an_endless_echo_is_the_mods_fault() {
    let (diary, signals) = (Diary::default(), json!([{"name": "Call", "type": "u32", "hears": true}]));
    let hearer = |name: &'static str| {
        let signals = json!([{"name": "Call", "of": "game", "type": "u32", "hears": true}]);
        let mut note = noting(&diary, name);
        Build::exactly(
            declared(name, json!({"signals": signals, "mod": {"asks": ["send Call"]}})),
            move |world, call| {
                if matches!(call, Call::Signal(_, Value::Unsigned(9))) {
                    world.signal(SignalId(0), &9u32.into())?;
                }
                note(world, call)
            },
        )
    };
    let mut rig = Rig::of(
        with_mods(Build::idle(json!({"signals": signals})), ["a", "b"].map(hearer)),
        RoomConfig::default(),
    );
    rig.run(|world| [1u32, 2].into_iter().try_for_each(|n| world.signal(SignalId(0), &n.into())));
    let expected = [("a", 1), ("b", 1), ("a", 2), ("b", 2)]
        .map(|(to, n)| format!("{to} Signal(\"game\", Unsigned({n}))"));
    assert_eq!(read(&diary, "Signal"), expected);

    rig.on(
        |world, call| if *call == Call::Tick { Ok(world.signal(SignalId(0), &9u32.into())?) } else { Ok(()) },
    );
    let output = rig.tick();
    let message = &output.traps[0].message;
    assert!(
        message.starts_with("the mod ") && message.contains("signals keep causing one another, such as Call"),
        "{message}"
    );
    assert!(!output.failed && output.traps.len() == 1);
}

#[test]
fn each_mod_has_quotas_of_its_own() {
    let diary = Diary::default();
    let greedy = |name: &str| {
        let diary = diary.clone();
        named(name, move |world, call| {
            let until_refused = |world: &mut World, step: &dyn Fn(&mut World) -> Result<()>| {
                let error = (0..).find_map(|_| step(world).err()).unwrap();
                assert_eq!(error.code, ErrorCode::QUOTA);
                diary.lock().unwrap().push(error.message.split(' ').rev().nth(2).unwrap().into());
            };
            if *call == Call::Tick && world.tick() == 1 {
                let ping = tickhost_schema::EventId(world.mod_scope().unwrap().events.start);
                until_refused(world, &|world| gem(world, &"x".repeat(3000)).map(drop));
                until_refused(world, &|world| gem(world, "").map(drop));
                until_refused(world, &|world| world.broadcast(ping, &"hello".into()));
                until_refused(world, &|world| {
                    let timer =
                        world.start_timer(own_timer(world), 1.0, 0.0, EntityId::NONE, &0u32.into())?;
                    assert!(world.cancel_timer(timer));
                    Ok(())
                });
                (0..1000).for_each(|_| world.log(Level::Information, &"noise ".repeat(100)));
            }
            Ok(())
        })
    };
    let config = limits(|limits| {
        (limits.max_mod_entities, limits.max_mod_state_bytes) = (5, 11_500);
        (limits.max_mod_send_bytes, limits.max_mod_tick_bytes) = (1000, 10_000);
    });
    let mut rig = Rig::of(modded(["a", "b"].map(greedy)), config);
    rig.on(|world, _| {
        world.log(Level::Error, if world.entity_count() > 0 { "the game's own" } else { "" });
        Ok(())
    });
    let last = rig.tick().logs.last().unwrap().clone();
    let each = ["max_mod_state_bytes", "max_mod_entities", "max_mod_send_bytes", "max_mod_tick_bytes"];
    assert_eq!(read(&diary, ""), [each, each].concat());
    assert_eq!((last.module, &*last.text), (None, "the game's own"));
    assert_eq!(rig.room.output().logs[0].module.as_deref(), Some("a"));
}

#[test]
fn a_mod_comes_and_goes_like_any_other_data() {
    let (mut rig, diary) = (Rig::plain(), Diary::default());
    let [ada] = rig.join();
    rig.swap(modded([miner("a", |_| false)]));
    rig.swap(modded([named("b", noting(&diary, "b")), miner("a", |_| false)]));
    assert_eq!(read(&diary, "Load"), [format!("b {:?}", Call::Load(LoadReason::Fresh))]);
    assert_eq!(rig[ada].mirror().entities().count(), 2);

    let loss = rig.offer(modded([]), false).unwrap_err();
    assert!(matches!(loss, SwapError::Loss(_)) && loss.to_string().contains("kind a:Gem: dropped"), "{loss}");
    let saved = Snapshot::from_bytes(&rig.room.snapshot().to_bytes()).unwrap();
    let without = Rig::restore(modded([]), RoomConfig::default(), saved.clone());
    assert!(matches!(without, Err(StartError::Restore(SwapError::Loss(_)))));
    let broken = modded([named("b", |_, _| trap()), miner("a", |_| false)]);
    let restored = Rig::restore(broken, RoomConfig::default(), saved).unwrap();
    assert_eq!((count(&restored, "a:Gem"), restored.room.mods().next().unwrap().is_off), (2, true));

    rig.swap(modded([]));
    assert_eq!((rig[ada].mirror().entities().count(), &rig[ada].closed), (0, &None));
}

#[test]
fn a_swap_names_each_mod_that_does_not_fit() {
    let mods = || ["a", "b"].map(|name| miner(name, |_| false));
    let mut rig = Rig::of(modded(mods()), RoomConfig::default());
    let mut refusal = |game: Build| rig.offer(game, true).unwrap_err().to_string();
    let mut text = refusal(with_mods(Build::idle(reshaped(json!({}))), mods()));
    for name in ["a", "b"] {
        assert!(
            text.contains(&format!("the mod {name} doesn't fit"))
                && text.contains("Dot.health for u32, and that is i64"),
            "{text}"
        );
    }
    text = refusal(modded([miner("a", |_| false), miner("a", |_| false)]));
    assert!(text.contains("has a mod of that name already"), "{text}");
    text = refusal(with_mods(
        Build::idle(edited(json!({}), [("/kinds/0/fields/1/name", "life".into())])),
        mods(),
    ));
    assert!(text.contains("the game has no Dot.hp"), "{text}");
    assert!(refusal(miner("a", |_| false)).contains("is a mod, and not a game"));
    assert!(refusal(modded([Build::idle(json!({}))])).contains("is a game, and not a mod"));

    let renamed = json!({"name": "life", "was": ["hp"], "type": "u32"});
    rig.swap(with_mods(Build::idle(edited(json!({}), [("/kinds/0/fields/1", renamed)])), mods()));
}

#[test]
fn a_recording_with_mods_coming_and_going_replays() {
    let of = |code: &[u8]| match code {
        b"" => Build::idle(json!({})),
        name => miner(str::from_utf8(name).unwrap(), |_| false),
    };
    let mut config = RoomConfig::default();
    config.record = true;
    let mut rig = Rig::of(modded([of(b"a")]), config);
    let mut hashes = vec![rig.world().hash()];
    for tick in 1..=40 {
        match tick {
            // The replay's `b` never traps by itself.
            5 => rig.offer(modded([miner("b", |tick| tick > 8 && tick % 2 == 0), of(b"a")]), true).unwrap(),
            30 => rig.offer(modded([of(b"c")]), true).unwrap(),
            35 => rig.offer(modded([]), true).unwrap(),
            _ => {}
        }
        rig.tick();
        hashes.push(rig.world().hash());
        assert!(tick != 29 || rig.room.mods().next().unwrap().is_off);
    }
    let (bytes, loader) =
        (Cursor::new(rig.room.take_recording()), Box::new(move |code: &[u8]| Ok(of(code).game())));
    let mut replay = Replay::open(Box::new(bytes), loader, RoomConfig::default()).unwrap();
    for hash in hashes {
        assert_eq!((replay.step().unwrap(), replay.room().world().hash()), (Progress::Same, hash));
    }
}

#[test]
fn an_unchanged_mod_can_not_refuse_a_swap() {
    let stubborn = || {
        named("stubborn", |_, call| if *call == Call::Load(LoadReason::Swapped) { trap() } else { Ok(()) })
    };
    let mut rig = Rig::of(modded([stubborn()]), RoomConfig::default());
    rig.offer(modded([stubborn(), miner("new", |_| false)]), false).unwrap();
    let output = rig.tick();
    assert!(matches!(output.swap, Some(SwapOutcome::Done(_))) && output.traps.len() == 1, "{output:?}");

    rig.offer(modded([stubborn(), miner("new", |_| false), miner("worse", |_| true)]), false).unwrap();
    assert!(matches!(rig.tick().swap, Some(SwapOutcome::Refused(_))));
}

#[test]
fn going_back_brings_no_removed_mod_back() {
    let mut rig = Rig::of(modded([miner("hostile", |_| false)]), RoomConfig::default());
    rig.swap(Build::new(json!({}), |world, _| if world.tick() > 3 { trap() } else { Ok(()) }));
    (0..20).for_each(|_| _ = rig.tick());
    assert!(rig.room.is_paused() && rig.room.mods().count() == 0);
}

#[test]
fn a_mods_entities_get_no_player_closed() {
    let config = limits(|limits| limits.max_total_in_view = 4);
    let mut rig = Rig::of(modded([miner("hoarder", |_| false)]), config);
    let [ada] = rig.join();
    (0..10).for_each(|_| _ = rig.tick());
    assert_eq!((rig[ada].mirror().entities().count(), &rig[ada].closed), (11, &None));
}

#[test]
fn a_mods_timers_wait_when_it_has_spent_its_tick() {
    let diary = Diary::default();
    let mut note = noting(&diary, "a");
    let ringer = named("a", move |world, call| {
        if *call == Call::Tick && world.tick() <= 50 {
            world.start_timer(own_timer(world), 0.01, 0.01, EntityId::NONE, &0u32.into())?;
        }
        note(world, call)
    });
    let mut rig = Rig::of(modded([ringer]), limits(|limits| limits.max_mod_tick_bytes = 4000));
    (0..60).for_each(|_| assert!(rig.tick().traps.is_empty()));
    read(&diary, "");
    rig.tick();
    assert!((5..20).contains(&read(&diary, "Timer").len()));
}
