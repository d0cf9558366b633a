//! Finds the top items of a live board. Each item is in one shard and one kind, so merging the tops
//! of their sorted sets is exact.
//!
//! Facets have no sorted sets, and so add no cost to counting. The items of a common facet value
//! are found by scanning from the top, and those of a rare one are looked up by number.

use std::collections::{BTreeSet, HashSet};
use std::time::Duration;

use futures::FutureExt;

use super::live::LiveRankings;
use crate::base::error::Result;
use crate::base::item_no::ItemNo;
use crate::base::timeout::with_timeout;
use crate::catalog::Score;
use crate::catalog::index::{Entry, Selection};
use crate::ranking::score_query::ScoreQuery;
use crate::ranking::windows::{RankingPeriod, Scope};

/// Redis reads this many scores in about a millisecond. A longer read needs a permit.
pub const SHORT_READ_SCORES: usize = 1500;
/// A scan must be one call, or an item could move up between two calls and be missed. It blocks
/// Redis, and so delays visits.
const MAX_SCAN_SCORES: usize = 16_000;
/// Each scan is between 2 and this many times as deep as the previous one.
const MAX_DEPTH_FACTOR: usize = 32;
/// The most items to look up from each shard's backlog. Any other item enters a board only once the
/// ranker has written its views.
const BACKLOG_LOOKUP_LIMIT: usize = 400;
const PERMIT_TIMEOUT: Duration = Duration::from_secs(5);

/// The top `count` items of `selection` that have at least `min_views` in `slot`.
pub struct TopQuery {
    pub slot: RankingPeriod,
    pub selection: Selection,
    pub count: usize,
    pub min_views: i64,
}

#[derive(Default)]
pub struct TopResult {
    pub scores: Vec<Score>,
    /// The number of scores to charge to the refresh throttle.
    pub cost: usize,
}

/// The result of reading the sorted sets from the top to some depth.
struct Scan {
    matches: Vec<Score>,
    scores_read: usize,
    /// Whether a deeper scan would not change `matches`.
    is_complete: bool,
}

impl Scan {
    /// Estimates how many times deeper the next scan must be to find `count` items. `None` if
    /// looking up all `candidate_count` items is likely to be faster.
    fn get_next_depth_factor(&self, count: usize, candidate_count: Option<usize>) -> Option<usize> {
        let estimated_depth = self.scores_read * count / (self.matches.len() + 1);
        // Adds a margin of 50%, because a scan that is too short is wasted.
        let factor =
            (estimated_depth * 3 / 2).div_ceil(self.scores_read).clamp(2, MAX_DEPTH_FACTOR);
        let max_factor =
            candidate_count.unwrap_or(MAX_SCAN_SCORES).min(MAX_SCAN_SCORES) / self.scores_read;
        // A short scan gives a poor estimate, and the sets may end at any depth.
        let is_lookup_cheaper = |candidate_count| {
            self.scores_read > SHORT_READ_SCORES
                && candidate_count <= MAX_SCAN_SCORES
                && estimated_depth > candidate_count
        };
        let should_stop = candidate_count
            .is_some_and(|candidate_count| max_factor < 2 || is_lookup_cheaper(candidate_count));
        (!should_stop).then(|| factor.min(max_factor).max(2))
    }
}

impl LiveRankings {
    pub async fn read_top(
        &self,
        query: &TopQuery,
        is_on_board: impl Fn(&Entry) -> bool,
    ) -> Result<TopResult> {
        let is_shown = |entry: &Entry| query.selection.matches(entry) && is_on_board(entry);
        let candidate_count = self.catalog.index().postings.estimate_count(&query.selection);
        let initial_depth = query.count + 8;
        let (mut cost, mut depth, mut permit) = (0, initial_depth, None);
        while candidate_count.is_none_or(|candidate_count| candidate_count > SHORT_READ_SCORES) {
            let scan = self.scan_top(query, depth, &is_shown).await?;
            // The first scan is free: every board needs it, for any number of kinds and shards.
            cost += if depth > initial_depth { scan.scores_read } else { 0 };
            if scan.is_complete {
                let scores = self.merge_backlog(query, scan.matches, &is_shown).await?;
                return Ok(TopResult { scores, cost });
            }
            let next_factor = scan.get_next_depth_factor(query.count, candidate_count);
            if next_factor.is_none_or(|factor| scan.scores_read * factor > SHORT_READ_SCORES)
                && permit.is_none()
            {
                let acquire = self.long_read_permits.acquire().map(Ok);
                let operation = "waiting for other long reads from Redis";
                permit = Some(with_timeout(operation, PERMIT_TIMEOUT, acquire).await?);
            }
            let Some(factor) = next_factor else { break };
            depth *= factor;
        }
        let candidates = self.catalog.index().postings.find_candidates(&query.selection);
        let scores =
            self.look_up_scores(query, candidates.unwrap_or_default().iter(), &is_shown).await?;
        Ok(TopResult { scores, cost: cost + candidate_count.unwrap_or(0) })
    }

