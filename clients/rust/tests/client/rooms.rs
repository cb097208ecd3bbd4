use tickhost_client::bots;
use tickhost_client::{Client, Hello, RoomRequest};
use tokio::net::TcpListener;

use crate::bots::options;
use crate::script::{Peer, SYNCED, listen};

/// Gives the client's name, and the path and query that it asked for.
async fn admit(listener: &TcpListener) -> (String, String) {
    let (mut peer, hello, target) = Peer::accept_with_target(listener).await;
    peer.welcome().await;
    peer.frame(1, &[SYNCED]).await;
    (hello.name, target)
}

#[tokio::test]
async fn the_request_goes_in_the_url_and_the_token_does_not() {
    let (listener, url) = listen().await;
    let (url, hello) = (format!("{url}/t/g"), Hello::new("player").with_token("secret"));
    let request = RoomRequest::any().label("map", "red dunes");
    let (client, (_, target)) = tokio::join!(Client::join(&url, &request, &hello), admit(&listener));
    assert_eq!(target, "/t/g/ws?label.map=red%20dunes");
    assert_eq!(client.unwrap().mirror().room(), "main");
}

#[tokio::test]
async fn bots_take_the_rooms_in_turn() {
    let (listener, url) = listen().await;
    let mut options = options(url, 3);
    options.rooms = Some(2);
    let server = async { [admit(&listener).await, admit(&listener).await, admit(&listener).await] };
    let (report, mut joins) = tokio::join!(bots::run(&options, || {}), server);
    assert_eq!(report.unwrap().clients, 3);
    joins.sort();
    let expected = [0, 1, 0].map(|room| format!("/ws/bots-{room}?create=if-needed"));
    assert_eq!(joins.map(|(_, target)| target), expected);
}
