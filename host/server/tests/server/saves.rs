//! When saves are made, and what a slow or broken store does to the game.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use tempfile::TempDir;
use tickhost::{Edit, NewSave, NextIds, SaveInfo, Saves, SqliteStore, Store, StoreError};

use crate::support::{DT, Rig};

/// A real store, whose writes a test can hold up or fail.
pub struct Disk {
    inner: SqliteStore,
    pub gate: Mutex<()>,
    pub full: AtomicBool,
    _folder: TempDir,
}

impl Disk {
    pub fn new() -> Arc<Self> {
        let folder = TempDir::new().unwrap();
        let inner = SqliteStore::open(&folder).unwrap();
        Arc::new(Self { inner, gate: Mutex::new(()), full: false.into(), _folder: folder })
    }
}

impl Store for Disk {
    fn list(&self, room: &str) -> Result<Vec<SaveInfo>, StoreError> {
        self.inner.list(room)
    }

    fn read(&self, room: &str, number: u64) -> Result<Vec<u8>, StoreError> {
        self.inner.read(room, number)
    }

    fn write(&self, room: &str, save: &NewSave<'_>, keep: usize) -> Result<u64, StoreError> {
        drop(self.gate.lock());
        if self.full.load(Ordering::SeqCst) {
            return Err(StoreError::Other("the disk is full".into()));
        }
        self.inner.write(room, save, keep)
    }

    fn pin(&self, room: &str, number: u64) -> Result<(), StoreError> {
        self.inner.pin(room, number)
    }

    fn delete(&self, room: &str, number: u64) -> Result<(), StoreError> {
        self.inner.delete(room, number)
    }

    fn used_ids(&self, room: &str) -> Result<NextIds, StoreError> {
        self.inner.used_ids(room)
    }

    fn record(&self, key: &str) -> Result<Option<Vec<u8>>, StoreError> {
        self.inner.record(key)
    }

    fn records(&self, prefix: &str) -> Result<Vec<(String, Vec<u8>)>, StoreError> {
        self.inner.records(prefix)
    }

    fn page(&self, prefix: &str, after: &str, limit: usize) -> Result<Vec<(String, Vec<u8>)>, StoreError> {
        self.inner.page(prefix, after, limit)
    }

    fn apply(&self, edits: &[Edit]) -> Result<(), StoreError> {
        self.inner.apply(edits)
    }
}

/// It saves every 20 ticks at the latest.
fn saving_rig() -> (Rig, Arc<Disk>, Saves) {
    let disk = Disk::new();
    let saves = Saves::new(disk.clone(), "room'); --");
    let mut rig = Rig::new(|config| (config.save_interval, config.max_saves) = (20 * DT, 3));
    rig.server = rig.server.with_saves(saves.clone());
    (rig, disk, saves)
}

/// Runs the ticks in which the next save must begin, and waits for it to end.
fn next_save(rig: &mut Rig, disk: &Disk) {
    let handle = rig.server.handle();
    let (attempts, gate) = (|| handle.stats().saves + handle.stats().failed_saves, disk.gate.lock());
    let before = attempts();
    rig.ticks(19);
    drop(gate);
    while attempts() == before {
        std::thread::yield_now();
    }
}

#[test]
fn a_save_begins_within_the_interval_and_no_tick_waits_for_it() {
    let (mut rig, disk, saves) = saving_rig();
    next_save(&mut rig, &disk);
    let ticks: Vec<_> = saves.list().unwrap().iter().map(|save| save.tick).collect();
    assert!(matches!(ticks[..], [9..=17, 0]), "{ticks:?}");
}

#[test]
fn a_failed_save_is_counted_and_the_last_one_is_exact() {
    let (mut rig, disk, saves) = saving_rig();
    let (_peer, handle) = (rig.join(), rig.server.handle());
    disk.full.store(true, Ordering::SeqCst);
    next_save(&mut rig, &disk);
    assert!(handle.stats().last_save_failed);
    let after_a_crash = saves.open(None).unwrap().unwrap();
    assert_eq!((after_a_crash.tick(), after_a_crash.next_ids().entity), (0, 1_000_000_002));

    disk.full.store(false, Ordering::SeqCst);
    let room = rig.server.shut_down("bye");
    let last = saves.open(None).unwrap().unwrap();
    assert_eq!((last.tick(), last.next_ids()), (room.world().tick(), NextIds { entity: 2, session: 2 }));
    assert_eq!((handle.stats().failed_saves, handle.stats().last_save_failed), (1, false));
    assert_eq!(Saves::new(disk, "another room").list().unwrap(), []);
}
