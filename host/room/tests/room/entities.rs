//! Ids, fields, columns and ownership.

use tickhost_room::Cells;
use tickhost_schema::{EntityId, ErrorCode, FieldId, KindId, SessionId, Value};

use crate::harness::*;

#[test]
fn ids_start_at_one_and_are_never_reused() {
    let mut rig = Rig::plain();
    assert_eq!(rig.run(|world| dot(world, 0.0, 0.0)), EntityId(1));
    rig.run(|world| world.delete(EntityId(1)));
    assert_eq!(rig.run(|world| world.create_many(DOT, NOBODY, 3, &[])), EntityId(2));
    assert_eq!(rig.run(|world| dot(world, 0.0, 0.0)), EntityId(5));
}

#[test]
fn an_explicit_id_is_reserved_or_beyond_the_counter() {
    let mut rig = Rig::plain();
    let reserved = rig.run(|world| world.reserve_id());
    rig.run(move |world| {
        world.create_with_id(EntityId(10), DOT, NOBODY, &[])?;
        world.create_with_id(reserved, DOT, NOBODY, &[])?;
        world.delete(reserved)?;
        for id in [0, reserved.0, 5, 10, 1 << 53].map(EntityId) {
            assert_error(world.create_with_id(id, DOT, NOBODY, &[]), ErrorCode::INVALID, "neither reserved");
        }
        world.raise_id_counter(EntityId(3))?;
        assert_eq!(dot(world, 0.0, 0.0)?, EntityId(11));
        world.raise_id_counter(EntityId(100))?;
        assert_eq!(dot(world, 0.0, 0.0)?, EntityId(100));
        Ok(())
    });
}

#[test]
fn ids_end_below_two_to_the_53() {
    Rig::plain().run(|world| {
        assert_error(world.raise_id_counter(EntityId(1 << 53)), ErrorCode::INVALID, "2^53");
        world.raise_id_counter(EntityId::MAX)?;
        assert_error(world.create_many(DOT, NOBODY, 2, &[]), ErrorCode::QUOTA, "2^53");
        assert_eq!(dot(world, 0.0, 0.0)?, EntityId::MAX);
        assert_error(dot(world, 0.0, 0.0), ErrorCode::QUOTA, "2^53");
        assert_error(world.reserve_id(), ErrorCode::QUOTA, "2^53");
        Ok(())
    });
}

#[test]
fn a_mistake_is_an_error_that_changes_nothing() {
    Rig::plain().run(|world| {
        let [id, dead] = [dot(world, 1.0, 2.0)?, dot(world, 0.0, 0.0)?];
        world.delete(dead)?;
        let (hash, row) = (world.hash(), world.get_all(id, DOT)?);

        assert_error(world.get(dead, HP), ErrorCode::NOT_FOUND, "entity 2");
        assert_error(world.set(dead, HP, &1.into()), ErrorCode::NOT_FOUND, "entity 2");
        assert_error(world.delete(dead), ErrorCode::NOT_FOUND, "entity 2");
        assert_error(world.set(id, HP, &"ten".into()), ErrorCode::WRONG_TYPE, "Dot.hp");
        assert_error(world.set(id, HP, &(-1).into()), ErrorCode::INVALID, "Dot.hp");
        assert_error(world.set(id, FieldId(9), &1.into()), ErrorCode::UNDECLARED, "field number 9");
        assert_error(world.create(KindId(9), NOBODY, &[]), ErrorCode::UNDECLARED, "kind number 9");
        assert_error(world.create(DOT, SessionId(9), &[]), ErrorCode::NOT_FOUND, "session 9");
        assert_error(world.set_owner(id, SessionId(9)), ErrorCode::NOT_FOUND, "session 9");
        assert_error(world.get_all(id, FLAG), ErrorCode::WRONG_TYPE, "Dot, not Flag");
        assert_error(world.set_all(id, DOT, &[0; 9]), ErrorCode::WRONG_TYPE, "Dot.name");
        assert_error(world.set_datum(ROUND, &"one".into()), ErrorCode::WRONG_TYPE, "round");
        assert_error(world.broadcast(PING, &"one".into()), ErrorCode::WRONG_TYPE, "Ping");
        for bad in [f32::NAN, f32::INFINITY, -1e30] {
            assert_error(dot(world, bad, 0.0), ErrorCode::INVALID, "Dot.at");
            assert_error(world.teleport(id, &[0.0, bad].into()), ErrorCode::INVALID, "Dot.at");
        }
        for count in [0, 1, 3] {
            let result = world.create_many(DOT, NOBODY, count, &row.repeat(2));
            assert_error(result, ErrorCode::WRONG_TYPE, "encoded value");
        }
        assert_eq!(world.hash(), hash);
        Ok(())
    });
}

