//! Changes saved counts directly, without the visit log.

use std::sync::LazyLock;

use crate::base::clock::Time;
use crate::base::error::Result;
use crate::base::item_no::ItemNo;
use crate::catalog::editing::Edit;
use crate::history::archiver::ShardLock;
use crate::history::counters::expand_counters;
use crate::storage::site::Site;

static ADD_COUNTS_SQL: LazyLock<String> =
    LazyLock::new(|| expand_counters(include_str!("counts.sql")));

/// A row of the view `item_counts`, or a change to one.
#[derive(Clone, Copy)]
pub struct ItemCount {
    pub item: ItemNo,
    pub grain: i16,
    pub at: Time,
    pub result: i16,
    pub count: i64,
}

/// Blocks every archiver until the edit ends.
pub async fn lock_all_shards<'a>(mut edit: Edit<'a>, site: &Site) -> Result<Edit<'a>> {
    for shard in 0..site.shards.len() {
        edit.transaction = ShardLock::acquire_in(edit.transaction, site, shard).await?.transaction;
    }
    Ok(edit)
}

/// `edit` must have passed through [`lock_all_shards`]. The caller must have the items' scores
/// recomputed.
pub async fn add_counts(
    edit: &mut Edit<'_>,
    changes: impl Iterator<Item = ItemCount>,
) -> Result<()> {
    let columns =
        changes.map(|change| (change.item, change.grain, change.at, change.result, change.count));
    let (items, grains, times, results, counts): (Vec<_>, Vec<_>, Vec<_>, Vec<_>, Vec<_>) =
        columns.collect();
    sqlx::query(ADD_COUNTS_SQL.as_str())
        .bind(items)
        .bind(grains)
        .bind(times)
        .bind(results)
        .bind(counts)
        .execute(&mut *edit.transaction)
        .await?;
    Ok(())
}
