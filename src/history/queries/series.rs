//! Views over time. Discounts are subtracted.

use std::collections::HashMap;

use sqlx::{PgConnection, PgExecutor, PgPool};

use super::subject::Subject;
use crate::base::calendar::{Grain, Span};
use crate::base::clock::Time;
use crate::base::domain::Kind;
use crate::base::error::Result;
use crate::base::item_no::ItemNo;
use crate::history::retention;
use crate::storage::site::Site;

/// The start and the views of each bucket of a span, including buckets without views.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Series(pub Vec<(Time, i64)>);

impl Series {
    pub(super) fn empty(site: &Site, grain: Grain, span: Span) -> Self {
        Self(site.calendar.iter_buckets(grain, span).map(|bucket| (bucket.start, 0)).collect())
    }

    pub(super) fn add(&mut self, at: Time, views: i64) {
        if let Some(index) = self.0.partition_point(|(start, _)| *start <= at).checked_sub(1) {
            self.0[index].1 += views;
        }
    }

    pub(super) async fn add_rows(
        &mut self,
        postgres: &mut PgConnection,
        subject: &Subject,
        grain: Grain,
        span: Span,
    ) -> Result<()> {
        match subject {
            Subject::Items(items) => {
                let rows = query_item_rows(postgres, items, grain, span, false).await?;
                rows.iter().for_each(|row| self.add(row.at, row.views));
            }
            Subject::Site(kind) => {
                let query = sqlx::query_file!(
                    "src/history/queries/site_series.sql",
                    grain.code(),
                    span.start,
                    span.end,
                    kind.as_ref().map(Kind::name),
                );
                query.fetch_all(postgres).await?.iter().for_each(|row| self.add(row.at, row.views));
            }
        }
        Ok(())
    }

    pub fn views(&self) -> impl Iterator<Item = i64> + '_ {
        self.0.iter().map(|(_, views)| *views)
    }
}

pub async fn load_series(
    site: &Site,
    subject: &Subject,
    grain: Grain,
    span: Span,
) -> Result<Series> {
    let mut series = Series::empty(site, grain, span);
    series.add_rows(&mut *site.postgres.admin.acquire().await?, subject, grain, span).await?;
    Ok(series)
}

/// Counts the imported views on the days that `span` overlaps. They have no hours or minutes, so a
/// series of those grains lacks them. Days whose hours have been pruned are not counted.
pub async fn count_imported_views(site: &Site, subject: &Subject, span: Span) -> Result<i64> {
    let start = site.calendar.day_at(span.start.max(retention::get_hour_cutoff(site))).start;
    let end = site.calendar.day_at((span.end - 1).min(site.clock.now())).end;
    let days = Span::new(start, end);
    // The site's sums are cheap to read, and usually show that there are none.
    match (subject, subtract_hours_from_days(site, &Subject::Site(None), days).await?) {
        (Subject::Site(None), views) | (_, views @ 0) => Ok(views),
        _ => subtract_hours_from_days(site, subject, days).await,
    }
}

async fn subtract_hours_from_days(site: &Site, subject: &Subject, days: Span) -> Result<i64> {
    let (items, kind) = subject.to_sql_parameters();
    let query = sqlx::query_file_scalar!(
        "src/history/queries/imported_views.sql",
        days.start,
        days.end,
        items as Option<&[ItemNo]>,
        kind
    );
    Ok(query.fetch_one(&site.postgres.admin).await?)
}

/// Returns a series for each item, in the order of `items`.
pub async fn load_item_series(
    site: &Site,
    postgres: &PgPool,
    items: &[ItemNo],
    grain: Grain,
    span: Span,
) -> Result<Vec<Series>> {
    let empty = Series::empty(site, grain, span);
    let mut by_item = HashMap::new();
    for row in query_item_rows(postgres, items, grain, span, true).await? {
        by_item.entry(row.item).or_insert_with(|| empty.clone()).add(row.at, row.views);
    }
    Ok(items.iter().map(|item| by_item.get(item).unwrap_or(&empty).clone()).collect())
}

struct SeriesRow {
    item: ItemNo,
    /// A time within the bucket. Several rows can fall in one bucket.
    at: Time,
    views: i64,
}

/// Unless `is_by_item`, the views of all `items` are summed under [`ItemNo::NONE`].
async fn query_item_rows(
    postgres: impl PgExecutor<'_>,
    items: &[ItemNo],
    grain: Grain,
    span: Span,
    is_by_item: bool,
) -> Result<Vec<SeriesRow>> {
    let query = sqlx::query_file_as!(
        SeriesRow,
        "src/history/queries/item_series.sql",
        grain.code(),
        span.start,
        span.end,
        items as &[ItemNo],
        is_by_item,
    );
    Ok(query.fetch_all(postgres).await?)
}
