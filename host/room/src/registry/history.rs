//! Which rows of a table changed when, for a game that keeps a copy between ticks.

use std::collections::VecDeque;
use std::ops::Range;

/// What a copy of a table must read again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Staleness {
    /// The table's version now.
    pub version: u64,
    /// How many rows it has now, deleted ones included.
    pub rows: u32,
    /// Field, first row and row count. They may overlap.
    pub ranges: Vec<[u32; 3]>,
}

impl Staleness {
    /// The field that stands for the ids.
    pub const IDS: u32 = u32::MAX;
}

/// The field that stands for the ids and every field.
pub(crate) const WHOLE_ROWS: u32 = u32::MAX - 1;

pub(crate) struct History {
    version: u64,
    /// Every change after version `horizon`, oldest first.
    recent: VecDeque<Change>,
    horizon: u64,
    /// The version at which each field, the ids and whole rows last changed. Past the horizon this is
    /// all that is known.
    fields: Vec<u64>,
    ids: u64,
    whole_rows: u64,
}

struct Change {
    version: u64,
    field: u32,
    rows: Range<u32>,
}

impl History {
    pub fn new(fields: usize) -> Self {
        Self {
            version: 1,
            recent: VecDeque::new(),
            horizon: 1,
            fields: vec![0; fields],
            ids: 0,
            whole_rows: 1,
        }
    }

    pub fn version(&self) -> u64 {
        self.version
    }

    /// Raises the version by one.
    pub fn record(&mut self, field: u32, rows: Range<usize>, table_rows: usize) {
        self.version += 1;
        *match field {
            WHOLE_ROWS => &mut self.whole_rows,
            Staleness::IDS => &mut self.ids,
            _ => &mut self.fields[field as usize],
        } = self.version;
        if self.recent.len() >= capacity(table_rows) {
            self.horizon = self.recent.pop_front().map_or(self.horizon, |change| change.version);
        }
        self.recent.push_back(Change {
            version: self.version,
            field,
            rows: rows.start as u32..rows.end as u32,
        });
    }

    pub fn shrink_for(&mut self, table_rows: usize) {
        let excess = self.recent.len().saturating_sub(capacity(table_rows));
        self.horizon = self.recent.drain(..excess).next_back().map_or(self.horizon, |change| change.version);
        self.recent.shrink_to_fit();
    }

    pub fn since(&self, since: u64, table_rows: usize) -> Staleness {
        let rows = table_rows as u32;
        let all = (0..self.fields.len() as u32).chain([Staleness::IDS]);
        let mut ranges = Vec::new();
        let mut exact = (self.horizon..=self.version).contains(&since);
        if exact {
            let first = self.recent.partition_point(|change| change.version <= since);
            let mut changes = self.recent.range(first..).peekable();
            while let Some(Change { field, rows: changed, .. }) = changes.next() {
                let mut end = changed.end;
                while let Some(next) = changes.next_if(|next| next.field == *field && next.rows.start == end)
                {
                    end = next.rows.end;
                }
                match end.min(rows).saturating_sub(changed.start) {
                    0 => {}
                    count if *field == WHOLE_ROWS => {
                        ranges.extend(all.clone().map(|f| [f, changed.start, count]))
                    }
                    count => ranges.push([*field, changed.start, count]),
                }
                if ranges.len() > capacity(table_rows) {
                    exact = false;
                    break;
                }
            }
        }
        if !exact {
            let everything = self.whole_rows > since || since > self.version;
            let versions = all.zip(self.fields.iter().chain([&self.ids]));
            let stale = versions.filter(|&(_, &version)| rows > 0 && (everything || version > since));
            ranges = stale.map(|(field, _)| [field, 0, rows]).collect();
        }
        Staleness { version: self.version, rows, ranges }
    }
}

/// Past this many ranges, reading whole columns is cheaper.
fn capacity(table_rows: usize) -> usize {
    2048 + table_rows / 8
}
