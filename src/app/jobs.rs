//! The table of background jobs. Every instance runs all of them: there is no leader.

use std::sync::Arc;
use std::time::Duration;

use super::instance::Instance;
use crate::alerts::{BoardAlertJob, SpikeAlertJob};
use crate::base::jobs::{Job, Schedule};
use crate::base::signals::BoardTickJob;
use crate::base::telemetry::MetricsUpkeepJob;
use crate::catalog::images::ImageScalingJob;
use crate::counting::TallyFlushJob;
use crate::discovery::PageRefreshJob;
use crate::history::moderation::duplicate_items::MergeJob;
use crate::history::retention::RetentionJob;
use crate::presence::{HeartbeatExchangeJob, ReadingSaveJob};
use crate::ranking::writer::ranker::Ranker;
use crate::storage::embedded::{DiskCheckJob, ServerRestartJob};
use crate::storage::site::LeaseJob;
use crate::storage::site::checks::{ClockCheckJob, RedisConfigCheckJob};

/// A job's name is its label in the metrics and the log output. A job may lengthen its own delay
/// under load: see [`Job::get_delay`].
pub(super) fn spawn_jobs(app: &Arc<Instance>) {
    let (every, now_and_every) = (Schedule::every, Schedule::now_and_every);
    let (millis, seconds) = (Duration::from_millis, Duration::from_secs);
    let jobs = JobTable(app);

    // Counting, ranking and saving, in the order in which a visit meets them.
    for shard in 0..app.site.shards.len() {
        jobs.add("batcher", Schedule::CONTINUOUS, move |app| app.counter.create_batcher(shard));
        jobs.add("ranker", now_and_every(millis(100)), move |app| {
            Ranker::new(shard, app.site.clone(), app.catalog.clone(), app.signals.clone())
        });
        jobs.add("backlog", every(millis(100)), move |app| app.boards.create_backlog_job(shard));
    }
    jobs.add("tally_flush", every(millis(500)), |app| TallyFlushJob(app.counter.clone()));
    jobs.add("archiver", now_and_every(seconds(1)), |app| app.archiver.create_job(&app.site));
    jobs.add("merge", every(seconds(1)), |app| MergeJob(app.site.clone()));
    jobs.add("retention", now_and_every(seconds(600)), |app| RetentionJob(app.site.clone()));

    // What readers see.
    jobs.add("poller", every(millis(250)), Instance::create_poller_job);
    jobs.add("board_tick", every(millis(400)), |app| BoardTickJob(app.signals.clone()));
    jobs.add("totals_loader", Schedule::CONTINUOUS, |app| app.totals.create_job());
    jobs.add("item_loader", Schedule::CONTINUOUS, |app| app.items.create_job());
    jobs.add("search_texts", every(millis(500)), |app| app.lists.search_indexer.create_job());
    jobs.add("image_scaling", now_and_every(seconds(120)), |app| ImageScalingJob(app.site.clone()));
    jobs.add("heartbeats", now_and_every(millis(200)), |app| {
        HeartbeatExchangeJob::new(app.presence.clone())
    });
    jobs.add("reading_save", every(seconds(15)), |app| ReadingSaveJob(app.presence.clone()));

    // The owner's site.
    for index in 0..app.discovery.feeds.len() {
        jobs.add("feed", now_and_every(seconds(30)), move |app| {
            app.discovery.feeds[index].create_job(&app.site, &app.catalog)
        });
        jobs.add("sitemap_crawl", every(seconds(1)), move |app| {
            app.discovery.create_crawl_job(&app.discovery.feeds[index])
        });
    }
    if app.discovery.is_enabled() {
        jobs.add("page_refresh", every(seconds(1)), |app| PageRefreshJob(app.discovery.clone()));
    }

    // Alerts.
    jobs.add("board_alerts", every(seconds(2)), |app| {
        BoardAlertJob::new(app.alert_detector.clone())
    });
    jobs.add("spike_alerts", every(seconds(10)), |app| SpikeAlertJob(app.alert_detector.clone()));
    jobs.add("alert_delivery", every(seconds(1)), |app| app.alert_detector.create_delivery_job());

    // The stores and the process.
    jobs.add("lease", every(seconds(1)), |app| LeaseJob(app.site.clone()));
    jobs.add("clock_check", now_and_every(seconds(1)), |app| ClockCheckJob::new(app.site.clone()));
    jobs.add("redis_config_check", now_and_every(seconds(1)), |app| {
        RedisConfigCheckJob::new(app.site.clone())
    });
    if let Some(embedded) = app.site.embedded.clone() {
        let servers = embedded.clone();
        jobs.add("server_restart", every(millis(500)), move |_| ServerRestartJob(servers.clone()));
        jobs.add("disk_check", now_and_every(seconds(1)), move |_| DiskCheckJob(embedded.clone()));
    }
    jobs.add("metrics_upkeep", every(seconds(2)), |_| MetricsUpkeepJob);
}

struct JobTable<'a>(&'a Arc<Instance>);

impl JobTable<'_> {
    fn add<J: Job>(
        &self,
        name: &'static str,
        schedule: Schedule,
        create_job: impl Fn(&Instance) -> J + Send + 'static,
    ) {
        let app = self.0.clone();
        self.0.jobs.spawn(name, schedule, move || create_job(&app));
    }
}
