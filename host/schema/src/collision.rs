//! What a game declares about collision. `docs/collision.md` describes each key.

use serde::{Deserialize, Serialize};

pub use crate::shape::{MAX_SIZE, Shape};
use crate::{ErrorCode, Result};

/// An entity's colliders are numbered from 0 up to this.
pub const MAX_COLLIDERS: usize = 64;
/// How far from zero a position may be in a game with collision. Volumes then stay finite in an f32.
pub const MAX_POSITION: f64 = 1e9;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Collision {
    #[serde(default)]
    pub backend: Engine,
    #[serde(default)]
    pub layers: Vec<String>,
    /// The layers that meet, either way round. With none, all do.
    pub pairs: Option<Vec<[String; 2]>>,
    pub gravity: Option<Vec<f32>>,
    /// The size of a metre, which scales the tolerances.
    #[serde(default = "one")]
    pub unit: f32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Engine {
    /// Finds contacts, and moves nothing but to stop a fast body.
    #[default]
    Detect,
    /// Also moves dynamic bodies.
    Rigid,
}

/// How an entity's colliders move.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Body {
    pub mode: Mode,
    /// Whether it meets what lies along its way, and not only where it ends up.
    pub fast: bool,
    pub mass: f32,
    pub gravity_scale: f32,
    pub linear_damping: f32,
    pub angular_damping: f32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Mode {
    /// The game moves it.
    #[default]
    Driven = 0,
    /// Scenery, which never meets other scenery.
    Static = 1,
    /// Forces move it.
    Dynamic = 2,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Collider {
    pub shape: Shape,
    pub offset: Option<Vec<f32>>,
    pub rotation: Option<Rotation>,
    pub layer: Option<Layers>,
    pub mask: Option<Layers>,
    #[serde(default)]
    pub trigger: bool,
    #[serde(default = "half")]
    pub friction: f32,
    #[serde(default)]
    pub restitution: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "a rotation is an angle in 2D, and [x, y, z, w] in 3D")]
pub enum Rotation {
    /// Radians, from `x` towards `y`.
    Angle(f32),
    Quat([f32; 4]),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "layers are a name, a list of names, or 32 bits as a number")]
pub enum Layers {
    Bits(u32),
    Name(String),
    Names(Vec<String>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    Enter = 0,
    Stay = 1,
    Exit = 2,
}

fn one() -> f32 {
    1.0
}

fn half() -> f32 {
    0.5
}

pub(crate) fn require(holds: bool, rule: impl std::fmt::Display) -> Result<()> {
    if holds { Ok(()) } else { Err(ErrorCode::INVALID.because(rule.to_string())) }
}

pub(crate) fn between(name: &str, x: f32, low: f32, high: f32) -> Result<()> {
    require((low..=high).contains(&x), format_args!("{name} must be from {low} to {high}, not {x}"))
}

fn vector(name: &str, numbers: &[f32], dimensions: u8) -> Result<()> {
    require(numbers.len() == usize::from(dimensions), format_args!("{name} must have {dimensions} numbers"))?;
    numbers.iter().try_for_each(|&x| between(name, x, -MAX_SIZE, MAX_SIZE))
}

/// JSON from a game, with an error that says where it is wrong.
pub fn parse<T: serde::de::DeserializeOwned>(json: &str) -> Result<T> {
    let mut reader = serde_json::Deserializer::from_str(json);
    let value = serde_path_to_error::deserialize(&mut reader).map_err(|error| error.to_string());
    let value = value.and_then(|value| reader.end().map(|()| value).map_err(|error| error.to_string()));
    value.map_err(|message| ErrorCode::INVALID.because(&message[..message.floor_char_boundary(400)]))
}

impl Collision {
    /// The bit of the layer with this name.
    pub fn layer(&self, name: &str) -> Result<u32> {
        self.layers.iter().take(32).position(|known| known == name).map(|index| 1 << index).ok_or_else(|| {
            let known = if self.layers.is_empty() { "none".into() } else { self.layers.join(", ") };
            let name = &name[..name.floor_char_boundary(64)];
            ErrorCode::UNDECLARED.because(format!("the game has no layer {name:?}; it has {known}"))
        })
    }

