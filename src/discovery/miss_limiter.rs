//! Limits each client's misses: lookups that produce no new item.
//!
//! The limit is checked before a page is fetched, and charged afterwards only for a miss. `governor`
//! checks and charges in one call and has no refund, so it would also limit successful lookups.

use crate::base::cache::Cache;
use crate::base::clock::{MINUTE, Time};
use crate::base::ip::ClientIp;

pub const MISSES_PER_MINUTE: u32 = 20;
const CAPACITY: usize = 10_000;

pub struct MissLimiter {
    /// By the client's limit key and the minute since the Unix epoch.
    miss_counts: Cache<(u128, i64), u32>,
}

/// One client's misses in one minute.
pub struct ClientMisses<'a> {
    limiter: &'a MissLimiter,
    /// `None` if the client IP is unknown. Such a client is not limited.
    key: Option<(u128, i64)>,
}

impl Default for MissLimiter {
    fn default() -> Self {
        Self { miss_counts: Cache::new(CAPACITY) }
    }
}

impl MissLimiter {
    pub fn for_client(&self, client_ip: ClientIp, now: Time) -> ClientMisses<'_> {
        ClientMisses { limiter: self, key: client_ip.limit_key().map(|key| (key, now / MINUTE)) }
    }
}

impl ClientMisses<'_> {
    pub fn is_limit_reached(&self) -> bool {
        self.count() >= MISSES_PER_MINUTE
    }

    pub fn record_miss(&self) {
        if let Some(key) = self.key {
            self.limiter.miss_counts.insert(key, self.count() + 1);
        }
    }

    fn count(&self) -> u32 {
        self.key.and_then(|key| self.limiter.miss_counts.get(&key)).unwrap_or(0)
    }
}
