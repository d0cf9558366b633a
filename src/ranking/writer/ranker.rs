//! The ranker keeps one shard's rankings up to date with its visit log and the clock. Every
//! instance runs one for each shard. Writes are a compare-and-set on the shard's state: the first
//! ranker wins, and the others retry from the new state.

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

use super::write_batch::{WriteBatch, WriteMode};
use crate::base::clock::MINUTE;
use crate::base::error::{Error, Result};
use crate::base::item_no::ItemNo;
use crate::base::jobs::{Job, JobHandle, Progress};
use crate::base::signals::Signals;
use crate::base::timeout::with_timeout;
use crate::catalog::Catalog;
use crate::ranking::state::{RankerState, StoredState};
use crate::ranking::windows::{self, GRACE_PERIOD, NOW_MINUTES, RankingPeriod, Windows};
use crate::storage::site::Site;
use crate::storage::visit_log::VisitLog;

const MIN_DELAY: Duration = Duration::from_millis(25);
/// The delay between passes grows with the writes of all instances. As traffic grows, more views
/// then share each write, which caps the load on Redis. Boards stay current meanwhile, because
/// readers add the backlog.
const DELAY_PER_WRITE: Duration = Duration::from_micros(60);
const MAX_DELAY: Duration = Duration::from_secs(3);
/// Keeps each script to a few milliseconds, during which visits wait.
pub(super) const WRITES_PER_SCRIPT: usize = 1500;
/// Live rankings must keep updating even if Postgres hangs.
const TASK_TIMEOUT: Duration = Duration::from_secs(10);

pub struct Ranker {
    pub(super) shard: usize,
    pub(super) site: Arc<Site>,
    pub(super) catalog: Arc<Catalog>,
    signals: Arc<Signals>,
    /// The state as last read or written.
    pub(super) stored_state: StoredState,
    /// The writes of all instances during the last run.
    last_write_count: u32,
}

/// Why a pass ended early.
pub(super) enum PassError {
    /// Another ranker changed the state first.
    Conflict,
    /// The rankings must be rebuilt, for the given reason.
    RankingsLost(&'static str),
    Failed(Error),
}

impl<E: Into<Error>> From<E> for PassError {
    fn from(error: E) -> Self {
        Self::Failed(error.into())
    }
}

/// Returns once the rankings hold everything that happened before the call.
pub async fn catch_up_rankings(
    site: &Arc<Site>,
    catalog: &Arc<Catalog>,
    signals: &Arc<Signals>,
) -> Result<()> {
    site.poller.refresh().await?;
    for shard in 0..site.shards.len() {
        let mut ranker = Ranker::new(shard, site.clone(), catalog.clone(), signals.clone());
        while ranker.run_pass().await? == Progress::HasMore {}
    }
    signals.increment_version();
    Ok(())
}

impl Job for Ranker {
    async fn run(&mut self) -> Result<Progress> {
        let state_before = self.stored_state.parse();
        let result = self.run_pass().await;
        let states = state_before.zip(self.stored_state.parse());
        let write_count =
            states.map_or(0, |(before, after)| after.writes.saturating_sub(before.writes));
        self.last_write_count = write_count as u32;
        result
    }

    fn handle(&self) -> Option<Arc<JobHandle>> {
        Some(self.signals.shards[self.shard].ranker.clone())
    }

    fn get_delay(&self, interval: Duration, _: Duration) -> RangeInclusive<Duration> {
        (DELAY_PER_WRITE * self.last_write_count).clamp(MIN_DELAY, MAX_DELAY)..=interval
    }
}

impl Ranker {
    pub fn new(
        shard: usize,
        site: Arc<Site>,
        catalog: Arc<Catalog>,
        signals: Arc<Signals>,
    ) -> Self {
        Self {
            shard,
            site,
            catalog,
            signals,
            stored_state: StoredState::default(),
            last_write_count: 0,
        }
    }