    /// A scan sees only what the ranker has written. This looks the `scanned` items up again with
    /// the backlog added, together with the backlog's top items.
    async fn merge_backlog(
        &self,
        query: &TopQuery,
        scanned: Vec<Score>,
        is_shown: impl Fn(&Entry) -> bool,
    ) -> Result<Vec<Score>> {
        let (mut items, mut has_backlog) = (BTreeSet::new(), false);
        for backlog in &self.backlogs {
            let backlog = backlog.read().await;
            let (top_items, index) = (backlog.top_items().iter(), self.catalog.index());
            let shown = top_items.filter(|&&item| index.get(item).is_some_and(&is_shown));
            items.extend(shown.take(BACKLOG_LOOKUP_LIMIT));
            has_backlog |= !backlog.is_empty();
        }
        if !has_backlog {
            return Ok(scanned);
        }
        items.extend(scanned.iter().map(|score| score.item));
        self.look_up_scores(query, items.into_iter(), is_shown).await
    }

    async fn scan_top(
        &self,
        query: &TopQuery,
        depth: usize,
        is_shown: impl Fn(&Entry) -> bool,
    ) -> Result<Scan> {
        let (kinds, &TopQuery { slot, count, min_views, .. }) = (self.catalog.kinds(), query);
        let build_query =
            |kind| (slot, Scope::Kind(kind), ScoreQuery::Top { count: depth, min_views });
        let queries = |_| {
            kinds
                .filter_by_kind(query.selection.kind)
                .map(|schema| build_query(schema.kind))
                .collect()
        };
        let tops =
            self.read_shards(self.site.shards.iter().map(queries).collect(), Some(slot)).await?;
        // Below the last score of a truncated list, items of that list may be missing.
        let cutoff =
            tops.iter().filter(|top| top.len() == depth).filter_map(|top| top.last()).max();
        let above_cutoff = tops.iter().flatten().filter(|&score| Some(score) >= cutoff);
        let mut scores: Vec<Score> = above_cutoff.copied().collect();
        scores.sort_unstable_by(|a, b| b.cmp(a));
        let index = self.catalog.index();
        let shown = scores.into_iter().filter(|score| index.get(score.item).is_some_and(&is_shown));
        let matches: Vec<_> = shown.take(count).collect();
        let is_complete = matches.len() == count || cutoff.is_none();
        Ok(Scan { matches, scores_read: tops.iter().map(Vec::len).sum(), is_complete })
    }

    async fn look_up_scores(
        &self,
        query: &TopQuery,
        mut items: impl ExactSizeIterator<Item = ItemNo>,
        is_shown: impl Fn(&Entry) -> bool,
    ) -> Result<Vec<Score>> {
        let mut top_scores = Vec::new();
        while items.len() > 0 {
            tokio::task::consume_budget().await;
            let queries = self.build_item_queries(
                query.slot,
                items.by_ref().take(SHORT_READ_SCORES),
                &is_shown,
            );
            let scores = self.read_shards(queries, Some(query.slot)).await?.into_iter().flatten();
            top_scores.extend(scores.filter(|score| score.views >= query.min_views));
            top_scores.sort_by(|a: &Score, b| b.cmp(a));
            // Until an edit is applied, an item can be in two scopes.
            let mut seen = HashSet::new();
            top_scores.retain(|score| seen.len() < query.count && seen.insert(score.item));
        }
        Ok(top_scores)
    }
}
