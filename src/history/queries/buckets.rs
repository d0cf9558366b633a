//! One row for each item and hour or day, oldest first. Exports stream these.

use futures::stream::BoxStream;
use sqlx::{PgExecutor, PgPool};

use crate::base::calendar::{Grain, Span};
use crate::base::clock::Time;
use crate::base::domain::Kind;
use crate::base::error::Result;
use crate::base::item_no::ItemNo;

/// Selects the items and buckets of an export. Deleted items are left out.
#[derive(Clone, Copy)]
pub struct ExportScope {
    /// `None` selects all kinds.
    pub kind: Option<Kind>,
    pub grain: Grain,
    pub span: Span,
}

pub struct ViewRow {
    pub at: Time,
    pub kind: String,
    pub id: String,
    pub title: String,
    pub group: Option<String>,
    pub views: i64,
}

pub struct ReferralRow {
    pub at: Time,
    pub kind: String,
    pub id: String,
    pub title: String,
    pub dimension: i16,
    pub value: String,
    pub views: i64,
}

pub struct ReadingRow {
    pub at: Time,
    pub kind: String,
    pub id: String,
    pub title: String,
    pub peak: i64,
    pub readings: i64,
    pub seconds: i64,
}

/// Discounts are subtracted, and buckets without views are left out.
pub fn stream_views(postgres: &PgPool, scope: ExportScope) -> BoxStream<'_, sqlx::Result<ViewRow>> {
    let query = sqlx::query_file_as!(
        ViewRow,
        "src/history/queries/bucket_views.sql",
        scope.grain.code(),
        scope.span.start,
        scope.span.end,
        scope.kind.as_ref().map(Kind::name),
    );
    query.fetch(postgres)
}

pub fn stream_referrals(
    postgres: &PgPool,
    scope: ExportScope,
) -> BoxStream<'_, sqlx::Result<ReferralRow>> {
    let query = sqlx::query_as!(
        ReferralRow,
        r#"SELECT at AS "at!", kind, id, title, dimension AS "dimension!", value AS "value!",
                  sum(item_referrals.views)::bigint AS "views!"
           FROM item_referrals JOIN items ON no = item AND NOT deleted
           WHERE grain = $1 AND at >= $2 AND at < $3 AND kind = coalesce($4, kind)
           GROUP BY at, no, dimension, value ORDER BY at, no, dimension, value"#,
        scope.grain.code(),
        scope.span.start,
        scope.span.end,
        scope.kind.as_ref().map(Kind::name),
    );
    query.fetch(postgres)
}

pub fn stream_readings(
    postgres: &PgPool,
    scope: ExportScope,
) -> BoxStream<'_, sqlx::Result<ReadingRow>> {
    let query = sqlx::query_as!(
        ReadingRow,
        r#"SELECT at AS "at!", kind, id, title, max(peak) AS "peak!",
                  sum(readings)::bigint AS "readings!", sum(seconds)::bigint AS "seconds!"
           FROM item_readings JOIN items ON no = item AND NOT deleted
           WHERE grain = $1 AND at >= $2 AND at < $3 AND kind = coalesce($4, kind)
           GROUP BY at, no ORDER BY at, no"#,
        scope.grain.code(),
        scope.span.start,
        scope.span.end,
        scope.kind.as_ref().map(Kind::name),
    );
    query.fetch(postgres)
}

/// Returns the item, the start and the raw views of every hour with views. Only for a small site.
pub async fn list_hourly_views(postgres: impl PgExecutor<'_>) -> Result<Vec<(ItemNo, Time, i64)>> {
    let query = sqlx::query!(
        r#"SELECT item AS "item: ItemNo", at, views FROM hourly_views WHERE views > 0"#
    );
    Ok(query.map(|row| (row.item, row.at, row.views)).fetch_all(postgres).await?)
}

/// Returns the start of every day on which the site had a visit.
pub async fn list_day_starts(postgres: impl PgExecutor<'_>) -> Result<Vec<Time>> {
    let query = sqlx::query_scalar!("SELECT DISTINCT at FROM site_views WHERE grain = 2");
    Ok(query.fetch_all(postgres).await?)
}
