//! A Redis key that names the running database which consumes the visit logs. It distinguishes a
//! physical copy, such as a provider's branch, from its original, which no value in Postgres can
//! do.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use redis::Script;
use sqlx::{PgExecutor, PgPool};

use super::stream::VisitLog;
use crate::base::error::{Error, Result};
use crate::base::timeout::with_timeout;
use crate::storage::postgres::QUERY_TIMEOUT;

static SET_LEASE: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("lease.lua")));

const LEASE_TTL: Duration = Duration::from_secs(5);
/// A lease that has not expired after this time is being renewed.
const EXPIRY_TIMEOUT: Duration = Duration::from_secs(8);
const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// All instances on one database share one lease. Methods take the `log` of the first shard.
#[derive(Default)]
pub struct Lease {
    /// The name under which this instance last held the lease. It changes when Postgres restarts.
    holder: Mutex<String>,
    is_lost: AtomicBool,
}

impl Lease {
    pub async fn renew(&self, postgres: &PgPool, log: &VisitLog) -> Result<()> {
        let holder = with_timeout(
            "reading Postgres's start time",
            QUERY_TIMEOUT,
            read_holder_name(postgres),
        )
        .await?;
        // After a switchover, the new primary needs the lease.
        let holder = holder.ok_or(Error::Unavailable("Postgres is read-only"))?;
        let is_held = self.set_holder(log, &holder, LEASE_TTL).await?;
        self.is_lost.store(!is_held, Ordering::Relaxed);
        if is_held {
            *self.holder.lock() = holder;
        }
        Ok(())
    }

    /// Releases the lease, so that the next start need not wait for it to expire if Postgres
    /// restarts in between.
    pub async fn release(&self, log: &VisitLog) -> Result<()> {
        self.set_holder(log, "", Duration::ZERO).await.map(drop)
    }

    /// Fails if another database had the lease at the last renewal.
    pub fn check_held(&self) -> Result<()> {
        match self.is_lost.load(Ordering::Relaxed) {
            false => Ok(()),
            true => Err(Error::Setup(
                "another copy of this database is consuming the log in Redis: stop the instances \
                 of that copy, or restart this one to give it a log of its own"
                    .into(),
            )),
        }
    }

    async fn set_holder(&self, log: &VisitLog, holder: &str, ttl: Duration) -> Result<bool> {
        let mut invocation = SET_LEASE.prepare_invoke();
        invocation.key(log.keys.lease()).arg(holder).arg(&*self.holder.lock());
        log.redis.run_script(invocation.arg(ttl.as_millis() as u64)).await
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LeaseHolder {
    ThisDatabase,
    OtherDatabase,
}

/// Returns which database holds the lease on `log`. If it is held under another name, first waits
/// for it to expire, since that name may be from before a restart of `postgres`.
pub async fn find_holder(postgres: &PgPool, log: &VisitLog) -> Result<Option<LeaseHolder>> {
    let started_at = Instant::now();
    while started_at.elapsed() < EXPIRY_TIMEOUT {
        let holder: Option<String> =
            log.redis.query(redis::cmd("GET").arg(log.keys.lease())).await?;
        if holder.is_none() {
            return Ok(None);
        } else if holder == read_holder_name(postgres).await? {
            return Ok(Some(LeaseHolder::ThisDatabase));
        }
        tokio::time::sleep(POLL_INTERVAL).await;
    }
    Ok(Some(LeaseHolder::OtherDatabase))
}

/// Returns this database's name as a lease holder, or `None` if it is read-only and so cannot save
/// the visit log.
pub(super) async fn read_holder_name(postgres: impl PgExecutor<'_>) -> Result<Option<String>> {
    let name = sqlx::query_scalar!(
        r#"SELECT concat_ws(' ', current_database(), current_schema(),
                            extract(epoch FROM pg_postmaster_start_time())) AS "name!"
           WHERE current_setting('transaction_read_only') = 'off'"#
    );
    Ok(name.fetch_optional(postgres).await?)
}
