//! One rate limit for the refreshes of all filtered boards, charged for each score read. It caps
//! their load on Redis. With 201 filtered streams on a million items, the measured visit rate was
//! 36% higher in two rounds of three, and 16% lower in the third.

use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::top::SHORT_READ_SCORES;

const DELAY_PER_SCORE: Duration = Duration::from_micros(6);
/// Lets the few boards of one page refresh without a delay on a quiet site.
const BURST_SCORES: u32 = 2 * SHORT_READ_SCORES as u32;
/// The longest that the reads of other boards can delay a board.
const MAX_SHARED_DELAY: Duration = Duration::from_millis(500);

/// Holds the time at which the delays of all reads so far have elapsed.
pub struct RefreshThrottle(Mutex<Instant>);

impl RefreshThrottle {
    pub fn new(now: Instant) -> Self {
        Self(now.into())
    }

    /// Charges a read of `cost` scores, and returns when its board may be refreshed again.
    pub fn charge_read(&self, cost: usize, now: Instant) -> Instant {
        if cost == 0 {
            return now;
        }
        let mut paid_until = self.0.lock();
        *paid_until =
            (*paid_until).clamp(now, now + MAX_SHARED_DELAY) + DELAY_PER_SCORE * cost as u32;
        *paid_until - DELAY_PER_SCORE * BURST_SCORES
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn charge_read(throttle: &RefreshThrottle, cost: usize, now: Instant) -> Duration {
        throttle.charge_read(cost, now).saturating_duration_since(now)
    }

    #[test]
    fn short_reads_are_delayed_only_after_a_burst_and_within_a_bound() {
        let now = Instant::now();
        let throttle = RefreshThrottle::new(now);
        let delays: Vec<_> =
            (0..502).map(|_| charge_read(&throttle, SHORT_READ_SCORES, now)).collect();
        assert_eq!(delays[..2], [Duration::ZERO; 2]);
        assert!(delays.is_sorted() && delays[2] > Duration::ZERO);
        assert!((MAX_SHARED_DELAY * 9 / 10..=MAX_SHARED_DELAY).contains(&delays[501]));

        let later = now + 2 * MAX_SHARED_DELAY;
        assert_eq!(charge_read(&throttle, SHORT_READ_SCORES, later), Duration::ZERO);
    }

    #[test]
    fn a_long_read_delays_its_own_board_but_no_unfiltered_board() {
        let now = Instant::now();
        let throttle = RefreshThrottle::new(now);
        assert!(charge_read(&throttle, 300_000, now) > MAX_SHARED_DELAY);
        assert_eq!(charge_read(&throttle, 0, now), Duration::ZERO);
    }
}
