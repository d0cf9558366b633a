//! Rankings over any span, from Postgres. One sum over all items serves every filter, and is cached
//! until the archiver or an edit changes that span.

use std::hash::{BuildHasher, Hash};
use std::sync::Arc;
use std::time::{Duration, Instant};

use foldhash::quality::FixedState;
use tokio::sync::{Mutex, MutexGuard};

use crate::base::cache::{ExpiringCache, WeightedCache, create_weighted_cache};
use crate::base::calendar::Span;
use crate::base::error::{Error, Result};
use crate::base::item_no::ItemNo;
use crate::base::timeout::with_timeout;
use crate::base::workers;
use crate::catalog::{Catalog, EditId, Score};
use crate::history::queries::item_sums::ItemSums;
use crate::storage::site::Site;

/// A ranking of a million items takes 12 MB.
const CACHE_MEGABYTES: u64 = 30;
const QUERY_TIMEOUT: Duration = Duration::from_secs(20);
const PERMIT_TIMEOUT: Duration = Duration::from_secs(10);
const RECENT_VERSIONS_CAPACITY: usize = 64;
/// A recent ranking is reused for this many times as long as its query took.
const REUSE_FACTOR: u32 = 20;

/// Every item that has views, in descending order.
pub type RankedScores = Arc<[Score]>;

pub struct HistoricalRankings {
    site: Arc<Site>,
    catalog: Arc<Catalog>,
    rankings: WeightedCache<(Span, u64), RankedScores>,
    /// The version in `rankings` that [`Self::get_recent_ranking`] may reuse.
    recent_versions: ExpiringCache<(Span, EditId), u64>,
    permit: Mutex<()>,
}

impl HistoricalRankings {
    pub fn new(site: Arc<Site>, catalog: Arc<Catalog>) -> Self {
        let rankings = create_weighted_cache(CACHE_MEGABYTES, 1, |ranking: &RankedScores| {
            size_of_val(&**ranking)
        });
        // Each entry gets its own time to live.
        let recent_versions = ExpiringCache::new(RECENT_VERSIONS_CAPACITY, Duration::ZERO);
        Self { site, catalog, rankings, recent_versions, permit: Mutex::default() }
    }

    /// Serializes the queries for historical boards, which any client can request without limit.
    /// That leaves a connection free for the previous ranks of live boards and for lists by views.
    pub async fn acquire_permit(&self) -> Result<MutexGuard<'_, ()>> {
        with_timeout("waiting for another historical ranking", PERMIT_TIMEOUT, async {
            Ok(self.permit.lock().await)
        })
        .await
    }

    /// Changes whenever the archived views in `span` may have changed.
    pub fn get_version(&self, span: Span) -> u64 {
        let (site, shards) = (&self.site, self.site.poller.shards());
        let now = site.clock.now();
        let (today, this_hour) =
            (site.calendar.day_at(now).start, site.calendar.hour_at(now).start);
        let shards = shards.iter().map(|shard| match span.end {
            end if end <= today => hash_value((shard.generation, 0, shard.past_days_seen)),
            end if end <= this_hour => hash_value((shard.generation, 1, shard.past_hours_seen)),
            _ => hash_value((shard.generation, shard.saved_until)),
        });
        hash_value((self.catalog.status().latest_edit, shards.collect::<Vec<_>>()))
    }

    pub async fn get_ranking(&self, span: Span) -> Result<RankedScores> {
        let key = (span, self.get_version(span));
        if let Some(ranking) = self.rankings.get(&key) {
            return Ok(ranking);
        }
        self.rankings.retain(|cached_key, _| cached_key.0 != span || *cached_key == key);
        with_timeout(
            "summing a ranking in Postgres",
            QUERY_TIMEOUT,
            self.rankings.get_or_insert_async(&key, self.load_ranking(span)),
        )
        .await
    }

    /// Like [`Self::get_ranking`], for a span that still gains views. It reuses an outdated sum for
    /// a time, so that a large site is not summed continuously.
    pub async fn get_recent_ranking(&self, span: Span) -> Result<RankedScores> {
        let edit = self.catalog.status().latest_edit;
        if let Some(version) = self.recent_versions.get(&(span, edit))
            && let Some(ranking) = self.rankings.get(&(span, version))
        {
            return Ok(ranking);
        }
        let (started_at, version) = (Instant::now(), self.get_version(span));
        let ranking = self.get_ranking(span).await?;
        self.recent_versions.insert_with_ttl(
            (span, edit),
            version,
            started_at.elapsed() * REUSE_FACTOR,
        );
        Ok(ranking)
    }

    async fn load_ranking(&self, span: Span) -> Result<RankedScores> {
        if self.site.poller.is_unavailable() {
            return Err(Error::Unavailable("historical rankings are unavailable without Postgres"));
        }
        // Held to the end, so that the size of the pool bounds the number of sums in memory.
        let mut postgres = self.site.postgres.historical.acquire().await?;
        let sums =
            ItemSums::read(&self.site, &self.catalog, &mut postgres, span, |_, _| ()).await?;
        workers::BOARDS.run(move |_| rank_items(&sums)).await
    }
}

fn rank_items(sums: &ItemSums) -> RankedScores {
    // Filled and sorted in place, because each copy takes 12 MB for a million items.
    let placeholder = Score { item: ItemNo::NONE, views: 0 };
    let mut ranking: RankedScores =
        std::iter::repeat_n(placeholder, sums.scores().count()).collect();
    let slots = Arc::make_mut(&mut ranking);
    slots.iter_mut().zip(sums.scores()).for_each(|(slot, score)| *slot = score);
    slots.sort_unstable_by(|a, b| b.cmp(a));
    ranking
}

fn hash_value(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}
