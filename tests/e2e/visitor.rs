//! Playing `tests/games/bazaar`.

use tickhost_client::{Client, Create, Hello, Options, RoomRequest, Transport, Update};

/// A client that can follow a move, and what the game has told it.
pub struct Visitor {
    pub client: Client,
    told: std::collections::VecDeque<String>,
}

impl Visitor {
    pub async fn join(url: &str, room: &str, name: &str) -> Self {
        Self::greet(url, room, Hello::new(name)).await
    }

    pub async fn greet(url: &str, room: &str, hello: Hello) -> Self {
        let mut options = Options::default();
        options.transport = Some(Transport::WebSocket);
        let request = RoomRequest::named(room).create(Create::IfNeeded);
        let client = Client::join_with(url, &request, &hello.with_checksums(), &options).await.unwrap();
        Self { client, told: Default::default() }
    }

    pub async fn say(&mut self, calls: &str) {
        self.client.send_raw(calls.as_bytes()).await.unwrap();
    }

    pub async fn hear(&mut self) -> String {
        while self.told.is_empty() {
            for update in self.client.next().await.unwrap() {
                match update {
                    Update::Raw(bytes) => self.told.push_back(String::from_utf8(bytes).unwrap()),
                    Update::Resumed(resumed) => self.told.extend(resumed.missed.then(|| "missed".into())),
                    _ => {}
                }
            }
        }
        self.told.pop_front().unwrap()
    }

    pub async fn ask(&mut self, calls: &str) -> String {
        self.say(calls).await;
        self.hear().await
    }

    /// Each pair is a call, and how the next thing that the game says starts.
    pub async fn expect(&mut self, script: &[(&str, &str)]) {
        for (call, start) in script {
            let told = self.ask(call).await;
            assert!(told.starts_with(start), "{call}: {told}");
        }
    }
}

/// Waits until two rooms that have traded are at rest, and checks that each item is in exactly one place.
pub async fn audit(mut rooms: [Visitor; 2], least_moves: u32) {
    let (mut audits, mut last) = (Vec::new(), Vec::new());
    while audits.is_empty() || audits != last || audits.iter().any(|audit: &String| !audit.starts_with("0 "))
    {
        last = std::mem::take(&mut audits);
        for room in &mut rooms {
            // A read comes after every earlier one, and so after what those led to.
            room.ask("get a").await;
            audits.push(room.ask("audit").await);
        }
    }
    let numbers =
        |text: &str| text.split(|c: char| !c.is_ascii_digit()).flat_map(str::parse).collect::<Vec<u32>>();
    let stored = rooms[0].ask("scan item/  100").await;
    let mut items: Vec<_> = numbers(&stored)[1..].iter().step_by(3).copied().collect();
    for audit in audits.iter().map(|audit| numbers(audit)) {
        assert!(audit[1] > least_moves, "few items moved: {audits:?}");
        items.extend(&audit[2..]);
    }
    println!("{audits:?} {stored}");
    items.sort_unstable();
    assert_eq!(items, (0..60).collect::<Vec<_>>());
}
