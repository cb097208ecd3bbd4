//! Which kinds the bytes of a frame are spent on.

use super::{FrameBuffers, Scene, SessionView};
use crate::registry::Handle;

pub(super) fn tally(kind_bytes: &mut Option<Vec<u64>>, scene: &Scene<'_>, handle: Handle, bytes: usize) {
    if let Some(totals) = kind_bytes
        && let Some(total) =
            scene.registry.kind_of_handle(handle).and_then(|it| totals.get_mut(it.0 as usize))
    {
        *total += bytes as u64;
    }
}

impl SessionView {
    /// Counts the change records and states that are about to go.
    #[cold]
    pub(super) fn tally_changes(&self, scene: &Scene<'_>, out: &mut FrameBuffers) {
        let (stage, mut totals) = (scene.stage, out.kind_bytes.take());
        let handle = |slot: u32| self.slots.list()[slot as usize].handle();
        for handle in out.changed_slots().map(handle) {
            tally(&mut totals, scene, handle, stage.record(&stage.seen[handle as usize]).len());
        }
        for handle in out.owner_changed.iter().copied().map(handle) {
            tally(&mut totals, scene, handle, stage.extras.get(&handle).map_or(0, |it| it.for_owner.len()));
        }
        out.states.sizes().for_each(|(slot, bytes)| tally(&mut totals, scene, handle(slot), bytes));
        out.kind_bytes = totals;
    }
}
