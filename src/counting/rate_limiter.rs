//! A fixed-window rate limiter for each key, in a hash table of fixed size.
//!
//! A new key in a full bucket evicts the key with the lowest count. One-time keys therefore evict
//! each other, and not a key that is near its limit.
//!
//! `governor` does not fit the documented limits:
//!
//! - It refills continuously, so a quota of 200 an hour admits almost 400 in the first hour. These
//!   limits hold for each clock hour or minute.
//! - It can neither refund nor check without consuming. The batcher needs both, because a duplicate
//!   must not use up the limit.
//! - Its keyed stores grow with the number of keys, which clients control.

use crate::base::calendar::Span;

const BUCKET_SIZE: usize = 8;

#[derive(Clone, Copy, Default)]
struct Slot {
    tag: u32,
    used: u32,
}

pub struct RateLimiter {
    buckets: Vec<[Slot; BUCKET_SIZE]>,
    limit: u32,
    pub window: Span,
}

impl RateLimiter {
    pub fn new(slot_count: usize, limit: u32) -> Self {
        let buckets = vec![Default::default(); slot_count.div_ceil(BUCKET_SIZE)];
        Self { buckets, limit, window: Span::default() }
    }

    /// Resets every count. The caller decides when a window has ended.
    pub fn start_window(&mut self, window: Span) {
        self.window = window;
        self.buckets.fill(Default::default());
    }

    /// `key` must be a well-distributed hash, such as of a client IP and an item.
    pub fn is_exhausted(&mut self, key: u64) -> bool {
        let limit = self.limit;
        self.find_slot(key).is_some_and(|slot| slot.used >= limit)
    }

    pub fn try_acquire(&mut self, key: u64) -> bool {
        let limit = self.limit;
        match self.find_slot(key) {
            Some(slot) if slot.used >= limit => return false,
            Some(slot) => slot.used += 1,
            None => {
                let least_used = self.get_bucket(key).iter_mut().min_by_key(|slot| slot.used);
                least_used.into_iter().for_each(|slot| *slot = Slot { tag: key as u32, used: 1 });
            }
        }
        true
    }

    pub fn refund(&mut self, key: u64) {
        if let Some(slot) = self.find_slot(key) {
            slot.used = slot.used.saturating_sub(1);
        }
    }

    fn find_slot(&mut self, key: u64) -> Option<&mut Slot> {
        self.get_bucket(key).iter_mut().find(|slot| slot.tag == key as u32)
    }

    fn get_bucket(&mut self, key: u64) -> &mut [Slot; BUCKET_SIZE] {
        let index = (key >> 32) as usize % self.buckets.len();
        &mut self.buckets[index]
    }
}

#[cfg(test)]
mod tests {
    use std::hash::BuildHasher;

    use super::*;

    #[test]
    fn one_time_keys_do_not_evict_a_frequent_key() {
        let hash = |number: u64| foldhash::quality::FixedState::with_seed(1).hash_one(number);
        let mut limiter = RateLimiter::new(1024, 200);
        let mut granted = 0;
        for round in 0..1000 {
            granted += u32::from(limiter.try_acquire(hash(0)));
            assert!((1..=100).all(|other| limiter.try_acquire(hash(round * 100 + other))));
        }
        assert_eq!(granted, 200);
    }
}
