//! Views by referrer and by campaign tag. Discounts are not subtracted.

use std::sync::Arc;

use futures::TryStreamExt;
use sqlx::PgConnection;
use strum::VariantArray;

use super::breakdown::{Breakdown, get_coarsest_grain};
use super::report::begin_snapshot;
use super::subject::Subject;
use crate::base::calendar::Span;
use crate::base::error::Result;
use crate::base::item_no::ItemNo;
use crate::base::referral::{Dimension, OTHER_VALUE};
use crate::catalog::Score;
use crate::storage::site::Site;

/// For each of [`Dimension::VARIANTS`], values and their views, best first. [`OTHER_VALUE`] comes last.
#[derive(Debug, Default, PartialEq)]
pub struct Referrals(pub [Vec<(String, i64)>; Dimension::VARIANTS.len()]);

impl Referrals {
    /// Values beyond the first `limit` are added to [`OTHER_VALUE`]. `span` must be whole hours.
    pub async fn load(
        site: &Site,
        postgres: &mut PgConnection,
        (subject, span): (&Subject, Span),
        limit: usize,
    ) -> Result<Self> {
        let ((items, kind), grain) =
            (subject.to_sql_parameters(), get_coarsest_grain(site, span).code());
        let query = sqlx::query_file!(
            "src/history/queries/referrals.sql",
            grain,
            span.start,
            span.end,
            items as Option<&[ItemNo]>,
            kind,
            OTHER_VALUE,
            limit as i64
        );
        let mut referrals = Self::default();
        for row in query.fetch_all(postgres).await? {
            if let Some(dimension) = Dimension::from_code(row.dimension) {
                referrals.0[dimension as usize].push((row.value, row.views));
            }
        }
        Ok(referrals)
    }

    /// Also loads the breakdown of all visits, from the same snapshot.
    pub async fn load_with_breakdown(
        site: &Site,
        (subject, span): (&Subject, Span),
        limit: usize,
    ) -> Result<(Self, Breakdown)> {
        let (mut snapshot, mut breakdown) = (begin_snapshot(site).await?, Breakdown::default());
        breakdown.add_rows(site, &mut snapshot, subject, span).await?;
        Ok((Self::load(site, &mut snapshot, (subject, span), limit).await?, breakdown))
    }
}

/// Ranks items by their views with this `value` of `dimension`, best first.
pub async fn load_referral_ranking(
    site: &Site,
    dimension: Dimension,
    value: &str,
    span: Span,
) -> Result<Arc<[Score]>> {
    let grain = get_coarsest_grain(site, span);
    // With a list of bucket starts instead of a range, the index can seek `value` in each bucket.
    let starts: Vec<_> =
        site.calendar.iter_buckets(grain, span).map(|bucket| bucket.start).collect();
    let query = sqlx::query!(
        r#"SELECT item AS "item!: ItemNo", sum(views)::bigint AS "views!" FROM item_referrals
           WHERE grain = $1 AND at = ANY($2) AND dimension = $3 AND value = $4
           GROUP BY 1 ORDER BY 2 DESC, 1 DESC"#,
        grain.code(),
        &starts,
        dimension.code(),
        value.replace('\0', ""),
    );
    let scores =
        query.map(|row| Score { item: row.item, views: row.views }).fetch(&site.postgres.admin);
    Ok(scores.try_collect::<Vec<_>>().await?.into())
}
