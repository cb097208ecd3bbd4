//! What a game wants made of a map.

use crate::json::{Json, Keys};
use crate::{Entity, Layers};

/// For [`World::build_map`](crate::World::build_map).
#[derive(Clone, Debug)]
#[must_use]
pub struct MapPlan {
    keys: Keys,
    levels: Vec<Json>,
    walls: Vec<Json>,
    blocked: Option<Vec<Json>>,
    spawn: Vec<&'static str>,
}

impl MapPlan {
    /// By its path in the map folder.
    pub fn new(file: &str) -> Self {
        let (levels, walls, blocked, spawn) = Default::default();
        Self { keys: Keys::default().with("map", Json::string(file)), levels, walls, blocked, spawn }
    }

    /// Adds a level of an LDtk project. With none, all are built, each at its place in the world.
    pub fn level(mut self, name: &str) -> Self {
        self.levels.push(Json::string(name));
        self
    }

    /// Adds a collider: from a layer's name, a [`Choice`] or [`Walls`]. They are numbered from 0.
    pub fn walls(mut self, walls: impl Into<Walls>) -> Self {
        let Walls { keys, from } = walls.into();
        self.walls.push(keys.with("from", Json::array(from)).into_json());
        self
    }

    /// Adds to what closes cells of the grid. With none, the walls that aren't triggers do.
    pub fn blocked(mut self, choice: impl Into<Choice>) -> Self {
        self.blocked.get_or_insert_default().push(choice.into().into_json());
        self
    }

    /// The size of the grid's cells, in place of that of the layer.
    pub fn cell_size(self, size: f32) -> Self {
        Self { keys: self.keys.with("cell_size", Json::number(size)), ..self }
    }

    /// Makes an entity of each object whose class is this kind. Its properties fill the fields of the same name.
    pub fn spawn<T: Entity>(mut self) -> Self {
        self.spawn.push(T::KIND_NAME);
        self
    }

    pub(super) fn into_json(self) -> Json {
        (self.keys.with("levels", Json::array(self.levels)).with("walls", Json::array(self.walls)))
            .with("blocked", self.blocked.map_or_else(Json::null, Json::array))
            .with("spawn", Json::strings(&self.spawn))
            .into_json()
    }
}

/// One collider, merged from all that it is made of.
#[derive(Clone, Debug)]
#[must_use]
pub struct Walls {
    keys: Keys,
    from: Vec<Json>,
}

impl Walls {
    pub fn solid(choice: impl Into<Choice>) -> Self {
        Self { keys: Keys::default(), from: Vec::new() }.and(choice)
    }

    /// One that only reports contacts, such as water.
    pub fn trigger(choice: impl Into<Choice>) -> Self {
        Self::solid(choice).with("trigger", Json::literal(true))
    }

    pub fn and(mut self, choice: impl Into<Choice>) -> Self {
        self.from.push(choice.into().into_json());
        self
    }

    /// Its collision layers. This and the next three are as for a [`Collider`](crate::Collider).
    pub fn layer(self, layers: impl Into<Layers>) -> Self {
        self.with("layer", layers.into().to_json())
    }

    pub fn mask(self, layers: impl Into<Layers>) -> Self {
        self.with("mask", layers.into().to_json())
    }

    pub fn friction(self, friction: f32) -> Self {
        self.with("friction", Json::number(friction))
    }

    pub fn restitution(self, restitution: f32) -> Self {
        self.with("restitution", Json::number(restitution))
    }

    fn with(self, key: &'static str, value: Json) -> Self {
        Self { keys: self.keys.with(key, value), ..self }
    }
}

impl<C: Into<Choice>> From<C> for Walls {
    fn from(choice: C) -> Self {
        Self::solid(choice)
    }
}

/// Some of a map's tiles, IntGrid values and objects. All that it says must hold. A layer's name converts to one.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Choice {
    keys: Keys,
    values: Vec<Json>,
}

impl Choice {
    /// A layer, or each in a group.
    pub fn layer(name: &str) -> Self {
        Self::any_layer().with("layer", Json::string(name))
    }

    pub fn any_layer() -> Self {
        Self::default()
    }

    /// Adds an IntGrid value. With none, all count.
    pub fn value(mut self, value: u32) -> Self {
        self.values.push(Json::literal(value));
        self
    }

    pub fn value_named(mut self, name: &str) -> Self {
        self.values.push(Json::string(name));
        self
    }

    /// Only tiles and objects of this class.
    pub fn class(self, class: &str) -> Self {
        self.with("class", Json::string(class))
    }

    /// Only what has this property set to true, or is in a layer that has. LDtk's enum tags count.
    pub fn property(self, name: &str) -> Self {
        self.with("property", Json::string(name))
    }

    /// Only tiles that have collision shapes.
    pub fn shaped(self) -> Self {
        self.with("shaped", Json::literal(true))
    }

    fn with(self, key: &'static str, value: Json) -> Self {
        Self { keys: self.keys.with(key, value), ..self }
    }

    fn into_json(self) -> Json {
        self.keys.with("values", Json::array(self.values)).into_json()
    }
}

impl From<&str> for Choice {
    fn from(layer: &str) -> Self {
        Self::layer(layer)
    }
}
