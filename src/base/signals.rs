//! Notifications and health flags that the jobs of one instance share.

use std::sync::Arc;

use tokio::sync::watch;

use crate::base::error::Result;
use crate::base::health::Health;
use crate::base::jobs::{Job, JobHandle, Progress};

pub struct Signals {
    pub shards: Vec<ShardSignals>,
    /// Incremented whenever a board may have changed.
    version: watch::Sender<u64>,
}

#[derive(Default)]
pub struct ShardSignals {
    /// Appending to the shard's visit log.
    pub counting: Health,
    /// Reading the shard's rankings from Redis.
    pub reading: Health,
    pub ranker: Arc<JobHandle>,
}

impl Signals {
    pub fn new(shards: usize) -> Self {
        Self {
            shards: (0..shards).map(|_| ShardSignals::default()).collect(),
            version: watch::Sender::new(1),
        }
    }

    pub fn increment_version(&self) {
        self.version.send_modify(|version| *version += 1);
    }

    pub fn version(&self) -> u64 {
        *self.version.borrow()
    }

    pub fn subscribe_to_version(&self) -> watch::Receiver<u64> {
        self.version.subscribe()
    }

    pub fn can_read_redis(&self) -> bool {
        !self.shards.iter().any(|shard| shard.reading.is_failing())
    }

    /// False while a ranker is blocked by an error that the operator must fix.
    pub fn can_rank(&self) -> bool {
        self.shards.iter().all(|shard| shard.ranker.health.remedy().is_none())
    }

    pub fn can_count(&self) -> bool {
        !self.shards.iter().any(|shard| shard.counting.is_failing())
    }
}

/// Increments the version. Titles, schedules and the clock change boards too, and the ranker
/// announces none of those.
pub struct BoardTickJob(pub Arc<Signals>);

impl Job for BoardTickJob {
    async fn run(&mut self) -> Result<Progress> {
        self.0.increment_version();
        Ok(Progress::Done)
    }
}
