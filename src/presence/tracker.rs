//! Applies heartbeats to the reader table, and publishes the counts.

use std::sync::Arc;
use std::time::Duration;

use arc_swap::ArcSwap;
use foldhash::HashMap;
use parking_lot::Mutex;

use super::queue::{HeartbeatQueue, TabState};
use super::stats::{ReadingStats, StatsBuffer, StatsWriter};
use super::stream::{HeartbeatBatch, HeartbeatStream, StreamPage};
use super::table::{ReaderLimits, ReaderTable};
use crate::base::clock::{MINUTE, Time};
use crate::base::error::Result;
use crate::base::ip::ClientIp;
use crate::base::item_no::ItemNo;
use crate::base::jobs::{Job, JobHandle, Progress};
use crate::base::signals::Signals;
use crate::base::timeout::with_timeout;
use crate::base::workers;
use crate::catalog::Score;
use crate::counting::days::CountingDays;
use crate::counting::visitor::Visitor;
use crate::storage::site::Site;

const SAVE_TIMEOUT: Duration = Duration::from_secs(30);

pub struct Presence {
    site: Arc<Site>,
    days: Arc<CountingDays>,
    signals: Arc<Signals>,
    /// Distinguishes this instance's batches from those of other instances.
    instance_id: u64,
    queue: HeartbeatQueue,
    table: Mutex<ReaderTable>,
    unsaved_stats: Mutex<StatsBuffer>,
    writer: tokio::sync::Mutex<StatsWriter>,
    readers: ArcSwap<ReaderCounts>,
    exchange_job: Arc<JobHandle>,
}

/// A snapshot of the number of readers of each item.
#[derive(Default)]
pub struct ReaderCounts {
    /// In descending order. `views` is the number of readers.
    pub scores: Arc<[Score]>,
    /// `scores` at the start of the current minute.
    pub previous_scores: Arc<[Score]>,
    pub total: i64,
    /// Incremented whenever `scores` changes.
    pub version: u64,
    by_item: HashMap<ItemNo, u32>,
    updated_at: Time,
}

impl ReaderCounts {
    pub fn get_count(&self, item: ItemNo) -> i64 {
        self.by_item.get(&item).copied().unwrap_or(0).into()
    }
}

impl Presence {
    /// The limits for each client IP are proportional to `ip_limit`, its hourly limit of views.
    pub fn new(
        site: &Arc<Site>,
        days: &Arc<CountingDays>,
        signals: &Arc<Signals>,
        ip_limit: u32,
    ) -> Arc<Self> {
        let limits =
            ReaderLimits { per_item: ip_limit.div_ceil(20), per_site: ip_limit.div_ceil(4) };
        Arc::new(Self {
            site: site.clone(),
            days: days.clone(),
            signals: signals.clone(),
            instance_id: rand::random(),
            queue: HeartbeatQueue::new(limits.per_site.saturating_mul(20)),
            table: ReaderTable::new(limits).into(),
            unsaved_stats: Mutex::default(),
            writer: Default::default(),
            readers: ArcSwap::default(),
            exchange_job: Arc::default(),
        })
    }

    pub fn handle_heartbeat(
        &self,
        visitor: &Visitor<'_>,
        client_ip: ClientIp,
        item: ItemNo,
        tab: TabState,
    ) {
        self.queue.push((visitor, client_ip), item, tab, &self.days.all(), self.site.clock.now());
    }

    /// The last known counts, even while [`Self::is_stale`].
    pub fn readers(&self) -> Arc<ReaderCounts> {
        self.readers.load_full()
    }

    pub fn is_stale(&self) -> bool {
        self.exchange_job.health.is_failing()
    }

    /// `None` while [`Self::is_stale`].
    pub fn current_readers(&self) -> Option<Arc<ReaderCounts>> {
        (!self.is_stale()).then(|| self.readers())
    }

