//! Jobs that repeat the checks made at the start, since clocks and Redis's settings can change.
//! A failed check is logged and fails `/readyz`. Counting continues, because refusing visits would
//! lose more than it protects.

use std::sync::Arc;

use super::clock_sync;
use super::state::Site;
use crate::base::error::{Error, Result};
use crate::base::jobs::{Job, Progress};
use crate::storage::redis::{Redis, validate_redis_config};

/// Synchronises the site's clock, and fails while the clocks of the machines disagree.
pub struct ClockCheckJob {
    site: Arc<Site>,
    finding: Finding,
}

impl ClockCheckJob {
    pub fn new(site: Arc<Site>) -> Self {
        Self { site, finding: Finding::default() }
    }
}

impl Job for ClockCheckJob {
    async fn run(&mut self) -> Result<Progress> {
        let comparison = clock_sync::sync_clock(&self.site).await;
        self.finding.update(comparison.map(|comparison| comparison.error_message))
    }
}

/// Fails while Redis has a setting under which it could lose visits.
pub struct RedisConfigCheckJob {
    site: Arc<Site>,
    /// The check calls every node, and one that hangs must not cost a shard its connection.
    redis: Redis,
    finding: Finding,
}

impl RedisConfigCheckJob {
    pub fn new(site: Arc<Site>) -> Self {
        Self {
            redis: site.shards[0].redis.with_new_connection(),
            site,
            finding: Finding::default(),
        }
    }
}

impl Job for RedisConfigCheckJob {
    async fn run(&mut self) -> Result<Progress> {
        let problem = validate_redis_config(&self.redis, self.site.allows_volatile_redis).await;
        self.finding
            .update(problem.map(|problem| Some(format!("Redis was changed, and {}", problem?))))
    }
}

/// The problem that the last completed check found, if any.
#[derive(Default)]
struct Finding(Option<String>);

impl Finding {
    /// A check that cannot reach its store keeps the last finding. Other jobs report the outage.
    fn update(&mut self, check_result: Result<Option<String>>) -> Result<Progress> {
        if let Ok(problem) = check_result {
            self.0 = problem;
        }
        self.0.clone().map_or(Ok(Progress::Done), |problem| Err(Error::Setup(problem)))
    }
}
