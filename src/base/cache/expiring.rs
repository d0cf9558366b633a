//! A cache whose entries expire after a fixed time.

use std::hash::Hash;
use std::time::{Duration, Instant};

use quick_cache::sync::Cache;

pub struct ExpiringCache<K, V> {
    entries: Cache<K, (Instant, V)>,
    time_to_live: Duration,
}

impl<K: Eq + Hash, V: Clone> ExpiringCache<K, V> {
    /// `capacity` is a number of entries.
    pub fn new(capacity: usize, time_to_live: Duration) -> Self {
        Self { entries: Cache::new(capacity), time_to_live }
    }

    pub fn get(&self, key: &K) -> Option<V> {
        let (expires_at, value) = self.entries.get(key)?;
        (Instant::now() < expires_at).then_some(value)
    }

    pub fn insert(&self, key: K, value: V) {
        self.insert_with_ttl(key, value, self.time_to_live);
    }

    /// Overrides the cache's `time_to_live` for this entry.
    pub fn insert_with_ttl(&self, key: K, value: V, time_to_live: Duration) {
        self.entries.insert(key, (Instant::now() + time_to_live, value));
    }
}
