//! Immutable copies of the all-time ranking, for paging by views.
//!
//! No ranking of a historical period can replace them: backdated visits, discounts, merges and imports all
//! change past totals. They are stored in Postgres, so that every instance pages through the same one.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Mutex;

use super::historical::{HistoricalRankings, RankedScores};
use super::period::Period;
use crate::base::cache::{WeightedCache, create_weighted_cache};
use crate::base::clock::Time;
use crate::base::domain::Window;
use crate::base::error::Result;
use crate::base::item_no::ItemNo;
use crate::base::timeout::with_timeout;
use crate::base::workers;
use crate::catalog::Score;
use crate::storage::site::Site;

const CACHE_MEGABYTES: u64 = 30;
const TIMEOUT: Duration = Duration::from_secs(30);
/// Any reader can cause a snapshot, so each is reused for this long, and longer if it is large.
const MIN_REUSE_SECONDS: i64 = 10;
/// Limits the snapshots of one day, which is their retention, to 173 MB.
const MAX_BYTES_PER_SECOND: i64 = 2000;

pub struct RankingSnapshot {
    /// Identifies the snapshot.
    pub created_at: Time,
    /// Each score's `views` is a sort key: positive, and lower for each later item.
    pub ranking: RankedScores,
}

pub struct RankingSnapshots {
    site: Arc<Site>,
    historical: Arc<HistoricalRankings>,
    cache: WeightedCache<Time, RankedScores>,
    /// One query at a time, independent of historical boards. `TIMEOUT` bounds the wait.
    load_lock: Mutex<()>,
}

impl RankingSnapshots {
    pub fn new(site: Arc<Site>, historical: Arc<HistoricalRankings>) -> Self {
        let cache = create_weighted_cache(CACHE_MEGABYTES, 1, |ranking: &RankedScores| {
            size_of_val(&**ranking)
        });
        Self { site, historical, cache, load_lock: Mutex::default() }
    }

    /// The snapshot created at `created_at`, or a current one if that is `None` or has been pruned.
    pub async fn get_or_create(&self, created_at: Option<Time>) -> Result<RankingSnapshot> {
        let load = async {
            if let Some(created_at) = created_at
                && let Some(snapshot) = self.load_snapshot(created_at).await?
            {
                return Ok(snapshot);
            }
            let created_at = self.ensure_current_snapshot().await?;
            Ok(self.load_snapshot(created_at).await?.ok_or(sqlx::Error::RowNotFound)?)
        };
        with_timeout("reading a ranking snapshot from Postgres", TIMEOUT, load).await
    }

    async fn load_snapshot(&self, created_at: Time) -> Result<Option<RankingSnapshot>> {
        let get_cached =
            || self.cache.get(&created_at).map(|ranking| RankingSnapshot { created_at, ranking });
        if let Some(snapshot) = get_cached() {
            return Ok(Some(snapshot));
        }
        let _permit = self.load_lock.lock().await;
        if let Some(snapshot) = get_cached() {
            return Ok(Some(snapshot));
        }
        let items = sqlx::query_scalar!(
            "SELECT items FROM ranking_snapshots WHERE created_at = $1",
            created_at
        );
        let Some(items) = items.fetch_optional(&self.site.postgres.historical).await? else {
            return Ok(None);
        };
        let ranking = workers::BOARDS.run(move |_| decode_ranking(&items)).await?;
        self.cache.insert(created_at, ranking.clone());
        Ok(Some(RankingSnapshot { created_at, ranking }))
    }

    /// Returns the `created_at` of a reusable snapshot, which it stores if there is none.
    async fn ensure_current_snapshot(&self) -> Result<Time> {
        let _permit = self.load_lock.lock().await;
        let (postgres, now) = (&self.site.postgres.historical, self.site.clock.now());
        let reusable = sqlx::query_scalar!(
            "SELECT created_at FROM (SELECT * FROM ranking_snapshots ORDER BY created_at DESC LIMIT 1) latest
             WHERE reusable_until > $1",
            now,
        );
        if let Some(created_at) = reusable.fetch_optional(postgres).await? {
            return Ok(created_at);
        }
        let all_time = Period::Current(Window::All).span(&self.site.calendar, now);
        let ranking = self.historical.get_recent_ranking(all_time).await?;
        let items = workers::BOARDS.run(move |_| encode_ranking(&ranking)).await?;
        let reuse_seconds = (items.len() as i64 / MAX_BYTES_PER_SECOND).max(MIN_REUSE_SECONDS);
        // If another instance has stored one in the same second, both use that one.
        let insert = sqlx::query!(
            "INSERT INTO ranking_snapshots VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
            now,
            now + reuse_seconds,
            items,
        );
        insert.execute(postgres).await?;
        Ok(now)
    }
}

fn encode_ranking(ranking: &[Score]) -> Vec<u8> {
    ranking.iter().flat_map(|score| { score.item }.0.to_be_bytes()).collect()
}

/// The sort key of a rank is the same in every snapshot, so a cursor into a pruned snapshot
/// continues at its rank in a current one.
fn decode_ranking(items: &[u8]) -> RankedScores {
    let items = items.as_chunks::<4>().0.iter().map(|&bytes| ItemNo(i32::from_be_bytes(bytes)));
    let to_score = |(index, item)| Score { item, views: i64::from(i32::MAX) - index as i64 };
    items.enumerate().map(to_score).collect()
}