    /// Returns whether the stream has more batches to read.
    async fn exchange_heartbeats(self: &Arc<Self>, stream: &mut HeartbeatStream) -> Result<bool> {
        let outgoing = HeartbeatBatch {
            instance_id: self.instance_id,
            at: self.site.clock.now(),
            heartbeats: self.queue.drain(),
        };
        let page = stream.exchange(&outgoing).await?;
        let (has_more, presence) = (page.has_more, self.clone());
        let may_expire =
            self.readers.load().updated_at != outgoing.at && !self.table.lock().is_empty();
        if may_expire || !page.is_empty() {
            workers::PRESENCE.run(move |_| presence.apply_page(&page)).await?;
        }
        Ok(has_more)
    }

    fn apply_page(&self, page: &StreamPage) {
        let (mut table, mut new_stats) = (self.table.lock(), StatsBuffer::default());
        let (calendar, now) = (&self.site.calendar, self.site.clock.now());
        for HeartbeatBatch { instance_id, at, heartbeats } in page.decode_batches() {
            for heartbeat in heartbeats {
                if let Some(progress) =
                    table.apply_heartbeat(heartbeat, at).filter(|_| instance_id == self.instance_id)
                {
                    new_stats.add_progress(heartbeat.item, &progress, calendar);
                }
            }
        }
        // Before the end of the stream, the table still holds readers who have left.
        if !page.has_more {
            table.expire_readers(now);
            let (readers, hour) = (self.publish_counts(&table, now), calendar.hour_at(now).start);
            let site_total =
                (readers.total > 0).then_some(Score { item: ItemNo::NONE, views: readers.total });
            for score in readers.scores.iter().copied().chain(site_total) {
                new_stats.add(
                    score.item,
                    hour,
                    ReadingStats { peak_readers: score.views, ..ReadingStats::default() },
                );
            }
        }
        self.unsaved_stats.lock().merge(new_stats);
    }

    fn publish_counts(&self, table: &ReaderTable, now: Time) -> Arc<ReaderCounts> {
        let previous = self.readers();
        let scores =
            table.by_item().iter().map(|(&item, &readers)| Score { item, views: readers.into() });
        let mut scores: Vec<_> = scores.collect();
        scores.sort_unstable_by(|a, b| b.cmp(a));
        let has_changed = *scores != *previous.scores;
        let is_same_minute = previous.updated_at / MINUTE == now / MINUTE;
        let previous_scores =
            if is_same_minute { &previous.previous_scores } else { &previous.scores };
        let readers = Arc::new(ReaderCounts {
            total: scores.iter().map(|score| score.views).sum(),
            scores: scores.into(),
            previous_scores: previous_scores.clone(),
            version: previous.version + u64::from(has_changed),
            by_item: table.by_item().clone(),
            updated_at: now,
        });
        self.readers.store(readers.clone());
        if has_changed {
            self.signals.increment_version();
        }
        readers
    }

    pub async fn save_stats(&self) -> Result<()> {
        let mut writer = self.writer.lock().await;
        let stats = std::mem::take(&mut *self.unsaved_stats.lock());
        with_timeout("saving readings to Postgres", SAVE_TIMEOUT, writer.save(&self.site, stats))
            .await
    }
}

/// Sends this instance's heartbeats to Redis, and applies those of all instances.
pub struct HeartbeatExchangeJob {
    presence: Arc<Presence>,
    stream: HeartbeatStream,
}

impl HeartbeatExchangeJob {
    pub fn new(presence: Arc<Presence>) -> Self {
        Self { stream: HeartbeatStream::new(&presence.site), presence }
    }
}

impl Job for HeartbeatExchangeJob {
    async fn run(&mut self) -> Result<Progress> {
        Ok(Progress::from_has_more(self.presence.exchange_heartbeats(&mut self.stream).await?))
    }

    fn handle(&self) -> Option<Arc<JobHandle>> {
        Some(self.presence.exchange_job.clone())
    }
}

/// Saves peaks and time read to Postgres.
pub struct ReadingSaveJob(pub Arc<Presence>);

impl Job for ReadingSaveJob {
    async fn run(&mut self) -> Result<Progress> {
        self.0.save_stats().await?;
        Ok(Progress::Done)
    }
}
