//! The board cache of one instance. A board is rebuilt on demand, at most once for each
//! [`Signals::version`].
//!
//! It is not a `VersionedCache`, because an outdated board is still served: during its refresh,
//! while it is throttled, and while Redis is unavailable.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use arc_swap::ArcSwapOption;
use tokio::sync::Mutex;

use super::board::Board;
use super::historical::HistoricalRankings;
use super::live::LiveRankings;
use super::period::Period;
use super::previous_ranks::PreviousRanksCache;
use super::query::BoardQuery;
use super::refresh_throttle::RefreshThrottle;
use super::score_source::{CacheVersion, ScoreSource};
use super::snapshots::RankingSnapshots;
use super::top::TopResult;
use crate::base::cache::Cache;
use crate::base::calendar::Span;
use crate::base::clock::{MINUTE, Time};
use crate::base::domain::Window;
use crate::base::error::{Error, Result};
use crate::base::health::Health;
use crate::base::jobs::Job;
use crate::base::signals::Signals;
use crate::catalog::index::Filter;
use crate::catalog::{Catalog, Score};
use crate::presence::Presence;
use crate::storage::site::Site;

/// A full board takes about 50 KB.
const BOARD_CACHE_CAPACITY: usize = 512;

static LIVE_HEALTH: Health = Health::new();

pub struct Boards {
    site: Arc<Site>,
    catalog: Arc<Catalog>,
    signals: Arc<Signals>,
    pub(super) source: ScoreSource,
    presence: Arc<Presence>,
    pub historical: Arc<HistoricalRankings>,
    pub snapshots: RankingSnapshots,
    cache: Cache<BoardQuery, Arc<CachedBoard>>,
    previous_ranks: PreviousRanksCache,
    throttle: RefreshThrottle,
}

#[derive(Default)]
struct CachedBoard {
    board: ArcSwapOption<Board>,
    version: AtomicU64,
    /// Held by whoever is refreshing the board.
    refresh_lock: Mutex<RefreshState>,
}

#[derive(Default)]
struct RefreshState {
    throttled_until: Option<Instant>,
    /// The version of `scores`, with the minute, because a scheduled item may become public. Both
    /// fields are used only by historical boards.
    cache_version: (CacheVersion, Time),
    scores: Vec<Score>,
}

struct BoardScores {
    scores: Vec<Score>,
    span: Span,
    is_stale: bool,
}

impl Boards {
    pub fn new(
        site: &Arc<Site>,
        catalog: &Arc<Catalog>,
        signals: &Arc<Signals>,
        presence: &Arc<Presence>,
    ) -> Arc<Self> {
        let historical = Arc::new(HistoricalRankings::new(site.clone(), catalog.clone()));
        Arc::new(Self {
            site: site.clone(),
            catalog: catalog.clone(),
            signals: signals.clone(),
            source: ScoreSource {
                site: site.clone(),
                catalog: catalog.clone(),
                live: LiveRankings::new(site, catalog, signals),
                historical: historical.clone(),
            },
            presence: presence.clone(),
            snapshots: RankingSnapshots::new(site.clone(), historical.clone()),
            historical,
            cache: Cache::new(BOARD_CACHE_CAPACITY),
            previous_ranks: PreviousRanksCache::default(),
            throttle: RefreshThrottle::new(Instant::now()),
        })
    }

    pub fn create_backlog_job(&self, shard: usize) -> impl Job + use<> {
        self.source.live.create_backlog_job(shard)
    }

    pub async fn get(&self, query: &BoardQuery) -> Result<Arc<Board>> {
        if query.excluded.is_empty() {
            return self.get_cached_board(query).await;
        }
        // Each page of a site may exclude its own item, so the cache key omits `excluded`.
        let board =
            self.get_cached_board(&BoardQuery { excluded: Vec::new(), ..query.clone() }).await?;
        let excluded = query.resolve_excluded_items(&self.catalog);
        Ok(Arc::new(board.without_items(&self.site, &self.catalog, &excluded)))
    }

    /// Returns a board's current scores without building the board. It fails rather than return
    /// stale scores.
    pub async fn read_scores(&self, period: Period, filter: &Filter) -> Result<Vec<Score>> {
        let (query, now) = (
            BoardQuery { period, filter: filter.clone(), excluded: Vec::new() },
            self.site.clock.now(),
        );
        match period {
            Period::Current(window) => {
                Ok(self.source.read_live_scores(&query, window, now).await?.scores)
            }
            _ => self.source.read_archived_scores(&query, now).await,
        }
    }

