//! Who sees what.

use serde_json::json;
use tickhost_room::{Sight, World};
use tickhost_schema::{EntityId, ErrorCode, Result, SessionId};

use crate::harness::*;

/// A client that sees 5 around the origin, with a margin of 1.
fn watcher() -> (Rig, SessionId) {
    let mut rig = Rig::with_interest();
    let [session] = rig.join();
    rig.run(move |world| world.watch(session, circle(5.0, 1.0)));
    (rig, session)
}

fn put(id: EntityId, x: f32) -> impl FnOnce(&mut World) -> Result<()> {
    move |world| world.set(id, AT, &[x, 0.0].into())
}

#[test]
fn an_entity_enters_at_the_radius_and_leaves_beyond_the_margin() {
    let (mut rig, session) = watcher();
    let id = rig.run(|world| dot(world, 9.0, 0.0));
    let news = [5.5, 5.0, 6.0, 6.01, 5.5].map(|x| {
        rig.run(put(id, x));
        rig[session].news().concat()
    });
    assert_eq!(news, ["", "spawn 1", "change 1", "exit 1", ""]);
}

#[test]
fn an_unchanged_entity_is_seen_again_when_the_view_returns() {
    let (mut rig, session) = watcher();
    let [anchor, rock] = rig.run(|world| Ok([dot(world, 0.0, 0.0)?, dot(world, 1.0, 2.0)?]));
    rig.run(move |world| world.watch(session, Sight::Entity { anchor, radius: 5.0, margin: 1.0 }));
    rig.run(put(anchor, 50.0));
    assert_eq!(rig[session].news(), ["change 1", "exit 2"]);
    rig.run(put(anchor, 0.0));
    assert_eq!(rig[session].news(), ["change 1", "spawn 2"]);
    assert_eq!(rig[session].get(rock, "at"), Some([1.0, 2.0].into()));
}

#[test]
fn a_life_out_of_view_sends_not_a_byte() {
    let (mut rig, session) = watcher();
    let id = rig.run(|world| dot(world, 9.0, 0.0));
    assert!(rig[session].messages.is_empty());
    rig.run(move |world| world.teleport(id, &[8.0, 0.0].into()));
    assert!(rig[session].messages.is_empty());
    rig.run(move |world| world.send_to_viewers(id, PING, &1.into()).and_then(|()| world.delete(id)));
    assert!(rig[session].messages.is_empty());
}

#[test]
fn a_view_stays_live_where_its_anchor_was_deleted() {
    let (mut rig, session) = watcher();
    let [anchor, rock] = rig.run(|world| Ok([dot(world, 100.0, 0.0)?, dot(world, 99.0, 0.0)?]));
    rig.run(move |world| world.watch(session, Sight::Entity { anchor, radius: 5.0, margin: 1.0 }));
    rig.run(move |world| put(anchor, 101.0)(world).and_then(|()| world.delete(anchor)));
    assert_eq!(rig[session].news(), ["delete 1"]);
    assert_eq!(
        rig.world().sight(session),
        Ok(Sight::Point { point: [101.0, 0.0, 0.0], radius: 5.0, margin: 1.0 })
    );

    // The first of these takes the anchor's place in the room's tables.
    rig.run(|world| dot(world, 0.0, 0.0).and_then(|_| dot(world, 106.0, 0.0)));
    assert_eq!(rig[session].news(), ["spawn 4"]);
    rig.run(put(rock, 0.0));
    assert_eq!(rig[session].news(), ["exit 2"]);
}

#[test]
fn a_view_can_be_changed_and_removed_without_ghosts() {
    let (mut rig, session) = watcher();
    let [near, far, idea] =
        rig.run(|w| Ok([dot(w, 1.0, 0.0)?, dot(w, 20.0, 0.0)?, w.create(IDEA, NOBODY, &[])?]));
    for (sight, seen) in [
        (circle(f32::MAX, f32::MAX), vec![near, far]),
        (circle(2.0, 0.0), vec![near]),
        (Sight::Everything, vec![near, far, idea]),
        (Sight::Point { point: [20.0, 0.0, f32::NAN], radius: 0.0, margin: 0.0 }, vec![far]),
        (Sight::Nothing, vec![]),
    ] {
        rig.run(move |world| world.watch(session, sight));
        assert_eq!(rig[session].ids(), seen, "{sight:?}");
    }
}

