//! The scenery: a height field with trees on it, and the sea around it.

use tickhost_guest::prelude::*;

const COLUMNS: u32 = 41;
const SPACING: f32 = 1.1;
const SEABED: f32 = -3.0;
/// The water's surface is at 0. What goes this far below it has fallen in.
const WADING_DEPTH: f32 = 0.5;
const TREES: [[f32; 2]; 9] = [
    [-13.0, 2.0],
    [-11.5, 5.0],
    [-10.5, -8.0],
    [0.5, -11.0],
    [11.0, -7.5],
    [12.5, -1.0],
    [13.0, 3.0],
    [10.5, 7.5],
    [-8.5, 10.0],
];

/// The page builds its mesh from the same heights as the collider.
#[derive(Entity, Default)]
#[entity(body = Body::fixed())]
pub struct Island {
    #[field(position, sync = once)]
    corner: Vec3,
    #[field(sync = once)]
    heights: Vec<f32>,
    #[field(sync = once)]
    columns: u32,
    #[field(sync = once)]
    spacing: f32,
}

#[derive(Entity, Default)]
#[entity(body = Body::fixed(), collider = Collider::solid(Shape::capsule(0.45, 6.0)).layer("ground"))]
pub struct Tree {
    #[field(position, sync = once)]
    at: Vec3,
}

/// A trigger that is too wide to throw over, and too deep to fall through in a tick.
#[derive(Entity, Default)]
#[entity(on_enter, body = Body::fixed(), collider = water())]
pub struct Sea {
    #[field(position, sync = once)]
    top: Vec3,
}

#[derive(Event)]
pub struct Splash {
    at: Vec3,
}

fn water() -> Collider {
    Collider::trigger(Shape::cuboid(vec3(600.0, 20.0, 600.0))).offset(Vec3::Y * -10.0).layer("sea")
}

impl OnEnter for Sea {
    fn on_enter(&mut self, world: &mut World, contact: Contact<Vec3>) -> Result<()> {
        world.broadcast(Splash { at: contact.point.with_y(0.0) })
    }
}

pub fn build(world: &mut World) -> Result<()> {
    let corner = vec3(-0.5, 0.0, -0.5) * (COLUMNS - 1) as f32 * SPACING;
    let heights: Vec<f32> = (0..COLUMNS * COLUMNS)
        .map(|index| corner + vec3((index % COLUMNS) as f32, 0.0, (index / COLUMNS) as f32) * SPACING)
        .map(|point| ground(point.x, point.z).y)
        .collect();
    let shape = Shape::height_field(&heights, COLUMNS, SPACING);
    let island = world.create(Island { corner, heights, columns: COLUMNS, spacing: SPACING })?;
    world.set_collider(island, 0, Collider::solid(shape).layer("ground"))?;

    world.create(Sea { top: Vec3::Y * -WADING_DEPTH })?;
    world.create_many(TREES.map(|[x, z]| Tree { at: ground(x, z) }).into())?;
    Ok(())
}

/// The point of the land or the seabed at `x` and `z`: low hills inside a wavy shore.
pub fn ground(x: f32, z: f32) -> Vec3 {
    let bearing = z.atan2(x);
    let shore = 12.0 + 0.9 * (3.0 * bearing).cos() + 0.6 * (5.0 * bearing + 1.0).sin();
    let out = ((x.hypot(z) - shore) / 8.5).clamp(0.0, 1.0);
    let hills = 1.4 + 0.45 * (0.45 * x + 0.6).sin() * (0.4 * z).sin() + 0.1 * (1.3 * x + 0.9 * z).sin();
    vec3(x, hills + (SEABED - hills) * out * out * (3.0 - 2.0 * out), z)
}
