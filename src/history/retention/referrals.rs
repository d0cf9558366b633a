//! Closes the referrals of finished hours, and limits the number of distinct values.

use sqlx::{Executor, Postgres, Transaction};

use crate::base::clock::{DAY, Time};
use crate::base::error::Result;
use crate::base::referral::OTHER_VALUE;
use crate::counting::days::MAX_BACKDATING;
use crate::counting::source;
use crate::storage::site::Site;

/// The most distinct values that the site keeps for one dimension in one hour or day.
pub const MAX_VALUES: i64 = 1000;

/// Rows per transaction that holds the shard locks. Archivers and deletions wait for it.
const ROWS_PER_BATCH: i64 = 5000;

/// Moves the rows of finished hours from `open_referrals` to `referrals`. No query result changes.
pub async fn close_finished_hours(site: &Site) -> Result<()> {
    let current_hour = site.calendar.hour_at(site.clock.now()).start;
    Ok(close_in_batches(site, current_hour, &[]).await?.commit().await?)
}

/// Closes the open rows that precede `before` or have one of `values`. Returns the last batch's
/// transaction uncommitted: while it holds the shard locks, no such row is open.
async fn close_in_batches(
    site: &Site,
    before: Time,
    values: &[String],
) -> Result<Transaction<'static, Postgres>> {
    loop {
        let mut transaction = lock_shards(site).await?;
        let query = sqlx::query_file!(
            "src/history/retention/close_referrals.sql",
            before,
            values,
            ROWS_PER_BATCH
        );
        let row_count = query.execute(&mut *transaction).await?.rows_affected();
        // Under heavy traffic new rows never stop arriving, so a partial batch ends the loop.
        if row_count < ROWS_PER_BATCH as u64 {
            return Ok(transaction);
        }
        transaction.commit().await?;
    }
}

/// Blocks archivers and deletions, which write the same rows.
async fn lock_shards(site: &Site) -> Result<Transaction<'static, Postgres>> {
    let mut transaction = site.postgres.background.begin().await?;
    // A custom plan evaluates `value = ANY($1)` with a hash table or an index. A generic plan, which
    // Postgres may choose from a statement's sixth execution on, scans the array for each row.
    transaction.execute("SET LOCAL plan_cache_mode = force_custom_plan").await?;
    sqlx::query!("SELECT FROM shards ORDER BY no FOR UPDATE").execute(&mut *transaction).await?;
    Ok(transaction)
}

/// Sums the values with the fewest views into [`OTHER_VALUE`], in each bucket that has more than
/// [`MAX_VALUES`]. No value is rejected on arrival, so fake values cannot displace a later, real one.
pub async fn fold_excess_values(site: &Site) -> Result<()> {
    let oversized_buckets = sqlx::query!(
        "SELECT grain, at, dimension FROM site_referrals
         WHERE grain IN (1, 2) AND value <> $1
           AND at >= (SELECT max(at) FROM site_referrals WHERE grain = 2) - $2
         GROUP BY 1, 2, 3 HAVING count(DISTINCT value) > $3",
        OTHER_VALUE,
        MAX_BACKDATING + 2 * DAY,
        MAX_VALUES,
    );
    for bucket in oversized_buckets.fetch_all(&site.postgres.background).await? {
        // A value has no more item rows than views, so batching by views bounds a batch's row count.
        let batches = sqlx::query_scalar!(
            r#"SELECT array_agg(value) AS "values!" FROM (
                   SELECT value, div(sum(views) OVER (ORDER BY value) - 1, $7::bigint) AS batch FROM (
                       SELECT value, greatest(sum(views), 1) AS views FROM site_referrals
                       WHERE (grain, at, dimension) = ($1, $2, $3) AND value <> $4
                       GROUP BY value ORDER BY value = ANY($5) DESC, sum(views) DESC, value OFFSET $6
                   ) excess
               ) numbered GROUP BY batch ORDER BY batch"#,
            bucket.grain,
            bucket.at,
            bucket.dimension,
            OTHER_VALUE,
            &source::list_known_hosts(),
            MAX_VALUES,
            ROWS_PER_BATCH,
        );
        for values in batches.fetch_all(&site.postgres.background).await? {
            // An open row counts in both its hour and its day, and only one of those is being folded.
            let mut transaction = close_in_batches(site, Time::MIN, &values).await?;
            sqlx::query_file!(
                "src/history/retention/fold.sql",
                bucket.grain,
                bucket.at,
                bucket.dimension,
                OTHER_VALUE,
                &values
            )
            .execute(&mut *transaction)
            .await?;
            transaction.commit().await?;
        }
    }
    Ok(())
}
