//! Three ways from a step's positions to its number of contacts.

use std::sync::{Arc, Mutex};

use anyhow::Result;
use serde_json::json;
use tickhost_physics::{Body, BodyKey, Motion, Placement, Pose, Step};
use tickhost_room::{Cells, ContactReport, Game, HookResult, Limits, LoadReason, Room, RoomConfig, World};
use tickhost_schema::collision::{self, Collider, Mode, Phase, Rotation};
use tickhost_schema::{EntityId, FieldId, KindId, Schema, SessionId, Value};

use super::scenes::{Form, Scene};

pub type Contender = Box<dyn FnMut(&[[f32; 3]]) -> usize>;

const TILE: Form = Form::Square(4.0);

macro_rules! baseline {
    ($rapier:ident, $scene:expr, $cuboid:expr) => {{
        use $rapier::prelude::*;
        let mut world = PhysicsWorld::new();
        let mut add = |form: &Form, at: &[f32; 3], types| {
            let builder = match *form {
                Form::Ball(radius) => ColliderBuilder::ball(radius),
                Form::Square(half) => $cuboid(half),
            };
            world.insert_collider(
                builder.translation(Vector::from_slice(at)).active_collision_types(types),
                None,
            )
        };
        let shapes = $scene.forms.iter().zip(&$scene.positions);
        let handles: Vec<_> = shapes.map(|(form, at)| add(form, at, ActiveCollisionTypes::all())).collect();
        $scene.scenery.iter().for_each(|at| _ = add(&TILE, at, ActiveCollisionTypes::default()));
        Box::new(move |positions: &[[f32; 3]]| {
            for (handle, at) in handles.iter().zip(positions) {
                world.colliders[*handle].set_translation(Vector::from_slice(at));
            }
            world.detect_collisions(&(), &());
            let touches =
                |pair: &&ContactPair| pair.find_deepest_contact().is_some_and(|(_, point)| point.dist < 0.0);
            world.contact_pairs().filter(touches).count()
        })
    }};
}

pub fn rapier(scene: &Scene) -> Contender {
    match scene.dimensions {
        2 => baseline!(rapier2d, scene, |half| ColliderBuilder::cuboid(half, half)),
        _ => baseline!(rapier3d, scene, |half| ColliderBuilder::cuboid(half, half, half)),
    }
}

fn collider(form: Form, dimensions: usize) -> serde_json::Value {
    match form {
        Form::Ball(radius) => json!({"shape": {"ball": radius}}),
        Form::Square(half) => json!({"shape": {"box": vec![2.0 * half; dimensions]}}),
    }
}

fn schema(dimensions: usize, collides: bool) -> Result<Schema> {
    let fields = json!([{"name": "at", "type": format!("vec{dimensions}")}]);
    let mut schema = json!({
        "name": "movers",
        "dimensions": dimensions,
        "hooks": ["on-tick"],
        "kinds": [{"name": "Mover", "position": "at", "fields": fields}, {"name": "Tile", "position": "at", "fields": fields}],
    });
    if collides {
        (schema["collision"], schema["hooks"]) = (json!({}), json!(["on-tick", "on-contacts"]));
        schema["kinds"][1]["body"] = json!({"mode": "static"});
        schema["kinds"][1]["colliders"] = json!([collider(TILE, dimensions)]);
    }
    Ok(Schema::parse(&schema.to_string())?)
}

pub fn backend(scene: &Scene) -> Result<Contender> {
    let mut backend = tickhost_physics::builtin(&schema(scene.dimensions, true)?)?;
    let rotation = Rotation::identity(scene.dimensions as u8);
    let movers = scene.forms.iter().zip(&scene.positions).map(|(form, at)| (*form, at, Mode::Driven));
    for ((form, &position, mode), key) in
        movers.chain(scene.scenery.iter().map(|at| (TILE, at, Mode::Static))).zip(0..)
    {
        let declared: collision::Collider = serde_json::from_value(collider(form, scene.dimensions))?;
        let (shape, offset) = (backend.prepare(&declared.shape)?, Pose { position: [0.0; 3], rotation });
        let mut body = Body::default();
        body.settings.mode = mode;
        body.colliders.push(tickhost_physics::Collider {
            number: 0,
            declared: declared.into(),
            fingerprint: 0,
            shape,
            offset,
            layer: 1,
            mask: 1,
        });
        let (entity, pose) = (EntityId(u64::from(key) + 1), Pose { position, rotation });
        backend.put(
            BodyKey(key),
            Placement { entity, body: body.into(), pose, motion: Motion::default(), appeared: true },
        );
    }
    let (mut step, max_pairs) = (Step::default(), Limits::default().max_collision_pairs);
    Ok(Box::new(move |positions| {
        for (key, &position) in (0..).map(BodyKey).zip(positions) {
            backend.move_to(key, Pose { position, rotation });
        }
        step.contacts.clear();
        backend.step(0.05, max_pairs, &mut step);
        step.contacts.len()
    }))
}

/// The positions for the next tick, and the contacts of the last.
type Exchange = Arc<Mutex<(Vec<f32>, usize)>>;

struct Movers {
    schema: Schema,
    scene: Scene,
    exchange: Exchange,
}

impl Game for Movers {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn on_load(&mut self, world: &mut World, _: LoadReason) -> HookResult {
        let Scene { dimensions, forms, positions, scenery, .. } = &self.scene;
        let at = |&[x, y, z]: &[f32; 3]| {
            [(FieldId(0), if *dimensions == 2 { Value::Vec2([x, y]) } else { Value::Vec3([x, y, z]) })]
        };
        for (form, position) in forms.iter().zip(positions) {
            let id = world.create(KindId(0), SessionId::NONE, &at(position))?;
            if self.schema.collision.is_some() {
                world.set_collider(id, 0, Collider::parse(&collider(*form, *dimensions).to_string())?)?;
            }
        }
        Ok(scenery
            .iter()
            .try_for_each(|position| world.create(KindId(1), SessionId::NONE, &at(position)).map(drop))?)
    }

    fn on_tick(&mut self, world: &mut World, _: f64) -> HookResult {
        let exchange = self.exchange.lock().expect("nothing panics with it");
        Ok(world
            .write_column(KindId(0), FieldId(0), 0, &Cells::F32(exchange.0.as_slice().into()))
            .map(drop)?)
    }

    fn on_contacts(&mut self, _: &mut World, contacts: &[ContactReport]) -> HookResult {
        let touching = contacts.iter().filter(|contact| contact.phase != Phase::Exit).count();
        self.exchange.lock().expect("nothing panics with it").1 = touching;
        Ok(())
    }
}

pub fn room(scene: &Scene, collides: bool) -> Result<Contender> {
    let (exchange, dimensions) = (Exchange::default(), scene.dimensions);
    let game =
        Movers { schema: schema(dimensions, collides)?, scene: scene.clone(), exchange: exchange.clone() };
    let mut room = Room::new(Box::new(game), RoomConfig::default())?;
    Ok(Box::new(move |positions| {
        let lock = || exchange.lock().expect("nothing panics with it");
        lock().0.splice(.., positions.iter().flat_map(|at| &at[..dimensions]).copied());
        room.tick(Vec::new());
        std::mem::take(&mut lock().1)
    }))
}
