//! Merges one item into another, and undoes a merge.
//!
//! The merged item's counts are moved to the target, so only all-time totals need to account for
//! merges, for the starting total. [`move_late_views`] moves the views that are archived afterwards.

use sqlx::PgExecutor;

use super::counts;
use super::counts::ItemCount;
use crate::base::clock::Time;
use crate::base::domain::Kind;
use crate::base::error::{Error, Result};
use crate::base::item_no::ItemNo;
use crate::base::language::{msg, quote_text};
use crate::catalog::editing::{Edit, aliases, edit};
use crate::catalog::item;
use crate::catalog::item::Item;
use crate::catalog::schema::id;
use crate::history::{archiver, retention};
use crate::storage::site::Site;
use crate::storage::site::audit_log::AuditAction;

/// An item whose views another item holds.
#[derive(Clone)]
pub struct MergedItem {
    pub id: String,
    pub title: String,
    /// The revision of the merge, which identifies it.
    pub revision: i64,
    /// False if it was merged into an item that was merged in turn.
    pub is_direct: bool,
}

impl MergedItem {
    pub fn label(&self) -> String {
        format!("{} ({})", self.title, self.id)
    }
}

/// Merges the item `id` into the item `into`, and returns the latter.
pub async fn merge_items(
    site: &Site,
    actor: &str,
    kind: Kind,
    id: &str,
    into: &str,
) -> Result<Item> {
    archiver::archive_all_shards(site).await?;
    let mut edit = Edit::begin(site, actor).await?;
    let item = item::require_by_id(&mut *edit.transaction, kind, id).await?;
    let target = item::require_by_id(&mut *edit.transaction, kind, into).await?;
    if item.no == target.no {
        return Err(Error::Invalid(msg!("error-merge-same")));
    } else if would_unpublish(&item, &target, site.clock.now()) {
        return Err(Error::Conflict(msg!(
            "error-merge-unpublished",
            into = quote_text(&target.id)
        )));
    }
    let has_moved = sqlx::query_scalar!(
        "SELECT has_moved FROM twins WHERE item = $1 AND target = $2",
        item.no as ItemNo,
        target.no as ItemNo,
    );
    let has_moved = has_moved.fetch_optional(&mut *edit.transaction).await? == Some(true);
    apply_merge(edit, site, kind, (&item, &target), has_moved).await?;
    item::require_by_id(&site.postgres.admin, kind, into).await
}

/// Whether merging `item` into `target` would take a public page offline or cancel a schedule.
pub(crate) fn would_unpublish(item: &Item, target: &Item, now: Time) -> bool {
    target.visibility().publication(now) < item.visibility().publication(now)
}

/// With `takes_url`, the target takes the item's URL, because its page has moved there.
pub(crate) async fn apply_merge(
    edit: Edit<'_>,
    site: &Site,
    kind: Kind,
    (item, target): (&Item, &Item),
    takes_url: bool,
) -> Result<()> {
    let mut edit = counts::lock_all_shards(edit, site).await?;
    let item_aliases: Vec<_> = item.aliases().collect();
    let names: Vec<_> = item_aliases
        .iter()
        .map(|alias| &**alias)
        .chain([&*item.id])
        .chain(item.url.as_deref())
        .collect();
    let url = if takes_url { &item.url } else { &target.url };
    let added_aliases = aliases::add_aliases(&mut edit, target, url.as_deref(), &names).await?;
    sqlx::query!(
        "INSERT INTO merges
         SELECT no, kind, id, $2, $2, $3, views, $4, ARRAY(SELECT no FROM discounts WHERE item = $1), $5
         FROM items WHERE no = $1",
        item.no as ItemNo,
        target.no as ItemNo,
        edit.revision,
        &added_aliases,
        target.url.as_ref().filter(|_| takes_url),
    )
    .execute(&mut *edit.transaction)
    .await?;
    move_counts(&mut edit, item.no, target.no).await?;
    set_merged(&mut edit, item.no, true).await?;
    edit.commit(
        AuditAction::Merged,
        &edit::format_audit_subject(kind, item),
        &edit::format_audit_subject(kind, target),
    )
    .await
}