    async fn get_cached_board(&self, query: &BoardQuery) -> Result<Arc<Board>> {
        let cached = self.cache.get_or_insert_with(query, || Ok::<_, Error>(Arc::default()))?;
        let version = self.signals.version();
        let get_if_current = |version: u64| {
            (cached.version.load(Ordering::Acquire) >= version)
                .then(|| cached.board.load_full())
                .flatten()
        };
        if let Some(board) = get_if_current(version) {
            return Ok(board);
        }
        let mut refresh = match (cached.refresh_lock.try_lock(), get_if_current(version - 1)) {
            (Ok(guard), _) => guard,
            // One request refreshes the board, and concurrent ones get the previous version.
            (Err(_), Some(board)) => return Ok(board),
            (Err(_), None) => cached.refresh_lock.lock().await,
        };
        if let Some(board) = get_if_current(version) {
            return Ok(board);
        }
        let version = self.signals.version();
        let last_board = cached.board.load_full();
        if let Some(last_board) =
            last_board.as_ref().filter(|_| refresh.throttled_until > Some(Instant::now()))
        {
            // Otherwise requests would queue for `refresh_lock`, now and during the next refresh.
            cached.version.store(version, Ordering::Release);
            return Ok(last_board.clone());
        }
        let board = Arc::new(Box::pin(self.build_board(query, last_board, &mut refresh)).await?);
        cached.board.store(Some(board.clone()));
        cached.version.store(version, Ordering::Release);
        Ok(board)
    }

    async fn build_board(
        &self,
        query: &BoardQuery,
        last_board: Option<Arc<Board>>,
        refresh: &mut RefreshState,
    ) -> Result<Board> {
        if query.period.is_reading() {
            return self.build_reading_board(query).await;
        }
        let (site, period, last_board) = (&self.site, query.period, last_board.as_deref());
        let now = site.clock.now();
        // Held to the end, so that it also covers the query for the previous ranks.
        let mut _permit = None;
        let BoardScores { scores, span, is_stale } = if let Period::Current(window) = period {
            self.read_current_scores(query, window, last_board, refresh, now).await?
        } else {
            let span = period.span(&site.calendar, now);
            let cache_version = (self.source.get_cache_version(span), now / MINUTE);
            if refresh.cache_version != cache_version {
                _permit = Some(self.historical.acquire_permit().await?);
                refresh.scores = self.source.read_archived_scores(query, now).await?;
                refresh.cache_version = cache_version;
            }
            BoardScores { scores: refresh.scores.clone(), span, is_stale: false }
        };

        let is_first = last_board.is_none();
        let previous_ranks = if !scores.is_empty() && (!is_stale || is_first) {
            self.previous_ranks.refresh(&self.source, query, now, is_first).await
        } else {
            self.previous_ranks.get(query)
        };
        Ok(Board::new(site, &self.catalog, period, span, scores, previous_ranks, is_stale))
    }

    /// Reads the scores of a current window from Redis, and falls back to stale ones.
    async fn read_current_scores(
        &self,
        query: &BoardQuery,
        window: Window,
        last_board: Option<&Board>,
        refresh: &mut RefreshState,
        now: Time,
    ) -> Result<BoardScores> {
        let span = query.period.span(&self.site.calendar, now);
        let result = self.source.read_live_scores(query, window, now).await;
        if let Some(TopResult { scores, cost }) =
            LIVE_HEALTH.record("reading boards from Redis", result)
        {
            refresh.throttled_until = Some(self.throttle.charge_read(cost, Instant::now()));
            let is_stale = !self.signals.can_count() || !self.signals.can_rank();
            return Ok(BoardScores { scores, span, is_stale });
        }
        let last_board =
            last_board.filter(|board| !board.scores.is_empty() || query.period.is_rising());
        let scores = self.source.read_stale_scores(query, last_board, now).await?;
        Ok(BoardScores {
            scores,
            span: last_board.map_or(span, |board| board.span),
            is_stale: true,
        })
    }

    async fn build_reading_board(&self, query: &BoardQuery) -> Result<Board> {
        let (site, period, readers) = (&self.site, query.period, self.presence.readers());
        let now = site.clock.now();
        let scores = self
            .source
            .select_top_scores(&query.filter, period, readers.scores.clone(), now)
            .await?;
        let previous_scores = self
            .source
            .select_top_scores(&query.filter, period, readers.previous_scores.clone(), now)
            .await?;
        let ranks = Arc::new(previous_scores.iter().map(|score| score.item).zip(1..).collect());
        let span = period.span(&site.calendar, now);
        Ok(Board::new(site, &self.catalog, period, span, scores, ranks, self.presence.is_stale()))
    }
}