#[test]
fn without_a_view_a_joiner_gets_world_data_global_kinds_and_what_it_owns() {
    let mut rig = Rig::with_interest();
    let session = rig.connect("player");
    let seen = rig.run(move |world| {
        world.set_datum(ROUND, &3.into())?;
        dot(world, 0.0, 0.0)?;
        Ok([world.create(FLAG, NOBODY, &[])?, world.create(IDEA, session, &[])?])
    });
    assert_eq!(rig[session].ids(), seen);
    assert_eq!(rig[session].mirror().data("round"), Some(&3u32.into()));
}

#[test]
fn a_ground_view_ignores_height_and_a_sphere_does_not() {
    for (shape, seen) in [("sphere", vec![EntityId(1)]), ("ground", vec![EntityId(1), EntityId(2)])] {
        let mut rig = Rig::new(json!({"dimensions": 3, "interest": {"shape": shape}}));
        let [session] = rig.join();
        rig.run(move |world| {
            for at in [[3.0, 0.0, 4.0], [3.0, 900.0, 4.0], [3.0, 0.0, 4.1]] {
                world.create(DOT, NOBODY, &[(AT, at.into())])?;
            }
            world.watch(session, circle(5.0, 0.0))
        });
        assert_eq!(rig[session].ids(), seen, "{shape}");
    }
}

/// A grid that spanned these points would need more memory than there is.
#[test]
fn far_apart_and_negative_coordinates_work_at_any_cell_size() {
    let points = [[-1e15, -1e15], [1e15, -1e15], [1e15, 1e15], [-1e6, 3e5], [-0.5, -0.5]];
    for cell_size in [None, Some(2e-6), Some(1.0), Some(1e15)] {
        let mut rig = Rig::new(json!({"interest": {"cell_size": cell_size}}));
        let [session] = rig.join();
        for [x, y] in points {
            let id = rig.run(move |world| dot(world, x, y));
            rig.tick();
            let sight = Sight::Point { point: [x + 3.0, y + 4.0, 0.0], radius: 5.0, margin: 0.0 };
            rig.run(move |world| world.watch(session, sight));
            assert_eq!(rig[session].ids(), [id], "cells of {cell_size:?}");
        }
    }
}

#[test]
fn owner_only_fields_follow_the_owner() {
    let mut rig = Rig::plain();
    let [old, new] = rig.join();
    let id = rig.run(move |world| world.create(DOT, old, &[(GOLD, 1.into())]));
    rig.run(move |world| world.set(id, GOLD, &2.into()));
    assert_eq!([old, new].map(|session| rig[session].get(id, "gold")), [Some(2u32.into()), None]);
    assert!(rig[new].messages.is_empty());

    rig.run(move |world| world.set(id, GOLD, &3.into()).and_then(|()| world.set_owner(id, new)));
    assert_eq!([old, new].map(|session| rig[session].get(id, "gold")), [None, Some(3u32.into())]);
    rig.run(move |world| world.set(id, GOLD, &4.into()));
    assert_eq!(rig[new].get(id, "gold"), Some(4u32.into()));
    assert!(rig[old].messages.is_empty());
}

#[test]
fn a_group_shows_even_a_global_entity_only_to_its_members_and_its_owner() {
    let mut rig = Rig::plain();
    let [owner, friend, foe] = rig.join();
    let id = rig.run(move |world| {
        world.set_session_groups(friend, &[9, 7])?;
        let id = world.create(FLAG, owner, &[])?;
        world.set_group(id, 7).map(|()| id)
    });
    assert_eq!([owner, friend, foe].map(|session| rig[session].ids()), [vec![id], vec![id], vec![]]);
    rig.run(move |world| world.set_session_groups(friend, &[]).and(world.set_session_groups(foe, &[7])));
    assert_eq!([friend, foe].map(|session| rig[session].news()), [["exit 1"], ["spawn 1"]]);
}

