//! Saved worlds. One piece is an export. More are a save's document and columns, which get a right checksum.

use tickhost_room::{Room, Snapshot};
use tickhost_schema::{Reader, put_bytes};
use tickhost_wire::Hello;
use xxhash_rust::xxh3::xxh3_64;

use crate::game::{Rig, Sandpit, config};
use crate::pieces;

const MAGIC: &[u8] = b"TICKSAVE";
const VERSION: u8 = 1;

pub fn run(input: &[u8]) -> bool {
    let read = match pieces::split(input)[..] {
        [document, columns, ..] => Snapshot::from_bytes(&save(document, columns)),
        _ => Snapshot::from_bytes(input).or_else(|_| Snapshot::from_json(input)),
    };
    let Ok(snapshot) = read else { return false };
    let bytes = reread(&snapshot);
    assert!(Snapshot::from_json(&export(&snapshot)).unwrap().to_bytes() == bytes, "an export differs");

    for game in [Sandpit::with_schema(snapshot.schema().clone()), Sandpit::version(1)] {
        let Ok(room) = Room::restore(game, config(), snapshot.clone(), true) else { continue };
        let mut rig = Rig::new(room);
        rig.connect(Hello::new("Ada"));
        rig.tick(Vec::new());
    }
    true
}

/// Returns the save, which must read back as the same world.
pub fn reread(snapshot: &Snapshot) -> Vec<u8> {
    let bytes = snapshot.to_bytes();
    assert!(Snapshot::from_bytes(&bytes).unwrap().to_bytes() == bytes, "a save differs once it is read");
    bytes
}

fn export(snapshot: &Snapshot) -> Vec<u8> {
    serde_json::to_vec(&snapshot.to_json()).unwrap()
}

fn save(document: &[u8], columns: &[u8]) -> Vec<u8> {
    let mut content = vec![VERSION];
    put_bytes(&mut content, document);
    content.extend_from_slice(columns);
    [MAGIC, &xxh3_64(&content).to_le_bytes(), &content].concat()
}

pub fn seeds() -> Vec<Vec<u8>> {
    let mut young = Rig::fresh(config());
    young.connect(Hello::new("Ada"));
    let forms = [young, Rig::fresh(config()).play()].into_iter().flat_map(|rig| {
        let snapshot = rig.room.snapshot();
        let bytes = snapshot.to_bytes();
        let mut reader = Reader::new(&bytes[MAGIC.len() + size_of::<u64>() + size_of_val(&VERSION)..]);
        [export(&snapshot), pieces::join(&[reader.bytes().unwrap().into(), reader.rest().into()])]
    });
    forms.collect()
}
