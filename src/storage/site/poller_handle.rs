//! What other code sees of the poller job: the shards' status, and refreshing on demand.

use std::sync::Arc;
use std::time::Duration;

use arc_swap::{ArcSwap, Guard};

use crate::base::error::{Error, Result};
use crate::base::jobs::JobHandle;
use crate::storage::visit_log::LogId;

const REFRESH_TIMEOUT: Duration = Duration::from_secs(1);

/// The archiver's progress in one shard.
#[derive(Clone, Copy)]
pub struct ShardStatus {
    pub saved_until: LogId,
    /// A random id, which is replaced when the rankings must be rebuilt.
    pub generation: i64,
    /// This and `past_days_seen` increase whenever a finished hour or day gains views.
    pub past_hours_seen: i64,
    pub past_days_seen: i64,
}

#[derive(Default)]
pub struct Poller {
    pub(super) shards: ArcSwap<Vec<ShardStatus>>,
    pub(super) job: Arc<JobHandle>,
}

impl Poller {
    pub fn shards(&self) -> Guard<Arc<Vec<ShardStatus>>> {
        self.shards.load()
    }

    pub fn is_unavailable(&self) -> bool {
        self.job.health.is_failing()
    }

    /// Waits until the copies hold everything that was committed before this call.
    pub async fn refresh(&self) -> Result<()> {
        match tokio::time::timeout(REFRESH_TIMEOUT, self.job.trigger_and_wait()).await {
            Ok(()) if !self.is_unavailable() => Ok(()),
            _ => Err(Error::Unavailable("the catalogue cannot be read from Postgres: try again")),
        }
    }

    /// Calls `find`, and calls it again after a refresh if it returns `None`, since another process
    /// may have just created the value.
    pub async fn find_or_refresh<T>(&self, find: impl Fn() -> Option<T>) -> Result<Option<T>> {
        match find() {
            None if !self.is_unavailable() => self.refresh().await.map(|()| find()),
            result => Ok(result),
        }
    }
}
