//! The workloads and their targets.

pub struct Workload {
    pub name: &'static str,
    /// For `examples/swarm`, with spaces between.
    pub settings: &'static str,
    pub clients: usize,
    /// Whether each client sends a command every tick.
    pub input: bool,
    /// Whether Colyseus takes minutes over one run.
    pub heavy: bool,
    /// Upper limits.
    pub targets: &'static [(Measure, f64)],
}

#[derive(Clone, Copy)]
pub enum Measure {
    CpuOverFloor,
    CpuOverColyseus,
    BytesPerUpdate,
    ResidentMib,
    MemoryOverSwarm,
}

pub const SWARM: Workload = Workload {
    name: "swarm",
    settings: "movers=10000 side=2000 radius=150 margin=10",
    clients: 500,
    input: false,
    heavy: false,
    targets: &[
        (Measure::CpuOverFloor, 2.0),
        (Measure::CpuOverColyseus, 1.0 / 15.0),
        (Measure::BytesPerUpdate, 9.5),
        (Measure::ResidentMib, 64.0),
    ],
};

pub const ROOM: Workload = Workload {
    name: "room",
    settings: "movers=200 side=500 radius=0",
    clients: 16,
    targets: &[(Measure::CpuOverFloor, 2.0), (Measure::BytesPerUpdate, 9.5)],
    ..SWARM
};

pub static ALL: [Workload; 6] = [
    ROOM,
    SWARM,
    Workload { name: "swarm-input", input: true, targets: &[(Measure::CpuOverFloor, 2.0)], ..SWARM },
    Workload {
        name: "swarm-step",
        settings: "movers=10000 side=2000 radius=150 margin=10 step=0.01 wander=1",
        targets: &[(Measure::BytesPerUpdate, 4.0)],
        ..SWARM
    },
    Workload {
        name: "horde",
        settings: "movers=100000 side=6325 radius=150 margin=10",
        clients: 5000,
        input: false,
        heavy: true,
        targets: &[(Measure::CpuOverFloor, 2.0), (Measure::MemoryOverSwarm, 10.0)],
    },
    Workload {
        name: "crowd",
        settings: "movers=1000 side=200 radius=150 margin=10 spot=1",
        heavy: true,
        targets: &[(Measure::CpuOverFloor, 3.0)],
        ..SWARM
    },
];
