//! The window `rising`, which compares an item's last 60 minutes with its mean hour in the week.

use crate::base::calendar::Span;
use crate::base::clock::{HOUR, Time};
use crate::base::error::Result;
use crate::catalog::Score;
use crate::history::queries::windows::load_recent_views;
use crate::ranking::windows::{WEEK_DAYS, get_now_window_start};
use crate::storage::site::Site;

/// An item with fewer views is not rising, however low its baseline is.
pub const MIN_VIEWS: i64 = 10;
/// Only this many of the most viewed items are ranked, so the cost does not grow with the site.
pub const MAX_CANDIDATES: usize = 1000;
/// A rising item has at least this many times its baseline views.
const MIN_FACTOR: f64 = 2.0;

/// Returns every rising item according to Postgres, best first. It needs no boards and no Redis.
pub async fn load_rising_items(site: &Site) -> Result<Vec<Score>> {
    let now = site.clock.now();
    let (start, week_start) = (get_now_window_start(now), get_week_start(site, now));
    let rows = load_recent_views(&site.postgres.admin, start, week_start, MIN_VIEWS).await?;
    let recent: Vec<_> =
        rows.iter().map(|row| Score { item: row.item, views: row.recent_views }).collect();
    let earlier = rows.iter().map(|row| row.period_views - row.recent_views);
    Ok(rank_items(&recent, Span { start: week_start, end: start }, earlier))
}

pub fn get_week_start(site: &Site, now: Time) -> Time {
    site.calendar.day_range(now, 1 - WEEK_DAYS, 1).start
}

/// Orders the items that rise, best first. `earlier` are their views in `earlier_span`: the part of
/// the window `week` that precedes `recent`.
pub fn rank_items(
    recent: &[Score],
    earlier_span: Span,
    earlier: impl IntoIterator<Item = i64>,
) -> Vec<Score> {
    let hours = (earlier_span.end - earlier_span.start) as f64 / HOUR as f64;
    let rising = recent.iter().zip(earlier).filter_map(|(&score, earlier)| {
        let (views, baseline) = (score.views as f64, earlier.max(0) as f64 / hours);
        // The standard deviation of a count is about its square root.
        let z_score = (views - baseline) / (baseline + MIN_VIEWS as f64).sqrt();
        (score.views >= MIN_VIEWS && views >= MIN_FACTOR * baseline).then_some((z_score, score))
    });
    let mut rising: Vec<_> = rising.collect();
    rising.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(b.1.cmp(&a.1)));
    rising.into_iter().map(|(_, score)| score).collect()
}
