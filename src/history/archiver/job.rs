//! Runs the archiver in the background, and tracks its lag.

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::archive::archive_all_shards;
use crate::base::error::Result;
use crate::base::jobs::{Job, JobHandle, Progress};
use crate::storage::site::Site;

const MAX_DELAY: Duration = Duration::from_secs(5);
/// The delay after a run, as a multiple of its duration.
const DELAY_FACTOR: u32 = 20;

pub struct Archiver {
    caught_up_at: Mutex<Instant>,
    pub job: Arc<JobHandle>,
}

pub struct ArchiverJob {
    site: Arc<Site>,
    archiver: Arc<Archiver>,
    has_failed: bool,
}

impl Job for ArchiverJob {
    async fn run(&mut self) -> Result<Progress> {
        let started_at = Instant::now();
        let result = archive_all_shards(&self.site).await;
        self.has_failed = result.is_err();
        result?;
        *self.archiver.caught_up_at.lock() = started_at;
        Ok(Progress::Done)
    }

    fn handle(&self) -> Option<Arc<JobHandle>> {
        Some(self.archiver.job.clone())
    }

    /// The longer the delay, the more views share each row that is written.
    fn get_delay(&self, interval: Duration, run_time: Duration) -> RangeInclusive<Duration> {
        let delay = (run_time * DELAY_FACTOR).min(MAX_DELAY).max(interval);
        if self.has_failed { interval..=interval } else { delay..=delay }
    }
}

impl Default for Archiver {
    fn default() -> Self {
        Self { caught_up_at: Mutex::new(Instant::now()), job: Arc::default() }
    }
}

impl Archiver {
    pub fn create_job(self: &Arc<Self>, site: &Arc<Site>) -> ArchiverJob {
        ArchiverJob { site: site.clone(), archiver: self.clone(), has_failed: false }
    }

    /// Every visit that was logged at least this long ago is in Postgres.
    pub fn lag(&self) -> Duration {
        self.caught_up_at.lock().elapsed()
    }
}
