//! What a run observed, in a form that two runs can be compared by.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt::Debug;
use std::hash::{DefaultHasher, Hash, Hasher};

use tickhost_guest::prelude::*;

#[derive(Data, Default)]
pub struct Trace {
    /// Per tick, a hash of each topic's observations in their order.
    ticks: Vec<BTreeMap<String, u64>>,
    /// How often each topic came up, to show that a run did something.
    counts: BTreeMap<String, u32>,
}

thread_local! {
    // Not world data, since the calls to write that would be part of what is under test.
    static TOPICS: RefCell<BTreeMap<&'static str, (DefaultHasher, u32)>> = RefCell::default();
}

pub fn observe(topic: &'static str, what: impl Debug) {
    TOPICS.with_borrow_mut(|topics| {
        let (hasher, count) = topics.entry(topic).or_default();
        format!("{what:?}").hash(hasher);
        *count += 1;
    });
}

pub fn end_tick(world: &mut World) -> Result<()> {
    let topics = TOPICS.take();
    world.update_data(|trace: &mut Trace| {
        trace
            .ticks
            .push(topics.iter().map(|(&topic, (hasher, _))| (topic.into(), hasher.finish())).collect());
        for (topic, (_, count)) in topics {
            *trace.counts.entry(topic.into()).or_default() += count;
        }
    })
}
