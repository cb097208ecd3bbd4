//! Shapes that move, the same for every contender.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// Units a step: 30 a second at 20 Hz.
const STRIDE: f32 = 1.5;

#[derive(Clone, Copy)]
pub enum Form {
    Ball(f32),
    /// By half its side.
    Square(f32),
}

#[derive(Clone)]
pub struct Scene {
    pub dimensions: usize,
    pub forms: Vec<Form>,
    pub positions: Vec<[f32; 3]>,
    /// Static squares with a half side of 4.
    pub scenery: Vec<[f32; 3]>,
    strides: Vec<[f32; 3]>,
    /// The corner and the side of the square or cube that each shape bounces around in.
    pens: Vec<([f32; 3], f32)>,
}

impl Scene {
    pub fn even(dimensions: usize, count: usize, side: f32) -> Self {
        Self::new(dimensions, count, |_| (Form::Ball(4.0), ([0.0; 3], side)))
    }

    /// Each doubling of the radius is four times as rare.
    pub fn clusters(count: usize) -> Self {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(2);
        let mut corner = || random.random_range(0.0..20_000.0);
        let pens: Vec<_> = (0..20).map(|n| ([corner(), corner(), 0.0], 150.0 + 15.0 * n as f32)).collect();
        Self::new(2, count, |random| {
            let radius = match random.random_bool(0.002) {
                true => random.random_range(20.0..60.0),
                false => (0.2 / random.random_range(1e-4..1.0f32).sqrt()).min(60.0),
            };
            let form = if random.random_bool(0.5) { Form::Ball(radius) } else { Form::Square(radius) };
            (form, pens[random.random_range(0..pens.len())])
        })
    }

    /// Tiles all around a square of this side, from just beyond the reach of what moves in it.
    pub fn walled(mut self, side: f32, count: usize) -> Self {
        let tiles = (-100..).flat_map(|y| (-100..320).map(move |x| [x as f32 * 9.0, y as f32 * 9.0, 0.0]));
        let is_outside = |at: &[f32; 3]| at[..2].iter().any(|x| !(-12.0..side + 12.0).contains(x));
        self.scenery = tiles.filter(is_outside).take(count).collect();
        self
    }

    fn new(
        dimensions: usize,
        count: usize,
        mut pick: impl FnMut(&mut Xoshiro256PlusPlus) -> (Form, ([f32; 3], f32)),
    ) -> Self {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        let (forms, pens): (Vec<_>, Vec<_>) = (0..count).map(|_| pick(&mut random)).unzip();
        let mut vector = |range: std::ops::Range<f32>| -> [f32; 3] {
            std::array::from_fn(
                |axis| if axis < dimensions { random.random_range(range.clone()) } else { 0.0 },
            )
        };
        let place = |&(corner, side): &([f32; 3], f32)| {
            let offset = vector(0.0..side);
            std::array::from_fn(|axis| corner[axis] + offset[axis])
        };
        let positions = pens.iter().map(place).collect();
        let stride = |_| {
            let way = vector(-1.0..1.0);
            way.map(|x| x * STRIDE / way.iter().map(|x| x * x).sum::<f32>().sqrt())
        };
        Self {
            dimensions,
            forms,
            positions,
            scenery: Vec::new(),
            strides: (0..count).map(stride).collect(),
            pens,
        }
    }

    pub fn advance(&mut self) {
        for ((at, stride), (corner, side)) in self.positions.iter_mut().zip(&mut self.strides).zip(&self.pens)
        {
            for axis in 0..self.dimensions {
                if !(0.0..=*side).contains(&(at[axis] + stride[axis] - corner[axis])) {
                    stride[axis] = -stride[axis];
                }
                at[axis] += stride[axis];
            }
        }
    }
}
