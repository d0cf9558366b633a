//! Deletes an item or a whole kind, and subtracts its visits from the site's sums.

use super::merges::MergedItem;
use super::{counts, merges};
use crate::base::domain::Kind;
use crate::base::error::{Error, Result};
use crate::base::item_no::ItemNo;
use crate::base::language::{msg, quote_text};
use crate::catalog::editing::{Edit, edit, kinds};
use crate::catalog::item;
use crate::storage::site::Site;
use crate::storage::site::audit_log::AuditAction;

#[derive(Clone, Copy)]
pub enum DeletedBy {
    Key,
    /// `seen` is the revision that the editor's page showed. The deletion fails if it is outdated.
    Editor {
        seen: Option<i64>,
    },
}

pub async fn delete_item(
    site: &Site,
    actor: &str,
    kind: Kind,
    id: &str,
    deleted_by: DeletedBy,
) -> Result<()> {
    let mut edit = Edit::begin(site, actor).await?;
    edit.is_by_editor = matches!(deleted_by, DeletedBy::Editor { .. });
    let item = item::require_by_id(&mut *edit.transaction, kind, id).await?;
    if matches!(deleted_by, DeletedBy::Editor { seen: Some(seen) } if seen != item.revision) {
        return Err(Error::Conflict(msg!("error-changed-meanwhile")));
    }
    let merged = merges::list_merged_items(&mut *edit.transaction, item.no).await?;
    let merged_labels: Vec<_> = merged.iter().map(MergedItem::label).collect();
    let detail = match merged_labels.is_empty() {
        true => String::new(),
        false => format!("with the merged items {}", merged_labels.join(", ")),
    };
    // An archiver must see the item either as it was, or deleted and subtracted from the site's sums.
    let mut edit = counts::lock_all_shards(edit, site).await?;
    sqlx::query_file!("src/history/moderation/delete_item.sql", item.no as ItemNo, kind.name())
        .execute(&mut *edit.transaction)
        .await?;
    edit.mark_deleted(&item).await?;
    edit.commit(AuditAction::Deleted, &edit::format_audit_subject(kind, &item), &detail).await
}

/// Removes a kind and deletes its items. A kind with items requires `is_confirmed`.
pub async fn remove_kind(site: &Site, actor: &str, kind: Kind, is_confirmed: bool) -> Result<()> {
    let mut edit = Edit::begin(site, actor).await?;
    if edit.load_schema(kind).await?.is_preset {
        return Err(Error::Invalid(msg!("error-preset", name = quote_text(kind.name()))));
    }
    let query = sqlx::query_scalar!(
        r#"SELECT count(*) AS "count!" FROM items WHERE kind = $1 AND NOT deleted"#,
        kind.name(),
    );
    let item_count = query.fetch_one(&mut *edit.transaction).await?;
    kinds::check_confirmed(kind.name(), item_count, is_confirmed)?;
    sqlx::query_file!("src/history/moderation/remove_kind.sql", kind.name(), edit.revision)
        .execute(&mut *edit.transaction)
        .await?;
    // The shard locks are taken last, since deleting the items can take long.
    let mut edit = counts::lock_all_shards(edit, site).await?;
    sqlx::query!(
        "WITH referrals AS (DELETE FROM site_referrals WHERE kind = $1)
         DELETE FROM site_views WHERE kind = $1",
        kind.name()
    )
    .execute(&mut *edit.transaction)
    .await?;
    edit.commit(AuditAction::Removed, &format!("kind {kind}"), &format!("{item_count} items")).await
}
