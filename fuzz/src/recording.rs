//! Recordings. The input is records, each its type and its body, which get right lengths and checksums.

use std::io::Cursor;

use tickhost_room::{Loader, Progress, Replay, Room};
use tickhost_schema::Reader;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::game::{Rig, Sandpit, config};
use crate::pieces;

const HEADER: &[u8] = b"TICKREC\x01";
const MAX_RECORDS: usize = 48;

pub fn run(input: &[u8]) -> bool {
    let loader: Loader = Box::new(|code| match code {
        &[index @ (0 | 1)] => Ok(Sandpit::version(index)),
        _ => Err("there is no such game".into()),
    });
    let Ok(mut replay) = Replay::open(Box::new(Cursor::new(file(input))), loader, config()) else {
        return false;
    };
    if input.len().is_multiple_of(2) {
        _ = replay.compare_with(|| Sandpit::version(1));
    }
    // It goes on after a difference, since almost any change to a tick makes one.
    loop {
        match replay.step() {
            Ok(Progress::Ended { .. }) => return true,
            Ok(_) => {}
            Err(_) => return false,
        }
    }
}

/// A record of type 0 goes in as it is, to try the framing too.
fn file(input: &[u8]) -> Vec<u8> {
    let mut file = HEADER.to_vec();
    for (&tag, body) in pieces::split(input).into_iter().take(MAX_RECORDS).filter_map(<[u8]>::split_first) {
        if tag == 0 {
            file.extend_from_slice(body);
            continue;
        }
        let head = [&[tag][..], &(body.len() as u64).to_le_bytes()].concat();
        let (head_check, check) = (xxh3_64(&head), xxh3_64_with_seed(body, tag.into()));
        file.extend([&head, &head_check.to_le_bytes()[..3], body, &check.to_le_bytes()].concat());
    }
    file
}

/// The reverse of [`file`].
fn records(recording: &[u8]) -> Vec<u8> {
    let (mut reader, mut records) = (Reader::new(&recording[HEADER.len()..]), Vec::new());
    while let Ok([tag, len @ .., _, _, _]) = reader.array::<12>() {
        records.push([&[tag], reader.take(u64::from_le_bytes(len) as usize).unwrap()].concat());
        reader.take(size_of::<u64>()).unwrap();
    }
    let input = pieces::join(&records);
    assert!(file(&input) == recording, "the format of a recording has changed");
    input
}

pub fn seeds() -> Vec<Vec<u8>> {
    let mut recorded = config();
    recorded.record = true;
    let saved = Rig::fresh(config()).room.snapshot();
    let restored = Room::restore(Sandpit::version(0), recorded.clone(), saved, false).unwrap();
    let mut deferring = recorded.clone();
    deferring.defer_loading = true;
    let rigs = [Rig::fresh(recorded), Rig::fresh(deferring), Rig::new(restored)];
    rigs.map(|rig| records(&rig.play().room.take_recording())).into()
}
