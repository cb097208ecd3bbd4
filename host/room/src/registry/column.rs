//! One field of every entity of a kind, as it is now and as it was at the last commit.
//!
//! The second copy is this field's part of the undo journal: a rollback copies it back, and a commit
//! compares with it. Both look only at the pages that were written.

use std::ops::Range;

use tickhost_schema::Value;

use super::format::{Blob, Cell, Format, Lane};

/// A page's changed rows fit in a `u64`.
pub(crate) const PAGE_ROWS: usize = 64;

#[derive(Clone)]
pub(crate) struct Column {
    pub format: Format,
    /// One of these two has the width 0, and stays empty.
    pub words: Copies<u32>,
    pub blobs: Copies<Blob>,
    /// Per page: whether it was written since the last commit.
    pub written: Vec<bool>,
}

/// `width` items per row. `before` lacks the rows that were added since the last commit.
#[derive(Clone)]
pub(crate) struct Copies<T> {
    width: usize,
    pub now: Vec<T>,
    before: Vec<T>,
}

impl Column {
    pub fn new(format: Format) -> Self {
        let (words, blobs) = (Copies::new(format.width), Copies::new((format.lane == Lane::Blob).into()));
        Self { format, words, blobs, written: Vec::new() }
    }

    /// The present values alone, as if they were all new.
    pub fn copy(&self) -> Self {
        let mut copy = Self::new(self.format.clone());
        (copy.words.now, copy.blobs.now) = (self.words.now.clone(), self.blobs.now.clone());
        copy
    }

    pub fn push(&mut self, cell: &Cell) {
        match cell {
            Cell::Words(words) => self.words.now.extend_from_slice(&words[..self.format.width]),
            Cell::Blob(blob) => self.blobs.now.push(blob.clone()),
        }
    }

    pub fn truncate(&mut self, rows: usize) {
        self.words.now.truncate(rows * self.words.width);
        self.blobs.now.truncate(rows * self.blobs.width);
    }

    pub fn shrink_to(&mut self, rows: usize) {
        self.words.shrink_to(rows);
        self.blobs.shrink_to(rows);
        self.written.shrink_to_fit();
    }

    pub fn cell(&self, row: usize) -> Cell {
        self.blobs.now.get(row).cloned().map(Cell::Blob).unwrap_or_else(|| {
            let mut words = [0; 4];
            words[..self.format.width].copy_from_slice(self.words.row(row));
            Cell::Words(words)
        })
    }

    pub fn holds(&self, row: usize, cell: &Cell) -> bool {
        match cell {
            Cell::Words(words) => self.words.row(row) == &words[..self.format.width],
            Cell::Blob(blob) => self.blobs.now[row] == *blob,
        }
    }

    pub fn set(&mut self, row: usize, cell: Cell) {
        match cell {
            Cell::Words(words) => {
                self.words.rows_mut(row..row + 1).copy_from_slice(&words[..self.format.width])
            }
            Cell::Blob(blob) => self.blobs.now[row] = blob,
        }
    }

    pub fn blob_len(&self, row: usize) -> usize {
        self.blobs.now.get(row).map_or(0, |blob| blob.len())
    }

    pub fn value(&self, row: usize) -> Value {
        match self.blobs.now.get(row) {
            Some(blob) => self.format.ty.shallow(blob),
            None => self.format.value(self.words.row(row)),
        }
    }

    /// Appends a row's exact encoding.
    #[inline]
    pub fn put(&self, row: usize, out: &mut Vec<u8>) {
        match self.blobs.now.get(row) {
            Some(blob) => out.extend_from_slice(blob),
            None => self.format.put(self.words.row(row), out),
        }
    }

    /// A bit for each of `rows`, at most a page, that differs from the last commit.
    pub fn differences(&self, rows: Range<usize>) -> u64 {
        match self.format.width {
            0 => differences::<_, 1>(&self.blobs, rows),
            1 => differences::<_, 1>(&self.words, rows),
            2 => differences::<_, 2>(&self.words, rows),
            3 => differences::<_, 3>(&self.words, rows),
            _ => differences::<_, 4>(&self.words, rows),
        }
    }

    /// Makes `rows` the committed state.
    pub fn keep(&mut self, rows: Range<usize>) {
        self.words.keep(rows.clone());
        self.blobs.keep(rows);
    }

    /// Returns `rows` to the committed state.
    pub fn restore(&mut self, rows: Range<usize>) {
        self.words.restore(rows.clone());
        self.blobs.restore(rows);
    }

    /// Makes the new rows part of the committed state.
    pub fn keep_new_rows(&mut self) {
        self.words.before.extend_from_slice(&self.words.now[self.words.before.len()..]);
        self.blobs.before.extend_from_slice(&self.blobs.now[self.blobs.before.len()..]);
    }

    /// Moves the last row into `row`. Everything must be committed.
    pub fn swap_remove(&mut self, row: usize) {
        self.words.swap_remove(row);
        self.blobs.swap_remove(row);
    }
}

impl<T: Clone> Copies<T> {
    fn new(width: usize) -> Self {
        Self { width, now: Vec::new(), before: Vec::new() }
    }

    #[inline]
    fn items(&self, rows: Range<usize>) -> Range<usize> {
        rows.start * self.width..rows.end * self.width
    }

    #[inline]
    pub fn row(&self, row: usize) -> &[T] {
        self.rows(row..row + 1)
    }

    #[inline]
    pub fn row_before(&self, row: usize) -> &[T] {
        &self.before[self.items(row..row + 1)]
    }

    #[inline]
    pub fn rows(&self, rows: Range<usize>) -> &[T] {
        &self.now[self.items(rows)]
    }

    #[inline]
    pub fn rows_mut(&mut self, rows: Range<usize>) -> &mut [T] {
        let items = self.items(rows);
        &mut self.now[items]
    }

    fn shrink_to(&mut self, rows: usize) {
        self.now.shrink_to(rows * self.width);
        self.before.shrink_to(rows * self.width);
    }

    fn keep(&mut self, rows: Range<usize>) {
        let items = self.items(rows);
        self.before[items.clone()].clone_from_slice(&self.now[items]);
    }

    fn restore(&mut self, rows: Range<usize>) {
        let items = self.items(rows);
        self.now[items.clone()].clone_from_slice(&self.before[items]);
    }

    fn swap_remove(&mut self, row: usize) {
        for item in self.items(row..row + 1).rev() {
            self.now.swap_remove(item);
            self.before.swap_remove(item);
        }
    }
}

fn differences<T: Clone + PartialEq, const WIDTH: usize>(copies: &Copies<T>, rows: Range<usize>) -> u64 {
    let items = copies.items(rows);
    let (now, before) = (&copies.now[items.clone()], &copies.before[items]);
    if now == before {
        return 0;
    }
    let pairs = now.as_chunks::<WIDTH>().0.iter().zip(before.as_chunks::<WIDTH>().0);
    pairs.rev().fold(0, |mask, (now, before)| mask << 1 | u64::from(now != before))
}
