//! Moving a game's running rooms to other hosts.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Directory;
use super::leasing::Parting;
use super::live::Live;
use crate::clock::now;
use crate::fleet::{Fleet, Member, Note, Question, elsewhere, wait};

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Drained {
    pub moved: usize,
    /// The paths of the rooms that couldn't be saved, or that no host has capacity for.
    pub stayed: Vec<String>,
}

impl Directory {
    /// One at a time, so that no room's pause includes another's. If the host `is_stopping`, a room that no host takes is
    /// saved and waits for one.
    pub(crate) fn hand_over_all(
        self: &Arc<Self>,
        deadline: Duration,
        is_stopping: bool,
        drained: &mut Drained,
    ) {
        let Some(fleet) = self.fleet() else { return };
        let code_of = |entry: &super::directory::Entry| {
            entry.record.mods.iter().map(|it| it.version).chain([entry.record.version]).collect::<Vec<_>>()
        };
        let rooms: Vec<_> =
            self.state().rooms.values().filter_map(|it| Some((it.live.clone()?, code_of(it)))).collect();
        let mut prepared = BTreeSet::new();
        for (live, code) in rooms {
            let (path, time_left) = (self.path(&live.name), || deadline.saturating_sub(now()));
            if let Some(host) = fleet.place(&path).filter(|host| prepared.insert((host.id, code))) {
                let question = Question::Prepare { game: self.game_path(), room: live.name.clone() };
                fleet.ask_one::<()>(host.id, &question, time_left() / 2);
            }
            let (to, directory, owner) = (fleet.place(&path), self.clone(), fleet.clone());
            let can_go = to.is_some() || is_stopping;
            let done =
                can_go.then(|| self.account.loads.spawn(move || directory.hand_over(&owner, &live, to)));
            match done.is_some_and(|done| done.recv_timeout(time_left()) == Ok(true)) {
                true => drained.moved += 1,
                false => drained.stayed.push(path),
            }
        }
    }

    /// The lease is free before any client is told, so that none arrives too early.
    fn hand_over(&self, fleet: &Fleet, live: &Arc<Live>, to: Option<Member>) -> bool {
        let (peers, is_awaited) = match live.stop_saved(to.is_some()) {
            Ok(Some(stopped)) => stopped,
            other => return other.is_ok(),
        };
        self.store_records(std::slice::from_ref(&live.name));
        _ = self.release(&live.name, if is_awaited { Parting::Awaited } else { Parting::Idle });
        if let Some(host) = to.as_ref().filter(|_| is_awaited) {
            fleet.tell(Some(host.id), &Note::Adopt(self.path(&live.name)));
        }
        let close =
            to.map_or_else(|| wait("the server is stopping"), |host| elsewhere(&host.url, &self.game_path()));
        live.say_farewell(peers, close);
        true
    }

    /// Compiles what a room of another host runs, so that its players needn't wait for that.
    pub(crate) fn prepare_for(self: &Arc<Self>, room: &str) {
        _ = self.survey(Some(room));
        let state = self.state();
        let own =
            state.rooms.get(room).and_then(|entry| Some(entry.build.as_ref()?.with_room_mods(&entry.mods)));
        let (builds, directory): (Vec<_>, _) =
            (own.into_iter().chain(state.build.clone()).collect(), self.clone());
        drop(state);
        self.account.rehearsals.run(move || builds.iter().for_each(|build| drop(directory.rules(build))));
    }
}
