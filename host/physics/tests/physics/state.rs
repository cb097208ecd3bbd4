//! The room holds the state, and a backend is only a cache.

use serde_json::json;
use tickhost_physics::{
    Backend, BackendFactory, BodyKey, Filter, Hit, Placement, Pose, PreparedShape, Probe, Step, Vector,
};
use tickhost_room::{Event, RoomConfig, World};
use tickhost_schema::collision::Phase::{Enter, Stay};
use tickhost_schema::collision::Shape;
use tickhost_schema::{CommandId, EntityId, ErrorCode, Result, SessionId};

use crate::support::*;

/// Changes all that can be changed of `id`, and adds a body next to it.
fn meddle(world: &mut World, id: EntityId, doomed: EntityId) -> Result<()> {
    give(world, id, 0, ball(30.0))?;
    world.set_velocity(id, [5.0, 0.0, 0.0])?;
    world.delete(doomed)?;
    spawn(world, BULLET, [0.0, 0.0])?;
    world.overlaps(&outline(None, [0.0, 0.0]), Filter::default()).map(drop)
}

/// Runs `job` in a command that then fails.
fn refuse(rig: &mut Rig, job: impl FnOnce(&mut World) -> Result<()> + Send + 'static) {
    rig.room.tick(vec![Event::Connect(SessionId(1), Default::default())]);
    rig.script.lock().unwrap().job = Some(Box::new(|world| {
        job(world).unwrap();
        Err(ErrorCode::GAME.because("no").into())
    }));
    let command = tickhost_wire::Command {
        seen: 0,
        sequence: 1,
        generation: 1,
        command: CommandId(0),
        target: EntityId::NONE,
        payload: Vec::new(),
    };
    assert!(!rig.room.tick(vec![Event::Command(SessionId(1), command)]).failed);
}

#[test]
fn a_rollback_keeps_colliders_velocities_and_open_contacts() {
    all_backends(|rig| {
        let zone = rig.add([0.0, 0.0], with(ball(10.0), json!({"trigger": true})), fixed());
        let body = rig.add([0.0, 0.0], ball(1.0), json!({"mode": "dynamic", "gravity_scale": 0}));
        rig.run(move |world| world.set_velocity(body, [0.0, 2.0, 0.0]));
        let before = rig.at(body);

        rig.script.lock().unwrap().trap_at_end = true;
        rig.run(move |world| meddle(world, body, zone));
        assert!(rig.room.output().failed && rig.at(body) == before);
        rig.tick();
        assert_eq!((rig.phases(zone), rig.whole().len()), (vec![Stay], 1));
        assert_near(rig.at(body), [0.0, 2.0 * before[1]], 1e-4);
    });
}

#[test]
fn a_refused_command_leaves_nothing_in_the_backend() {
    all_backends(|rig| {
        let [id, doomed, _] = [0.0, 1.0, 20.0].map(|x| rig.add([x, 0.0], ball(1.0), driven()));
        refuse(rig, move |world| meddle(world, id, doomed));
        rig.tick();
        assert_eq!(
            (rig.phases(id), rig.whole().len(), rig.room.world().velocity(id)),
            (vec![Stay], 1, Ok(Default::default()))
        );
    });
}

#[test]
fn bodies_that_a_refused_command_deleted_keep_their_own_contacts() {
    rigid_backends(|rig| {
        rig.add([0.0, -0.5], rig.setup.block(10.0, 1.0), fixed());
        let flying = rig.add([0.0, 500.0], ball(0.5), json!({"mode": "dynamic"}));
        let lying = rig.add([0.0, 0.5], ball(0.5), json!({"mode": "dynamic"}));
        refuse(rig, move |world| {
            [flying, lying].into_iter().try_for_each(|id| world.delete(id))?;
            world.overlaps(&outline(None, [0.0, 0.0]), Filter::default()).map(drop)
        });
        rig.tick();
        assert_eq!([rig.phases(flying), rig.phases(lying)], [vec![], vec![Stay]]);
    });
}

#[test]
fn a_tumbling_pile_repeats_bit_for_bit() {
    for setup in ALL.into_iter().filter(|setup| setup.rigid) {
        let run = |nudge: f32| {
            let mut rig = Rig::new(setup, json!({}), RoomConfig::default());
            rig.add([0.0, 0.0], setup.surface(&[[-9.0, 9.0], [0.0, 0.0], [9.0, 9.0]]), fixed());
            for n in 0..40 {
                let shape = if n % 2 == 0 { ball(0.5) } else { setup.block(1.0, 0.7) };
                rig.script.lock().unwrap().trap_at_end = n % 15 == 14;
                rig.add([(n % 7) as f32 - 3.0 + nudge, 8.0], shape, json!({"mode": "dynamic"}));
                rig.ticks(2);
            }
            assert!(rig.whole().len() > 20);
            (rig.room.world().hash(), rig.whole())
        };
        assert_eq!(run(0.0), run(0.0));
        assert_ne!(run(0.0).0, run(1e-4).0);
    }
}

/// A built-in backend that panics in the steps that it is told to.
struct Flaky(Box<dyn Backend>, Vec<bool>);

impl Backend for Flaky {
    fn prepare(&self, shape: &Shape) -> Result<PreparedShape> {
        self.0.prepare(shape)
    }

    fn clear(&mut self) {
        self.0.clear();
    }

    fn put(&mut self, key: BodyKey, placement: Placement) {
        self.0.put(key, placement);
    }

    fn remove(&mut self, key: BodyKey) {
        self.0.remove(key);
    }

    fn move_to(&mut self, key: BodyKey, pose: Pose) {
        self.0.move_to(key, pose);
    }

    fn step(&mut self, dt: f32, max_pairs: usize, out: &mut Step) {
        if self.1.pop() == Some(true) {
            self.0.clear();
            panic!("as asked");
        }
        self.0.step(dt, max_pairs, out);
    }

    fn overlaps(&mut self, probe: Probe<'_>, filter: Filter, max_pairs: usize) -> Result<Vec<Hit>> {
        self.0.overlaps(probe, filter, max_pairs)
    }

    fn cast(
        &mut self,
        probe: Probe<'_>,
        travel: Vector,
        filter: Filter,
        all: bool,
        max_pairs: usize,
    ) -> Result<Vec<Hit>> {
        self.0.cast(probe, travel, filter, all, max_pairs)
    }

    fn spin_from(&self, key: BodyKey, impulse: Vector, point: Vector) -> Vector {
        self.0.spin_from(key, impulse, point)
    }
}

#[test]
fn an_embedders_backend_is_used_and_is_refilled_after_a_panic() {
    let mut config = RoomConfig::default();
    config.backend = BackendFactory::new(|schema| {
        Ok(Box::new(Flaky(tickhost_physics::builtin(schema)?, vec![true, false])))
    });
    let mut rig = Rig::new(ALL[0], json!({}), config);
    let first = rig.add([0.0, 0.0], ball(1.0), driven());
    rig.add([1.0, 0.0], ball(1.0), driven());
    assert!(rig.log().contains("collision is skipped") && rig.whole().is_empty());
    rig.tick();
    assert_eq!(rig.phases(first), [Enter]);
}
