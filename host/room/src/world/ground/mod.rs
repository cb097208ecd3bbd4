//! The map that a world is built from: its walls, the entities of its objects, and its grid.
//!
//! The state says which map that is and what has happened to it since. The grid is made from the two, so a world
//! follows its map when that changes.

mod objects;
mod paths;
mod plan;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use objects::Spawned;
pub(super) use paths::Mark;
pub use plan::{MapPlan, Walls};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tickhost_maps::{Cell, Grid, Map, Maps, Point, Terrain, TerrainError};
use tickhost_schema::collision::{Body, MAX_COLLIDERS, Mode};
use tickhost_schema::{EntityId, Error, ErrorCode, Result, SessionId};

use super::journal::Undo;
use super::{World, brief};

const MARK_BYTES: usize = 96;

/// What a save has of it.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct GroundCopy {
    plan: MapPlan,
    terrain: EntityId,
    /// The grid's origin and cell size, which the marks depend on.
    spacing: [Point; 2],
    /// By their ids in the map.
    objects: BTreeMap<String, Spawned>,
    cells: Vec<(Cell, Mark)>,
}

#[derive(Clone)]
pub(super) struct Ground {
    /// Its `cells` are in `marks`.
    built: Arc<GroundCopy>,
    built_bytes: usize,
    /// None from a snapshot until the game has loaded.
    grids: Option<Grids>,
    marks: BTreeMap<Cell, Mark>,
    marks_by_entity: BTreeSet<(EntityId, Cell)>,
}

#[derive(Clone)]
struct Grids {
    map_version: u64,
    drawn: Arc<Grid>,
    /// With the marks.
    live: Grid,
    /// A hash of what `live` was made from.
    version: u64,
}

impl Ground {
    fn new(mut copy: GroundCopy, grids: Option<Grids>) -> Self {
        let cells = std::mem::take(&mut copy.cells);
        let built_bytes = copy.plan.to_json().len()
            + copy.objects.keys().map(|id| id.len() + 96).sum::<usize>()
            + grids.as_ref().map_or(0, |grids| 2 * grids.live.memory_bytes());
        let (marks, marks_by_entity) = Default::default();
        let mut ground = Self { built: copy.into(), built_bytes, grids, marks, marks_by_entity };
        cells.into_iter().for_each(|(cell, mark)| _ = ground.mark(cell, Some(mark)));
        ground
    }

    pub fn bytes(&self) -> usize {
        self.built_bytes + self.marks.len() * MARK_BYTES
    }

    pub fn copy(&self) -> GroundCopy {
        GroundCopy { cells: self.marked().collect(), ..(*self.built).clone() }
    }

    fn marked(&self) -> impl Iterator<Item = (Cell, Mark)> {
        self.marks.iter().map(|(cell, mark)| (*cell, *mark))
    }

    fn is_made_from(&self, map: &Map) -> bool {
        self.grids.as_ref().is_some_and(|grids| grids.map_version == map.version)
    }
}

impl GroundCopy {
    /// The objects of kinds that aren't persistent come back when the world is restored.
    pub fn drop_passing_objects(&mut self) {
        self.objects.retain(|_, spawned| spawned.persistent);
    }
}

impl World {
    pub fn maps(&self) -> &Arc<Maps> {
        &self.maps
    }

    pub fn map(&self, name: &str) -> Result<&Arc<Map>> {
        self.maps.get(name).ok_or_else(|| {
            let known: Vec<_> = self.maps.all().iter().take(20).map(|map| map.name.as_str()).collect();
            let known = if known.is_empty() { "none; see --map-dir".into() } else { known.join(", ") };
            ErrorCode::NOT_FOUND.because(format!("the game has no map {:?}; it has {known}", brief(name)))
        })
    }

    /// What the world is built from.
    pub fn map_plan(&self) -> Option<&MapPlan> {
        self.ground.as_ref().map(|ground| &ground.built.plan)
    }

    /// Makes the walls, the grid and the objects of a map, in place of those of the last one. Returns the entity that
    /// has the walls, or none.
    ///
    /// If the map is the same one, only what differs is made again, and with the same plan that is nothing.
    pub fn build_map(&mut self, plan: MapPlan) -> Result<EntityId> {
        plan.spawn.iter().try_for_each(|kind| self.schema.kind_id(kind).map(drop))?;
        self.value_fits(plan.to_json().len())?;
        self.build_if_stale(plan)
    }

    /// Takes away all that [`World::build_map`] made.
    pub fn clear_map(&mut self) -> Result<()> {
        let Some(built) = self.ground.as_ref().map(|ground| ground.built.clone()) else { return Ok(()) };
        self.atomically(|world| {
            let entities = built.objects.values().map(|spawned| spawned.entity);
            entities.chain([built.terrain]).for_each(|id| _ = world.delete(id));
            world.announce_map(json!({"file": "", "version": "", "levels": []}))?;
            world.replace_ground(None)
        })
    }

