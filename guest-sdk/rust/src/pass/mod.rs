//! Runs [`Tick`] over a kind at the speed of its columns.
//!
//! A copy of the kind's table stays in guest memory from tick to tick. Two rules keep it true:
//!
//! - Finished rows are saved before any call that could see or change them, so the host is behind only
//!   while nobody looks.
//! - After a row whose `tick` wrote through `World`, the copy catches up before anything else is saved. So
//!   when a save returns the table's version, the copy has every change up to that version.

mod changes;
mod table;

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::ops::Range;

pub use changes::FieldChanges;
use changes::Ledger;
use table::Table;

use crate::world::{Effects, Unsaved};
use crate::{Entity, Id, Random, Result, Tick, World, raw};

/// How many rows run between saves: few enough that they are still in the CPU's cache when saved.
const BATCH_ROWS: usize = 4096;

thread_local! {
    /// By kind id.
    static TABLES: RefCell<Vec<Option<Box<dyn Any>>>> = const { RefCell::new(Vec::new()) };
}

pub fn run_pass<T: Tick>(dt: f32) {
    let result = T::kind_id().and_then(|kind| {
        TABLES.with_borrow_mut(|tables| {
            tables.resize_with(tables.len().max(kind as usize + 1), || None);
            let table = tables[kind as usize].get_or_insert_with(|| Box::new(Table::<T>::new(kind)));
            pass::<T>(table.downcast_mut().expect("a kind has one type"), dt)
        })
    });
    // With part of a table unread, no result could be right. The trap undoes the tick and drops the copy.
    result.unwrap_or_else(|error| panic!("can't read the table of {}: {error}", T::KIND_NAME));
}

fn pass<T: Tick>(table: &mut Table<T>, dt: f32) -> Result<()> {
    table.catch_up(None)?;
    let mut random = World::enter().random().clone();
    let (mut next, end) = (0, table.rows.len());
    while next < end {
        let batch = next..end.min(next + BATCH_ROWS);
        let Table { rows, ids, changes, ledger } = table;
        let Some((row, effects)) = run_rows(rows, ids, changes, ledger, batch.clone(), &mut random, dt)
        else {
            ledger.save(rows, ids, changes);
            next = batch.end;
            continue;
        };
        if effects.wrote {
            table.catch_up(Some(row))?;
        }
        if let Some(position) = table.rows[row].raw_position().filter(|_| effects.teleported) {
            // If the position is refused, saving the row reports it.
            let _ = raw::entities::teleport(table.ids[row], &position);
        }
        next = row + 1;
    }
    table.finish()
}

/// The hot loop. It stops after the first row that leaves something to follow up on.
///
/// It is a function of its own, with each slice a parameter, so that the compiler knows that they don't
/// overlap. Once `tick` is inlined, it then drops the comparisons of the fields that `tick` never writes,
/// and the parts of the `World` that it never uses.
#[inline(never)]
fn run_rows<T: Tick>(
    rows: &mut [T],
    ids: &[u64],
    changes: &mut [FieldChanges],
    ledger: &mut Ledger,
    batch: Range<usize>,
    random: &mut Random,
    dt: f32,
) -> Option<(usize, Effects)> {
    let (rows, ids, changes) = (&mut rows[..batch.end], &ids[..batch.end], &mut changes[..T::FIELDS.len()]);
    for row in batch {
        let current = Id::from_raw(ids[row]);
        if current.is_none() {
            continue;
        }
        let (finished, rest) = rows.split_at_mut(row);
        let effects = rest[0].track(row, changes, |entity, changes| {
            let unsaved = Finished { rows: finished, ids, books: RefCell::new((ledger, changes)) };
            let mut world = World {
                random: random.clone(),
                seeded: Cell::new(true),
                current,
                held: true,
                unsaved: Some(&unsaved),
                effects: Cell::default(),
            };
            entity.tick(&mut world, dt);
            *random = world.random;
            world.effects.get()
        });
        if effects != Effects::default() {
            return Some((row, effects));
        }
    }
    None
}

/// The rows before the current one.
struct Finished<'a, T> {
    rows: &'a [T],
    ids: &'a [u64],
    books: RefCell<(&'a mut Ledger, &'a mut [FieldChanges])>,
}

impl<T: Entity> Unsaved for Finished<'_, T> {
    fn save(&self) {
        let (ledger, changes) = &mut *self.books.borrow_mut();
        ledger.save(self.rows, self.ids, changes);
    }
}
