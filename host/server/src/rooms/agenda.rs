//! Which room ticks next.
//!
//! Among the accounts that have a room due, the one that has used the least CPU lately goes first, and its rooms
//! go by their deadlines. Deadlines alone would let twenty greedy tenants push a modest one to the back.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::Duration;

use foldhash::HashMap;

use crate::account::Standing;

pub(super) trait Task {
    fn account(&self) -> u64;
    fn standing(&self, now: Duration) -> Standing;
}

pub(super) struct Agenda<T> {
    /// By deadline, then by arrival.
    waiting: BTreeMap<(Duration, u64), T>,
    arrivals: u64,
    due: HashMap<u64, VecDeque<T>>,
    /// The accounts in `due` by rank: the heavy ones, and the light ones.
    queues: [BTreeSet<(i64, u64)>; 2],
}

impl<T> Default for Agenda<T> {
    fn default() -> Self {
        Self { waiting: BTreeMap::new(), arrivals: 0, due: HashMap::default(), queues: Default::default() }
    }
}

impl<T: Task> Agenda<T> {
    pub fn add(&mut self, deadline: Duration, task: T) {
        self.arrivals += 1;
        self.waiting.insert((deadline, self.arrivals), task);
    }

    /// Zero if something is due already.
    pub fn next_deadline(&self) -> Option<Duration> {
        if self.due.is_empty() {
            self.waiting.first_key_value().map(|(key, _)| key.0)
        } else {
            Some(Duration::ZERO)
        }
    }

    pub fn take(&mut self, now: Duration, only_light: bool) -> Option<T> {
        while let Some(entry) = self.waiting.first_entry().filter(|entry| entry.key().0 <= now) {
            let task = entry.remove();
            let tasks = self.due.entry(task.account()).or_default();
            if tasks.is_empty() {
                enqueue(&mut self.queues, &task, now);
            }
            tasks.push_back(task);
        }
        let queues = self.queues[only_light.into()..].iter_mut().filter(|queue| !queue.is_empty());
        let (_, account) = queues.min_by_key(|queue| queue.first().copied())?.pop_first()?;
        let tasks = self.due.get_mut(&account)?;
        let task = tasks.pop_front();
        match tasks.front() {
            Some(next) => enqueue(&mut self.queues, next, now),
            None => drop(self.due.remove(&account)),
        }
        task
    }
}

fn enqueue(queues: &mut [BTreeSet<(i64, u64)>; 2], task: &impl Task, now: Duration) {
    let Standing { rank, is_light } = task.standing(now);
    queues[usize::from(is_light)].insert((rank, task.account()));
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Its account's number is also its rank, and the even ones are light.
    struct Fake(u64, &'static str);

    impl Task for Fake {
        fn account(&self) -> u64 {
            self.0
        }

        fn standing(&self, _: Duration) -> Standing {
            Standing { rank: self.0 as i64, is_light: self.0.is_multiple_of(2) }
        }
    }

    fn order(only_light: bool) -> Vec<&'static str> {
        let mut agenda = Agenda::default();
        for (ms, account, name) in
            [(1, 3, "greedy"), (9, 1, "second"), (5, 1, "first"), (8, 2, "light"), (11, 0, "not due")]
        {
            agenda.add(Duration::from_millis(ms), Fake(account, name));
        }
        std::iter::from_fn(|| agenda.take(Duration::from_millis(10), only_light)).map(|task| task.1).collect()
    }

    #[test]
    fn the_least_served_account_goes_first_and_its_rooms_by_deadline() {
        assert_eq!(order(false), ["first", "second", "light", "greedy"]);
    }

    #[test]
    fn the_spare_thread_takes_only_light_accounts() {
        assert_eq!(order(true), ["light"]);
    }
}
