//! Limits how many new referring hosts and campaign tags one client IP can introduce.

use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::quality::RandomState;
use parking_lot::Mutex;

use super::attribution::Attribution;
use super::rate_limiter::RateLimiter;
use crate::base::cache::Cache;
use crate::base::calendar::Span;
use crate::base::clock::{HOUR, Time};
use crate::base::referral::OTHER_VALUE;

/// For each client IP. A value is new if this instance has not accepted it in the current hour.
const MAX_NEW_VALUES_PER_HOUR: u32 = 20;
const KNOWN_VALUES_CAPACITY: usize = 20_000;
const RATE_LIMITER_SLOTS: usize = 1 << 14;

pub struct ReferralLimiter {
    /// Hashes of each accepted value together with its hour.
    known_values: Cache<u64, ()>,
    rate_limiter: Mutex<RateLimiter>,
    hasher: RandomState,
}

impl Default for ReferralLimiter {
    fn default() -> Self {
        Self {
            known_values: Cache::new(KNOWN_VALUES_CAPACITY),
            rate_limiter: RateLimiter::new(RATE_LIMITER_SLOTS, MAX_NEW_VALUES_PER_HOUR).into(),
            hasher: RandomState::default(),
        }
    }
}

impl ReferralLimiter {
    /// Replaces each new value over the limit of `ip_key` with [`OTHER_VALUE`].
    pub fn limit_new_values(
        &self,
        mut attribution: Attribution,
        ip_key: Option<u128>,
        now: Time,
    ) -> Attribution {
        let Some(ip_key) = ip_key else { return attribution };
        let values =
            attribution.referral.iter_mut().flat_map(|referral| &mut Arc::make_mut(referral).0);
        for value in
            values.filter(|value| !value.is_empty() && !self.try_accept_value(value, ip_key, now))
        {
            *value = OTHER_VALUE.into();
        }
        attribution
    }

    fn try_accept_value(&self, value: &str, ip_key: u128, now: Time) -> bool {
        let hour = now - now % HOUR;
        let value = self.hasher.hash_one((value, hour));
        if self.known_values.get(&value).is_some() {
            return true;
        }
        let mut rate_limiter = self.rate_limiter.lock();
        if !rate_limiter.window.contains(now) {
            rate_limiter.start_window(Span::new(hour, hour + HOUR));
        }
        let is_accepted = rate_limiter.try_acquire(self.hasher.hash_one(ip_key));
        if is_accepted {
            self.known_values.insert(value, ());
        }
        is_accepted
    }
}
