//! A copy of each finished day's rows, packed into one value. A report over years reads these in a
//! fraction of the time that the millions of rows would take.
//!
//! The packed days are always the oldest ones, without a gap: days are packed in order, and a late
//! view deletes the packed value of its day and of all later days.

use std::time::Duration;

use futures::TryStreamExt;
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;

use crate::base::calendar::{Grain, Span};
use crate::base::clock::Time;
use crate::base::error::Result;
use crate::base::item_no::ItemNo;
use crate::base::timeout::with_timeout;
use crate::storage::site::Site;

/// A packed day is a postcard-encoded list of [`PackedCount`]. Changing that type, or adding a
/// result code, requires a new format number.
pub const FORMAT: i16 = 2;

/// The result code of discounted views. Their counts are negative, and are never packed.
pub const DISCOUNTED: i16 = i16::MAX;

const PACK_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct PackedCount {
    pub item: ItemNo,
    /// A [`crate::storage::codes::VisitResult::code`], or [`DISCOUNTED`].
    pub result: i16,
    pub count: i64,
}

impl PackedCount {
    pub fn views(self) -> i64 {
        if self.result >= 0 { self.count } else { 0 }
    }
}

pub async fn pack_finished_days(site: &Site) -> Result<()> {
    while with_timeout("packing a day in Postgres", PACK_TIMEOUT, pack_next_day(site)).await? {}
    Ok(())
}

/// Returns false if no finished day remains unpacked.
async fn pack_next_day(site: &Site) -> Result<bool> {
    let mut transaction = site.postgres.background.begin().await?;
    // Blocks archivers. One could otherwise add views to the day without seeing, and so without
    // deleting, the uncommitted packed value.
    sqlx::query!("SELECT FROM shards ORDER BY no FOR SHARE").execute(&mut *transaction).await?;
    let next_day = sqlx::query_scalar!(
        "SELECT min(at) FROM daily_views
         WHERE at > (SELECT coalesce(max(at), 0) FROM packed_days) AND at < $1",
        site.calendar.day_at(site.clock.now()).start,
    );
    let Some(day) = next_day.fetch_one(&mut *transaction).await? else { return Ok(false) };

    let counts = sqlx::query_file_as!(PackedCount, "src/history/pack.sql", day);
    let counts: Vec<PackedCount> = counts.fetch(&mut *transaction).try_collect().await?;
    let packed = postcard::to_vec(&counts).map_err(std::io::Error::other)?;
    sqlx::query!(
        "INSERT INTO packed_days VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
        day,
        packed,
        FORMAT
    )
    .execute(&mut *transaction)
    .await?;
    transaction.commit().await?;
    Ok(true)
}

/// Calls `on_counts` with the start and the counts of each packed day within `span`, and then with
/// each discount on those days. Returns the parts of `span` that must be read from rows.
pub async fn read_packed_days(
    site: &Site,
    postgres: &mut PgConnection,
    span: Span,
    mut on_counts: impl FnMut(Time, &[PackedCount]),
) -> Result<Vec<Span>> {
    let Span { start, end } = site.calendar.shrink_to_buckets(Grain::Day, span);
    let mut packed_until = start;
    let mut days = sqlx::query!(
        "SELECT at, counts, format FROM packed_days WHERE at >= $1 AND at < $2 ORDER BY at",
        start,
        end
    )
    .fetch(&mut *postgres);
    // Stops at the first day of a newer format. The caller reads the rows from there on.
    while let Some(day) = days.try_next().await?.filter(|day| day.format <= FORMAT) {
        let counts: Vec<PackedCount> =
            postcard::from_bytes(&day.counts).map_err(std::io::Error::other)?;
        on_counts(day.at, &counts);
        packed_until = site.calendar.day_at(day.at).end;
        tokio::task::yield_now().await;
    }
    drop(days);
    if packed_until == start {
        return Ok(vec![span]);
    }

    let discounts = sqlx::query!(
        r#"SELECT item AS "item!", at AS "at!", views AS "views!" FROM corrections
           WHERE at >= $1 AND at < $2"#,
        start,
        packed_until,
    );
    for row in discounts.fetch_all(postgres).await? {
        on_counts(
            row.at,
            &[PackedCount { item: row.item.into(), result: DISCOUNTED, count: row.views }],
        );
    }
    let remaining_spans = [Span::new(span.start, start), Span::new(packed_until, span.end)];
    Ok(remaining_spans.into_iter().filter(|span| span.start < span.end).collect())
}
