//! The Prometheus recorder, and the description of every metric.

use std::sync::LazyLock;

use metrics::{describe_counter, describe_gauge, describe_histogram};
use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};
use strum::IntoEnumIterator;

use crate::base::error::{Result, Store};
use crate::base::jobs::{Job, Progress};

/// The buckets of `hotboard_batch_visits`, which is the only histogram.
const BATCH_SIZE_BUCKETS: [f64; 7] = [1.0, 4.0, 16.0, 64.0, 256.0, 1024.0, 4096.0];

static RECORDER: LazyLock<PrometheusHandle> = LazyLock::new(|| {
    let builder = PrometheusBuilder::new().set_buckets(&BATCH_SIZE_BUCKETS);
    let recorder = builder.and_then(PrometheusBuilder::install_recorder);
    let recorder = recorder.expect("this is the process's only recorder");
    describe_metrics();
    // A counter is exported only once it has been registered.
    Store::iter().for_each(|store| store.error_counter().increment(0));
    recorder
});

/// Metrics that are registered before the first call are not recorded.
pub fn install_recorder() {
    LazyLock::force(&RECORDER);
}

/// All metrics, in Prometheus's text format.
pub fn render_metrics() -> String {
    RECORDER.render()
}

fn describe_metrics() {
    describe_counter!("hotboard_visits_total", "Visits, by outcome.");
    describe_histogram!("hotboard_batch_visits", "Visits per Redis call.");
    describe_gauge!("hotboard_archiver_lag_seconds", "Visits older than this are in Postgres.");
    describe_gauge!("hotboard_readers", "People who are reading now, on the whole site.");
    describe_gauge!("hotboard_open_streams", "Open event streams.");
    describe_counter!("hotboard_store_errors_total", "Failed calls, by store.");
    describe_counter!("hotboard_rebuilds_total", "Rebuilds of a shard's rankings from Postgres.");
    describe_counter!(
        "hotboard_unreadable_log_entries_total",
        "Entries of the visit log that could not be decoded."
    );
    describe_counter!("hotboard_job_runs_total", "Runs of background jobs, by name and result.");
    describe_gauge!("hotboard_job_failing", "1 if the last run of a background job failed.");
}

/// Moves histogram samples into their buckets. Without it they accumulate until a scrape.
pub struct MetricsUpkeepJob;

impl Job for MetricsUpkeepJob {
    async fn run(&mut self) -> Result<Progress> {
        RECORDER.run_upkeep();
        Ok(Progress::Done)
    }
}