/// Restores a merged item's views, discounts and aliases. Later views stay with the target.
/// With `expected_revision`, only the merge with that revision is undone.
pub async fn undo_merge(
    site: &Site,
    actor: &str,
    kind: Kind,
    id: &str,
    expected_revision: Option<i64>,
) -> Result<Item> {
    archiver::archive_all_shards(site).await?;
    let mut edit = counts::lock_all_shards(Edit::begin(site, actor).await?, site).await?;
    let merge = sqlx::query!(
        r#"SELECT item AS "item: ItemNo", target AS "target: ItemNo", merges.aliases, former_url,
           merges.revision, (
               SELECT max(no) FROM view_imports WHERE revision > merges.revision
               AND EXISTS (SELECT FROM imported_views WHERE import = no AND item = target)
           ) AS later_import
           FROM merges WHERE kind = $1 AND id = $2
           ORDER BY merges.revision DESC LIMIT 1"#,
        kind.name(),
        id::normalize_text(id).replace('\0', ""),
    );
    let not_merged = || Error::NotFound(msg!("error-not-merged", id = quote_text(id)));
    let merge = merge.fetch_optional(&mut *edit.transaction).await?.ok_or_else(not_merged)?;
    if expected_revision.is_some_and(|revision| revision != merge.revision) {
        return Err(Error::Conflict(msg!("error-merged-again", id = quote_text(id))));
    }
    let target = item::find_by_number(&mut *edit.transaction, merge.target).await?;
    let target = target.ok_or(Error::Conflict(msg!("error-merge-target-gone")))?;

    if let Some(import_no) = merge.later_import {
        return Err(Error::Conflict(msg!("views-later-import", no = import_no.to_string())));
    }

    move_counts(&mut edit, merge.item, merge.target).await?;
    set_merged(&mut edit, merge.item, false).await?;
    let moved = sqlx::query_as!(
        ItemCount,
        "SELECT * FROM merged_counts
         WHERE item = $1 AND (grain = 2 OR at >= CASE grain WHEN 0 THEN $2::bigint ELSE $3 END)",
        merge.item as ItemNo,
        retention::get_minute_cutoff(site),
        retention::get_hour_cutoff(site),
    );
    let moved = moved.fetch_all(&mut *edit.transaction).await?;
    transfer_counts(&mut edit, &moved, merge.target, merge.item).await?;
    check_discounts(&mut edit, merge.target).await?;

    let remaining_aliases: Vec<_> =
        target.aliases().map(String::from).filter(|alias| !merge.aliases.contains(alias)).collect();
    aliases::set_aliases(
        &mut edit,
        &target,
        merge.former_url.as_deref().or(target.url.as_deref()),
        &remaining_aliases,
    )
    .await?;
    sqlx::query!(
        "WITH undone AS (DELETE FROM merges WHERE item = $1)
         UPDATE twins SET state = 'dismissed' WHERE $1 IN (item, target) AND $2 IN (item, target)",
        merge.item as ItemNo,
        merge.target as ItemNo,
    )
    .execute(&mut *edit.transaction)
    .await?;
    let item = item::require_by_id(&mut *edit.transaction, kind, id).await?;
    edit.commit(
        AuditAction::Unmerged,
        &edit::format_audit_subject(kind, &item),
        &edit::format_audit_subject(kind, &target),
    )
    .await?;
    Ok(item)
}

