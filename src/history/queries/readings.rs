//! Saved peak reader counts and reading times. [`ItemNo::NONE`] stands for the whole site.

use std::collections::HashMap;

use super::breakdown::get_coarsest_grain;
use crate::base::calendar::{Grain, Span};
use crate::base::clock::Time;
use crate::base::error::Result;
use crate::base::item_no::ItemNo;
use crate::presence::stats::ReadingStats;
use crate::storage::site::Site;

pub async fn load_item_reading(site: &Site, item: ItemNo, span: Span) -> Result<ReadingStats> {
    Ok(load_item_readings(site, &[item], span).await?[0])
}

/// Returns each item's statistics, in the order of `items`. `span` must be whole hours.
pub async fn load_item_readings(
    site: &Site,
    items: &[ItemNo],
    span: Span,
) -> Result<Vec<ReadingStats>> {
    let rows = query_readings(site, items, (get_coarsest_grain(site, span), span), false).await?;
    let by_item: HashMap<_, _> = rows.into_iter().map(|(item, _, stats)| (item, stats)).collect();
    Ok(items.iter().map(|item| by_item.get(item).copied().unwrap_or_default()).collect())
}

/// Returns the hours or days in which the item had a reader, newest first.
pub async fn load_readings_by_bucket(
    site: &Site,
    item: ItemNo,
    grain: Grain,
    span: Span,
) -> Result<Vec<(Time, ReadingStats)>> {
    let rows = query_readings(site, &[item], (grain, span), true).await?;
    Ok(rows.into_iter().map(|(_, at, stats)| (at, stats)).collect())
}

async fn query_readings(
    site: &Site,
    items: &[ItemNo],
    (grain, span): (Grain, Span),
    is_by_bucket: bool,
) -> Result<Vec<(ItemNo, Time, ReadingStats)>> {
    let query = sqlx::query!(
        r#"SELECT item AS "item!: ItemNo", CASE WHEN $5 THEN at ELSE 0 END AS "at!", max(peak) AS "peak!",
                  sum(readings)::bigint AS "readings!", sum(seconds)::bigint AS "seconds!"
           FROM item_readings WHERE item = ANY($1) AND grain = $2 AND at >= $3 AND at < $4
           GROUP BY 1, 2 ORDER BY 2 DESC"#,
        items as &[ItemNo],
        grain.code(),
        span.start,
        span.end,
        is_by_bucket,
    );
    let query = query.map(|row| {
        (
            row.item,
            row.at,
            ReadingStats { peak_readers: row.peak, readings: row.readings, seconds: row.seconds },
        )
    });
    Ok(query.fetch_all(&site.postgres.admin).await?)
}
