//! Which host a room goes to.

use sha2::{Digest, Sha256};

use super::{Fleet, Member, Report};

/// Hosts whose load is this close to the lowest count as equal.
const MARGIN: f64 = 0.1;

impl Fleet {
    /// None if no host has capacity. Hosts that ask at about the same time get the same answer, so players who
    /// ask different hosts for a match meet.
    pub fn place(&self, path: &str) -> Option<Member> {
        let has_room = self.has_room();
        let is_open = |member: &Member| match member.id == self.id {
            true => has_room,
            // A host at our own address is our forerunner.
            false => {
                !member.is_silent() && member.url != self.config.public_url && takes_rooms(&member.report)
            }
        };
        let open: Vec<_> = self.members().into_iter().filter(is_open).collect();
        choose(&open.iter().map(|it| (it.id.0, load(&it.report))).collect::<Vec<_>>(), path)
            .map(|at| open[at].clone())
    }

    pub fn has_room(&self) -> bool {
        self.check_open().is_ok() && self.rooms.get() < self.config.capacity
    }
}

fn takes_rooms(report: &Report) -> bool {
    !report.draining && report.rooms < report.capacity
}

fn load(report: &Report) -> f64 {
    (report.rooms as f64 / report.capacity.max(1) as f64).max(report.cpu)
}

/// Of hosts with their loads. Loads are a second old, so always taking the lowest would send a crowd of rooms to one.
fn choose(hosts: &[(i64, f64)], path: &str) -> Option<usize> {
    let lowest = hosts.iter().map(|host| host.1).fold(f64::INFINITY, f64::min);
    let equals = (0..hosts.len()).filter(|&at| hosts[at].1 <= lowest + MARGIN);
    equals
        .max_by_key(|&at| Sha256::new().chain_update(hosts[at].0.to_le_bytes()).chain_update(path).finalize())
}

#[cfg(test)]
mod tests {
    use super::choose;

    #[test]
    fn rooms_spread_over_the_least_loaded_hosts_and_spare_a_busy_one() {
        let mut counts = [0; 3];
        for room in 0..1000 {
            counts[choose(&[(1, 0.2), (2, 0.6), (3, 0.25)], &format!("a/b/{room}")).unwrap()] += 1;
        }
        assert!(counts[1] == 0 && counts[0] > 400 && counts[2] > 400, "{counts:?}");
        assert_eq!(choose(&[], "a/b/c"), None);
    }
}
