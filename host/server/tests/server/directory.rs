//! Many rooms on one pool, when the host's own code fails or gets stuck.

use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::body::Body;
use axum::http::Request;
use tickhost::net::NetConfig;
use tickhost::schema::Schema;
use tickhost::{Account, Build, Configs, Directory, Game, HookResult, RoomSpec, Scheduler, Site, World};
use tower::ServiceExt;

/// A native game is host code: no sandbox catches what it does.
struct Native(Schema, fn(&World, &Mutex<()>), Arc<Mutex<()>>);

impl Game for Native {
    fn schema(&self) -> &Schema {
        &self.0
    }

    fn on_tick(&mut self, world: &mut World, _: f64) -> HookResult {
        self.1(world, &self.2);
        Ok(())
    }
}

fn directory(scheduler: &Scheduler, gate: &Arc<Mutex<()>>, tick: fn(&World, &Mutex<()>)) -> Arc<Directory> {
    let (schema, gate) =
        (Schema::parse(r#"{"name": "native", "hooks": ["on-tick"]}"#).unwrap(), gate.clone());
    let build = Build::native(1, move || Box::new(Native(schema.clone(), tick, gate.clone())));
    let account = Account::tenant("tenant", Configs::hosted());
    Directory::open(scheduler.clone(), account, Default::default(), Some(build), &[]).unwrap()
}

fn wait_until(condition: impl Fn() -> bool) {
    while !condition() {
        std::thread::sleep(Duration::from_millis(5));
    }
}

#[test]
fn a_panic_takes_down_its_own_room_and_no_other() {
    let scheduler = Scheduler::start(NonZeroUsize::MIN, false).unwrap();
    let rooms = directory(&scheduler, &Arc::default(), |world, _| {
        assert!(world.room_name() != "doomed" || world.tick() < 3)
    });
    ["doomed", "fine"].into_iter().for_each(|name| rooms.create(name, RoomSpec::default()).unwrap());
    wait_until(|| rooms.room("doomed").unwrap().state == "unloaded");

    let tick = |name| rooms.inspect(name, |room| room.world().tick());
    let before = tick("fine").unwrap();
    wait_until(|| tick("fine") > Some(before + 2));
    assert_eq!(tick("doomed"), None);
    rooms.start("doomed", None).unwrap();
    assert!(rooms.close("bye"));
}

#[test]
fn the_health_check_fails_while_the_pool_is_stuck_and_the_spare_thread_serves_the_others() {
    let (scheduler, gate) = (Scheduler::start(NonZeroUsize::MIN, true).unwrap(), Arc::new(Mutex::new(())));
    let (stuck, other) =
        (directory(&scheduler, &gate, |_, gate| drop(gate.lock())), directory(&scheduler, &gate, |_, _| {}));
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    let health = || {
        let request = Request::get("/healthz").body(Body::empty()).unwrap();
        runtime
            .block_on(Site::router(stuck.clone(), &NetConfig::default()).oneshot(request))
            .unwrap()
            .status()
    };
    assert_eq!(health(), 200);

    let held = gate.lock();
    stuck.create("stuck", RoomSpec::default()).unwrap();
    wait_until(|| health() == 503);
    other.create("other", RoomSpec::default()).unwrap();
    wait_until(|| other.ticks().0 > 3);
    drop(held);
    wait_until(|| health() == 200);
    assert!(stuck.close("bye") && other.close("bye"));
}
