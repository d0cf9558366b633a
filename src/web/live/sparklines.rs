//! The sparkline beside each row of a board.

use std::time::Duration;

use crate::base::calendar::{Grain, Span};
use crate::base::clock::{DAY, HOUR};
use crate::base::domain::Window;
use crate::base::health::Health;
use crate::base::item_no::ItemNo;
use crate::base::timeout::with_timeout;
use crate::history::queries;
use crate::history::queries::Series;
use crate::ranking::reader::board::Board;
use crate::ranking::reader::query::BoardQuery;
use crate::web::http::App;

/// The interval at which sparklines are read from Postgres again.
pub const REFRESH_INTERVAL_SECONDS: i64 = 15;
const QUERY_TIMEOUT: Duration = Duration::from_millis(300);

static HEALTH: Health = Health::new();

/// The points for at least the first `limit` rows, or none while Postgres is unavailable.
pub async fn load_sparklines(
    app: &App,
    query: &BoardQuery,
    board: &Board,
    limit: usize,
) -> Vec<String> {
    if app.site.poller.is_unavailable() {
        return Vec::new();
    }
    let (calendar, now) = (&app.site.calendar, app.site.clock.now());
    let (grain, duration, buckets_per_point) = match query.period.window() {
        Some(Window::Reading | Window::Now | Window::Rising) => (Grain::Minute, HOUR, 4),
        Some(Window::Hour) => (Grain::Hour, 12 * HOUR, 1),
        Some(Window::Day | Window::Last24Hours) => (Grain::Hour, DAY, 1),
        Some(Window::Week) => (Grain::Day, 7 * DAY, 1),
        Some(Window::Month | Window::All) => (Grain::Day, 30 * DAY, 1),
        None => (Grain::Day, (board.span.end.min(now) - board.span.start).clamp(DAY, 92 * DAY), 1),
    };
    // The unfinished bucket would always look like a drop in views, so it is left out.
    let end = calendar.bucket_at(grain, board.span.end.min(now)).start;
    let span = Span::new(calendar.bucket_at(grain, end - duration).start, end);

    // Rounding `limit` up lets boards of similar length share a query.
    let limit = limit.next_multiple_of(20);
    // Sorted, so that a change of order alone needs no new query.
    let items: Vec<ItemNo> = board.scores.iter().take(limit).map(|score| score.item).collect();
    let mut sorted = items.clone();
    sorted.sort_unstable();
    let version = (&sorted, span, now / REFRESH_INTERVAL_SECONDS, app.catalog.status().latest_edit);
    let sparklines = app.caches.sparklines.get((query, limit), version, async || {
        let postgres = &app.site.postgres.readers;
        let series = queries::load_item_series(&app.site, postgres, &sorted, grain, span);
        // A failure is cached too. Otherwise each waiting request would time out in turn.
        let series = HEALTH
            .record(
                "drawing sparklines",
                with_timeout("reading sparklines from Postgres", QUERY_TIMEOUT, series).await,
            )
            .unwrap_or_default();
        Ok(series.iter().map(|series| format_points(series, buckets_per_point)).collect())
    });
    let sparklines = sparklines.await.unwrap_or_default();
    items
        .iter()
        .map_while(|item| sparklines.get(sorted.binary_search(item).ok()?).cloned())
        .collect()
}

/// The `points` attribute of an SVG polyline in a view box of 100 by 24.
fn format_points(series: &Series, buckets_per_point: usize) -> String {
    let views: Vec<i64> = series.views().collect();
    let sums: Vec<i64> = views.chunks(buckets_per_point).map(|chunk| chunk.iter().sum()).collect();
    let (max_sum, step_count) =
        (sums.iter().copied().max().unwrap_or(0).max(1), sums.len().max(2) - 1);
    let point = |(index, sum): (usize, &i64)| {
        format!("{},{}", index * 100 / step_count, 23 - sum * 22 / max_sum)
    };
    sums.iter().enumerate().map(point).collect::<Vec<_>>().join(" ")
}