/// Moves the views that were archived for an item after its merge to the target.
pub async fn move_late_views(site: &Site) -> Result<()> {
    let find_late_merge = || {
        sqlx::query!(
            r#"SELECT item AS "item: ItemNo", target AS "target: ItemNo"
               FROM merges JOIN total_views USING (item) WHERE views > 0 ORDER BY revision LIMIT 1"#
        )
    };
    while find_late_merge().fetch_optional(&site.postgres.background).await?.is_some() {
        let mut edit = counts::lock_all_shards(Edit::begin(site, "").await?, site).await?;
        if let Some(merge) = find_late_merge().fetch_optional(&mut *edit.transaction).await? {
            move_counts(&mut edit, merge.item, merge.target).await?;
        }
        edit.transaction.commit().await?;
    }
    Ok(())
}

/// Lists the items that were merged into `holder`, directly or not, newest first.
pub async fn list_merged_items(
    postgres: impl PgExecutor<'_>,
    holder: ItemNo,
) -> Result<Vec<MergedItem>> {
    let merged = sqlx::query_as!(
        MergedItem,
        r#"SELECT items.id, title, merges.revision, target = holder AS "is_direct!"
           FROM merges JOIN items ON no = item WHERE holder = $1 ORDER BY merges.revision DESC"#,
        holder as ItemNo,
    );
    Ok(merged.fetch_all(postgres).await?)
}

/// Moves all counts of `item` to `target`, and records them in `merged_counts` for an undo.
async fn move_counts(edit: &mut Edit<'_>, item: ItemNo, target: ItemNo) -> Result<()> {
    let moved = sqlx::query_as!(
        ItemCount,
        r#"WITH moved AS (
               SELECT item, grain, at, result, count FROM item_counts WHERE item = $1 AND count > 0
           ), recorded AS (
               INSERT INTO merged_counts AS old SELECT * FROM moved
               ON CONFLICT (item, grain, at, result) DO UPDATE SET count = old.count + excluded.count
           )
           SELECT item AS "item!", grain AS "grain!", at AS "at!", result AS "result!", count AS "count!"
           FROM moved"#,
        item as ItemNo,
    );
    let moved = moved.fetch_all(&mut *edit.transaction).await?;
    transfer_counts(edit, &moved, item, target).await
}

async fn transfer_counts(
    edit: &mut Edit<'_>,
    moved: &[ItemCount],
    from: ItemNo,
    to: ItemNo,
) -> Result<()> {
    let changes = moved.iter().flat_map(|&row| {
        [ItemCount { item: from, count: -row.count, ..row }, ItemCount { item: to, ..row }]
    });
    counts::add_counts(edit, changes).await?;
    edit.enqueue_rerank(from).await?;
    edit.enqueue_rerank(to).await
}

/// Marks the item deleted and moves its discounts to its target, or the reverse. Unlike a
/// deleted item, a merged one keeps its summary and body.
async fn set_merged(edit: &mut Edit<'_>, item: ItemNo, is_merged: bool) -> Result<()> {
    sqlx::query_file!(
        "src/history/moderation/set_merged.sql",
        item as ItemNo,
        is_merged,
        edit.revision
    )
    .execute(&mut *edit.transaction)
    .await?;
    Ok(())
}

/// Fails if a discount made after the merge covers views that the undo takes from `target`, which
/// would make its count negative.
async fn check_discounts(edit: &mut Edit<'_>, target: ItemNo) -> Result<()> {
    let is_negative = sqlx::query_scalar!(
        r#"SELECT EXISTS (
               SELECT FROM (SELECT at, sum(views) AS discounted FROM corrections WHERE item = $1 GROUP BY at) bucket
               WHERE discounted + coalesce(
                   (SELECT views FROM minute_views WHERE item = $1 AND at = bucket.at),
                   (SELECT views FROM hourly_views WHERE item = $1 AND at <= bucket.at ORDER BY at DESC LIMIT 1)
               ) < 0
           ) AS "is_negative!""#,
        target as ItemNo,
    );
    match is_negative.fetch_one(&mut *edit.transaction).await? {
        true => Err(Error::Conflict(msg!("error-merge-discounted"))),
        false => Ok(()),
    }
}
