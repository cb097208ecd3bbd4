//! The reliable notes that a client hasn't acknowledged, for when it resumes.

use std::collections::VecDeque;

use tickhost_wire::Receipt;

use super::early::EarlyNotes;

#[derive(Default)]
pub(super) struct KeptNotes {
    bundles: VecDeque<Bundle>,
    bytes: usize,
    /// The latest of each sort that had to go.
    dropped: [Option<Carrier>; 2],
}

/// What took some notes to the client, or would have.
#[derive(Clone, Copy)]
pub(super) enum Carrier {
    Frame { tick: u64 },
    Batch { number: u64 },
}

struct Bundle {
    carrier: Carrier,
    count: usize,
    encoded: Box<[u8]>,
}

impl Carrier {
    fn is_in(self, receipt: &Receipt) -> bool {
        match self {
            Self::Frame { tick } => tick <= receipt.frame_tick,
            Self::Batch { number } => receipt.batches.has(number) != Some(false),
        }
    }
}

impl Bundle {
    fn weight(&self) -> usize {
        size_of::<Self>() + self.encoded.len()
    }
}

impl KeptNotes {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn keep(&mut self, carrier: Carrier, count: usize, encoded: &[u8], max_bytes: usize) {
        if count > 0 {
            let bundle = Bundle { carrier, count, encoded: encoded.into() };
            self.bytes += bundle.weight();
            self.bundles.push_back(bundle);
            self.shrink_to(max_bytes);
        }
    }

    pub fn shrink_to(&mut self, max_bytes: usize) {
        while let Some(bundle) = self.bundles.pop_front_if(|_| self.bytes > max_bytes) {
            self.bytes -= bundle.weight();
            self.dropped[usize::from(matches!(bundle.carrier, Carrier::Batch { .. }))] = Some(bundle.carrier);
        }
    }

    pub fn acknowledge(&mut self, receipt: &Receipt) {
        self.bundles.retain(|bundle| !bundle.carrier.is_in(receipt));
        self.bytes = self.bundles.iter().map(Bundle::weight).sum();
        self.dropped = self.dropped.map(|carrier| carrier.filter(|carrier| !carrier.is_in(receipt)));
    }

    /// Gives `next` what the client lacks. Returns whether that is all of it.
    pub fn resume(&mut self, receipt: &Receipt, next: &mut EarlyNotes) -> bool {
        self.acknowledge(receipt);
        let Self { bundles, dropped, .. } = std::mem::take(self);
        for bundle in bundles {
            next.encoded.extend(bundle.encoded);
            next.count += bundle.count;
        }
        dropped.iter().all(Option::is_none)
    }
}
