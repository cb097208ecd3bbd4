//! Collision through the SDK: a puck that is driven past a post, and a stone that falls on the floor.

use tickhost_guest::prelude::*;

use crate::{code, note};

#[derive(Entity, Default)]
#[entity(tick, on_enter, on_stay, on_exit, collider = Collider::trigger(Shape::ball(1.0)).layer("puck"))]
pub struct Puck {
    #[field(position)]
    at: Vec2,
    stays: u32,
}

#[derive(Entity, Default)]
#[entity(body = Body::fixed(), colliders = [Shape::ball(1.0), floor()])]
pub struct Post {
    #[field(position)]
    at: Vec2,
}

#[derive(Entity, Default)]
pub struct Stone {
    #[field(position)]
    at: Vec2,
    #[field(rotation)]
    angle: f32,
}

fn floor() -> Collider {
    Collider::solid(Shape::cuboid(vec2(1.0, 40.0)).rotated(std::f32::consts::FRAC_PI_2))
        .offset(vec2(0.0, -10.0))
}

impl Tick for Puck {
    fn tick(&mut self, world: &mut World, _dt: f32) {
        self.at.x += 1.0;
        if world.tick() == 1 {
            // The second puck must find the first where that has just gone, and not itself.
            let hit =
                world.cast_ray(self.at, self.at + vec2(0.0, -50.0), Filter::layers("puck").with_triggers());
            let seen = hit.map(|hit| hit.map(|hit| (hit.entity_as::<Puck>(), hit.point)));
            note(world, "looked down", seen.ok()).unwrap();
        }
    }
}

impl OnEnter for Puck {
    fn on_enter(&mut self, world: &mut World, contact: Contact) -> Result<()> {
        note(world, "enter", (world.tick(), contact.other_as::<Post>(), contact.normal, contact.depth))
    }
}

impl OnStay for Puck {
    fn on_stay(&mut self, _world: &mut World, _contact: Contact) -> Result<()> {
        self.stays += 1;
        Ok(())
    }
}

impl OnExit for Puck {
    fn on_exit(&mut self, world: &mut World, contact: Contact) -> Result<()> {
        note(world, "exit", (self.stays, contact.other_as::<Stone>(), world.dt()))
    }
}

pub fn start(world: &mut World) -> Result<()> {
    let post = world.create(Post::default())?;
    world
        .create_many(vec![Puck { at: vec2(-3.5, 0.0), stays: 0 }, Puck { at: vec2(-3.5, 20.0), stays: 0 }])?;
    let stone = world.create(Stone { at: vec2(10.0, -8.0), angle: 0.0 })?;
    world.set_body(stone, Body::dynamic(2.0).damping(0.0, 0.5))?;
    world.set_collider(
        stone,
        0,
        Collider::solid(Shape::hull(&[Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y])).friction(1.0),
    )?;
    world.apply_impulse_at(stone, vec2(0.0, -2.0), vec2(11.0, -8.0))?;
    note(world, "kicked", (world.velocity::<Vec2>(stone)?, world.spin(stone)?.z.round()))?;

    let (ball, from) = (Shape::ball(0.5), vec2(-5.0, -5.0));
    let cast = world.cast_shape(&ball, from, vec2(-5.0, -13.0), default())?;
    let slid = world.slide(&ball, from, vec2(2.0, -9.0), Walk::upright(0.2), default())?;
    note(
        world,
        "floor",
        (cast.map(|hit| (hit.collider, (hit.fraction * 100.0).round())), slid.position.round(), slid.ground),
    )?;
    note(world, "overlaps", world.overlaps(&ball, Vec2::X, default())?.len())?;

    let scenery = [
        Shape::polyline(&[Vec2::X, Vec2::Y]),
        Shape::mesh(&[Vec2::ZERO, Vec2::X, Vec2::Y], &[[0, 1, 2]]),
        Shape::height_line(&[0.0, 1.0], 1.0),
        Shape::capsule(1.0, 1.0),
        Shape::ball(f32::NAN),
    ];
    let codes = scenery.map(|shape| code(world.set_collider(post, 9, shape)));
    let unknown = code(world.set_collider(post, 9, Collider::solid(ball).mask(["puck", "pock"])));
    let removed = world.remove_collider(post, 9)?;
    note(world, "shapes", (codes, unknown, removed))
}
