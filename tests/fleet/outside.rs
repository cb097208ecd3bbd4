//! Letters, topics, keys and moves between rooms on different hosts.

use rustix::process::Signal;
use serde_json::json;

use crate::fleet::{Fleet, game};
use crate::served::eventually;
use crate::support::succeeds;
use crate::visitor::{Visitor, audit};

#[tokio::test]
async fn rooms_on_different_hosts_write_to_each_other_share_keys_and_pass_a_player() {
    let fleet = Fleet::start("", &game("bazaar"));
    let [a, b, c]: [String; 3] = fleet.room_on_each(json!({})).try_into().unwrap();
    let (mut ada, mut bo) =
        (Visitor::join(&fleet.url(1), &a, "Ada").await, Visitor::join(&fleet.url(2), &b, "Bo").await);
    ada.expect(&[(&format!("send {c} hi"), "send: 0 \"HI\""), (&format!("send {c} no"), "send: error 100")])
        .await;
    ada.expect(&[("send nowhere hi", "send: error 1 there is no such room"), ("write gold 5 0", "write: 1")])
        .await;
    bo.expect(&[
        ("write gold 6 0", "write: error 8"),
        ("write gold 7 1", "write: 2"),
        ("subscribe chat", "subscribed"),
    ])
    .await;

    let long = "long".repeat(3000);
    ada.say(&format!("publish chat {long};publish chat short")).await;
    assert_eq!([bo.hear().await, bo.hear().await], [format!("{a} says {long}"), format!("{a} says short")]);
    ada.say(&(0..20).map(|n| format!("send {b} {n}")).collect::<Vec<_>>().join(";")).await;
    for n in 0..20 {
        assert_eq!(
            (bo.hear().await, ada.hear().await),
            (format!("{a} says {n}"), format!("send: 0 \"{n}\""))
        );
    }
    let gift = json!({"name": "Note", "payload": "gift"});
    assert_eq!(
        fleet[0].call("POST", &format!("/studio/games/game/rooms/{c}/letters"), gift)["reply"],
        "GIFT"
    );

    assert_eq!(ada.ask(&format!("move {c} gold")).await, "move: 1");
    assert_eq!((ada.hear().await, ada.client.mirror().room()), ("Ada brings gold".into(), &*c));
    for zone in 0..6 {
        ada.expect(&[
            (&format!("create zone{zone}"), "create: 0"),
            (&format!("create zone{zone}"), "create: error 8"),
        ])
        .await;
    }
}

#[tokio::test]
async fn a_letter_wakes_a_room_that_keeps_falling_asleep_on_one_host_or_another() {
    let fleet = Fleet::start("--limit=empty_timeout=1ms", &game("bazaar"));
    let mut ada = Visitor::join(&fleet.url(0), "main", "Ada").await;
    for zone in 0..5 {
        assert_eq!(ada.ask(&format!("create zone{zone}")).await, "create: 0");
        for _ in 0..5 {
            assert_eq!(ada.ask(&format!("send zone{zone} hi")).await, "send: 0 \"HI\"");
        }
    }
    fleet.check_saves();
}

#[tokio::test]
async fn through_kills_drains_and_crashes_of_the_database_each_item_exists_exactly_once() {
    const FLAGS: &str = "--lease=2s --capacity=1";
    let mut fleet = Fleet::start(FLAGS, &game("bazaar"));
    succeeds(&mut fleet[0].command("games set studio/game --set busy=true"));
    for room in ["annex", "main"] {
        eventually(|| {
            fleet[0]
                .command(&format!("rooms create studio/game/{room}"))
                .output()
                .unwrap()
                .status
                .success()
                .then_some(())
        });
    }
    for round in 0..6 {
        let (room, saves) = (["main", "annex"][round % 2], "SELECT count(*) FROM audit");
        let before: usize = fleet.database.sql(saves).parse().unwrap();
        eventually(|| (fleet.database.sql(saves).parse::<usize>().unwrap() > before + 40).then_some(()));
        if round % 3 == 2 {
            fleet.database.stop();
            fleet.database.start_again();
            continue;
        }
        let at = eventually(|| fleet.holder(room));
        fleet.hosts.remove(at).served.end([Signal::KILL, Signal::TERM][round % 3]);
        eventually(|| fleet.holder(room));
        fleet.add(FLAGS);
    }
    fleet.check_saves();

    // The rooms come to rest when they are next loaded.
    eventually(|| {
        fleet[0]
            .command("games set studio/game --set busy=false")
            .output()
            .unwrap()
            .status
            .success()
            .then_some(())
    });
    fleet.hosts.clear();
    fleet.add("");
    eventually(|| fleet.holder("main").and(fleet.holder("annex")));
    audit(
        [
            Visitor::join(&fleet.url(0), "main", "Ada").await,
            Visitor::join(&fleet.url(0), "annex", "Bo").await,
        ],
        10,
    )
    .await;
}
