//! Each board's ranks in the preceding period, for its `previous_rank` column.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use super::board::BOARD_DEPTH;
use super::live::READ_TIMEOUT;
use super::period::Period;
use super::query::BoardQuery;
use super::score_source::{CacheVersion, ScoreSource};
use crate::base::cache::Cache;
use crate::base::clock::Time;
use crate::base::item_no::ItemNo;
use crate::base::timeout::with_timeout;

/// Larger than the board cache: an entry is far smaller than a board, and far slower to compute.
const CACHE_CAPACITY: usize = 8192;

type Ranks = Arc<HashMap<ItemNo, u32>>;

pub(super) struct PreviousRanksCache(Cache<BoardQuery, (CacheVersion, Ranks)>);

impl Default for PreviousRanksCache {
    fn default() -> Self {
        Self(Cache::new(CACHE_CAPACITY))
    }
}

impl PreviousRanksCache {
    /// Returns the cached ranks of any version, which are empty if there are none.
    pub fn get(&self, query: &BoardQuery) -> Ranks {
        self.0.get(query).unwrap_or_default().1
    }

    /// Returns the current ranks, or the cached ones if loading fails or times out. `is_first` is
    /// for a board's first build, which waits longer.
    pub async fn refresh(
        &self,
        source: &ScoreSource,
        query: &BoardQuery,
        now: Time,
        is_first: bool,
    ) -> Ranks {
        let (cached_version, cached_ranks) = self.0.get(query).unwrap_or_default();
        let period = query.period.preceding(&source.site.calendar, now);
        let version = source.get_cache_version(period.span(&source.site.calendar, now));
        if cached_version == version {
            return cached_ranks;
        }
        let timeout = if is_first { READ_TIMEOUT } else { READ_TIMEOUT / 5 };
        let Some(ranks) = load_ranks(source, query, period, now, timeout).await else {
            return cached_ranks;
        };
        self.0.insert(query.clone(), (version, ranks.clone()));
        ranks
    }
}

/// Ranks the items of `query` in `period`. On a large site, summing its views can exceed `timeout`.
/// The sum then finishes in the background, and a later call finds it cached.
async fn load_ranks(
    source: &ScoreSource,
    query: &BoardQuery,
    period: Period,
    now: Time,
    timeout: Duration,
) -> Option<Ranks> {
    let (historical, span) = (source.historical.clone(), period.span(&source.site.calendar, now));
    let task = tokio::spawn(async move { historical.get_ranking(span).await });
    let Ok(Ok(Ok(ranking))) = tokio::time::timeout(timeout, task).await else { return None };
    let select = source.select_top_scores(&query.filter, period, ranking, now);
    let mut scores = with_timeout("reading previous ranks", READ_TIMEOUT, select).await.ok()?;
    if query.period.is_rising() {
        scores = source.live.rank_rising(&scores, span).await.ok()?;
    }
    Some(Arc::new(scores.iter().take(BOARD_DEPTH).map(|score| score.item).zip(1..).collect()))
}
