//! What a client may lack of the entities that it holds, when it can't just be sent every change.
//!
//! Only which fields is noted, never their values, so what is sent again is always current. A field goes with each of
//! its entity's states until one of those is acknowledged. So any one state makes the entity whole.

use std::collections::VecDeque;

use tickhost_wire::Receipt;

const MAX_FLIGHTS: usize = 512;
/// How long a datagram may go unacknowledged before any has been, and at most.
const PATIENCE_SECONDS: f64 = 0.5;

/// A bit for each field of a state record.
pub(super) type Fields = u64;

#[derive(Default)]
pub(super) struct Ledger {
    /// By slot.
    debts: Vec<Debt>,
    /// The slots that are due, and perhaps some that no longer are.
    owing: Vec<u32>,
    /// By rising sequence number.
    flights: VecDeque<Flight>,
    sequence: u64,
    acknowledged_frame: u64,
    round_trip_ticks: Option<f64>,
}

#[derive(Clone, Copy, Default)]
struct Debt {
    /// The tick since which it has waited for a state, if it does.
    due_since: Option<u64>,
    /// Changed since its last state.
    unsent: Fields,
    /// Sent in every state from the `checkpoint` on, and unchanged since, unless they are in the others too.
    old: Fields,
    /// First sent after that.
    recent: Fields,
    checkpoint: u64,
    /// The datagram with its last state, or 0 once that has arrived.
    last: u64,
    /// The tick of the frame with its full state.
    full_at: u64,
}

struct Flight {
    sequence: u64,
    tick: u64,
    slots: Box<[u32]>,
    /// Its receipt is late, so its slots were made due again.
    given_up: bool,
}

impl Ledger {
    pub fn sequence(&self) -> u64 {
        self.sequence
    }

    pub fn bytes(&self) -> usize {
        let flights = self.flights.iter().map(|flight| size_of::<Flight>() + size_of_val(&*flight.slots));
        size_of_val(self.debts.as_slice()) + flights.sum::<usize>()
    }

    pub fn owes_nothing(&self) -> bool {
        self.owing.is_empty()
    }

    pub fn is_unused(&self) -> bool {
        self.debts.is_empty()
    }

    /// The client has all that was sent once it has every datagram from this one on.
    pub fn first_needed(&self) -> u64 {
        self.flights
            .iter()
            .find(|flight| !flight.given_up)
            .map_or(self.sequence + 1, |flight| flight.sequence)
    }

    pub fn owe(&mut self, slot: u32, fields: Fields, tick: u64) {
        let debt = self.debt(slot);
        debt.unsent |= fields;
        if debt.due_since.is_none() {
            debt.due_since = Some(tick);
            self.owing.push(slot);
        }
    }

    /// The slot is empty now, or gets its full state in this tick's frame.
    pub fn wipe(&mut self, slot: u32, tick: u64) {
        *self.debt(slot) = Debt { checkpoint: self.sequence + 1, full_at: tick, ..Debt::default() };
    }

    /// Drops the slots that are no longer due, and those that don't `count`.
    pub fn tidy(&mut self, counts: impl Fn(u32) -> bool) {
        self.owing.retain(|&slot| {
            let due_since = &mut self.debts[slot as usize].due_since;
            *due_since = due_since.filter(|_| counts(slot));
            due_since.is_some()
        });
    }

    /// Each slot that is due, with the tick since which it is.
    pub fn due(&self) -> impl ExactSizeIterator<Item = (u32, u64)> {
        self.owing.iter().map(|&slot| (slot, self.debts[slot as usize].due_since.unwrap_or_default()))
    }

    /// What its next state must have.
    pub fn fields(&self, slot: u32) -> Fields {
        let Debt { unsent, old, recent, .. } = self.debts[slot as usize];
        unsent | old | recent
    }

    /// The frame that a state for the slot must wait for, or 0 if that is known to have arrived.
    pub fn needs_frame(&self, slot: u32) -> u64 {
        Some(self.debts[slot as usize].full_at).filter(|&tick| tick > self.acknowledged_frame).unwrap_or(0)
    }

    /// Returns the sequence number of a datagram with the states of these slots.
    pub fn launch(&mut self, slots: &[u32], tick: u64) -> u64 {
        self.sequence += 1;
        for &slot in slots {
            let debt = &mut self.debts[slot as usize];
            if debt.last == 0 {
                (debt.old, debt.checkpoint) = (debt.unsent, self.sequence);
            } else {
                debt.recent |= debt.unsent;
            }
            (debt.due_since, debt.unsent, debt.last) = (None, 0, self.sequence);
        }
        self.flights.push_back(Flight {
            sequence: self.sequence,
            tick,
            slots: slots.into(),
            given_up: false,
        });
        self.sequence
    }

    pub fn acknowledge(&mut self, receipt: &Receipt, tick: u64) {
        self.acknowledged_frame = self.acknowledged_frame.max(receipt.frame_tick);
        let has = |flight: &Flight| receipt.datagrams.has(flight.sequence) == Some(true);
        let Some(latest) = self.flights.iter().rev().find(|flight| has(flight)).map(|flight| flight.tick)
        else {
            return;
        };
        let sample = tick.saturating_sub(latest) as f64;
        self.round_trip_ticks =
            Some(self.round_trip_ticks.map_or(sample, |mean| mean + (sample - mean) / 4.0));
        let mut flights = std::mem::take(&mut self.flights);
        flights.retain_mut(|flight| {
            if has(flight) {
                flight.slots.iter().for_each(|&slot| self.debts[slot as usize].arrive(flight.sequence));
            } else if flight.tick < latest {
                self.give_up(flight);
            }
            !has(flight) && flight.tick >= latest
        });
        self.flights = flights;
    }

    /// Gives up on the datagrams whose receipts are late. One may still come, however long a round trip takes.
    pub fn time_out(&mut self, tick: u64, seconds_per_tick: f64) {
        let most = PATIENCE_SECONDS / seconds_per_tick;
        let patience = self.round_trip_ticks.map_or(most, |mean| (1.5 * mean).min(most)) as u64 + 2;
        let mut flights = std::mem::take(&mut self.flights);
        let excess = flights.len().saturating_sub(MAX_FLIGHTS);
        flights.drain(..excess).for_each(|mut flight| self.give_up(&mut flight));
        flights
            .iter_mut()
            .take_while(|flight| flight.tick + patience <= tick)
            .for_each(|it| self.give_up(it));
        self.flights = flights;
    }

    fn give_up(&mut self, flight: &mut Flight) {
        if !std::mem::replace(&mut flight.given_up, true) {
            for &slot in &flight.slots {
                if self.debts[slot as usize].last == flight.sequence {
                    self.owe(slot, 0, flight.tick);
                }
            }
        }
    }

    fn debt(&mut self, slot: u32) -> &mut Debt {
        if self.debts.len() <= slot as usize {
            self.debts.resize(slot as usize + 1, Debt::default());
        }
        &mut self.debts[slot as usize]
    }
}

impl Debt {
    fn arrive(&mut self, sequence: u64) {
        if sequence == self.last {
            (self.old, self.recent, self.last) = (0, 0, 0);
        } else if sequence >= self.checkpoint && self.last != 0 {
            (self.old, self.recent, self.checkpoint) = (self.recent, 0, self.last);
        }
    }
}
