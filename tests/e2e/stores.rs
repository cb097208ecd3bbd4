//! What `Store` promises, of SQLite or with `TEST_STORE=postgres` of PostgreSQL.

use std::sync::Arc;

use tempfile::TempDir;
use tickhost::{Edit, PostgresStore, Room, RoomConfig, Saves, SqliteStore, Store, StoreError};

use crate::hosted::chosen_database;
use crate::support::module;

fn with_store(test: impl FnOnce(Arc<dyn Store>)) {
    let (database, folder) = (chosen_database(), TempDir::new().unwrap());
    match &database {
        Some(database) => test(Arc::new(PostgresStore::connect(&database.url()).unwrap())),
        None => test(Arc::new(SqliteStore::open(&folder).unwrap())),
    }
}

fn put(key: &str, value: &str) -> Edit {
    Edit::Put(key.into(), value.into())
}

#[test]
fn records_sort_by_their_bytes_and_hold_any_text() {
    with_store(|store| {
        let keys = ["k/", "k/\0", "k/'; --", "k/B", "k/\\", "k/a", "k/é", "k/\u{ffff}", "k/🙂"];
        let edits: Vec<_> = keys.iter().rev().chain(&["k", "k0", "j/a"]).map(|key| put(key, key)).collect();
        store.apply(&edits).unwrap();
        let texts = |page: Vec<(String, Vec<u8>)>| page.into_iter().map(|(key, _)| key).collect::<Vec<_>>();
        assert_eq!(texts(store.records("k/").unwrap()), keys);
        assert_eq!(texts(store.page("k/", "k/B", 3).unwrap()), keys[4..7]);
        assert_eq!(store.record("k/\0").unwrap().unwrap(), b"k/\0");
        store.apply(&[Edit::DeleteUnder("k/".into()), Edit::Delete("k".into()), put("k0", "")]).unwrap();
        assert_eq!(store.records("k").unwrap(), [("k0".into(), Vec::new())]);
    });
}

#[test]
fn of_writers_who_expect_the_same_one_wins_and_the_others_change_nothing() {
    with_store(|store| {
        let write =
            |name| store.apply(&[put(name, ""), put("prize", name), Edit::Expect("prize".into(), None)]);
        let outcomes = std::thread::scope(|scope| {
            ["w/a", "w/b", "w/c"].map(|name| scope.spawn(move || write(name))).map(|it| it.join())
        });
        assert_eq!(outcomes.iter().filter(|it| matches!(it, Ok(Err(StoreError::Conflict)))).count(), 2);
        let (winners, prize) = (store.records("w/").unwrap(), store.record("prize").unwrap());
        assert_eq!((winners.len(), prize.as_deref()), (1, Some(winners[0].0.as_bytes())));
        store.apply(&[Edit::Expect("prize".into(), prize), Edit::Delete("prize".into())]).unwrap();
    });
}

#[test]
fn saves_count_up_and_a_pin_outlasts_the_deletion_of_one_but_not_of_all() {
    with_store(|store| {
        let mut room = Room::new(module("range").game(), RoomConfig::default()).unwrap();
        let saves = ["t/g/a", "t/g/b", "t/h/a"].map(|name| Saves::new(store.clone(), name));
        for number in 1..=3 {
            room.tick(Vec::new());
            saves.iter().for_each(|saves| assert_eq!(saves.import(&room.snapshot()), Ok(number)));
        }
        let numbers =
            |at: usize| saves[at].list().unwrap().iter().map(|save| save.number).collect::<Vec<_>>();
        store.apply(&[2, 3].map(|number| Edit::DeleteSave("t/g/a".into(), number))).unwrap();
        assert_eq!((numbers(0), saves[0].read(2).unwrap().tick()), (vec![2, 1], 2));
        assert_eq!(
            (saves[0].import(&room.snapshot()), saves[0].delete(3)),
            (Ok(4), Err(StoreError::NoSuchSave(3)))
        );
        assert_eq!(store.used_ids("t/g/a"), Ok(room.world().next_ids()));
        store.apply(&[Edit::DeleteSavesUnder("t/g/".into())]).unwrap();
        assert_eq!([0, 1, 2].map(numbers), [vec![], vec![], vec![3, 2, 1]]);
        assert_eq!(store.used_ids("t/g/a"), Ok(Default::default()));
    });
}
