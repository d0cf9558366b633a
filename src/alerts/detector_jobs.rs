//! The background jobs that run the [`EventDetector`].

use std::ops::RangeInclusive;
use std::time::Duration;

use super::detector::{EventDetector, Leaders};
use crate::base::error::Result;
use crate::base::jobs::{Job, Progress};
use crate::base::timeout::with_timeout;

const CHECK_TIMEOUT: Duration = Duration::from_secs(60);

/// Raises the `rising`, `leader` and `daily` alerts.
pub struct BoardAlertJob {
    detector: EventDetector,
    leaders: Leaders,
}

impl BoardAlertJob {
    pub fn new(detector: EventDetector) -> Self {
        Self { detector, leaders: Leaders::new() }
    }
}

impl Job for BoardAlertJob {
    async fn run(&mut self) -> Result<Progress> {
        let check = self.detector.check_boards(&mut self.leaders);
        with_timeout("checking boards for alerts", CHECK_TIMEOUT, check).await?;
        Ok(Progress::Done)
    }
}

/// Raises the `spike` alerts.
pub struct SpikeAlertJob(pub EventDetector);

impl Job for SpikeAlertJob {
    async fn run(&mut self) -> Result<Progress> {
        with_timeout("searching Postgres for spikes", CHECK_TIMEOUT, self.0.check_spikes()).await?;
        Ok(Progress::Done)
    }

    /// The query grows with the day's views, so it gets a fiftieth of one Postgres connection.
    fn get_delay(&self, interval: Duration, run_time: Duration) -> RangeInclusive<Duration> {
        Duration::ZERO..=(run_time * 50).min(CHECK_TIMEOUT).max(interval)
    }
}
