//! Updating an item's URL and aliases.

use super::edit::Edit;
use crate::base::error::Result;
use crate::base::item_no::ItemNo;
use crate::catalog::item::Item;
use crate::catalog::schema::field::MAX_ALIASES;
use crate::catalog::schema::{PageUrl, tags};

/// Sets the item's `url`, and adds its former URL and `merged_names` to its aliases. Returns the
/// names that are new.
///
/// In a full list, the former URL evicts the oldest alias. `merged_names` evict none, since the
/// index also reads them from `merges`.
pub async fn add_aliases(
    edit: &mut Edit<'_>,
    item: &Item,
    url: Option<&str>,
    merged_names: &[&str],
) -> Result<Vec<String>> {
    let is_own = |name: &str| name == item.id || Some(name) == url;
    let mut aliases: Vec<String> =
        item.aliases().filter(|alias| !is_own(alias)).map(String::from).collect();
    let mut added = Vec::new();
    for name in merged_names.iter().copied().chain(item.url.as_deref()).map(String::from) {
        if is_own(&name) || aliases.contains(&name) || added.contains(&name) {
            continue;
        }
        if aliases.len() < MAX_ALIASES || !merged_names.contains(&name.as_str()) {
            aliases.push(name.clone());
        }
        added.push(name);
    }
    set_aliases(edit, item, url, &aliases[aliases.len().saturating_sub(MAX_ALIASES)..]).await?;
    Ok(added)
}

pub async fn set_aliases(
    edit: &mut Edit<'_>,
    item: &Item,
    url: Option<&str>,
    aliases: &[String],
) -> Result<()> {
    sqlx::query!(
        "UPDATE items SET url = $2, aliases = nullif($3, ''), revision = $5,
             page = CASE WHEN page IS NOT NULL THEN $4 END
         WHERE no = $1",
        item.no as ItemNo,
        url,
        tags::join_list(aliases),
        url.and_then(PageUrl::parse).map(|page_url| page_url.canonical_key()),
        edit.revision,
    )
    .execute(&mut *edit.transaction)
    .await?;
    Ok(())
}
