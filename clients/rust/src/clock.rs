//! The server's clock, as far as pings can tell.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use tickhost_wire::{ClientMessage, Pong};

const SAMPLES: usize = 16;
/// The first few come quickly, so that the clock is good at once.
const QUICK_PINGS: u64 = 6;

/// The server reads pings only at the start of a tick, so of many samples the quickest is the true one.
#[derive(Debug)]
pub(crate) struct Clock {
    pub next_ping: Instant,
    pings: VecDeque<(u64, Instant)>,
    sent: u64,
    samples: VecDeque<Sample>,
}

#[derive(Debug)]
struct Sample {
    round_trip: Duration,
    came_at: Instant,
    pong: Pong,
}

impl Clock {
    pub fn new(now: Instant) -> Self {
        Self { next_ping: now, pings: VecDeque::new(), sent: 0, samples: VecDeque::new() }
    }

    pub fn ping(&mut self, now: Instant) -> Vec<u8> {
        self.sent += 1;
        // Steps of the golden ratio reach every phase of a tick.
        let spread = 0.1 * (self.sent as f64 * std::f64::consts::GOLDEN_RATIO).fract();
        self.next_ping =
            now + Duration::from_secs_f64(spread + if self.sent < QUICK_PINGS { 0.05 } else { 0.95 });
        push(&mut self.pings, (self.sent, now));
        ClientMessage::Ping(self.sent).encode()
    }

    pub fn pong(&mut self, pong: Pong, now: Instant) {
        if let Some(&(_, sent_at)) = self.pings.iter().find(|ping| ping.0 == pong.number) {
            push(&mut self.samples, Sample { round_trip: now - sent_at, came_at: now, pong });
        }
    }

    pub fn round_trip(&self) -> Option<Duration> {
        self.samples.iter().map(|sample| sample.round_trip).min()
    }

    /// Game time in seconds, and milliseconds since 1970. It goes by the last few pongs, since game time can stall.
    pub fn server_time(&self, now: Instant) -> Option<(f64, u64)> {
        let way = self.round_trip()? / 2;
        let estimate = |Sample { came_at, pong, .. }: &Sample| {
            let since = now.saturating_duration_since(*came_at) + way;
            (pong.time + since.as_secs_f64(), pong.utc_ms.saturating_add(since.as_millis() as u64))
        };
        self.samples.iter().rev().take(4).map(estimate).max_by_key(|estimate| estimate.1)
    }
}

fn push<T>(latest: &mut VecDeque<T>, item: T) {
    latest.drain(..(latest.len() + 1).saturating_sub(SAMPLES));
    latest.push_back(item);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_wait_for_a_tick_does_not_count() {
        let (start, ms) = (Instant::now(), Duration::from_millis);
        let mut clock = Clock::new(start);
        for number in 1..=12 {
            let sent_at = clock.next_ping;
            clock.ping(sent_at);
            let read_ms = ((sent_at - start).as_millis() as u64 + 76).next_multiple_of(50);
            clock.pong(
                Pong { number, tick: 0, time: read_ms as f64 / 1e3, utc_ms: read_ms },
                start + ms(read_ms + 75),
            );
        }
        assert!((ms(150)..ms(160)).contains(&clock.round_trip().unwrap()));
        let (time, utc_ms) = clock.server_time(start + ms(20_000)).unwrap();
        assert!((20.0..20.005).contains(&time) && (20_000..20_005).contains(&utc_ms));
    }
}
