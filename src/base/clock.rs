//! The site's clock, and durations in seconds.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::{Instant, SystemTime};

/// Seconds since the Unix epoch.
pub type Time = i64;

pub const MINUTE: i64 = 60;
pub const HOUR: i64 = 60 * MINUTE;
/// 24 hours. A calendar day can be shorter or longer: see [`crate::base::calendar`].
pub const DAY: i64 = 24 * HOUR;

const DURATION_UNITS: [(char, i64); 3] = [('d', DAY), ('h', HOUR), ('m', MINUTE)];

/// Parses a positive duration such as `30m`, `48h` or `7d` into seconds.
pub fn parse_duration(text: &str) -> Option<i64> {
    let parse_with_unit =
        |(unit, seconds)| Some(i64::from(text.strip_suffix(unit)?.parse::<u16>().ok()?) * seconds);
    DURATION_UNITS.into_iter().find_map(parse_with_unit).filter(|&seconds| seconds > 0)
}

/// The inverse of [`parse_duration`].
pub fn format_duration(seconds: i64) -> String {
    let (unit, unit_seconds) = DURATION_UNITS
        .into_iter()
        .find(|(_, unit_seconds)| seconds % unit_seconds == 0)
        .unwrap_or(DURATION_UNITS[2]);
    format!("{}{unit}", seconds / unit_seconds)
}

#[derive(Clone, Debug)]
pub enum Clock {
    Monotonic(Arc<MonotonicClock>),
    /// Returns the stored time, which a test or the demo sets.
    Manual(Arc<AtomicI64>),
}

impl Default for Clock {
    fn default() -> Self {
        Self::Monotonic(Arc::new(MonotonicClock::new(Arc::default())))
    }
}

impl Clock {
    pub fn now(&self) -> Time {
        match self {
            Self::Monotonic(clock) => clock.now_millis() / 1000,
            Self::Manual(time) => time.load(Ordering::Relaxed),
        }
    }
}

/// Starts at the system time and advances monotonically. It follows a jump of the system clock only
/// after `storage/site/clock_sync.rs` has confirmed the new time.
#[derive(Debug)]
pub struct MonotonicClock {
    started_at: Instant,
    /// The Unix time in milliseconds at `started_at`.
    origin_millis: AtomicI64,
    simulated_skew: Arc<AtomicI64>,
}

impl MonotonicClock {
    /// `simulated_skew` is added to the system clock, in seconds, so that tests can simulate a
    /// wrong one.
    pub fn new(simulated_skew: Arc<AtomicI64>) -> Self {
        let clock =
            Self { started_at: Instant::now(), origin_millis: AtomicI64::new(0), simulated_skew };
        clock.adjust(clock.system_offset_millis());
        clock
    }

    /// Milliseconds since the Unix epoch.
    pub fn now_millis(&self) -> i64 {
        self.origin_millis.load(Ordering::Relaxed) + self.started_at.elapsed().as_millis() as i64
    }

    /// How many milliseconds the system clock is ahead of this one.
    pub fn system_offset_millis(&self) -> i64 {
        let system_millis = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as i64;
        system_millis + self.simulated_skew.load(Ordering::Relaxed) * 1000 - self.now_millis()
    }

    pub fn adjust(&self, milliseconds: i64) {
        self.origin_millis.fetch_add(milliseconds, Ordering::Relaxed);
    }
}
