//! What a room says that it holds.

use tickhost_wire::{Hello, User};

use crate::harness::*;

const MEGABYTE: usize = 1 << 20;

/// Once no message of an earlier tick is left.
fn at_rest(rig: &mut Rig) -> usize {
    rig.tick();
    rig.room.memory_bytes()
}

#[test]
fn memory_grows_with_entities() {
    let mut rig = Rig::plain();
    let mut before = at_rest(&mut rig);
    for _ in 0..3 {
        rig.run(|world| world.create_many(DOT, NOBODY, 10_000, &[]).map(drop));
        let after = at_rest(&mut rig);
        assert!((10_000 * 24..10_000 * 1000).contains(&(after - before)), "from {before} to {after}");
        before = after;
    }
}

#[test]
fn memory_grows_and_shrinks_with_strings() {
    let mut rig = Rig::plain();
    let ids: [_; 128] = rig.run(|world| Ok(std::array::from_fn(|_| dot(world, 0.0, 0.0).unwrap())));
    let [empty, full, emptied] = [0, MEGABYTE / ids.len(), 0].map(|length| {
        let name = "x".repeat(length);
        rig.run(move |world| ids.iter().try_for_each(|&id| world.set(id, NAME, &name.as_str().into())));
        at_rest(&mut rig)
    });
    assert!(full >= empty + MEGABYTE && emptied < empty + MEGABYTE / 10, "{empty}, {full}, {emptied}");
}

#[test]
fn memory_counts_claims_and_input_that_waits() {
    let mut rig = Rig::plain();
    let empty = at_rest(&mut rig);
    let mut hello = Hello::new("Ada");
    hello.user = Some(User::new("u1", format!("{{\"bio\": \"{}\"}}", "x".repeat(4000))));
    let session = rig.connect_with(hello);
    let joined = at_rest(&mut rig);
    assert!(joined >= empty + 4000);

    rig.on(|_, call| if *call == Call::Tick { trap() } else { Ok(()) });
    rig.say(session, &"x".repeat(10_000));
    assert!(rig.tick().failed && rig.room.memory_bytes() >= joined + 10_000);
}
