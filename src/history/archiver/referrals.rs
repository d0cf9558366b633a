//! Saves referrers and campaign tags to `open_referrals`, where they stay until their hour is over.

use sqlx::PgConnection;

use crate::base::clock::Time;
use crate::base::error::Result;
use crate::base::item_no::ItemNo;

/// Views of one item in one hour with one value. Rows with the same key are added up.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ReferralRow<'a> {
    pub item: ItemNo,
    pub hour: Time,
    pub day: Time,
    pub dimension: i16,
    pub value: &'a str,
    pub views: i64,
}

impl ReferralRow<'_> {
    fn key(&self) -> impl PartialEq {
        (self.item, self.hour, self.day, self.dimension, self.value)
    }
}

pub(super) async fn save_referrals(
    postgres: &mut PgConnection,
    mut rows: Vec<ReferralRow<'_>>,
) -> Result<()> {
    if rows.is_empty() {
        return Ok(());
    }
    // An upsert may touch each key only once, and is fastest in index order.
    rows.sort_unstable();
    let columns = rows.chunk_by(|left, right| left.key() == right.key()).map(|group| {
        let ReferralRow { item, dimension, hour, day, value, .. } = group[0];
        (item, dimension, hour, day, group.iter().map(|row| row.views).sum::<i64>(), value)
    });
    let (items, dimensions, hours, days, views, values): (
        Vec<_>,
        Vec<_>,
        Vec<_>,
        Vec<_>,
        Vec<_>,
        Vec<_>,
    ) = columns.collect();
    sqlx::query_file!(
        "src/history/archiver/referrals.sql",
        &items as &[ItemNo],
        &dimensions,
        &hours,
        &days,
        &views,
        &values as &[&str],
    )
    .execute(postgres)
    .await?;
    Ok(())
}