    /// Runs the steps of [`Self::advance_state`] once, or starts a rebuild.
    pub async fn run_pass(&mut self) -> Result<Progress> {
        self.site.lease.check_held()?;
        let before = self.stored_state.clone();
        let stored_state = self.signals.shards[self.shard]
            .reading
            .record("reading Redis", StoredState::read(self.visit_log()).await);
        self.stored_state = stored_state.ok_or(Error::Unavailable("Redis cannot be read"))?;

        let result = match self.advance_state().await {
            Err(PassError::RankingsLost(reason)) => {
                self.start_rebuild(reason).await.map(|()| Progress::HasMore)
            }
            result => result,
        };
        if self.stored_state != before {
            self.signals.increment_version();
        }
        match result {
            Ok(progress) => Ok(progress),
            Err(PassError::Conflict | PassError::RankingsLost(_)) => {
                tokio::time::sleep(MIN_DELAY).await;
                Ok(Progress::HasMore)
            }
            Err(PassError::Failed(error)) => Err(error),
        }
    }

    async fn advance_state(&mut self) -> Result<Progress, PassError> {
        let mut state = self.validate_state().await?;
        if state.partial.is_none() {
            let now = self.site.clock.now();
            self.expire_now_minutes(&mut state, now).await?;
            self.start_new_day(&mut state, now).await?;
        }
        self.apply_visit_log(&mut state).await?;
        if self.site.poller.is_unavailable() {
            return Ok(Progress::Done);
        }
        with_timeout("recomputing scores from Postgres", TASK_TIMEOUT, async {
            Ok(self.run_next_task(&state).await)
        })
        .await?
    }

    /// Parses `stored_state`, and fails with `RankingsLost` if the rankings cannot be trusted.
    pub(super) async fn validate_state(&self) -> Result<RankerState, PassError> {
        let state = self
            .stored_state
            .parse()
            .ok_or(PassError::RankingsLost("Redis has no valid ranker state"))?;
        let matches_postgres = || {
            self.site.poller.shards()[self.shard].generation == state.generation
                && self.catalog.status().revision >= state.edit.revision
        };
        if !matches_postgres() {
            self.site.poller.refresh().await?;
        }
        if !matches_postgres() {
            return Err(PassError::RankingsLost(
                "the generation or edit revision differs from Postgres",
            ));
        }
        let now = self.site.clock.now();
        // The minute hashes, which are subtracted from `now`, may have expired.
        if state.oldest_minute + 12 * NOW_MINUTES * MINUTE < now {
            return Err(PassError::RankingsLost("no ranker has run for 12 hours"));
        } else if state.oldest_minute > windows::get_now_window_start(now) + GRACE_PERIOD {
            return Err(PassError::RankingsLost("the clock has been set back"));
        }
        Ok(state)
    }

    pub(super) fn push_increments(
        &self,
        writes: &mut WriteBatch,
        windows: &Windows<'_>,
        item: ItemNo,
        slots: impl IntoIterator<Item = RankingPeriod>,
        views: i64,
    ) {
        if let Some(entry) = self.catalog.index().get(item) {
            for slot in slots {
                if let Some(scope) = windows.get_scope(entry, slot) {
                    writes.push(WriteMode::Add, slot, scope, item, views);
                }
            }
        }
    }

    /// Refreshes the catalogue if it lacks `max_item`, which another instance may have created. An
    /// item that is still unknown afterwards was lost in a restore, and is skipped.
    pub(super) async fn ensure_items_loaded(&self, max_item: Option<ItemNo>) -> Result<()> {
        match max_item {
            Some(item) if item > self.catalog.index().complete_up_to => {
                self.site.poller.refresh().await
            }
            _ => Ok(()),
        }
    }

    /// Applies `writes` and stores `state` atomically, or fails with `Conflict`.
    pub(super) async fn commit(
        &mut self,
        writes: &WriteBatch,
        windows: &Windows<'_>,
        state: &mut RankerState,
    ) -> Result<(), PassError> {
        state.step += 1;
        state.writes += writes.write_count as u64;
        self.compare_and_set(writes, windows, StoredState::from_state(state)).await
    }

    pub(super) async fn compare_and_set(
        &mut self,
        writes: &WriteBatch,
        windows: &Windows<'_>,
        next: StoredState,
    ) -> Result<(), PassError> {
        if !writes.apply(self.visit_log(), windows, &self.stored_state, &next).await? {
            return Err(PassError::Conflict);
        }
        self.stored_state = next;
        Ok(())
    }

    pub(super) fn visit_log(&self) -> &VisitLog {
        &self.site.shards[self.shard]
    }
}
