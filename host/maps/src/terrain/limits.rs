//! The limits of a build, what it has used of them, and its errors.

/// What each sort of work costs. A unit takes a few nanoseconds.
pub mod price {
    pub const LOOK: u64 = 1;
    /// Keeping a cell or a point, or drawing a short line of cells.
    pub const ITEM: u64 = 6;
    pub const SHAPE: u64 = 40;
    /// A point that goes into a union, or that one makes.
    pub const UNITED_POINT: u64 = 250;
}

const MAX_SHOWN_CHARS: usize = 48;
const MAX_SHOWN_NAMES: usize = 20;

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TerrainLimits {
    pub max_grid_cells: usize,
    /// Of all outlines together, and also of what goes into any one union, where a crossing counts as a point.
    pub max_wall_points: usize,
    /// Bounds the time of a build, in units of a few nanoseconds.
    pub max_terrain_work: u64,
}

impl Default for TerrainLimits {
    fn default() -> Self {
        Self { max_grid_cells: 4_194_304, max_wall_points: 100_000, max_terrain_work: 64_000_000 }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct TerrainError {
    /// It calls the map "it".
    pub message: String,
    /// Whether the map and the plan make sense, and are only too much.
    pub is_limit: bool,
}

impl TerrainError {
    pub(super) fn new(message: String) -> Self {
        Self { message, is_limit: false }
    }

    pub(super) fn limit(message: String) -> Self {
        Self { message, is_limit: true }
    }
}

/// Work is paid for before it is done, since a build can't be interrupted.
pub struct Work<'a> {
    pub limits: &'a TerrainLimits,
    spent: u64,
    wall_points: usize,
}

impl<'a> Work<'a> {
    pub fn new(limits: &'a TerrainLimits) -> Self {
        Self { limits, spent: 0, wall_points: 0 }
    }

    #[inline]
    pub fn spend(&mut self, count: usize, price: u64) -> Result<(), TerrainError> {
        self.spent = self.spent.saturating_add((count as u64).saturating_mul(price));
        if self.spent <= self.limits.max_terrain_work { Ok(()) } else { Err(self.too_much()) }
    }

    #[cold]
    fn too_much(&self) -> TerrainError {
        TerrainError::limit(format!(
            "its walls and grid take more work than max_terrain_work ({}) allows; choose fewer levels, layers or shapes",
            self.limits.max_terrain_work
        ))
    }

    pub fn check_points(&self, points: usize) -> Result<(), TerrainError> {
        let limit = self.limits.max_wall_points;
        if points > limit {
            let message =
                format!("its walls have more corners and crossings than max_wall_points ({limit}) allows");
            return Err(TerrainError::limit(message));
        }
        Ok(())
    }

    pub fn add_wall_points(&mut self, points: usize) -> Result<(), TerrainError> {
        self.wall_points += points;
        self.check_points(self.wall_points)
    }
}

/// The price of comparing a name with another.
pub fn price_of_name(name: &str) -> u64 {
    2 * price::LOOK + name.len() as u64 / 32
}

/// Quoted, escaped and cut short, since anybody may have written it.
pub fn shown(name: &str) -> String {
    match name.char_indices().nth(MAX_SHOWN_CHARS) {
        Some((end, _)) => format!("{:?}...", &name[..end]),
        None => format!("{name:?}"),
    }
}

/// The first few that differ.
pub fn listed<'a>(names: impl Iterator<Item = &'a String>) -> String {
    let mut distinct = Vec::new();
    for name in names {
        let start = &name[..name.floor_char_boundary(4 * MAX_SHOWN_CHARS + 4)];
        if !distinct.contains(&start) {
            distinct.push(start);
        }
        if distinct.len() > MAX_SHOWN_NAMES {
            break;
        }
    }
    let list = distinct.iter().take(MAX_SHOWN_NAMES).map(|name| shown(name)).collect::<Vec<_>>().join(", ");
    match distinct.len() {
        0 => "none".into(),
        1..=MAX_SHOWN_NAMES => list,
        _ => list + " and more",
    }
}