#[test]
fn an_event_for_viewers_goes_to_those_who_see_the_entity_when_the_tick_ends() {
    let (mut rig, session) = watcher();
    let [leaver, comer] = rig.run(|world| Ok([dot(world, 0.0, 0.0)?, dot(world, 9.0, 0.0)?]));
    rig.run(move |world| {
        world.send_to_viewers(leaver, PING, &1.into())?;
        world.send_to_viewers(comer, PING, &2.into())?;
        put(leaver, 9.0)(world).and(put(comer, 0.0)(world))
    });
    assert_eq!(rig[session].news(), ["spawn 2", "Ping 2", "exit 1"]);
}

#[test]
fn viewers_are_those_of_the_last_tick_however_slowly_they_read() {
    let (mut rig, near) = watcher();
    let [owner, _blind] = rig.join();
    rig[near].backlogged = true;
    let (id, at_first) = rig.run(move |world| {
        let id = world.create(DOT, owner, &[])?;
        Ok((id, world.viewers(id)?.count()))
    });
    assert_eq!(at_first, 0);
    let viewers = move |world: &mut World| world.viewers(id).map(Vec::from_iter);
    assert_eq!(rig.run(move |world| put(id, 9.0)(world).and(viewers(world))), [near, owner]);
    assert_eq!(rig.run(viewers), [owner]);
    rig.leave(owner);
    assert_eq!(rig.run(viewers), []);
}

#[test]
fn a_reference_to_a_hidden_entity_reveals_only_its_id() {
    let (mut rig, session) = watcher();
    let (hidden, seen) = rig.run(move |world| {
        let hidden = world.create(DOT, NOBODY, &[(AT, [9.0, 0.0].into()), (NAME, "secret".into())])?;
        world.send(session, POINT, &hidden.into())?;
        Ok((hidden, world.create(DOT, NOBODY, &[(FRIEND, hidden.into()), (NAME, "public".into())])?))
    });
    assert_eq!(rig[session].news(), ["spawn 2", "Point 1"]);
    assert_eq!(rig[session].get(seen, "friend"), Some(hidden.into()));
    let bytes = String::from_utf8_lossy(&rig[session].messages.concat()).into_owned();
    assert!(bytes.contains("public") && !bytes.contains("secret"));
}

#[test]
fn a_bad_view_is_an_error_and_the_old_one_stays() {
    let (mut rig, session) = watcher();
    rig.run(move |world| {
        for bad in [-1.0, f32::NAN, f32::INFINITY] {
            assert_error(world.watch(session, circle(bad, 0.0)), ErrorCode::INVALID, "radius");
            assert_error(world.watch(session, circle(1.0, bad)), ErrorCode::INVALID, "margin");
        }
        for bad in [f32::NAN, f32::NEG_INFINITY, 1e30] {
            let sight = Sight::Point { point: [0.0, bad, 0.0], radius: 1.0, margin: 0.0 };
            assert_error(world.watch(session, sight), ErrorCode::INVALID, "finite");
        }
        let around = |anchor| Sight::Entity { anchor, radius: 1.0, margin: 0.0 };
        let [dead, idea] = [dot(world, 0.0, 0.0)?, world.create(IDEA, NOBODY, &[])?];
        world.delete(dead)?;
        assert_error(world.watch(session, around(dead)), ErrorCode::NOT_FOUND, "entity 1");
        assert_error(world.watch(session, around(idea)), ErrorCode::INVALID, "Idea has no position");
        assert_error(world.viewers(dead).map(drop), ErrorCode::NOT_FOUND, "entity 1");
        assert_error(world.set_group(dead, 1), ErrorCode::NOT_FOUND, "entity 1");
        assert_error(world.watch(SessionId(9), Sight::Nothing), ErrorCode::NOT_FOUND, "session 9");
        assert_error(world.set_session_groups(SessionId(9), &[]), ErrorCode::NOT_FOUND, "session 9");
        assert_error(world.set_session_groups(session, &Vec::from_iter(0..65)), ErrorCode::QUOTA, "64");
        Ok(())
    });
    assert_eq!(rig.world().sight(session), Ok(circle(5.0, 1.0)));
}

#[test]
fn a_game_without_interest_can_not_narrow_a_view() {
    let mut rig = Rig::plain();
    let [session] = rig.join();
    let result = rig.run(move |world| Ok(world.watch(session, circle(5.0, 0.0))));
    assert_error(result, ErrorCode::DENIED, "interest");
}
