//! Hosts on one database, with the tenant `studio` and its game `game`.

use std::ops::Index;

use serde_json::{Value as Json, json};
use tickhost_client::{Client, Hello, RoomRequest, Transport};

use crate::hosted::{Hosted, serve};
use crate::postgres::Postgres;
use crate::range::over;
use crate::served::eventually;
use crate::support::wasm;

/// Notes each save with the lease that its room had and the host that wrote it.
const AUDIT: &str = "
    CREATE TABLE audit (id serial, room text, tick bigint, token bigint, holder text, writer text);
    CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        INSERT INTO audit (room, tick, token, holder, writer)
        SELECT NEW.room, NEW.tick, token, 'tickhost ' || lpad(to_hex(host), 12, '0'), current_setting('application_name')
        FROM (SELECT) AS one LEFT JOIN tickhost.leases ON name = NEW.room;
        RETURN NULL;
    END $$;
    CREATE TRIGGER note AFTER INSERT ON tickhost.saves FOR EACH ROW EXECUTE FUNCTION note()";

pub struct Fleet {
    pub hosts: Vec<Hosted>,
    pub database: Postgres,
    pub operator: Option<String>,
}

impl Index<usize> for Fleet {
    type Output = Hosted;

    fn index(&self, at: usize) -> &Hosted {
        &self.hosts[at]
    }
}

impl Fleet {
    /// Three hosts.
    pub fn start(flags: &str, game: &[u8]) -> Self {
        let mut fleet = Self::of_one(flags, game);
        (0..2).for_each(|_| fleet.add(flags));
        fleet
    }

    pub fn of_one(flags: &str, game: &[u8]) -> Self {
        let mut fleet = Self { hosts: Vec::new(), database: Postgres::quick(), operator: None };
        fleet.add(flags);
        fleet.database.sql(AUDIT);
        fleet[0].tenant("studio", json!({}), game);
        fleet
    }

    /// Unless `flags` give it another, its lease outlasts any stall of a loaded machine.
    pub fn add(&mut self, flags: &str) {
        let command = |folder: &_| {
            let mut command = serve(folder, &format!("--limit=save_write_gap=1ms {flags}"));
            command.env("TICKHOST_DATABASE", self.database.url()).env("TICKHOST_LEASE", "10min");
            command.env("TICKHOST_DRAIN_TIMEOUT", "5min").env("TICKHOST_LIMIT_EMPTY_TIMEOUT", "10min");
            command
        };
        let host = Hosted::launch(self.operator.as_deref(), command);
        self.operator = Some(host.operator.clone());
        // It has then heard of the others, and they of it.
        self.hosts.iter().chain([&host]).for_each(|host| _ = listed(host));
        self.hosts.push(host);
    }

    pub fn url(&self, at: usize) -> String {
        format!("http://{}/studio/game/", self[at].served.address)
    }

    pub fn id(&self, at: usize) -> String {
        let url = format!("http://{}", self[at].served.address);
        self.database
            .sql(&format!("SELECT lpad(to_hex(id), 12, '0') FROM tickhost.hosts WHERE url = '{url}'"))
    }

    /// The place in `hosts` of the one that the database says has a room.
    pub fn holder(&self, room: &str) -> Option<usize> {
        let sql = format!(
            "SELECT url FROM tickhost.leases JOIN tickhost.hosts ON id = host WHERE name = 'studio/game/{room}'"
        );
        let url = self.database.sql(&sql);
        self.hosts.iter().position(|host| url == format!("http://{}", host.served.address))
    }

    pub async fn join(&self, at: usize, request: RoomRequest, transport: Transport) -> Client {
        Client::join_with(&self.url(at), &request, &Hello::new("Player").with_checksums(), &over(transport))
            .await
            .unwrap()
    }

    /// Creates rooms until each host has one, and gives their names by host.
    pub fn room_on_each(&self, spec: Json) -> Vec<String> {
        let mut rooms = vec![None; self.hosts.len()];
        for name in (0..).map(|number| format!("room-{number}")) {
            self[0].call("PUT", &format!("/studio/games/game/rooms/{name}"), spec.clone());
            match &mut rooms[self.holder(&name).unwrap()] {
                Some(_) => {
                    drop(self[0].call("DELETE", &format!("/studio/games/game/rooms/{name}"), json!({})))
                }
                place => *place = Some(name),
            }
            if let Some(all) = rooms.iter().cloned().collect() {
                return all;
            }
        }
        unreachable!()
    }

    /// Waits for a save of a room from after this tick.
    pub fn await_save(&self, room: &str, tick: u64) {
        let sql =
            format!("SELECT 1 FROM tickhost.saves WHERE room = 'studio/game/{room}' AND tick >= {tick}");
        eventually(|| (!self.database.sql(&sql).is_empty()).then_some(()));
    }

    /// Only a lease's holder has saved, and no save has followed a later one.
    pub fn check_saves(&self) {
        let faults = "SELECT * FROM (
            SELECT *, lag(tick) OVER earlier AS last_tick, lag(token) OVER earlier AS last_token
            FROM audit WINDOW earlier AS (PARTITION BY room ORDER BY id)
        ) AS saves WHERE holder IS DISTINCT FROM writer OR tick < last_tick OR token < last_token";
        assert_eq!(self.database.sql(faults), "");
        assert_ne!(self.database.sql("SELECT count(*) FROM audit"), "0");
    }
}

pub fn listed(host: &Hosted) -> Vec<Json> {
    // Until it has the database again, a host says 503.
    let (_, text) =
        eventually(|| Some(host.ask(&host.operator, "GET /v1/hosts", b"")).filter(|it| it.0 != 503));
    serde_json::from_str::<Json>(&text).unwrap()["hosts"].as_array().unwrap().clone()
}

pub fn game(name: &str) -> Vec<u8> {
    std::fs::read(wasm(name)).unwrap()
}