    /// Catches up with a map that has changed.
    pub(crate) fn follow_map(&mut self) -> Result<()> {
        let Some(plan) = self.map_plan().cloned() else { return Ok(()) };
        self.build_if_stale(plan).map(drop)
    }

    pub(super) fn adopt_ground(&mut self, mut copy: GroundCopy) -> usize {
        copy.cells.retain(|(_, mark)| mark.entity == EntityId::NONE || self.kind_of(mark.entity).is_some());
        self.ground.insert(Ground::new(copy, None).into()).bytes()
    }

    fn build_if_stale(&mut self, plan: MapPlan) -> Result<EntityId> {
        let map = self.map(&plan.map)?.clone();
        match &self.ground {
            Some(ground) if ground.is_made_from(&map) && ground.built.plan == plan => {
                Ok(ground.built.terrain)
            }
            _ => self.atomically(|world| world.build(&map, plan)).map_err(|error| error.at(&map.name)),
        }
    }

    fn build(&mut self, map: &Map, plan: MapPlan) -> Result<EntityId> {
        let chosen = plan.for_terrain()?;
        let Terrain { outlines, grid, .. } =
            Terrain::build(map, &chosen, &self.limits.of_terrain()).map_err(refusal)?;
        let (levels, spacing) = (chosen.levels_of(map).map_err(refusal)?, [grid.origin(), grid.cell_size()]);
        if self.ground.as_ref().is_some_and(|old| old.built.plan.map != plan.map) {
            self.clear_map()?;
        }
        let old = self.ground.as_ref().map(|ground| ground.built.clone());
        let terrain =
            self.raise_walls(old.as_ref().map_or(EntityId::NONE, |old| old.terrain), &plan, outlines)?;
        let objects = self.spawn_objects(&levels, &plan.spawn, old.as_ref().map(|old| &old.objects))?;
        let names: Vec<_> = levels.iter().map(|level| &level.name).collect();
        self.announce_map(
            json!({"file": map.name, "version": format!("{:016x}", map.version), "levels": names}),
        )?;

        let version = grid.fingerprint(map.version);
        let grids = Grids { map_version: map.version, drawn: grid.clone().into(), live: grid, version };
        let same_grid = self.ground.iter().filter(|ground| ground.built.spacing == spacing);
        let cells = same_grid.flat_map(|ground| ground.marked()).collect();
        let ground = Ground::new(GroundCopy { plan, terrain, spacing, objects, cells }, Some(grids));
        self.replace_ground(Some(ground.into())).map(|()| terrain)
    }

    /// The entity stays, so that what stands on the ground gets no exit and no new enter.
    fn raise_walls(
        &mut self,
        old: EntityId,
        plan: &MapPlan,
        outlines: Vec<Vec<Vec<Point>>>,
    ) -> Result<EntityId> {
        if plan.walls.is_empty() {
            _ = self.delete(old);
            return Ok(EntityId::NONE);
        }
        let unnamed =
            || ErrorCode::DENIED.because("walls need `collision` in 2D, and `map.terrain` in the schema");
        let name = self.schema.map.as_ref().and_then(|roles| roles.terrain.as_deref()).ok_or_else(unnamed)?;
        let kind = self.schema.kind_id(name)?;
        let id = if self.kind_of(old) == Some(kind) { old } else { self.create(kind, SessionId::NONE, &[])? };
        let mut body = Body::default();
        body.mode = Mode::Static;
        self.set_body(id, body)?;
        let mut groups = plan.walls.iter().zip(outlines);
        for number in 0..MAX_COLLIDERS as u32 {
            match groups.next().filter(|(_, outlines)| !outlines.is_empty()) {
                Some((walls, outlines)) => self.set_collider(id, number, walls.collider(outlines))?,
                None => _ = self.remove_collider(id, number)?,
            }
        }
        Ok(id)
    }

    fn announce_map(&mut self, json: serde_json::Value) -> Result<()> {
        let Some(name) = self.schema.map.as_ref().and_then(|roles| roles.data.as_deref()) else {
            return Ok(());
        };
        let id = self.schema.data_id(name)?;
        self.set_datum(id, &self.schema.datum(id)?.ty.parse_json(&json)?)
    }

    fn replace_ground(&mut self, new: Option<Box<Ground>>) -> Result<()> {
        let [added, removed] = [&new, &self.ground].map(|ground| ground.as_ref().map_or(0, |it| it.bytes()));
        self.afford(removed)?;
        self.counters.state_bytes = self.state_after(added, removed)?;
        self.journal.push(Undo::Ground(std::mem::replace(&mut self.ground, new)));
        Ok(())
    }
}

fn refusal(error: TerrainError) -> Error {
    if error.is_limit { ErrorCode::QUOTA } else { ErrorCode::INVALID }.because(error.message)
}
