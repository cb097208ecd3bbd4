//! What a room is started with, and what stops it from starting.

use serde_json::json;
use tickhost_room::{Level, LoadReason, RoomConfig, StartError};
use tickhost_schema::{EntityId, ErrorCode};

use crate::harness::*;

fn start(changes: serde_json::Value, edit: impl FnOnce(&mut RoomConfig)) -> Result<Rig, StartError> {
    let mut config = RoomConfig::default();
    edit(&mut config);
    Rig::start(changes, config, |_, _| Ok(()))
}

#[test]
fn on_load_and_what_it_causes_are_tick_zero() {
    let rig = Rig::start(json!({}), RoomConfig::default(), |world, call| match call {
        Call::Load(_) => Ok(world.create(IDEA, NOBODY, &[]).map(drop)?),
        _ => Ok(()),
    });
    let (rig, ids) = (rig.unwrap(), vec![EntityId(1)]);
    assert_eq!((rig.room.output().tick, &rig.room.output().spawned), (0, &ids));
    assert_eq!(rig.calls(), [Call::Load(LoadReason::Fresh), Call::Spawn(IDEA, ids)]);
}

#[test]
fn an_error_from_on_load_stops_the_room_and_keeps_the_log() {
    let result = Rig::start(json!({}), RoomConfig::default(), |world, _| {
        world.log(Level::Error, "looking for the map");
        Err(ErrorCode::GAME.because("no map").into())
    });
    let Err(StartError::Load { trap, logs }) = result else { panic!("the room started") };
    assert_eq!(trap.message, "on-load returned an error: no map");
    assert_eq!(logs[0].text, "looking for the map");
}

#[test]
fn the_rate_is_the_settings_then_the_schemas_then_twenty() {
    for (declared, set, dt_ms) in
        [(0, None, 50), (-5, None, 50), (10, None, 100), (10, Some(40.0), 25), (10, Some(0.0), 50)]
    {
        let rig = start(json!({"tick_rate": declared}), |config| config.tick_rate = set).unwrap();
        assert_eq!(rig.room.dt().as_nanos(), dt_ms * 1_000_000, "{declared} and {set:?}");
    }
    for rate in [f64::NAN, f64::INFINITY, 1001.0, 1e-9] {
        let result = start(json!({}), |config| config.tick_rate = Some(rate));
        assert!(matches!(result, Err(StartError::TickRate(_))), "{rate}");
    }
}

#[test]
fn a_setting_must_be_one_that_the_game_declares() {
    let set = |key: &str| {
        start(json!({"settings": ["robots"]}), |config| _ = config.settings.insert(key.into(), "8".into()))
    };
    assert_eq!(set("robots").unwrap().world().setting("robots"), Some("8"));
    assert_eq!(set("robot").err().unwrap().to_string(), r#"the game has no setting "robot"; it has robots"#);
}

#[test]
fn the_seed_decides_the_random_numbers() {
    let [first, again, other] = [1, 1, 2].map(|seed| {
        start(json!({}), |config| config.seed = seed).unwrap().run(|world| Ok(world.random_u64()))
    });
    assert!(first == again && first != other);
}
