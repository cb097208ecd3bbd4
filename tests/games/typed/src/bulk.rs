//! What a pass sends to the host: how much, how little, and what the host refuses.

use std::cell::Cell;
use std::collections::BTreeMap;

use tickhost_guest::prelude::*;
use tickhost_guest::raw::{columns, names};

use crate::{Config, code, note};

const LONG_LABEL: usize = 64 << 10;

#[derive(Entity, Default)]
#[entity(tick)]
pub struct Crate {
    #[field(position)]
    pub at: Vec2,
    age: u32,
    #[field(sync = never)]
    label: String,
}

impl Tick for Crate {
    fn tick(&mut self, world: &mut World, _dt: f32) {
        self.at.x += 1.0;
        self.age += 1;
        match (world.settings::<Config>().scene.as_str(), world.current().to_raw(), self.age) {
            ("large", ..) => self.label = self.age.to_string().repeat(LONG_LABEL),
            ("refused", 2 | 4, 2) => self.at.y = f32::NAN,
            ("sparse", 3 | 5, 2) => self.label.make_ascii_uppercase(),
            _ => {}
        }
    }
}

pub fn start(world: &mut World) -> Result<()> {
    let Config { scene, crates } = world.settings();
    let length = |index: u32| if scene == "large" { LONG_LABEL } else { index as usize * 5 };
    let batch = || (0..*crates).map(|index| Crate { label: "a".repeat(length(index)), ..default() });
    world.create_many(batch().collect())?;
    if scene == "large" {
        let labels = vec!["b".repeat(LONG_LABEL); *crates as usize];
        world.set_column(Crate::LABEL, 0, &labels)?;
        note(world, "column", world.column(Crate::LABEL)? == labels)?;
        let refused = world.create_many(batch().chain([Crate { at: Vec2::NAN, ..default() }]).collect());
        note(world, "a bad batch leaves", (code(refused), world.count::<Crate>()?))?;
    }
    Ok(())
}

thread_local! {
    static VERSION: Cell<u64> = const { Cell::new(0) };
}

pub fn remember_version(world: &World) -> Result<()> {
    if world.settings::<Config>().crates > 0 {
        VERSION.set(columns::stale(names::kind(Crate::KIND_NAME)?, VERSION.get())?.version);
    }
    Ok(())
}

/// The host's own record says which rows the pass wrote, changed or not.
pub fn note_writes(world: &mut World) -> Result<()> {
    match world.settings::<Config>().scene.as_str() {
        "sparse" => {
            let mut rows = BTreeMap::<_, u32>::new();
            let stale = columns::stale(names::kind(Crate::KIND_NAME)?, VERSION.get())?;
            for &[field, _, count] in stale.ranges.as_chunks().0 {
                *rows.entry(["at", "age", "label"][field as usize]).or_default() += count;
            }
            note(world, "rows written", rows)
        }
        "refused" => note(world, "x", world.column(Crate::AT)?.iter().map(|at| at.x).collect::<Vec<_>>()),
        "large" => {
            let expected = world.tick().to_string().repeat(LONG_LABEL);
            let labels = world.column(Crate::LABEL)?;
            note(world, "labels stored", labels.iter().filter(|label| **label == expected).count())?;
            // A dump of them all would be large.
            world.set_column(Crate::LABEL, 0, &vec![String::new(); labels.len()])
        }
        _ => Ok(()),
    }
}
