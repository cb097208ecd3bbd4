//! What a room is started with.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tickhost_maps::{MapLimits, Search, TerrainLimits};
use tickhost_physics::BackendFactory;
use tickhost_schema::{Error, ErrorCode};

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RoomConfig {
    /// What the game and its clients know the room as.
    pub name: String,
    /// Seeds the room's random generator.
    pub seed: u64,
    /// What the game reads through `settings`.
    pub settings: BTreeMap<String, String>,
    /// Replaces the schema's ticks a second. Zero or less means 20.
    pub tick_rate: Option<f64>,
    /// What the game's clock says until the first tick, in milliseconds since 1970.
    pub utc_ms: u64,
    pub limits: Limits,
    /// For a game with collision. The default makes the backend that its schema names.
    pub backend: BackendFactory,
    /// Makes the room describe all that happens to it, for [`Room::take_recording`](crate::Room::take_recording).
    pub record: bool,
    /// Puts off the rerun of a tick to the next one if it needs a new instance, since loading has a budget of its
    /// own. [`Room::will_load`](crate::Room::will_load) then tells every tick that can take that long.
    pub defer_loading: bool,
    /// Gives the time since any fixed moment, for [`TickOutput::times`](crate::TickOutput::times).
    pub stopwatch: Option<fn() -> Duration>,
}

/// How far a room may grow. An error for a limit that is reached names the field.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Limits {
    /// Entities, and separately reserved ids. A deleted entity counts until its tick commits.
    pub max_entities: usize,
    /// Memory for entities, world data and timers.
    pub max_state_bytes: usize,
    /// One entity's strings and collections together, one world datum, or one payload. Four times as
    /// much may wait for a session that isn't let in yet.
    pub max_value_bytes: usize,
    /// Memory for one tick's undo journal and outgoing messages.
    pub max_tick_bytes: usize,
    pub max_timers: usize,
    pub max_sessions: usize,
    /// Rounds of `on-spawn`, `on-remove`, `on-signal` and `on-disconnect` that one hook may set off.
    pub max_hook_chain: usize,
    /// Input that waits while the game recovers from traps.
    pub max_queue_bytes: usize,
    /// Full states in one frame. The rest of a large view follows in later frames.
    pub spawn_bytes_per_frame: usize,
    /// Changes for one session in one tick. The rest follow later, at their values by then.
    pub change_bytes_per_frame: usize,
    /// Events and answers that one session's client may not have had, kept for when it resumes.
    pub max_resume_bytes: usize,
    /// The longest grace for a session that is away, and the oldest save whose sessions can be resumed.
    pub max_grace: Duration,
    /// How far back lag compensation reaches.
    pub max_rewind: Duration,
    /// Each of these in a frame: world data; the tick's events for everyone or for viewers; changes that are
    /// longer than a few bytes, of which the rest follow as full states; and full states out of turn.
    pub max_section_bytes: usize,
    /// Entities in view, over all sessions. A session that would see more than an equal share is closed.
    pub max_total_in_view: usize,
    /// Pairs of colliders whose boxes overlap, each triangle or segment counted, in one step or one query.
    /// A step with more is skipped, and the log says so.
    pub max_collision_pairs: usize,
    /// The files that a game's maps are read from.
    pub max_map_bytes: usize,
    /// The cells, objects and points that those files unpack to.
    pub max_map_cells: usize,
    pub max_map_memory_bytes: usize,
    /// The cells of the grid that paths are found on.
    pub max_grid_cells: usize,
    /// The corners of the walls that are made from a map.
    pub max_wall_points: usize,
    /// The work of making walls and a grid.
    pub max_terrain_work: usize,
    /// The work of finding one path.
    pub max_path_steps: usize,
    /// Requests to the outside whose answer the game hasn't had yet.
    pub max_requests: usize,
    /// The keys and values, the body or the letter of one request.
    pub max_request_bytes: usize,
    pub max_mods: usize,
    /// For each mod: its entities, and separately its timers.
    pub max_mod_entities: usize,
    /// Its share of `max_state_bytes`.
    pub max_mod_state_bytes: usize,
    /// Its share of `max_tick_bytes`.
    pub max_mod_tick_bytes: usize,
    /// Its events in one tick, and separately its world data that clients get.
    pub max_mod_send_bytes: usize,
    /// The game's log, and each mod's. It may burst to four seconds' worth.
    pub log_bytes_per_second: usize,
    /// How long `on-connect` may hold a session, in game time.
    pub hold_timeout: Duration,
    /// For how much game time after a swap a failing module gives way to the one before it even if that drops
    /// what the new one added to the schema.
    pub trial_period: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        let (maps, terrain) = (MapLimits::default(), TerrainLimits::default());
        Self {
            max_map_bytes: maps.max_map_bytes,
            max_map_cells: maps.max_map_cells,
            max_map_memory_bytes: maps.max_map_memory_bytes,
            max_grid_cells: terrain.max_grid_cells,
            max_wall_points: terrain.max_wall_points,
            max_terrain_work: terrain.max_terrain_work as usize,
            max_path_steps: Search::default().max_steps,
            max_entities: 1_000_000,
            max_state_bytes: 512 << 20,
            max_value_bytes: 256 << 10,
            max_tick_bytes: 128 << 20,
            max_timers: 1_000_000,
            max_sessions: 10_000,
            max_hook_chain: 64,
            max_queue_bytes: 16 << 20,
            spawn_bytes_per_frame: 64 << 10,
            change_bytes_per_frame: 256 << 10,
            max_resume_bytes: 128 << 10,
            max_grace: Duration::from_secs(300),
            max_rewind: Duration::from_secs(1),
            max_section_bytes: 2 << 20,
            max_total_in_view: 16_000_000,
            max_collision_pairs: 200_000,
            max_requests: 10_000,
            max_request_bytes: 64 << 10,
            max_mods: 16,
            max_mod_entities: 20_000,
            max_mod_state_bytes: 16 << 20,
            max_mod_tick_bytes: 4 << 20,
            max_mod_send_bytes: 64 << 10,
            log_bytes_per_second: 16 << 10,
            hold_timeout: Duration::from_secs(30),
            trial_period: Duration::from_secs(60),
        }
    }
}

impl Limits {
    /// Those for reading a game's [`Maps`](tickhost_maps::Maps).
    pub fn of_maps(&self) -> MapLimits {
        let mut limits = MapLimits::default();
        (limits.max_map_bytes, limits.max_map_cells) = (self.max_map_bytes, self.max_map_cells);
        limits.max_map_memory_bytes = self.max_map_memory_bytes;
        limits
    }

    pub(crate) fn of_terrain(&self) -> TerrainLimits {
        let mut limits = TerrainLimits::default();
        (limits.max_grid_cells, limits.max_wall_points) = (self.max_grid_cells, self.max_wall_points);
        limits.max_terrain_work = self.max_terrain_work as u64;
        limits
    }
}

/// Fails if `wanted` is over the limit with this name.
#[inline]
pub(crate) fn within(wanted: usize, limit: usize, name: &str) -> Result<(), Error> {
    if wanted <= limit {
        return Ok(());
    }
    Err(ErrorCode::QUOTA.because(format!("that would make {wanted}, and {name} is {limit}")))
}
