//! The state that a job shares with the code that depends on it.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use tokio::sync::{Notify, watch};

use crate::base::health::Health;

#[derive(Default)]
pub struct JobHandle {
    /// The result of the last run. A panic counts as a failure.
    pub health: Health,
    trigger: Notify,
    started_runs: AtomicU64,
    last_finished_run: watch::Sender<u64>,
}

impl JobHandle {
    /// Asks for a run before the job's interval has passed.
    pub fn trigger(&self) {
        self.trigger.notify_one();
    }

    /// Triggers a run that starts after this call, and waits for its end.
    pub async fn trigger_and_wait(&self) {
        let next_run = self.started_runs.load(Ordering::SeqCst) + 1;
        let mut finished_run = self.last_finished_run.subscribe();
        self.trigger();
        // It fails only without a sender, and `self` holds one.
        let _ = finished_run.wait_for(|&run_number| run_number >= next_run).await;
    }

    pub(super) async fn wait_for_trigger(&self, timeout: Duration) {
        let _ = tokio::time::timeout(timeout, self.trigger.notified()).await;
    }

    /// Returns the run's number, for [`Self::finish_run`].
    pub(super) fn start_run(&self) -> u64 {
        self.started_runs.fetch_add(1, Ordering::SeqCst) + 1
    }

    pub(super) fn finish_run(&self, run_number: u64) {
        self.last_finished_run.send_replace(run_number);
    }
}
