//! The settings and limits of the loop, of a game's rooms, and of a tenant.

use std::time::Duration;

use tickhost_net::NetConfig;
use tickhost_room::RoomConfig;
use tickhost_sandbox::SandboxConfig;

/// Those of every part. A [`Limit`](crate::Limit) changes one by its name.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Configs {
    pub room: RoomConfig,
    pub sandbox: SandboxConfig,
    pub server: ServerConfig,
    pub net: NetConfig,
    pub rooms: RoomsConfig,
    pub quotas: Quotas,
}

impl Configs {
    /// The defaults for games that nobody has vetted.
    pub fn hosted() -> Self {
        let mut configs = Self::default();
        let Self { sandbox, room: RoomConfig { limits, .. }, server, net, rooms, .. } = &mut configs;
        (sandbox.tick_budget, sandbox.load_budget) = (Duration::from_micros(12_500), Duration::from_secs(1));
        (sandbox.max_memory_bytes, sandbox.max_call_bytes) = (128 << 20, 2 << 20);
        (limits.max_entities, limits.max_timers, limits.max_sessions) = (50_000, 50_000, 500);
        (limits.max_state_bytes, limits.max_tick_bytes, limits.max_queue_bytes) =
            (32 << 20, 8 << 20, 1 << 20);
        (sandbox.mod_tick_budget, sandbox.max_mod_memory_bytes) = (Duration::from_micros(2500), 64 << 20);
        (limits.max_mods, limits.max_mod_entities, limits.max_mod_send_bytes) = (10, 2000, 16 << 10);
        (limits.max_mod_state_bytes, limits.max_mod_tick_bytes) = (1 << 20, 256 << 10);
        (limits.max_section_bytes, limits.max_total_in_view) = (256 << 10, 250_000);
        (limits.max_collision_pairs, limits.max_path_steps) = (10_000, 200_000);
        (limits.max_map_bytes, limits.max_map_cells, limits.max_map_memory_bytes) =
            (16 << 20, 4_000_000, 64 << 20);
        (limits.max_grid_cells, limits.max_wall_points, limits.max_terrain_work) =
            (1 << 20, 20_000, 16_000_000);
        (server.save_interval, server.max_saves) = (Duration::from_secs(30), 3);
        (net.max_backlog_bytes, rooms.max_running_rooms) = (512 << 10, 100);
        (limits.max_requests, server.max_inbox_bytes, rooms.max_store_bytes) = (1000, 4 << 20, 64 << 20);
        (server.save_write_gap, rooms.max_mail_bytes) = (Duration::from_millis(250), 128 << 20);
        configs
    }
}

/// For all rooms of an [`Account`](crate::Account).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RoomsConfig {
    /// Rooms that exist, loaded or not.
    pub max_rooms: usize,
    pub max_running_rooms: usize,
    /// How long a room may be empty before it is unloaded or deleted.
    pub empty_timeout: Duration,
    /// The keys and values of one game.
    pub max_store_bytes: usize,
    /// The letters and answers that wait in the store. A letter also counts as the largest reply.
    pub max_mail_bytes: usize,
}

impl Default for RoomsConfig {
    fn default() -> Self {
        Self {
            max_rooms: 1000,
            max_running_rooms: 1000,
            empty_timeout: Duration::from_secs(10),
            max_store_bytes: 1 << 30,
            max_mail_bytes: 1 << 30,
        }
    }
}

/// What a tenant may use. `docs/limits.md` says what happens at each.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Quotas {
    /// A room's tick budget is at most this share of its tick.
    pub tick_budget_percent: usize,
    pub max_tick_rate: usize,
    pub room_cpu_per_second: Duration,
    pub tenant_cpu_per_second: Duration,
    pub tenant_request_cpu_per_second: Duration,
    pub room_bytes_per_second: usize,
    pub tenant_bytes_per_second: usize,
    pub tenant_memory_bytes: usize,
    pub tenant_sessions: usize,
    pub tenant_log_bytes_per_second: usize,
    pub tenant_storage_bytes: usize,
    pub max_upload_bytes: usize,
    pub max_files: usize,
    pub max_games: usize,
    pub max_versions: usize,
    pub max_mod_versions: usize,
    pub max_tokens: usize,
}

impl Default for Quotas {
    fn default() -> Self {
        Self {
            tick_budget_percent: 25,
            max_tick_rate: 60,
            room_cpu_per_second: Duration::from_millis(300),
            tenant_cpu_per_second: Duration::from_millis(500),
            tenant_request_cpu_per_second: Duration::from_millis(100),
            room_bytes_per_second: 8 << 20,
            tenant_bytes_per_second: 32 << 20,
            tenant_memory_bytes: 1 << 30,
            tenant_sessions: 2000,
            tenant_log_bytes_per_second: 64 << 10,
            tenant_storage_bytes: 1 << 30,
            max_upload_bytes: 64 << 20,
            max_files: 2000,
            max_games: 20,
            max_versions: 10,
            max_mod_versions: 50,
            max_tokens: 100,
        }
    }
}

/// The loop's settings and limits. A client that passes a limit is told the field's name.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ServerConfig {
    /// Makes `dt` the time since the last tick, instead of a constant.
    pub variable_step: bool,
    /// The most game time that one wake-up makes up for. It is never less than one tick.
    pub max_delta: Duration,
    /// How long a new connection may take to say hello.
    pub hello_timeout: Duration,
    /// Messages from one client. It may save up four seconds' worth, as a stalled network does.
    pub max_messages_per_second: usize,
    /// Bytes from one client. A message counts against whichever of the two rates it strains more.
    pub max_bytes_per_second: usize,
    /// What [`Handle::send`](crate::Handle::send) may queue for the next tick.
    pub max_mailbox_bytes: usize,
    /// How long [`Server::shut_down`](crate::Server::shut_down) waits for clients to read the reason.
    pub shutdown_grace: Duration,
    /// With [saves](crate::Server::with_saves): the most that a crash may cost, if the disk keeps up.
    pub save_interval: Duration,
    /// The least time between two saves that the game asks for. A request that comes sooner waits.
    pub save_request_gap: Duration,
    /// The least time between two saves that a write to the store, a letter or a reply waits for.
    pub save_write_gap: Duration,
    /// The answers and letters that wait for a room's next tick.
    pub max_inbox_bytes: usize,
    /// How many saves are kept, besides those that are pinned.
    pub max_saves: usize,
    /// A [recording](crate::Server::with_recording) ends at this size.
    pub max_recording_bytes: usize,
}

impl Default for ServerConfig {
    fn default() -> Self {
        Self {
            variable_step: false,
            max_delta: Duration::from_millis(250),
            hello_timeout: Duration::from_secs(5),
            max_messages_per_second: 250,
            max_bytes_per_second: 256 << 10,
            max_mailbox_bytes: 16 << 20,
            shutdown_grace: Duration::from_secs(2),
            save_interval: Duration::from_secs(10),
            save_request_gap: Duration::from_secs(1),
            save_write_gap: Duration::from_millis(100),
            max_inbox_bytes: 16 << 20,
            max_saves: 5,
            max_recording_bytes: 2 << 30,
        }
    }
}
