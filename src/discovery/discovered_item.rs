//! Catalogue edits that feeds and pages share.

use crate::base::domain::Kind;
use crate::base::error::Result;
use crate::base::item_no::ItemNo;
use crate::catalog::editing::{Edit, aliases, edit};
use crate::catalog::schema::{Field, PageUrl, Values};
use crate::catalog::{Catalog, item};
use crate::storage::site::Site;
use crate::storage::site::audit_log::AuditAction;

/// Inserts the item unless its id is in use or its page was discovered before, so an item that an
/// editor has deleted stays deleted. Returns the number of the new item.
pub async fn insert_if_new(
    edit: &mut Edit<'_>,
    kind: Kind,
    values: &Values<'_>,
) -> Result<Option<ItemNo>> {
    let (id, page_key) = (values.get(Field::Id), values.page_key());
    let is_known = sqlx::query_scalar!(
        r#"SELECT EXISTS (SELECT FROM items WHERE kind = $1 AND id = $2 AND NOT deleted)
               OR EXISTS (SELECT FROM merged_ids WHERE kind = $1 AND id = $2)
               OR EXISTS (SELECT FROM items WHERE kind = $1 AND page = $3) AS "is_known!""#,
        kind.name(),
        id,
        page_key,
    );
    if is_known.fetch_one(&mut *edit.transaction).await? {
        return Ok(None);
    }
    edit.upsert_item(kind, values).await?;
    let set_page = sqlx::query_scalar!(
        r#"UPDATE items SET page = $3 WHERE kind = $1 AND id = $2 AND NOT deleted
           RETURNING no AS "no: ItemNo""#,
        kind.name(),
        id,
        page_key,
    );
    Ok(set_page.fetch_optional(&mut *edit.transaction).await?)
}

/// Changes the URL of item `no` to `url`. If another item already has `url`, the two are recorded
/// as duplicates instead.
pub async fn apply_url_change(
    site: &Site,
    catalog: &Catalog,
    actor: &str,
    (kind, no): (Kind, ItemNo),
    url: &str,
) -> Result<()> {
    let mut edit = Edit::begin(site, actor).await?;
    let Some(item) = item::find_by_number(&mut *edit.transaction, no).await? else { return Ok(()) };
    // The edit's lock blocks all inserts, so the index is complete after this refresh.
    site.poller.refresh().await?;
    let other_item = PageUrl::parse(url)
        .and_then(|page_url| Some(catalog.index().find_by_url(kind, &page_url)?.0));
    match other_item.filter(|&other_item| other_item != no) {
        None if item.url.as_deref() == Some(url) => Ok(()),
        None => {
            aliases::add_aliases(&mut edit, &item, Some(url), &[]).await?;
            edit.commit(AuditAction::Edited, &edit::format_audit_subject(kind, &item), "url")
                .await?;
            site.poller.refresh().await
        }
        // The older item is the merge target, unless the owner chose the newer item's id.
        Some(other_item) => {
            sqlx::query!(
                "INSERT INTO twins (item, target, has_moved)
                 SELECT CASE WHEN page IS NULL THEN $1 ELSE no END,
                        CASE WHEN page IS NULL THEN no ELSE $1 END, page IS NOT NULL
                 FROM items WHERE no = $2 ON CONFLICT DO NOTHING",
                no as ItemNo,
                other_item as ItemNo,
            )
            .execute(&mut *edit.transaction)
            .await?;
            Ok(edit.transaction.commit().await?)
        }
    }
}
