//! Pairs of items that seem to be the same page. A pair is merged automatically unless
//! `duplicate_items.sql` or `merges::would_unpublish` requires an editor's decision.

use std::sync::Arc;
use std::time::Duration;

use super::merges;
use crate::base::error::{Error, Result};
use crate::base::item_no::ItemNo;
use crate::base::jobs::{Job, Progress};
use crate::base::timeout::with_timeout;
use crate::catalog::editing::Edit;
use crate::catalog::item;
use crate::history::archiver;
use crate::storage::site::Site;

const TIMEOUT: Duration = Duration::from_secs(60);

/// The ids and titles of an item and of the one that it could be merged into.
pub struct DuplicatePair {
    pub kind: String,
    pub id: String,
    pub title: String,
    pub target_id: String,
    pub target_title: String,
}

pub struct MergeJob(pub Arc<Site>);

impl Job for MergeJob {
    async fn run(&mut self) -> Result<Progress> {
        with_timeout("merging items in Postgres", TIMEOUT, process_pending_merges(&self.0)).await?;
        Ok(Progress::Done)
    }
}

pub async fn process_pending_merges(site: &Site) -> Result<()> {
    merges::move_late_views(site).await?;
    let find_new_pair = || sqlx::query!("SELECT FROM twins WHERE state = 'new' LIMIT 1");
    while find_new_pair().fetch_optional(&site.postgres.background).await?.is_some() {
        archiver::archive_all_shards(site).await?;
        process_next_pair(site).await?;
    }
    Ok(())
}

async fn process_next_pair(site: &Site) -> Result<()> {
    let mut edit = Edit::begin(site, "Hotboard").await?;
    let query = sqlx::query_file!("src/history/moderation/duplicate_items.sql")
        .fetch_optional(&mut *edit.transaction);
    let Some(pair) = query.await? else { return Ok(()) };
    let item = item::find_by_number(&mut *edit.transaction, pair.item.into()).await?;
    let target = item::find_by_number(&mut *edit.transaction, pair.target.into()).await?;
    match item.zip(target) {
        Some((item, target))
            if !pair.needs_editor && !merges::would_unpublish(&item, &target, site.clock.now()) =>
        {
            let kind = pair.kind.parse().map_err(Error::Setup)?;
            merges::apply_merge(edit, site, kind, (&item, &target), pair.has_moved).await
        }
        _ => Ok(edit.transaction.commit().await?),
    }
}

/// Lists the pairs that await an editor's decision: all, or those that include `item`.
pub async fn list_open_pairs(site: &Site, item: Option<ItemNo>) -> Result<Vec<DuplicatePair>> {
    let query = sqlx::query_as!(
        DuplicatePair,
        "SELECT one.kind, one.id, one.title, other.id AS target_id, other.title AS target_title
         FROM twins JOIN items one ON one.no = item JOIN items other ON other.no = target
         WHERE state = 'open' AND NOT one.deleted AND NOT other.deleted
             AND coalesce($1 IN (item, target), true)
         ORDER BY item DESC",
        item as Option<ItemNo>,
    );
    Ok(query.fetch_all(&site.postgres.admin).await?)
}

/// Records an editor's decision that `item` is not a duplicate.
pub async fn dismiss_pairs(site: &Site, item: ItemNo) -> Result<()> {
    let query =
        sqlx::query!("UPDATE twins SET state = 'dismissed' WHERE item = $1", item as ItemNo);
    query.execute(&site.postgres.admin).await?;
    Ok(())
}
