//! Keeps an instance's in-memory copies of Postgres data up to date, so that counting and boards
//! never wait for Postgres and continue while it is unavailable.

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;

use super::poller_handle::ShardStatus;
use super::state::Site;
use super::time_zones;
use crate::base::error::{Error, Result};
use crate::base::jobs::{Job, JobHandle, Progress};
use crate::base::timeout::with_timeout;
use crate::storage::postgres::QUERY_TIMEOUT;

/// The minimum time between polls, however many requests trigger a refresh.
const MIN_POLL_INTERVAL: Duration = Duration::from_millis(10);

/// An in-memory copy of data in Postgres.
pub trait Polled: Send + Sync {
    /// `is_restored` means that rows may have been deleted or reverted since the last update.
    fn update<'a>(&'a self, site: &'a Site, is_restored: bool) -> BoxFuture<'a, Result<()>>;

    /// Called when the database holds a different site, for which this copy must not be used.
    fn clear(&self);
}

/// Updates `copies` from Postgres. Run it once before using them.
#[derive(Clone)]
pub struct PollerJob {
    pub site: Arc<Site>,
    pub copies: Vec<Arc<dyn Polled>>,
}

impl Job for PollerJob {
    async fn run(&mut self) -> Result<Progress> {
        poll_postgres(&self.site, &self.copies).await?;
        Ok(Progress::Done)
    }

    fn handle(&self) -> Option<Arc<JobHandle>> {
        Some(self.site.poller.job.clone())
    }

    fn get_delay(&self, interval: Duration, _: Duration) -> RangeInclusive<Duration> {
        MIN_POLL_INTERVAL..=interval
    }
}

/// The shards are read first and published last, so a reader that sees a new generation also sees
/// the copies that were loaded for it.
async fn poll_postgres(site: &Site, copies: &[Arc<dyn Polled>]) -> Result<()> {
    let shards =
        with_timeout("reading the shards from Postgres", QUERY_TIMEOUT, read_shards(site)).await?;
    if shards.is_empty() {
        copies.iter().for_each(|copy| copy.clear());
        return Err(Error::Setup(
            "the site was replaced in Postgres: restart this instance".into(),
        ));
    }
    let get_generation = |shard: &ShardStatus| shard.generation;
    let is_restored =
        !shards.iter().map(get_generation).eq(site.poller.shards().iter().map(get_generation));
    // A change of zone comes with a new generation.
    if is_restored {
        let calendar = time_zones::read_calendar(&site.postgres.polling);
        let calendar =
            with_timeout("reading the time zones from Postgres", QUERY_TIMEOUT, calendar);
        site.calendar.update_zones(&calendar.await?);
    }
    for copy in copies {
        copy.update(site, is_restored).await?;
    }
    site.poller.shards.store(Arc::new(shards));
    Ok(())
}

/// Returns no shards if the database holds a different site or namespace.
async fn read_shards(site: &Site) -> Result<Vec<ShardStatus>> {
    let rows = sqlx::query!(
        "SELECT saved_until, generation, past_hours_seen, past_days_seen FROM shards, site, log_owner
         WHERE id = $1 AND namespace = $2 ORDER BY no",
        site.id,
        site.namespace,
    );
    let shards = rows.fetch_all(&site.postgres.polling).await?.into_iter().map(|row| {
        Ok(ShardStatus {
            saved_until: row.saved_until.parse()?,
            generation: row.generation,
            past_hours_seen: row.past_hours_seen,
            past_days_seen: row.past_days_seen,
        })
    });
    shards.collect()
}
