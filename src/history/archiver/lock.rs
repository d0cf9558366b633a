//! The row lock that serialises all writes to a shard's views.

use std::time::Duration;

use sqlx::{Postgres, Transaction};

use crate::base::error::{Error, Result};
use crate::base::timeout::with_timeout;
use crate::storage::site::Site;
use crate::storage::visit_log::LogId;

const ACQUIRE_TIMEOUT: Duration = Duration::from_secs(10);

/// While `transaction` is open, no other archiver can save this shard's visit log.
pub struct ShardLock {
    pub transaction: Transaction<'static, Postgres>,
    /// The archiver's cursor: the last entry of the visit log that is in Postgres.
    pub saved_until: LogId,
    /// A random id, which is replaced when the rankings must be rebuilt.
    pub generation: i64,
}

impl ShardLock {
    pub async fn acquire(site: &Site, shard: usize) -> Result<Self> {
        let acquire =
            async { Self::acquire_in(site.postgres.background.begin().await?, site, shard).await };
        with_timeout("locking a shard in Postgres", ACQUIRE_TIMEOUT, acquire).await
    }

    /// Takes the lock in an open transaction.
    pub async fn acquire_in(
        mut transaction: Transaction<'static, Postgres>,
        site: &Site,
        shard: usize,
    ) -> Result<Self> {
        let query = sqlx::query!(
            "SELECT saved_until, generation FROM shards, site, log_owner
             WHERE no = $1 AND id = $2 AND namespace = $3 FOR UPDATE OF shards",
            shard as i32,
            site.id,
            site.namespace,
        );
        let row = query.fetch_optional(&mut *transaction).await?;
        let row = row.ok_or_else(|| {
            Error::Setup(format!(
                "the site was replaced: Postgres has no shard {shard} of site {}; restart",
                site.id
            ))
        })?;
        Ok(Self { transaction, saved_until: row.saved_until.parse()?, generation: row.generation })
    }
}
