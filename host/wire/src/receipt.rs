//! Which numbered things have arrived.

use std::collections::BTreeSet;

use tickhost_schema::{DecodeError, Reader, put_bytes, put_varint};

/// What a client has of all that the server sent it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Receipt {
    /// Frames come in order, so this stands for all up to it.
    pub frame_tick: u64,
    pub batches: Window,
    pub datagrams: Window,
}

/// The highest number so far, and which of the 256 below it are missing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Window {
    highest: u64,
    /// Bit `i` is for the number that is `i + 1` lower.
    missing: [u128; 2],
}

/// A set of numbers that come nearly in order, from 1.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Handled {
    floor: u64,
    above: BTreeSet<u64>,
}

impl Receipt {
    /// The whole message, ready to send.
    pub fn ack(&self) -> Vec<u8> {
        let mut out = vec![crate::from_client::ACK];
        self.put(&mut out);
        out
    }

    pub(crate) fn put(&self, out: &mut Vec<u8>) {
        put_varint(out, self.frame_tick);
        for window in [&self.batches, &self.datagrams] {
            let bytes = window.missing.map(u128::to_le_bytes);
            let bytes = bytes.as_flattened();
            put_varint(out, window.highest);
            put_bytes(out, &bytes[..bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)]);
        }
    }

    pub(crate) fn read(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        let frame_tick = reader.varint()?;
        let mut window = || {
            let (highest, given, mut bytes) = (reader.varint()?, reader.bytes()?, [[0; 16]; 2]);
            let place = bytes.as_flattened_mut().get_mut(..given.len());
            place.ok_or_else(|| DecodeError::new("a window has more than 32 bytes"))?.copy_from_slice(given);
            Ok::<_, DecodeError>(Window { highest, missing: bytes.map(u128::from_le_bytes) })
        };
        Ok(Self { frame_tick, batches: window()?, datagrams: window()? })
    }
}

impl Window {
    const SPAN: u64 = 256;

    /// With every number up to this one.
    pub fn up_to(highest: u64) -> Self {
        Self { highest, missing: [0; 2] }
    }

    pub fn highest(&self) -> u64 {
        self.highest
    }

    /// None if the number is too far back to tell.
    pub fn has(&self, number: u64) -> Option<bool> {
        match self.highest.checked_sub(number) {
            None => Some(false),
            Some(0) => Some(true),
            Some(back @ ..=Self::SPAN) => {
                Some(self.missing[(back - 1) as usize / 128] >> ((back - 1) % 128) & 1 == 0)
            }
            Some(_) => None,
        }
    }

    pub fn insert(&mut self, number: u64) {
        // A shift of more than the span leaves the same as one of just over it.
        for step in 0..number.saturating_sub(self.highest).min(Self::SPAN + 1) {
            let [low, high] = self.missing;
            self.missing = [low << 1 | u128::from(step > 0), high << 1 | low >> 127];
        }
        self.highest = self.highest.max(number);
        if let back @ 1..=Self::SPAN = self.highest - number {
            self.missing[(back - 1) as usize / 128] &= !(1 << ((back - 1) % 128));
        }
    }
}

impl Handled {
    /// How many numbers may be ahead of one that is missing.
    pub const MAX_AHEAD: usize = 1024;

    pub fn new(floor: u64, above: impl IntoIterator<Item = u64>) -> Self {
        let mut set = Self { floor: 0, above: above.into_iter().take(Self::MAX_AHEAD).collect() };
        set.skip_to(floor);
        set
    }

    /// It has every number up to this one.
    pub fn floor(&self) -> u64 {
        self.floor
    }

    pub fn above(&self) -> impl ExactSizeIterator<Item = u64> {
        self.above.iter().copied()
    }

    pub fn contains(&self, number: u64) -> bool {
        number <= self.floor || self.above.contains(&number)
    }

    /// Returns false, and does nothing, if too many are ahead.
    pub fn insert(&mut self, number: u64) -> bool {
        if self.floor.checked_add(1) == Some(number) {
            self.skip_to(number);
        } else if self.above.len() >= Self::MAX_AHEAD {
            return self.contains(number);
        } else if number > self.floor {
            self.above.insert(number);
        }
        true
    }

    /// Undoes the last [`Handled::insert`], which was of a new number, and came when this was the floor.
    pub fn take_back(&mut self, floor: u64, number: u64) {
        self.above.extend((floor..self.floor).map(|below| below + 1));
        self.above.remove(&number);
        self.floor = floor;
    }

    /// Adds every number up to this one.
    pub fn skip_to(&mut self, floor: u64) {
        self.floor = self.floor.max(floor);
        while let Some(&next) = self.above.first().filter(|&&next| next <= self.floor.saturating_add(1)) {
            self.above.pop_first();
            self.floor = self.floor.max(next);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_window_agrees_with_a_set_as_far_back_as_it_reaches() {
        let (mut receipt, mut set) = (Receipt::default(), BTreeSet::from([0]));
        for number in [3, 1, 3, 130, 2, 129, 259, 5, 600, 344, 343, 601] {
            receipt.datagrams.insert(number);
            set.insert(number);
            let window = Receipt::read(&mut Reader::new(&receipt.ack()[1..])).unwrap().datagrams;
            for asked in 0..700 {
                let expected = (asked + 256 >= window.highest()).then(|| set.contains(&asked));
                assert_eq!(window.has(asked), expected, "{asked} after {number}");
            }
        }
    }

    #[test]
    fn handled_numbers_close_up_and_are_bounded() {
        let mut set = Handled::default();
        assert!([2, 4, 1].into_iter().all(|number| set.insert(number)));
        assert_eq!((set.floor(), set.contains(3), set.contains(4)), (2, false, true));
        assert_eq!((5..2000).find(|&number| !set.insert(number)), Some(1028));
        assert!(set.insert(3));
        assert_eq!(set, Handled::new(1027, []));
        set.take_back(2, 3);
        assert_eq!(set, Handled::new(2, 4..1028));
    }
}