    fn bits(&self, layers: &Layers) -> Result<u32> {
        match layers {
            Layers::Bits(bits) => Ok(*bits),
            Layers::Name(name) => self.layer(name),
            Layers::Names(names) => names.iter().try_fold(0, |bits, name| Ok(bits | self.layer(name)?)),
        }
    }

    /// The layers that a collider is in, and those that it meets.
    pub fn layer_and_mask(&self, collider: &Collider) -> Result<(u32, u32)> {
        let layer = collider.layer.as_ref().map_or(Ok(1), |layers| self.bits(layers))?;
        let mask = match (&collider.mask, &self.pairs) {
            (Some(mask), _) => self.bits(mask)?,
            (None, None) => u32::MAX,
            (None, Some(pairs)) => pairs.iter().try_fold(0, |mask, [a, b]| -> Result<u32> {
                let (a, b) = (self.layer(a)?, self.layer(b)?);
                Ok(mask | if layer & a != 0 { b } else { 0 } | if layer & b != 0 { a } else { 0 })
            })?,
        };
        Ok((layer, mask))
    }

    pub(crate) fn check(&self, dimensions: u8) -> Result<()> {
        require(self.layers.len() <= 32, "there may be 32 layers")?;
        require(self.pairs.as_ref().is_none_or(|pairs| pairs.len() <= 32 * 32), "there are too many pairs")?;
        self.pairs.iter().flatten().flatten().try_for_each(|name| self.layer(name).map(drop))?;
        self.gravity.iter().try_for_each(|gravity| vector("gravity", gravity, dimensions))?;
        between("unit", self.unit, 1e-3, 1e4)
    }
}

impl Default for Body {
    fn default() -> Self {
        Self {
            mode: Mode::Driven,
            fast: false,
            mass: 1.0,
            gravity_scale: 1.0,
            linear_damping: 0.0,
            angular_damping: 0.0,
        }
    }
}

impl Body {
    pub fn parse(json: &str) -> Result<Self> {
        parse(json)
    }

    /// `has_scenery` says whether one of its colliders has a shape that is only for static bodies.
    pub fn check(&self, has_scenery: bool) -> Result<()> {
        let is_static = self.mode == Mode::Static;
        require(
            is_static || !has_scenery,
            "a polyline, a region, a mesh or a height field needs a static body",
        )?;
        require(!(is_static && self.fast), "a static body can't be fast")?;
        between("mass", self.mass, 1e-6, 1e9)?;
        between("gravity_scale", self.gravity_scale, -1e3, 1e3)?;
        between("linear_damping", self.linear_damping, 0.0, 1e6)?;
        between("angular_damping", self.angular_damping, 0.0, 1e6)
    }
}

impl Collider {
    /// A solid one, with the defaults.
    pub fn new(shape: Shape) -> Self {
        let (offset, rotation, layer, mask) = Default::default();
        Self { shape, offset, rotation, layer, mask, trigger: false, friction: half(), restitution: 0.0 }
    }

    pub fn parse(json: &str) -> Result<Self> {
        parse(json)
    }

    pub fn check(&self, collision: &Collision, dimensions: u8) -> Result<()> {
        self.shape.check(dimensions)?;
        self.offset.iter().try_for_each(|offset| vector("offset", offset, dimensions))?;
        self.rotation.iter().try_for_each(|rotation| rotation.check(dimensions))?;
        between("friction", self.friction, 0.0, 1e3)?;
        between("restitution", self.restitution, 0.0, 1.0)?;
        collision.layer_and_mask(self).map(drop)
    }
}

impl Rotation {
    pub fn identity(dimensions: u8) -> Self {
        if dimensions == 2 { Self::Angle(0.0) } else { Self::Quat([0.0, 0.0, 0.0, 1.0]) }
    }

    pub fn check(&self, dimensions: u8) -> Result<()> {
        match (self, dimensions) {
            (Self::Angle(angle), 2) => between("a rotation", *angle, -MAX_SIZE, MAX_SIZE),
            (Self::Quat(quat), 3) => {
                between("a quaternion's length", quat.iter().map(|x| x * x).sum::<f32>().sqrt(), 1e-3, 1e3)
            }
            _ => require(false, "a rotation is an angle in 2D, and a quaternion in 3D"),
        }
    }
}
