//! The state that browser visits and member visits share: the queues to the visit log, the tallies
//! of uncounted visits, and the outcome metrics.

use std::sync::Arc;

use foldhash::quality::RandomState;
use smallvec::SmallVec;
use strum::IntoEnumIterator;
use tokio::sync::Semaphore;

use super::batcher::{BatchQueue, Batcher, Candidates, NOT_RECORDED};
use super::days::{CountingDays, RepeatWindow};
use super::diagnostics::{Diagnostics, RecentVisit};
use super::duplicate_cache::DuplicateCache;
use super::referral_limiter::ReferralLimiter;
use super::tallies::Tallies;
use super::visitor::Visitor;
use crate::base::clock::{HOUR, Time};
use crate::base::domain::{Kind, Outcome};
use crate::base::error::Result;
use crate::base::ip::IpRanges;
use crate::base::item_no::ItemNo;
use crate::base::jobs::{Job, Progress};
use crate::base::signals::Signals;
use crate::catalog::Catalog;
use crate::discovery::Discovery;
use crate::storage::site::Site;
use crate::storage::visit_log::Candidate;

const MAX_CONCURRENT_BATCHES: usize = 64;
const MAX_NONCE_LENGTH: usize = 128;
/// In bytes. An id may also be the URL of the item's page.
pub const MAX_ID_LENGTH: usize = 2048;

#[derive(Clone, Debug)]
pub struct CountingSettings {
    pub staff_ranges: IpRanges,
    /// The most views that one client IP may add to one item in a clock hour.
    pub ip_limit: u32,
    pub is_cookieless: bool,
}

pub struct Counter {
    pub(super) site: Arc<Site>,
    pub(super) catalog: Arc<Catalog>,
    pub(super) discovery: Arc<Discovery>,
    days: Arc<CountingDays>,
    signals: Arc<Signals>,
    pub(super) settings: CountingSettings,
    pub(super) shards: Vec<CounterShard>,
    pub(super) duplicate_cache: DuplicateCache,
    pub(super) referral_limiter: ReferralLimiter,
    pub(super) rate_limit_hasher: RandomState,
    /// Bounds the batches of member visits that are in progress.
    pub(super) batch_permits: Semaphore,
    outcome_metrics: Vec<metrics::Counter>,
    pub diagnostics: Diagnostics,
}

pub(super) struct CounterShard {
    pub queue: BatchQueue,
    tallies: Tallies,
}

impl Counter {
    pub fn new(
        site: &Arc<Site>,
        (catalog, discovery): (&Arc<Catalog>, &Arc<Discovery>),
        days: &Arc<CountingDays>,
        signals: &Arc<Signals>,
        settings: CountingSettings,
    ) -> Arc<Self> {
        let shard_count = site.shards.len();
        let shards = (0..shard_count).map(|_| CounterShard {
            queue: BatchQueue::new(shard_count, settings.ip_limit),
            tallies: Tallies::default(),
        });
        Arc::new(Self {
            shards: shards.collect(),
            site: site.clone(),
            catalog: catalog.clone(),
            discovery: discovery.clone(),
            days: days.clone(),
            signals: signals.clone(),
            settings,
            duplicate_cache: DuplicateCache::default(),
            referral_limiter: ReferralLimiter::default(),
            rate_limit_hasher: RandomState::default(),
            batch_permits: Semaphore::new(MAX_CONCURRENT_BATCHES),
            outcome_metrics: Outcome::iter().map(|outcome| metrics::counter!("hotboard_visits_total", "outcome" => outcome.into_str())).collect(),
            diagnostics: Diagnostics::default(),
        })
    }

    pub fn create_batcher(&self, shard: usize) -> impl Job + use<> {
        Batcher::new(shard, self.site.clone(), self.signals.clone(), &self.shards[shard].queue)
    }

