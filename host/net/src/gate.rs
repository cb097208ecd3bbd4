//! Counts connections, in all and by address.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv6Addr};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

const DEFAULT_PER_ADDRESS: usize = crate::NetConfig::CONNECTIONS_PER_ADDRESS;

pub(crate) struct Gate {
    max_total: usize,
    max_per_address: Option<usize>,
    /// Added to the limit per address.
    headroom: usize,
    counts: Mutex<Counts>,
}

#[derive(Default)]
struct Counts {
    total: usize,
    by_address: HashMap<IpAddr, usize>,
}

/// The place of one connection or session, which is free again when this is dropped.
pub struct Pass {
    gate: Arc<Gate>,
    address: Option<IpAddr>,
}

impl Gate {
    pub fn new(max_total: usize, max_per_address: Option<usize>, headroom: usize) -> Arc<Self> {
        Arc::new(Self { max_total, max_per_address, headroom, counts: Mutex::default() })
    }

    /// Takes a place, or says which limit is in the way.
    pub fn enter(self: &Arc<Self>, peer: Option<IpAddr>) -> Result<Pass, String> {
        let address = peer
            .map(|peer| peer.to_canonical())
            .filter(|peer| self.max_per_address.is_some() || !peer.is_loopback())
            .map(subscriber);
        let mut counts = lock(&self.counts);
        if counts.total >= self.max_total {
            return Err(format!("the server is full (max_connections is {})", self.max_total));
        }
        if let Some(address) = address {
            let limit = self.max_per_address.unwrap_or(DEFAULT_PER_ADDRESS);
            let count = counts.by_address.entry(address).or_default();
            if *count >= limit.saturating_add(self.headroom) {
                return Err(format!(
                    "too many connections from your address (max_connections_per_address is {limit})"
                ));
            }
            *count += 1;
        }
        counts.total += 1;
        Ok(Pass { gate: self.clone(), address })
    }
}

impl Pass {
    pub(crate) fn address(&self) -> Option<IpAddr> {
        self.address
    }
}

impl Drop for Pass {
    fn drop(&mut self) {
        let mut counts = lock(&self.gate.counts);
        counts.total -= 1;
        if let Some(address) = self.address
            && let Some(count) = counts.by_address.get_mut(&address)
        {
            *count -= 1;
            if *count == 0 {
                counts.by_address.remove(&address);
            }
        }
    }
}

/// An IPv6 subscriber has a whole /64 to choose from.
fn subscriber(address: IpAddr) -> IpAddr {
    match address {
        IpAddr::V4(_) => address,
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
    }
}

/// Nothing in this crate panics halfway through a change, so a poisoned lock is still good.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn enter(gate: &Arc<Gate>, address: &str) -> Result<Pass, String> {
        gate.enter(Some(address.parse().unwrap()))
    }

    #[test]
    fn one_subscriber_counts_as_one_address() {
        let gate = Gate::new(100, Some(1), 0);
        let held =
            ["2001:db8::1", "2001:db8:0:1::1", "192.0.2.1"].map(|address| enter(&gate, address).unwrap());
        assert!(enter(&gate, "2001:db8::2").is_err());
        assert!(enter(&gate, "::ffff:192.0.2.1").is_err());
        drop(held);
        assert!(lock(&gate.counts).by_address.is_empty());
    }

    #[test]
    fn the_default_limit_spares_only_loopback() {
        let gate = Gate::new(1000, None, 0);
        let admitted =
            |address| (0..100).filter_map(|_| enter(&gate, address).ok()).collect::<Vec<_>>().len();
        assert_eq!(admitted("127.0.0.1"), 100);
        assert_eq!(admitted("192.0.2.1"), DEFAULT_PER_ADDRESS);
    }
}