#[test]
fn rows_stay_in_place_until_the_commit() {
    let mut rig = Rig::plain();
    rig.run(|world| world.create_many(DOT, NOBODY, 3, &[]));
    let during = rig.run(|world| {
        world.delete(EntityId(1))?;
        dot(world, 0.0, 0.0)?;
        world.write_column(DOT, HP, 0, &Cells::U32(vec![10, 20, 30].into()))?;
        world.ids(DOT, 0, 4).map(Vec::from_iter)
    });
    assert_eq!(during, [0, 2, 3, 4].map(EntityId));
    assert_eq!(Vec::from_iter(rig.world().of_kind(DOT).unwrap()), [4, 2, 3].map(EntityId));
    assert_eq!(rig.world().read_column(DOT, HP, 0, 3), Ok(Cells::U32(vec![100, 20, 30].into())));
}

#[test]
fn a_column_is_written_whole_or_not_at_all() {
    Rig::plain().run(|world| {
        world.create_many(DOT, NOBODY, 2, &[])?;
        let hash = world.hash();
        let mut write = |field, start, cells: Cells<'_>| world.write_column(DOT, field, start, &cells);
        let floats = |xs: &[f32]| Cells::F32(xs.to_vec().into());
        assert_error(
            write(AT, 0, floats(&[1.0, 1.0, 1.0, f32::NAN])),
            ErrorCode::INVALID,
            "Dot.at of entity 2",
        );
        assert_error(write(AT, 0, floats(&[1.0; 3])), ErrorCode::WRONG_TYPE, "2 numbers a row");
        assert_error(write(AT, 1, floats(&[1.0; 4])), ErrorCode::INVALID, "has 2 rows");
        assert_error(write(HP, 0, floats(&[1.0])), ErrorCode::WRONG_TYPE, "u32s");
        assert_error(write(FRIEND, 0, Cells::U64(vec![1, u64::MAX].into())), ErrorCode::INVALID, "entity 2");
        assert_error(write(NAME, 0, Cells::Encoded(b"\x01a\x09b".into())), ErrorCode::WRONG_TYPE, "Dot.name");
        assert_error(world.read_column(DOT, HP, u32::MAX, u32::MAX), ErrorCode::INVALID, "has 2 rows");
        assert_eq!(world.hash(), hash);
        Ok(())
    });
}

#[test]
fn a_copy_reads_again_only_what_changed_or_whole_columns_once_that_is_much() {
    let mut rig = Rig::plain();
    rig.run(|world| world.create_many(DOT, NOBODY, 100, &[]));
    let version = rig.world().stale(DOT, 0).unwrap().version;
    rig.run(|world| world.set(EntityId(8), HP, &1.into()));
    assert_eq!(rig.world().stale(DOT, version).unwrap().ranges, [[HP.0, 7, 1]]);
    rig.run(|world| (0..3000u32).try_for_each(|n| world.set(EntityId(1), GOLD, &n.into())));
    assert_eq!(rig.world().stale(DOT, version).unwrap().ranges, [[HP.0, 0, 100], [GOLD.0, 0, 100]]);
}

#[test]
fn every_nan_is_the_same_state() {
    let hashes = [0x7fc0_0000, 0xffc0_1234].map(f32::from_bits).map(|nan| {
        Rig::plain().run(move |world| {
            world.create(IDEA, NOBODY, &[(AT, [nan, 0.0].into())])?;
            world.create(IDEA, NOBODY, &[])?;
            world.write_column(IDEA, AT, 1, &Cells::F32(vec![0.0, nan].into()))?;
            Ok(world.hash())
        })
    });
    assert_eq!(hashes[0], hashes[1]);
}

#[test]
fn on_disconnect_sees_what_the_session_owns_before_it_is_deleted_or_freed() {
    let mut rig = Rig::plain();
    let [owner, witness] = rig.join();
    let [avatar, kept] = rig.run(move |w| Ok([w.create(AVATAR, owner, &[])?, w.create(DOT, owner, &[])?]));
    rig.on(|world, call| {
        let Call::Disconnect(session, _) = call else { return Ok(()) };
        let owned = world.owned_by(*session)?.count();
        Ok(world.set_datum(ROUND, &Value::Unsigned(owned as u64))?)
    });
    rig.leave(owner);
    rig.tick();
    assert_eq!(rig.world().datum(ROUND), Ok(2u32.into()));
    assert_eq!(rig.reactions()[1..], [Call::Remove(AVATAR, vec![avatar])]);
    assert_eq!(rig[witness].ids(), [kept]);
    assert_eq!(rig[witness].mirror().entity(kept).unwrap().owner(), NOBODY);
}
