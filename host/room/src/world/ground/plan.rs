//! What a game wants made of a map. `docs/maps.md` describes each key.

use serde::{Deserialize, Serialize};
use tickhost_maps::{Choice, Point, TerrainPlan};
use tickhost_schema::collision::{self, Collider, Layers, MAX_COLLIDERS, Shape};
use tickhost_schema::{ErrorCode, Result};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct MapPlan {
    pub map: String,
    /// Empty for all.
    pub levels: Vec<String>,
    /// Each becomes the collider with its number.
    pub walls: Vec<Walls>,
    /// What closes cells of the grid. With none, the walls that aren't triggers do.
    pub blocked: Option<Vec<Choice>>,
    pub cell_size: Option<f32>,
    /// The kinds whose objects become entities.
    pub spawn: Vec<String>,
}

/// One collider. The keys but `from` are those of a [`Collider`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Walls {
    pub from: Vec<Choice>,
    pub layer: Option<Layers>,
    pub mask: Option<Layers>,
    pub trigger: bool,
    pub friction: Option<f32>,
    pub restitution: Option<f32>,
}

impl MapPlan {
    pub fn parse(json: &str) -> Result<Self> {
        collision::parse(json)
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }

    pub(super) fn for_terrain(&self) -> Result<TerrainPlan> {
        if self.walls.len() > MAX_COLLIDERS {
            return Err(ErrorCode::INVALID.because(format!("`walls` may have {MAX_COLLIDERS} entries")));
        }
        let solid = self.walls.iter().filter(|walls| !walls.trigger).flat_map(|walls| walls.from.clone());
        let mut plan = TerrainPlan::default();
        (plan.levels, plan.cell_size) = (self.levels.clone(), self.cell_size);
        plan.walls = self.walls.iter().map(|walls| walls.from.clone()).collect();
        plan.blocked = self.blocked.clone().unwrap_or_else(|| solid.collect());
        Ok(plan)
    }
}

impl Walls {
    pub(super) fn collider(&self, outlines: Vec<Vec<Point>>) -> Collider {
        let mut collider =
            Collider::new(Shape::Region(outlines.into_iter().map(Vec::into_flattened).collect()));
        (collider.layer, collider.mask, collider.trigger) =
            (self.layer.clone(), self.mask.clone(), self.trigger);
        collider.friction = self.friction.unwrap_or(collider.friction);
        collider.restitution = self.restitution.unwrap_or(collider.restitution);
        collider
    }
}
