//! Finds hours with far more views than an item's baseline, for an editor to review.

use sqlx::PgPool;

use crate::base::calendar::{Grain, Span};
use crate::base::clock::{DAY, HOUR, Time};
use crate::base::error::Result;
use crate::base::item_no::ItemNo;
use crate::storage::site::Site;

const MIN_VIEWS: i64 = 50;
const MIN_FACTOR: f64 = 10.0;
/// For this many seconds an item has no history, and is compared with the first hours of others.
const NEW_ITEM_DURATION: i64 = 3 * HOUR;
/// The whole days before an hour's own day that make up its baseline.
const BASELINE_DAYS: i32 = 7;

pub struct Spike {
    pub item: ItemNo,
    pub hour: Time,
    pub views: i64,
    /// The baseline: the item's hourly mean over the previous week or, for a new item, the median
    /// of other new items' busiest hours.
    pub usual: f64,
}

/// Returns the spikes of the last 24 hours, largest first and at most one for each item.
pub async fn find_recent_spikes(site: &Site, postgres: &PgPool) -> Result<Vec<Spike>> {
    let (calendar, now) = (&site.calendar, site.clock.now());
    let since = now - DAY;
    // A backend may date a visit slightly ahead, and so in the next day.
    let days = calendar.iter_buckets(Grain::Day, Span::new(since, now + HOUR));
    let (day_starts, day_ends, week_starts): (Vec<_>, Vec<_>, Vec<_>) = days
        .map(|day| (day.start, day.end, calendar.day_range(day.start, -BASELINE_DAYS, 1).start))
        .collect();
    let query = sqlx::query_file_as!(
        Spike,
        "src/history/queries/spikes.sql",
        since,
        MIN_VIEWS,
        MIN_FACTOR,
        NEW_ITEM_DURATION,
        &day_starts,
        &day_ends,
        &week_starts,
    );
    Ok(query.fetch_all(postgres).await?)
}
