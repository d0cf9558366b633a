//! Rate-limits password attempts, without letting an attacker lock an editor out.
//!
//! Hard limits apply only per client IP, session or known browser. The limit that all anonymous
//! attempts on one account share only delays them, and a known browser bypasses it.

use std::hash::Hash;
use std::num::NonZeroU32;
use std::time::Duration;

use foldhash::HashMap;
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};
use parking_lot::Mutex;
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::Instant;

use super::secret::Secret;
use crate::base::error::{Error, Result};
use crate::base::ip::ClientIp;
use crate::base::language::msg;

const THROTTLED: Error = Error::Throttled(msg!("error-throttled"));
/// The interval between anonymous attempts on one account, after a burst of `ACCOUNT_BURST`.
const ACCOUNT_INTERVAL: Duration = Duration::from_secs(10);
const ACCOUNT_BURST: u32 = 30;
const MAX_DELAY: Duration = Duration::from_secs(30);
const MAX_CONCURRENT_ATTEMPTS: usize = 32;

#[derive(Clone, PartialEq, Eq, Hash)]
enum ThrottleKey {
    /// A client IP, on one account.
    Anonymous(u128, String),
    /// Any browser that has signed in to this account.
    KnownBrowser(String),
    /// The hash of a session's secret.
    Session(Vec<u8>),
}

pub struct SignInThrottle {
    by_ip: DefaultKeyedRateLimiter<u128>,
    by_key: DefaultKeyedRateLimiter<ThrottleKey>,
    schedule: Mutex<AccountSchedule>,
    anonymous_permits: Semaphore,
    editor_permits: Semaphore,
}

impl Default for SignInThrottle {
    fn default() -> Self {
        let build_quota = |per_hour, burst| {
            let [per_hour, burst] =
                [per_hour, burst].map(|count| NonZeroU32::new(count).unwrap_or(NonZeroU32::MIN));
            Quota::per_hour(per_hour).allow_burst(burst)
        };
        Self {
            by_ip: RateLimiter::keyed(build_quota(120, 30)),
            by_key: RateLimiter::keyed(build_quota(30, 10)),
            schedule: Mutex::default(),
            anonymous_permits: Semaphore::new(MAX_CONCURRENT_ATTEMPTS),
            editor_permits: Semaphore::new(MAX_CONCURRENT_ATTEMPTS),
        }
    }
}

/// Each method returns a permit, to be held while the password is checked.
impl SignInThrottle {
    pub(super) async fn acquire_anonymous_permit(
        &self,
        client_ip: ClientIp,
        name: &str,
    ) -> Result<SemaphorePermit<'_>> {
        let permit = self.anonymous_permits.try_acquire().map_err(|_| THROTTLED)?;
        if let Some(key) = client_ip.limit_key() {
            check_rate(&self.by_ip, &key)?;
            check_rate(&self.by_key, &ThrottleKey::Anonymous(key, name.into()))?;
        }
        let delay = self.schedule.lock().reserve_slot(name, Instant::now()).ok_or(THROTTLED)?;
        tokio::time::sleep(delay).await;
        Ok(permit)
    }

    pub(super) fn acquire_known_browser_permit(&self, name: &str) -> Result<SemaphorePermit<'_>> {
        self.acquire_editor_permit(&ThrottleKey::KnownBrowser(name.into()))
    }

    pub(super) fn acquire_session_permit(&self, session: &Secret) -> Result<SemaphorePermit<'_>> {
        self.acquire_editor_permit(&ThrottleKey::Session(session.hash()))
    }

    fn acquire_editor_permit(&self, key: &ThrottleKey) -> Result<SemaphorePermit<'_>> {
        check_rate(&self.by_key, key)?;
        self.editor_permits.try_acquire().map_err(|_| THROTTLED)
    }
}

fn check_rate<K: Clone + Eq + Hash>(limiter: &DefaultKeyedRateLimiter<K>, key: &K) -> Result<()> {
    limiter.retain_recent();
    limiter.check_key(key).map_err(|_| THROTTLED)
}

/// For each account, the time at which its burst is fully replenished. `governor` cannot reserve a
/// future slot, so with it an attacker who retries quickly would take every slot ahead of a waiting
/// editor.
#[derive(Default)]
struct AccountSchedule(HashMap<String, Instant>);

impl AccountSchedule {
    /// Returns the delay until the reserved slot, or `None` if that would be over `MAX_DELAY`.
    fn reserve_slot(&mut self, name: &str, now: Instant) -> Option<Duration> {
        self.0.retain(|_, refilled_at| *refilled_at > now);
        let refilled_at = self.0.get(name).copied().unwrap_or(now) + ACCOUNT_INTERVAL;
        let delay = (refilled_at - now).saturating_sub(ACCOUNT_INTERVAL * ACCOUNT_BURST);
        (delay <= MAX_DELAY).then(|| {
            self.0.insert(name.into(), refilled_at);
            delay
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sequential_attempts_get_one_slot_per_interval() {
        let (mut schedule, start) = (AccountSchedule::default(), Instant::now());
        let mut now = start;
        for _ in 0..ACCOUNT_BURST + 360 {
            now += schedule.reserve_slot("owner", now).unwrap();
        }
        assert_eq!(now - start, Duration::from_hours(1));
        assert_eq!(schedule.reserve_slot("owner", now), Some(ACCOUNT_INTERVAL));
        assert_eq!(schedule.reserve_slot("another", now), Some(Duration::ZERO));
    }
}
