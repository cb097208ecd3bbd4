//! The arithmetic of `examples/swarm` on plain slices, and a native game around it.

use tickhost_room::{Cells, Game, HookResult, LoadReason, World};
use tickhost_schema::{ErrorCode, FieldId, KindId, Schema, SessionId, Value};

const SPEED: f32 = 30.0;
/// The share of movers whose health changes in a tick.
const HURT: f64 = 0.01;

const SCHEMA: &str = r#"{
    "name": "native-swarm",
    "interest": {},
    "kinds": [{"name": "Mover", "tick": true, "position": "at", "fields": [
        {"name": "at", "type": "vec2"},
        {"name": "health", "type": "i32"},
        {"name": "name", "type": "string", "sync": "once"},
        {"name": "velocity", "type": "vec2", "sync": "never"}
    ]}]
}"#;
const MOVER: KindId = KindId(0);
const AT: FieldId = FieldId(0);
const HEALTH: FieldId = FieldId(1);
const NAME: FieldId = FieldId(2);
const VELOCITY: FieldId = FieldId(3);

/// Positions and velocities have two numbers per mover.
pub struct Movers {
    side: f32,
    at: Vec<f32>,
    velocity: Vec<f32>,
    health: Vec<i32>,
    random: SplitMix,
}

impl Movers {
    pub fn scatter(count: usize, side: f32) -> Self {
        let mut random = SplitMix(1);
        let at = (0..count * 2).map(|_| random.unit() * side).collect();
        let angles = (0..count).map(|_| random.unit() * std::f32::consts::TAU);
        let velocity = angles.flat_map(|angle| [angle.cos() * SPEED, angle.sin() * SPEED]).collect();
        Self { side, at, velocity, health: vec![100; count], random }
    }

    /// Has no branch, so that it compiles to vector instructions.
    pub fn travel(&mut self, dt: f32) {
        let side = self.side;
        for (at, velocity) in self.at.iter_mut().zip(&mut self.velocity) {
            let next = *at + *velocity * dt;
            let (low, high) = (next < 0.0, next > side);
            let inward = if low { velocity.abs() } else { -velocity.abs() };
            let wall = if low { 0.0 } else { side };
            (*at, *velocity) = if low | high { (wall, inward) } else { (next, *velocity) };
        }
    }

    pub fn hurt(&mut self) {
        for health in &mut self.health {
            if self.random.next() < (HURT * u64::MAX as f64) as u64 {
                *health = if *health > 1 { *health - 1 } else { 100 };
            }
        }
    }
}

/// The guest SDK's generator, so that both games pay the same for a random number.
struct SplitMix(u64);

impl SplitMix {
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mix = |bits: u64, shift: u32, factor: u64| (bits ^ (bits >> shift)).wrapping_mul(factor);
        mix(mix(mix(self.0, 30, 0xbf58_476d_1ce4_e5b9), 27, 0x94d0_49bb_1331_11eb), 31, 1)
    }

    fn unit(&mut self) -> f32 {
        (self.next() >> 40) as f32 / (1 << 24) as f32
    }
}

/// Like the SDK, it keeps its columns between ticks and writes them back. Nothing else writes to them, and
/// it never traps, so it has no need to read them again.
pub struct NativeSwarm {
    schema: Schema,
    movers: Movers,
}

impl NativeSwarm {
    pub fn new(movers: Movers) -> anyhow::Result<Self> {
        Ok(Self { schema: Schema::parse(SCHEMA)?, movers })
    }

    fn store(&self, world: &mut World) -> HookResult {
        let Movers { at, velocity, health, .. } = &self.movers;
        world.write_column(MOVER, AT, 0, &Cells::F32(at.into()))?;
        world.write_column(MOVER, VELOCITY, 0, &Cells::F32(velocity.into()))?;
        world.write_column(MOVER, HEALTH, 0, &Cells::I32(health.into()))?;
        Ok(())
    }
}

impl Game for NativeSwarm {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn on_load(&mut self, world: &mut World, reason: LoadReason) -> HookResult {
        if reason != LoadReason::Fresh {
            return Err(ErrorCode::GAME.because("this game can't recover").into());
        }
        for number in 0..self.movers.health.len() {
            world.create(MOVER, SessionId::NONE, &[(NAME, Value::Text(format!("npc{number:07}")))])?;
        }
        self.store(world)
    }

    fn tick(&mut self, world: &mut World, _: KindId, dt: f64) -> HookResult {
        self.movers.travel(dt as f32);
        self.movers.hurt();
        self.store(world)
    }
}

#[cfg(test)]
mod tests {
    use tickhost_room::{Room, RoomConfig};

    use super::*;

    #[test]
    fn the_native_game_leaves_the_bare_loops_results_in_the_room() {
        let mut bare = Movers::scatter(500, 20.0);
        let game = NativeSwarm::new(Movers::scatter(500, 20.0)).unwrap();
        let mut room = Room::new(Box::new(game), RoomConfig::default()).unwrap();
        for _ in 0..100 {
            bare.travel(0.05);
            bare.hurt();
            assert_eq!(room.tick(Vec::new()).changed.len(), 500);
        }
        let column = |field| room.world().read_column(MOVER, field, 0, 500).unwrap();
        assert_eq!(column(AT), Cells::F32(bare.at.as_slice().into()));
        assert_eq!(column(HEALTH), Cells::I32(bare.health.as_slice().into()));
        assert!(bare.at.iter().all(|at| (0.0..=20.0).contains(at)));
        let hits: i32 = bare.health.iter().map(|health| 100 - health).sum();
        assert!((400..600).contains(&hits), "{hits} in 50,000");
    }
}
