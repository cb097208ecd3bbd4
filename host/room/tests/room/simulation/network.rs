//! One direction of a connection that loses, repeats and reorders messages.

use tickhost_schema::Lane;

use super::dice::Dice;

const MAX_DELAY_TICKS: usize = 6;

#[derive(Clone, Copy)]
pub struct Faults {
    pub loss_percent: usize,
    pub lies: bool,
}

/// Messages, each with its lane and the tick in which it arrives.
#[derive(Default)]
pub struct Pipe(Vec<(u64, Lane, Vec<u8>)>);

impl Pipe {
    /// A reliable message that is lost comes late.
    pub fn send(&mut self, tick: u64, lane: Lane, message: Vec<u8>, faults: Option<Faults>, dice: &mut Dice) {
        let Some(Faults { loss_percent, .. }) = faults else { return self.0.push((tick, lane, message)) };
        for _ in 0..1 + usize::from(lane != Lane::Ordered && dice.one_in(10)) {
            let is_lost = dice.below(100) < loss_percent;
            let delay = if is_lost || dice.one_in(8) { dice.below(MAX_DELAY_TICKS + 1) } else { 1 };
            if !(is_lost && lane == Lane::Unreliable) {
                self.0.push((tick + delay as u64, lane, message.clone()));
            }
        }
    }

    /// Ordered messages wait for one another, and the others overtake them.
    pub fn receive(&mut self, tick: u64) -> Vec<(Lane, Vec<u8>)> {
        let mut is_blocked = false;
        let has_arrived = |&mut (due, lane, _): &mut (u64, Lane, Vec<u8>)| {
            is_blocked |= lane == Lane::Ordered && due > tick;
            due <= tick && !(lane == Lane::Ordered && is_blocked)
        };
        self.0.extract_if(.., has_arrived).map(|(_, lane, message)| (lane, message)).collect()
    }
}
