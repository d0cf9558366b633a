//! Reads current scores from the sorted sets of every shard, and adds the backlog to them. `top.rs`
//! builds on this to find a board's items.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use foldhash::fast::RandomState;
use futures::future::try_join_all;
use tokio::sync::Semaphore;

use super::backlog::{BacklogUpdater, SharedBacklog};
use super::rising;
use crate::base::calendar::Span;
use crate::base::clock::MINUTE;
use crate::base::error::{Error, Result};
use crate::base::item_no::ItemNo;
use crate::base::signals::Signals;
use crate::base::timeout::with_timeout;
use crate::catalog::index::Entry;
use crate::catalog::{Catalog, Score};
use crate::ranking::score_query;
use crate::ranking::score_query::ScoreQuery;
use crate::ranking::state::RankerState;
use crate::ranking::windows::{RankingPeriod, Scope, Windows, get_24h_window_start};
use crate::storage::site::Site;

/// The longest that a page waits for Redis or Postgres.
pub const READ_TIMEOUT: Duration = Duration::from_millis(700);
const MAX_CONCURRENT_LONG_READS: usize = 2;

pub(super) type KeyQuery = (RankingPeriod, Scope, ScoreQuery);

pub struct LiveRankings {
    pub(super) site: Arc<Site>,
    pub(super) catalog: Arc<Catalog>,
    signals: Arc<Signals>,
    pub(super) backlogs: Vec<SharedBacklog>,
    pub(super) long_read_permits: Semaphore,
}

impl LiveRankings {
    pub fn new(site: &Arc<Site>, catalog: &Arc<Catalog>, signals: &Arc<Signals>) -> Arc<Self> {
        let backlogs: Vec<_> = site.shards.iter().map(|_| SharedBacklog::default()).collect();
        Arc::new(Self {
            site: site.clone(),
            catalog: catalog.clone(),
            signals: signals.clone(),
            backlogs,
            long_read_permits: Semaphore::new(MAX_CONCURRENT_LONG_READS),
        })
    }

    pub fn create_backlog_job(&self, shard: usize) -> BacklogUpdater {
        let backlog = self.backlogs[shard].clone();
        BacklogUpdater::new(&self.site, shard, backlog, self.signals.clone(), READ_TIMEOUT)
    }

    /// Returns the views of each of `items` in `slot`, in the same order.
    pub async fn read_views(&self, slot: RankingPeriod, items: &[ItemNo]) -> Result<Vec<i64>> {
        let queries = self.build_item_queries(slot, items.iter().copied(), |_| true);
        let mut views_by_item = HashMap::<ItemNo, i64>::new();
        for Score { item, views } in self.read_shards(queries, None).await?.into_iter().flatten() {
            let max_views = views_by_item.entry(item).or_default();
            *max_views = views.max(*max_views);
        }
        Ok(items.iter().map(|item| views_by_item.get(item).copied().unwrap_or(0)).collect())
    }

    /// Ranks `recent`, which are the views in `span`: the current 60 minutes or the 60 before.
    pub async fn rank_rising(&self, recent: &[Score], span: Span) -> Result<Vec<Score>> {
        let now = self.site.clock.now();
        let items: Vec<_> = recent.iter().map(|score| score.item).collect();
        let week_views = self.read_views(RankingPeriod::Week, &items).await?;
        let later_views = match span.end <= now {
            true => self.read_views(RankingPeriod::Now, &items).await?,
            false => vec![0; items.len()],
        };
        let earlier = recent
            .iter()
            .zip(week_views)
            .zip(later_views)
            .map(|((score, week_views), later_views)| week_views - later_views - score.views);
        let earlier_span = Span { start: rising::get_week_start(&self.site, now), end: span.start };
        Ok(rising::rank_items(recent, earlier_span, earlier))
    }

    /// For each shard, the queries that find these items' scores.
    pub(super) fn build_item_queries(
        &self,
        slot: RankingPeriod,
        items: impl Iterator<Item = ItemNo>,
        is_included: impl Fn(&Entry) -> bool,
    ) -> Vec<Vec<KeyQuery>> {
        let mut by_shard =
            vec![HashMap::<Scope, Vec<ItemNo>, RandomState>::default(); self.site.shards.len()];
        let index = self.catalog.index();
        for item in items {
            let entry = index.get(item).filter(|entry| is_included(entry));
            for scope in
                entry.into_iter().flat_map(|entry| Windows::get_possible_scopes(entry, slot))
            {
                by_shard[self.site.shard_index(item)].entry(scope).or_default().push(item);
            }
        }
        let to_query = |(scope, items)| (slot, scope, ScoreQuery::Items(items));
        by_shard.into_iter().map(|scopes| scopes.into_iter().map(to_query).collect()).collect()
    }

    /// `board_slot` is the slot that the scores will be shown as a board of, if any. The read fails
    /// while that slot is being filled or is behind the clock.
    pub(super) async fn read_shards(
        &self,
        queries: Vec<Vec<KeyQuery>>,
        board_slot: Option<RankingPeriod>,
    ) -> Result<Vec<Vec<Score>>> {
        if !self.signals.can_read_redis() {
            return Err(Error::Unavailable("Redis cannot be read"));
        }
        let shards = queries.iter().enumerate().filter(|(_, queries)| !queries.is_empty());
        let calls: Vec<_> =
            shards.map(|(shard, queries)| self.read_shard(shard, queries)).collect();
        let results =
            with_timeout("reading rankings from Redis", READ_TIMEOUT, try_join_all(calls)).await?;
        let now = self.site.clock.now();
        let is_usable = |state: &RankerState| match board_slot {
            // These hold a day too many until the sweep after midnight has ended.
            Some(RankingPeriod::Week | RankingPeriod::Month) => {
                state.sweep.is_none() && state.day >= self.site.calendar.day_at(now).start
            }
            Some(RankingPeriod::Last24Hours)
                if state.last_24_hours.start + MINUTE < get_24h_window_start(now) =>
            {
                false
            }
            _ => !state.is_filling(),
        };
        if !results.iter().all(|(state, _)| state.as_ref().is_some_and(is_usable)) {
            return Err(Error::Unavailable("the rankings are being rebuilt"));
        }
        Ok(results.into_iter().flat_map(|(_, scores)| scores).collect())
    }

    /// Adds the backlog to the results of `ScoreQuery::Items`, but not to those of `Top`.
    async fn read_shard(
        &self,
        shard: usize,
        queries: &[KeyQuery],
    ) -> Result<(Option<RankerState>, Vec<Vec<Score>>)> {
        let (stored_state, mut results) =
            score_query::read_scores(&self.site.shards[shard], queries).await?;
        let backlog = self.backlogs[shard].read().await;
        let (state, time) = (stored_state.parse(), (&self.site.calendar, self.site.clock.now()));
        for ((slot, _, query), scores) in queries.iter().zip(&mut results) {
            if let (Some(state), ScoreQuery::Items(_)) = (&state, query) {
                backlog.add_to_scores(scores, *slot, state, time);
            }
        }
        Ok((state, results))
    }
}
