//! Seeded choices and values.

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use tickhost_schema::{Type, Value};

/// How every string starts. No number in a frame looks like it.
pub const MARK: &str = "<<text ";
/// The length of every string.
pub const TEXT_BYTES: usize = MARK.len() + 6;

pub struct Dice {
    random: Xoshiro256PlusPlus,
    texts: u32,
}

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self { random: Xoshiro256PlusPlus::seed_from_u64(seed), texts: 0 }
    }

    pub fn below(&mut self, end: usize) -> usize {
        (self.random.next_u64() % end as u64) as usize
    }

    pub fn one_in(&mut self, n: usize) -> bool {
        self.below(n) == 0
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> Option<T> {
        (!items.is_empty()).then(|| items[self.below(items.len())])
    }

    /// Halves, so that distances are exact in any precision and often equal to a radius.
    pub fn coordinate(&mut self) -> f32 {
        self.below(49) as f32 / 2.0 - 12.0
    }

    /// Never the same twice.
    pub fn text(&mut self) -> String {
        self.texts += 1;
        format!("{MARK}{:06}", self.texts)
    }

    pub fn value(&mut self, ty: &Type) -> Value {
        match ty {
            Type::Vec2 => Value::Vec2(std::array::from_fn(|_| self.coordinate())),
            Type::Vec3 => Value::Vec3(std::array::from_fn(|_| self.coordinate())),
            Type::F32 => self.coordinate().into(),
            Type::F64 => (f64::from(self.coordinate()) * 1e6 / 7.0).into(),
            // Few values, so that some writes change nothing or change a field back.
            Type::U16 | Type::U32 => Value::Unsigned(self.below(3) as u64 * 200),
            Type::I64 => Value::Signed(self.random.next_u64() as i64 >> self.below(64)),
            _ => self.text().into(),
        }
    }

    /// A vector moves a little or stays. Any other value is drawn afresh.
    pub fn next_value(&mut self, ty: &Type, old: &Value) -> Value {
        let mut nudge = |x: f32| x + self.below(5) as f32 / 2.0 - 1.0;
        match old {
            Value::Vec2(v) => v.map(&mut nudge).into(),
            Value::Vec3(v) => v.map(&mut nudge).into(),
            _ => self.value(ty),
        }
    }
}
