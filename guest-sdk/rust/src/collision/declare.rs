//! What a game says of its collision, in its schema or while it runs.

use super::Shape;
use super::shape::flatten;
use crate::json::{Json, Keys};
use crate::{Position, Result, raw};

/// For `#[game(collision = ..)]`.
#[derive(Clone, Debug)]
#[must_use]
pub struct Collision {
    backend: &'static str,
    layers: Vec<&'static str>,
    pairs: Vec<[&'static str; 2]>,
    gravity: Option<Vec<f32>>,
    unit: Option<f32>,
}

impl Collision {
    /// Finds contacts, and moves nothing but to stop a fast body.
    pub fn detect() -> Self {
        Self { backend: "detect", layers: Vec::new(), pairs: Vec::new(), gravity: None, unit: None }
    }

    /// Also moves dynamic bodies.
    pub fn rigid() -> Self {
        Self { backend: "rigid", ..Self::detect() }
    }

    /// Names up to 32 layers. A collider that names none is in the first.
    pub fn layers(self, names: impl IntoIterator<Item = &'static str>) -> Self {
        Self { layers: names.into_iter().collect(), ..self }
    }

    /// Lets two layers meet. Once there is a pair, only pairs do.
    pub fn pair(mut self, one: &'static str, other: &'static str) -> Self {
        self.pairs.push([one, other]);
        self
    }

    pub fn gravity(self, gravity: impl Position) -> Self {
        Self { gravity: Some(flatten(&[gravity])), ..self }
    }

    /// The size of a metre, such as 50 for a game in pixels. It scales the tolerances.
    pub fn unit(self, unit: f32) -> Self {
        Self { unit: Some(unit), ..self }
    }

    pub(crate) fn to_json(&self) -> Json {
        let pairs = self.pairs.iter().map(|pair| Json::strings(pair)).collect();
        Json::object(vec![
            ("backend", Some(Json::string(self.backend))),
            ("layers", Some(Json::strings(&self.layers))),
            ("pairs", (!self.pairs.is_empty()).then(|| Json::array(pairs))),
            ("gravity", self.gravity.as_deref().map(Json::numbers)),
            ("unit", self.unit.map(Json::number)),
        ])
    }
}

/// A layer's name, an array of names, or 32 bits.
#[derive(Clone, Debug)]
pub enum Layers {
    Names(Vec<String>),
    Bits(u32),
}

impl From<&str> for Layers {
    fn from(name: &str) -> Self {
        [name].into()
    }
}

impl<const N: usize> From<[&str; N]> for Layers {
    fn from(names: [&str; N]) -> Self {
        Self::Names(names.map(str::to_owned).into())
    }
}

impl From<u32> for Layers {
    fn from(bits: u32) -> Self {
        Self::Bits(bits)
    }
}

impl Layers {
    pub(crate) fn to_json(&self) -> Json {
        match self {
            Self::Names(names) => Json::array(names.iter().map(|name| Json::string(name)).collect()),
            Self::Bits(bits) => Json::literal(bits),
        }
    }

    pub(super) fn bits(&self) -> Result<u32> {
        match self {
            Self::Names(names) => names.iter().try_fold(0, |bits, name| Ok(bits | raw::names::layer(name)?)),
            Self::Bits(bits) => Ok(*bits),
        }
    }
}

/// A shape on an entity. A plain [`Shape`] converts to one.
#[derive(Clone, Debug)]
#[must_use]
pub struct Collider(Keys);

impl Collider {
    /// One that stops dynamic bodies, fast ones and sliding shapes.
    pub fn solid(shape: Shape) -> Self {
        let keys = Keys::default().with("shape", shape.to_json());
        Self(match shape.rotation[..] {
            [] => keys,
            [angle] => keys.with("rotation", Json::number(angle)),
            _ => keys.with("rotation", Json::numbers(&shape.rotation)),
        })
    }

    /// One that only reports contacts.
    pub fn trigger(shape: Shape) -> Self {
        Self(Self::solid(shape).0.with("trigger", Json::literal(true)))
    }

    /// From the entity's position, and turning with it.
    pub fn offset(self, offset: impl Position) -> Self {
        Self(self.0.with("offset", Json::numbers(&flatten(&[offset]))))
    }

    pub fn layer(self, layers: impl Into<Layers>) -> Self {
        Self(self.0.with("layer", layers.into().to_json()))
    }

    /// The layers that it meets, in place of the game's pairs. The other collider must agree.
    pub fn mask(self, layers: impl Into<Layers>) -> Self {
        Self(self.0.with("mask", layers.into().to_json()))
    }

    /// The default is 0.5. Two colliders use the mean of theirs.
    pub fn friction(self, friction: f32) -> Self {
        Self(self.0.with("friction", Json::number(friction)))
    }

    /// How much it bounces, from 0, the default, to 1. Two colliders use the higher of theirs.
    pub fn restitution(self, restitution: f32) -> Self {
        Self(self.0.with("restitution", Json::number(restitution)))
    }

    pub(crate) fn into_json(self) -> Json {
        self.0.into_json()
    }
}

impl From<Shape> for Collider {
    fn from(shape: Shape) -> Self {
        Self::solid(shape)
    }
}

/// How an entity's colliders move.
#[derive(Clone, Debug)]
#[must_use]
pub struct Body(Keys);

impl Body {
    /// The game moves it. This is the default.
    pub fn driven() -> Self {
        Self(Keys::default())
    }

    /// Scenery: it never meets other scenery, and costs nothing while nothing is near.
    pub fn fixed() -> Self {
        Self(Keys::default().with("mode", Json::string("static")))
    }

    /// Gravity, impulses and collisions move it, if the backend is [rigid](Collision::rigid).
    pub fn dynamic(mass: f32) -> Self {
        Self(Keys::default().with("mode", Json::string("dynamic")).with("mass", Json::number(mass)))
    }

    /// Makes it meet what lies along its way. A solid one stops there.
    pub fn fast(self) -> Self {
        Self(self.0.with("fast", Json::literal(true)))
    }

    pub fn gravity_scale(self, scale: f32) -> Self {
        Self(self.0.with("gravity_scale", Json::number(scale)))
    }

    /// How quickly it loses velocity and spin, per second.
    pub fn damping(self, linear: f32, angular: f32) -> Self {
        Self(
            self.0
                .with("linear_damping", Json::number(linear))
                .with("angular_damping", Json::number(angular)),
        )
    }

    pub(crate) fn into_json(self) -> Json {
        self.0.into_json()
    }
}
