//! What the runner needs to know of a job.

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

use super::handle::JobHandle;
use crate::base::error::Result;

/// Work that repeats in the background. Runs of one job never overlap.
pub trait Job: Send + 'static {
    /// One run. It must be safe to drop at any await, as it must survive `kill -9` there anyway.
    fn run(&mut self) -> impl Future<Output = Result<Progress>> + Send;

    /// The handle through which other code triggers this job or reads its health, if any does.
    fn handle(&self) -> Option<Arc<JobHandle>> {
        None
    }

    /// The delay after a run that took `run_time`. The runner waits for the end of the range,
    /// and a trigger shortens that to no less than its start.
    fn get_delay(&self, interval: Duration, _run_time: Duration) -> RangeInclusive<Duration> {
        Duration::ZERO..=interval
    }
}

/// The result of a successful run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    Done,
    /// The runner starts the next run without a delay.
    HasMore,
}

impl Progress {
    pub fn from_has_more(has_more: bool) -> Self {
        if has_more { Self::HasMore } else { Self::Done }
    }
}

#[derive(Clone, Copy)]
pub struct Schedule {
    /// From the end of one run to the start of the next.
    pub(super) interval: Duration,
    pub(super) runs_at_start: bool,
}

impl Schedule {
    /// For a job that waits for its own input, such as the consumer of a queue.
    pub const CONTINUOUS: Self = Self::now_and_every(Duration::ZERO);

    /// The first run follows the first interval.
    pub const fn every(interval: Duration) -> Self {
        Self { interval, runs_at_start: false }
    }

    pub const fn now_and_every(interval: Duration) -> Self {
        Self { interval, runs_at_start: true }
    }
}
