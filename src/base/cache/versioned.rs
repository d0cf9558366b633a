//! A weighted cache whose entries are valid for one version of their source.

use std::hash::{BuildHasher, Hash, RandomState};

use super::weighted::{WeightedCache, create_weighted_cache};
use crate::base::error::Result;

#[derive(Clone)]
struct Entry<T> {
    version: u64,
    bytes: usize,
    value: T,
}

pub struct VersionedCache<T> {
    entries: WeightedCache<u64, Entry<T>>,
    size: fn(&T) -> usize,
    /// Keyed at random, so that nobody can choose two names that collide.
    hasher: RandomState,
}

impl<T: Clone> VersionedCache<T> {
    pub fn new(megabytes: u64, size: fn(&T) -> usize) -> Self {
        let entries = create_weighted_cache(megabytes, 4, |entry: &Entry<T>| entry.bytes);
        Self { entries, size, hasher: RandomState::new() }
    }

    /// What was made under this name and version, or else what `make` makes now. All who ask for a
    /// name while it is being made wait for that one making.
    pub async fn get<F>(
        &self,
        name: impl Hash,
        version: impl Hash,
        make: impl FnOnce() -> F,
    ) -> Result<T>
    where
        F: Future<Output = Result<T>>,
    {
        let (name, version) = (self.hasher.hash_one(name), self.hasher.hash_one(version));
        loop {
            match self.entries.get_value_or_guard_async(&name).await {
                Ok(entry) if entry.version == version => return Ok(entry.value),
                Ok(_) => drop(self.entries.remove_if(&name, |entry| entry.version != version)),
                Err(turn) => {
                    let value = Box::pin(make()).await?;
                    let bytes = (self.size)(&value);
                    let _ = turn.insert(Entry { version, bytes, value: value.clone() });
                    return Ok(value);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use futures::future::join_all;

    use super::*;
    use crate::base::error::Error;

    #[tokio::test]
    async fn a_crowd_shares_one_making_of_each_version_and_a_failed_one_is_taken_over() {
        let (cache, makings) = (VersionedCache::new(1, |_: &usize| 1), AtomicUsize::new(0));
        let make = async || {
            tokio::task::yield_now().await;
            match makings.fetch_add(1, Ordering::Relaxed) + 1 {
                2 => Err(Error::Unavailable("away")),
                number => Ok(number),
            }
        };
        let crowd = async |version| {
            let answers = join_all([(); 4].map(|()| cache.get("page", version, make))).await;
            answers.into_iter().map(Result::ok).collect::<Vec<_>>()
        };
        assert_eq!(crowd(1).await, [Some(1); 4]);
        assert_eq!(crowd(2).await, [None, Some(3), Some(3), Some(3)]);
    }
}