    /// Returns the candidates to send to Redis. The first is the visit itself, without its
    /// attribution. A second one, if there is one, is stored for deduplication but never counted.
    pub(super) fn build_candidates(
        &self,
        visitor: &Visitor<'_>,
        item: ItemNo,
        nonce: Option<&[u8]>,
        at: Time,
        now: Time,
    ) -> Result<Candidates> {
        let days = self.days.all();
        let find_day = |at| days.iter().find(|day| day.span.contains(at)).ok_or(NOT_RECORDED);
        let (day, index) = (find_day(at)?, self.catalog.index());
        let id = index.first_id(item).ok_or(NOT_RECORDED)?;
        let build_candidate = |nonce, day, at| Candidate {
            fingerprint: visitor.compute_fingerprint((item, id), nonce, day, at, now),
            item,
            at,
            source: None,
            referral: None,
        };
        Ok(match (day.repeat_window, nonce) {
            // Also stored under the next day's key, so that a retry after midnight is a duplicate.
            (RepeatWindow::OFF, Some(nonce)) if day.span.end - at <= HOUR => SmallVec::from([
                build_candidate(nonce, day, at),
                build_candidate(nonce, find_day(day.span.end)?, day.span.end),
            ]),
            (RepeatWindow::OFF, Some(nonce)) => SmallVec::from([build_candidate(nonce, day, at)]),
            // A random fingerprint never matches another visit, but still catches a batch that the
            // Redis client sends twice.
            (RepeatWindow::OFF, None) => {
                SmallVec::from([build_candidate(&rand::random::<[u8; 16]>(), day, at)])
            }
            _ => SmallVec::from([build_candidate(&[], day, at)]),
        })
    }

    /// Updates the metrics and the diagnostics.
    pub(super) fn report_outcome(&self, item: ItemNo, at: Time, outcome: Outcome) {
        self.outcome_metrics[outcome as usize].increment(1);
        self.diagnostics.record_visit(at, RecentVisit::Item(item, outcome));
    }

    /// Tallies and reports a visit that the batcher did not append to the visit log.
    pub(super) fn tally_outcome(&self, item: ItemNo, at: Time, outcome: Outcome) {
        self.shards[self.site.shard_index(item)].tallies.add(item, at, outcome);
        self.report_outcome(item, at, outcome);
    }

    /// Tallies under the kind's placeholder number. No item has that number, so the tally goes to
    /// the shard of [`ItemNo::NONE`].
    pub(super) fn tally_unknown_item(&self, kind: Kind, id: &str, at: Time, outcome: Outcome) {
        let tallies = &self.shards[self.site.shard_index(ItemNo::NONE)].tallies;
        tallies.add(self.catalog.kinds().placeholder_item_no(kind), at, outcome);
        self.outcome_metrics[outcome as usize].increment(1);
        self.diagnostics
            .record_visit(at, RecentVisit::UnknownItem(kind, id.trim().to_owned(), outcome));
    }

    /// Appends each shard's tallies to its visit log. A failing shard without tallies gets an empty
    /// append, so that its health recovers without traffic.
    pub async fn flush_tallies(&self) {
        for (shard, CounterShard { tallies, .. }) in self.shards.iter().enumerate() {
            let health = &self.signals.shards[shard].counting;
            let (visit_log, archiver_cursor) =
                (&self.site.shards[shard], self.site.poller.shards()[shard].saved_until);
            match tallies.flush(visit_log, archiver_cursor).await {
                Ok(false) if !health.is_failing() => None,
                Ok(false) => health.record(
                    "logging visits",
                    visit_log.append(&[], archiver_cursor).await.map(drop),
                ),
                result => health.record("logging visits", result.map(drop)),
            };
        }
    }
}

pub(super) fn check_lengths(id: &str, nonce: Option<&str>) -> Result<(), String> {
    if id.is_empty() || id.len() > MAX_ID_LENGTH {
        Err(format!("id must be 1 to {MAX_ID_LENGTH} bytes"))
    } else if nonce.is_some_and(|nonce| nonce.len() > MAX_NONCE_LENGTH) {
        Err(format!("nonce must be at most {MAX_NONCE_LENGTH} bytes"))
    } else {
        Ok(())
    }
}

/// Appends the tallies of uncounted visits to the visit log.
pub struct TallyFlushJob(pub Arc<Counter>);

impl Job for TallyFlushJob {
    async fn run(&mut self) -> Result<Progress> {
        self.0.flush_tallies().await;
        Ok(Progress::Done)
    }
}
