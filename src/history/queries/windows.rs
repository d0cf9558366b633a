//! The saved views from which the rankings of the current windows are built and corrected.

use sqlx::{Executor, PgConnection, PgExecutor};

use crate::base::calendar::{Grain, Span};
use crate::base::clock::Time;
use crate::base::error::Result;
use crate::base::item_no::ItemNo;
use crate::catalog::Score;

/// The earliest time that [`load_window_views`] reads from each source.
pub struct WindowStarts {
    pub minutes: Time,
    pub hours: Time,
    pub days: Time,
    /// The start of the window `24h`, which is read by minute up to `first_whole_hour`.
    pub last_24_hours: Time,
    pub first_whole_hour: Time,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum ViewSource {
    /// One minute, hour or day. It is returned even with 0 views, as its score may need removing.
    Bucket(Grain),
    /// A part of the all-time total.
    Total,
    /// A part of the last 24 hours.
    Last24Hours,
    /// Negative views, which apply to every window that contains their time. The other sources do
    /// not include them.
    Discount,
}

pub struct WindowViews {
    pub source: ViewSource,
    pub item: ItemNo,
    pub at: Time,
    pub views: i64,
}

/// Loads the views of `items`, and possibly of others between them if `items` has duplicates.
/// `transaction` uses custom plans afterwards.
pub async fn load_window_views(
    transaction: &mut PgConnection,
    items: &[ItemNo],
    starts: &WindowStarts,
) -> Result<Vec<WindowViews>> {
    let Some((&first, &last)) = items.iter().min().zip(items.iter().max()) else {
        return Ok(Vec::new());
    };
    // Consecutive item numbers are read as a range, which avoids an index lookup for each item.
    let has_gaps = last.index() - first.index() >= items.len();
    // No generic plan is fast for both a list and a range.
    transaction.execute("SET LOCAL plan_cache_mode = force_custom_plan").await?;
    let query = sqlx::query_file!(
        "src/history/queries/window_views.sql",
        has_gaps.then_some(items) as Option<&[ItemNo]>,
        starts.minutes,
        starts.hours,
        starts.days,
        starts.last_24_hours,
        starts.first_whole_hour,
        first as ItemNo,
        last as ItemNo,
    );
    let query = query.map(|row| {
        let source = match row.source {
            0 => ViewSource::Bucket(Grain::Minute),
            1 => ViewSource::Bucket(Grain::Hour),
            2 => ViewSource::Bucket(Grain::Day),
            3 => ViewSource::Total,
            4 => ViewSource::Discount,
            _ => ViewSource::Last24Hours,
        };
        WindowViews { source, item: row.item, at: row.at, views: row.views }
    });
    Ok(query.fetch_all(transaction).await?)
}

/// Returns each item's all-time total, in the order of `items`.
pub async fn load_totals(postgres: impl PgExecutor<'_>, items: &[ItemNo]) -> Result<Vec<i64>> {
    let query = sqlx::query_scalar!(
        r#"SELECT (SELECT coalesce(sum(views), 0) FROM all_views WHERE item = no)::bigint AS "views!"
           FROM unnest($1::int[]) WITH ORDINALITY requested (no, index) ORDER BY index"#,
        items as &[ItemNo],
    );
    Ok(query.fetch_all(postgres).await?)
}

/// Sums the minutes in `span` for each item of one shard whose number is above `after_item`.
pub async fn sum_minute_views(
    postgres: impl PgExecutor<'_>,
    span: Span,
    after_item: ItemNo,
    shard: usize,
    shard_count: usize,
) -> Result<Vec<Score>> {
    let query = sqlx::query_as!(
        Score,
        r#"SELECT item AS "item!: ItemNo", sum(views)::bigint AS "views!" FROM net_views
           WHERE grain = 0 AND at >= $1 AND at < $2 AND item > $3 AND item % $4 = $5
           GROUP BY item"#,
        span.start,
        span.end,
        after_item as ItemNo,
        shard_count as i32,
        shard as i32,
    );
    Ok(query.fetch_all(postgres).await?)
}

/// Returns those of `items` that have a daily row in either span.
pub async fn filter_items_with_days(
    postgres: impl PgExecutor<'_>,
    items: &[ItemNo],
    spans: [Span; 2],
) -> Result<Vec<ItemNo>> {
    let query = sqlx::query_scalar!(
        r#"SELECT item AS "item!: ItemNo" FROM daily_views WHERE item = ANY($1) AND at >= $2 AND at < $3
           UNION
           SELECT item FROM daily_views WHERE item = ANY($1) AND at >= $4 AND at < $5"#,
        items as &[ItemNo],
        spans[0].start,
        spans[0].end,
        spans[1].start,
        spans[1].end,
    );
    Ok(query.fetch_all(postgres).await?)
}

pub struct RecentViews {
    pub item: ItemNo,
    pub recent_views: i64,
    /// Includes `recent_views`.
    pub period_views: i64,
}

/// Returns the items with at least `min_views` since the minute `recent_start`, together with their
/// views since the day `period_start`.
pub async fn load_recent_views(
    postgres: impl PgExecutor<'_>,
    recent_start: Time,
    period_start: Time,
    min_views: i64,
) -> Result<Vec<RecentViews>> {
    let query = sqlx::query_file_as!(
        RecentViews,
        "src/history/queries/recent_views.sql",
        recent_start,
        period_start,
        min_views,
    );
    Ok(query.fetch_all(postgres).await?)
}
