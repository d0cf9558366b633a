//! Rankings of a facet's values. Each sums the views of many items from Postgres, so it is as old
//! as the archiver's last pass, and is cached until the next. It is not a `VersionedCache`, because
//! pages get the outdated ranking during a refresh.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::Duration;

use arc_swap::ArcSwapOption;
use tokio::sync::Mutex;

use super::board::BOARD_LENGTH;
use super::historical::HistoricalRankings;
use super::query::BoardQuery;
use super::score_source::build_visibility_filter;
use crate::base::cache::Cache;
use crate::base::calendar::Span;
use crate::base::clock::{MINUTE, Time};
use crate::base::error::{Error, Result};
use crate::base::name::Name;
use crate::base::workers;
use crate::catalog::Catalog;
use crate::catalog::index::{Entry, FacetViews};
use crate::presence::Presence;
use crate::storage::site::Site;

const CACHE_CAPACITY: usize = 1024;
/// How long a page waits for a ranking when none is cached, and when an outdated one is.
const INITIAL_LOAD_TIMEOUT: Duration = Duration::from_millis(700);
const REFRESH_TIMEOUT: Duration = Duration::from_millis(50);
/// Pages reuse a ranking for this long, so that a busy site is not summed continuously.
pub const FACET_REFRESH_SECONDS: i64 = 10;
/// An older ranking is not shown, even during its refresh.
const MAX_AGE_SECONDS: i64 = MINUTE;

/// Facet values and their views, in descending order.
pub type RankedValues = Arc<Vec<(Arc<str>, i64)>>;

pub struct FacetRankings {
    site: Arc<Site>,
    catalog: Arc<Catalog>,
    historical: Arc<HistoricalRankings>,
    presence: Arc<Presence>,
    cache: Cache<(Name, BoardQuery), Arc<CachedRanking>>,
}

#[derive(Default)]
struct CachedRanking {
    /// When `values` was last confirmed to be current.
    validated_at: AtomicI64,
    values: ArcSwapOption<Vec<(Arc<str>, i64)>>,
    /// What `values` was computed from: the span, the version of its views, the catalogue's
    /// revision, and the minute. The lock is held during a refresh.
    cache_version: Mutex<(Span, u64, i64, Time)>,
}

impl FacetRankings {
    pub fn new(
        site: &Arc<Site>,
        catalog: &Arc<Catalog>,
        historical: &Arc<HistoricalRankings>,
        presence: &Arc<Presence>,
    ) -> Arc<Self> {
        let cache = Cache::new(CACHE_CAPACITY);
        Arc::new(Self {
            site: site.clone(),
            catalog: catalog.clone(),
            historical: historical.clone(),
            presence: presence.clone(),
            cache,
        })
    }

    pub async fn get(&self, name: Name, query: &BoardQuery) -> Result<RankedValues> {
        if query.period.is_rising() {
            return Err(Error::Invalid("window: only items can be ranked by `rising`".into()));
        }
        let cached = self.get_cache_entry(name, query)?;
        let mut cached_version = cached.cache_version.lock().await;
        let now = self.site.clock.now();
        let span = query.period.span(&self.site.calendar, now);
        let readers = query.period.is_reading().then(|| self.presence.readers());
        let version = readers
            .as_ref()
            .map_or_else(|| self.historical.get_version(span), |readers| readers.version);
        let cache_version = (span, version, self.catalog.status().revision, now / MINUTE);
        if let Some(values) = cached.values.load_full().filter(|_| *cached_version == cache_version)
        {
            cached.validated_at.store(now, Ordering::Relaxed);
            return Ok(values);
        }
        let _permit = self.historical.acquire_permit().await?;
        let mut scores = match readers {
            Some(readers) => readers.scores.clone(),
            None => self.historical.get_ranking(span).await?,
        };
        let selection = self.catalog.index().resolve_filter(&query.filter, span.end.min(now));
        let (filter, excluded) =
            (query.filter.clone(), query.resolve_excluded_items(&self.catalog));
        let is_on_board = build_visibility_filter(&self.site, query.period, now);
        let values = self.catalog.scan(&workers::BOARDS, move |entries| {
            if !excluded.is_empty() {
                scores = scores
                    .iter()
                    .copied()
                    .filter(|score| !excluded.contains(&{ score.item }))
                    .collect();
            }
            let is_included = |entry: &Entry| selection.matches(entry) && is_on_board(entry);
            Arc::new(FacetViews::from_scores(entries, &scores, is_included).top_values(
                name,
                &filter,
                BOARD_LENGTH,
            ))
        });
        let values = values.await?;
        cached.values.store(Some(values.clone()));
        cached.validated_at.store(now, Ordering::Relaxed);
        *cached_version = cache_version;
        Ok(values)
    }

    /// For pages: returns an outdated or empty ranking on a timeout or an error. The refresh then
    /// continues in the background.
    pub async fn get_or_default(self: &Arc<Self>, name: Name, query: BoardQuery) -> RankedValues {
        let Ok(cached) = self.get_cache_entry(name, &query) else { return Arc::default() };
        let get_age = || self.site.clock.now() - cached.validated_at.load(Ordering::Relaxed);
        if get_age() >= FACET_REFRESH_SECONDS && cached.cache_version.try_lock().is_ok() {
            let timeout =
                if get_age() < MAX_AGE_SECONDS { REFRESH_TIMEOUT } else { INITIAL_LOAD_TIMEOUT };
            let rankings = self.clone();
            let task = tokio::spawn(async move { rankings.get(name, &query).await });
            let _ = tokio::time::timeout(timeout, task).await;
        }
        cached.values.load_full().filter(|_| get_age() < MAX_AGE_SECONDS).unwrap_or_default()
    }

    fn get_cache_entry(&self, name: Name, query: &BoardQuery) -> Result<Arc<CachedRanking>> {
        self.cache.get_or_insert_with(&(name, query.clone()), || Ok(Arc::default()))
    }
}
