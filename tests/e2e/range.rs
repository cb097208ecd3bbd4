//! Playing `tests/games/range`.

use serde_json::Value as Json;
use tickhost_client::{Client, ClientError, Hello, Options, RoomRequest, Transport, Update};

use crate::served::{PATIENCE, Served, run};
use crate::support::wasm;

pub const BOTH: [Transport; 2] = [Transport::WebTransport, Transport::WebSocket];

pub fn start(flags: &str) -> Served {
    Served::start(run(&wasm("range"), &format!("--limit=tick_budget=1min {flags}")))
}

pub fn over(transport: Transport) -> Options {
    let mut options = Options::default();
    (options.transport, options.reconnect_for) = (Some(transport), PATIENCE);
    options
}

pub async fn join(url: &str, options: &Options) -> Result<Client, ClientError> {
    Client::join_with(url, &RoomRequest::any(), &Hello::new("Player").with_checksums(), options).await
}

pub fn tally(client: &Client) -> Json {
    client.mirror().schema().data[0].ty.to_json(client.mirror().data("Tally").unwrap())
}

pub async fn until(client: &mut Client, holds: impl Fn(&Client) -> bool) {
    let wait = async {
        while !holds(client) {
            client.next().await.unwrap();
        }
    };
    tokio::time::timeout(PATIENCE / 5, wait).await.expect("it never happened");
}

/// The first update that `pick` takes.
pub async fn hear<T>(client: &mut Client, mut pick: impl FnMut(Update) -> Option<T>) -> T {
    let wait = async {
        loop {
            if let Some(found) = client.next().await.unwrap().into_iter().find_map(&mut pick) {
                return found;
            }
        }
    };
    tokio::time::timeout(PATIENCE / 5, wait).await.expect("it never came")
}
