//! Reads the scores of a board: live ones from Redis, or archived ones from Postgres.

use std::sync::Arc;

use super::board::{BOARD_DEPTH, Board};
use super::historical::HistoricalRankings;
use super::live::{LiveRankings, READ_TIMEOUT};
use super::period::{Period, get_window_slot};
use super::query::BoardQuery;
use super::rising;
use super::top::{TopQuery, TopResult};
use crate::base::calendar::Span;
use crate::base::clock::Time;
use crate::base::domain::Window;
use crate::base::error::Result;
use crate::base::health::Health;
use crate::base::timeout::with_timeout;
use crate::base::workers;
use crate::catalog::index::{Entry, Filter};
use crate::catalog::{Catalog, Score};
use crate::storage::site::Site;

static FALLBACK_HEALTH: Health = Health::new();

/// A span, the version of its archived views, and the catalogue's revision.
pub(super) type CacheVersion = (Span, u64, i64);

pub(super) struct ScoreSource {
    pub site: Arc<Site>,
    pub catalog: Arc<Catalog>,
    pub live: Arc<LiveRankings>,
    pub historical: Arc<HistoricalRankings>,
}

impl ScoreSource {
    pub async fn read_live_scores(
        &self,
        query: &BoardQuery,
        window: Window,
        now: Time,
    ) -> Result<TopResult> {
        let (span, is_rising) =
            (query.period.span(&self.site.calendar, now), query.period.is_rising());
        let (count, min_views) =
            if is_rising { (rising::MAX_CANDIDATES, rising::MIN_VIEWS) } else { (BOARD_DEPTH, 1) };
        let selection = self.catalog.index().resolve_filter(&query.filter, now);
        let top_query =
            TopQuery { slot: get_window_slot(window, span), selection, count, min_views };
        let mut result = self
            .live
            .read_top(&top_query, build_visibility_filter(&self.site, query.period, now))
            .await?;
        if is_rising {
            result.scores = self.live.rank_rising(&result.scores, span).await?;
            result.scores.truncate(BOARD_DEPTH);
        }
        Ok(result)
    }

    /// The fallback while Redis is unavailable: the scores of `last_board`, or else those in
    /// Postgres.
    pub async fn read_stale_scores(
        &self,
        query: &BoardQuery,
        last_board: Option<&Board>,
        now: Time,
    ) -> Result<Vec<Score>> {
        match last_board {
            Some(last_board) => {
                self.select_top_scores(
                    &query.filter,
                    query.period,
                    last_board.scores[..].into(),
                    now,
                )
                .await
            }
            None if query.period.is_rising() => Ok(Vec::new()),
            None => {
                let read = self.read_archived_scores(query, now);
                let result =
                    with_timeout("reading a stale board from Postgres", READ_TIMEOUT, read).await;
                Ok(FALLBACK_HEALTH
                    .record("reading stale boards from Postgres", result)
                    .unwrap_or_default())
            }
        }
    }

    pub fn get_cache_version(&self, span: Span) -> CacheVersion {
        (span, self.historical.get_version(span), self.catalog.status().revision)
    }

    pub async fn read_archived_scores(&self, query: &BoardQuery, now: Time) -> Result<Vec<Score>> {
        let ranking =
            self.historical.get_ranking(query.period.span(&self.site.calendar, now)).await?;
        self.select_top_scores(&query.filter, query.period, ranking, now).await
    }

    /// Returns the first of `scores` that match `filter` and are visible in `period`.
    pub async fn select_top_scores(
        &self,
        filter: &Filter,
        period: Period,
        scores: Arc<[Score]>,
        now: Time,
    ) -> Result<Vec<Score>> {
        let end = period.span(&self.site.calendar, now).end.min(now);
        let count = if period.window() == Some(Window::Rising) {
            rising::MAX_CANDIDATES
        } else {
            BOARD_DEPTH
        };
        let selection = self.catalog.index().resolve_filter(filter, end);
        let is_visible = build_visibility_filter(&self.site, period, now);
        self.catalog.select_top(&workers::BOARDS, scores, (selection, count), is_visible).await
    }
}

pub(super) fn build_visibility_filter(
    site: &Site,
    period: Period,
    now: Time,
) -> impl Fn(&Entry) -> bool + use<> {
    let day = period.closing_day(&site.calendar, now);
    move |entry| entry.visibility().is_on_boards(day, now)
}
