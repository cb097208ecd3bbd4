//! From connections to sessions, and back.

use std::collections::HashSet;
use std::time::Duration;

use tickhost::schema::SessionId;
use tickhost::wire::Hello;

use tickhost::wire::Receipt;

use crate::support::{Network, Rig};

#[test]
fn only_a_flooder_suffers_and_another_clients_disconnect_arrives() {
    let mut rig = Rig::new(|_| {});
    let (mut flooder, leaver, mut good) = (rig.join(), rig.join(), rig.join());
    flooder.send_raw(100_000, 1);
    leaver.hang_up();
    good.send_raw(1, 7);
    rig.ticks(2);
    assert_eq!(flooder.reason().unwrap(), "flooding: you send too much: max_messages_per_second is 250");
    let notes = rig.notes.take("");
    assert!(notes.len() < 1100, "the game got {} hooks", notes.len());
    for note in ["disconnect 1 flooding", "disconnect 2 lost", "message 3 7"] {
        assert_eq!(notes.iter().filter(|known| *known == note).count(), 1, "{note}");
    }
    assert_eq!((good.frames(), rig.server.handle().stats().sessions), (3, 1));
}

#[test]
fn a_client_may_keep_to_the_rate_for_ever_but_not_above_it() {
    let mut rig = Rig::new(|config| config.max_messages_per_second = 100);
    let mut peers = [(); 4].map(|()| rig.join());
    for _ in 0..1000 {
        peers[0].send_raw(5, 1);
        (0..4).for_each(|_| peers[0].send(Receipt::default().ack()));
        (0..10).for_each(|_| peers[3].send(Receipt::default().ack()));
        peers[1].send_raw(6, 1);
        peers[2].send_raw(1, 20_000);
        rig.ticks(1);
    }
    assert_eq!(peers[0].reason(), None);
    assert!(peers[1].reason().unwrap().ends_with("max_messages_per_second is 100"));
    assert!(peers[3].reason().unwrap().ends_with("max_messages_per_second is 100"));
    assert!(peers[2].reason().unwrap().ends_with("max_bytes_per_second is 262144"));
}

#[test]
fn what_piles_up_while_the_server_stalls_is_no_flood() {
    let mut rig = Rig::new(|_| {});
    let mut peer = rig.join();
    peer.send_raw(200 * 60, 1);
    rig.pass(Duration::from_secs(60));
    assert_eq!((peer.reason(), rig.notes.take("message").len()), (None, 200 * 60));
}

#[test]
fn the_hello_comes_first_once_and_in_time() {
    let mut rig = Rig::new(|_| {});
    let (mut twice, mut rude, mut silent, mut slow) =
        (rig.join(), rig.network.open(), rig.network.open(), rig.network.open());
    twice.send(Hello::new("again").encode());
    rude.send_raw(1, 1);
    rig.ticks(100);
    assert_eq!(twice.reason().unwrap(), "malformed: a second hello came");
    assert_eq!(rude.reason().unwrap(), "malformed: the first message must be a hello");
    assert_eq!(silent.reason(), None);
    slow.send(Hello::new("just in time").with_checksums().encode());
    rig.ticks(1);
    assert_eq!(silent.reason().unwrap(), "timed-out: no hello came: hello_timeout is 5s");
    assert_eq!((slow.frames(), rig.notes.take("disconnect")), (1, vec!["disconnect 1 malformed".into()]));
}

#[test]
fn the_embedder_sends_to_one_session_and_kicks_it() {
    let mut rig = Rig::new(|config| config.max_mailbox_bytes = 1000);
    let (mut first, mut second, handle) = (rig.join(), rig.join(), rig.server.handle());
    handle.send(SessionId(1), "goodbye").unwrap();
    handle.send(SessionId(99), "nobody").unwrap();
    assert!(handle.send(SessionId(2), vec![0; 1000]).unwrap_err().to_string().contains("max_mailbox_bytes"));
    handle.kick(SessionId(1), "time is up");
    rig.ticks(1);
    assert_eq!(
        (first.reason().unwrap(), &first.raw),
        ("kicked: time is up".into(), &vec![b"goodbye".to_vec()])
    );
    assert_eq!((second.reason(), second.raw.len()), (None, 0));
    assert_eq!(rig.notes.take("disconnect"), ["disconnect 1 kicked"]);
}

#[test]
fn shutting_down_tells_the_game_and_every_connection() {
    let mut rig = Rig::new(|_| {});
    let (mut silent, mut player) = (rig.network.open(), rig.join());
    rig.server.shut_down("back soon");
    assert_eq!([silent.reason().unwrap(), player.reason().unwrap()], ["shutdown: back soon"; 2]);
    assert_eq!(rig.notes.take("disconnect"), ["disconnect 1 shutdown"]);
}

#[test]
fn two_transports_may_use_the_same_connection_ids() {
    let (mut rig, other) = (Rig::new(|_| {}), Network::default());
    rig.server = rig.server.with_transport(other.clone());
    let (mut second, first) = (other.connect(), rig.join());
    assert_eq!(first.id, second.id);
    first.hang_up();
    rig.ticks(1);
    assert_eq!((second.frames(), rig.notes.take("disconnect")), (2, vec!["disconnect 1 lost".into()]));
}

#[test]
fn full_states_wait_while_a_client_has_a_backlog() {
    let mut rig = Rig::new(|_| {});
    let mut peer = rig.network.connect();
    rig.network.lines().backlogged.insert(peer.id);
    rig.ticks(3);
    assert_eq!(peer.read().mirror.as_ref().unwrap().entities().len(), 0);
    rig.network.lines().backlogged.clear();
    rig.ticks(1);
    assert_eq!((peer.frames(), peer.mirror.unwrap().entities().len()), (1, 1));
}

#[test]
fn a_large_room_is_written_by_several_threads_and_nobody_misses_a_frame() {
    let mut rig = Rig::new(|_| {});
    let mut peers: Vec<_> = (0..2000).map(|_| rig.network.connect()).collect();
    let wanted = std::thread::available_parallelism().unwrap().get().min(2);
    let (mut writers, mut ticks) = (HashSet::new(), 0);
    // On a busy machine the loop's thread can finish a tick before another is scheduled.
    while writers.len() < wanted || ticks < 3 {
        assert!(ticks < 2000, "one thread wrote everything");
        rig.ticks(1);
        ticks += 1;
        writers.extend(rig.network.lines().writers.drain(..));
        assert!(peers.iter_mut().all(|peer| peer.frames() == ticks));
    }
}
