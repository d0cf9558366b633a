//! Version history of items. Only an editor's save adds a version, so frequent API writes cannot
//! evict an editor's versions.

use sqlx::PgConnection;

use super::field_texts;
use super::field_texts::FieldTexts;
use crate::base::clock::Time;
use crate::base::error::{Error, Result};
use crate::base::item_no::ItemNo;
use crate::base::language::msg;
use crate::catalog::schema::{Field, Schema, tags};
use crate::storage::site::Site;

/// The number of versions retained for each item.
pub const MAX_VERSIONS: i64 = 50;

pub struct Version {
    pub no: i64,
    pub saved_at: Time,
    /// `None` if the API, an import or a feed wrote the version.
    pub editor: Option<String>,
    pub title: String,
}

/// The content fields. They exclude the visibility fields, so restoring a version publishes
/// nothing.
pub fn list_versioned_fields(schema: &Schema) -> impl Iterator<Item = Field> {
    field_texts::list_form_fields(schema)
        .filter(|field| !matches!(field, Field::Id | Field::PublishedAt | Field::Views))
}

/// Returns the texts that restore `version` over `stored`. The stored aliases are kept and a
/// replaced URL becomes one, so that every visit that finds the item now still does.
pub fn restore_texts(schema: &Schema, stored: &FieldTexts, version: &FieldTexts) -> FieldTexts {
    let mut restored = stored.clone();
    for field in list_versioned_fields(schema) {
        restored.set(field, version.get(field));
    }
    let mut aliases: Vec<_> = tags::split_list(stored.get(Field::Aliases)).collect();
    for name in tags::split_list(version.get(Field::Aliases)).chain([stored.get(Field::Url).into()])
    {
        if !name.is_empty() && name != version.get(Field::Url) && !aliases.contains(&name) {
            aliases.push(name);
        }
    }
    restored.set(Field::Aliases, tags::join_list(aliases));
    restored
}

/// Adds a version unless it equals the latest one, and deletes those beyond [`MAX_VERSIONS`].
pub(super) async fn save_version(
    postgres: &mut PgConnection,
    (schema, item): (&Schema, ItemNo),
    texts: &FieldTexts,
    editor: Option<&str>,
    saved_at: Time,
) -> Result<()> {
    let content: FieldTexts =
        list_versioned_fields(schema).map(|field| (field, texts.get(field).into())).collect();
    sqlx::query!(
        "INSERT INTO item_versions (item, saved_at, editor, content)
         SELECT $1, $2, $3, $4::text::jsonb
         WHERE $4::text::jsonb IS DISTINCT FROM (
             SELECT content FROM item_versions WHERE item = $1 ORDER BY no DESC LIMIT 1
         )",
        item as ItemNo,
        saved_at,
        editor,
        serde_json::to_string(&content).map_err(std::io::Error::from)?,
    )
    .execute(&mut *postgres)
    .await?;
    sqlx::query!(
        "DELETE FROM item_versions WHERE no IN (
             SELECT no FROM item_versions WHERE item = $1 ORDER BY no DESC OFFSET $2
         )",
        item as ItemNo,
        MAX_VERSIONS,
    )
    .execute(postgres)
    .await?;
    Ok(())
}

pub(super) async fn delete_versions(postgres: &mut PgConnection, item: ItemNo) -> Result<()> {
    let query = sqlx::query!(
        "DELETE FROM item_versions WHERE item IN (SELECT namesakes($1))",
        item as ItemNo
    );
    query.execute(postgres).await?;
    Ok(())
}

/// Lists versions newest first, including those of deleted items that had the same ID.
pub async fn list_versions(site: &Site, item: ItemNo) -> Result<Vec<Version>> {
    let versions = sqlx::query_as!(
        Version,
        r#"SELECT no, saved_at, editor, content->>'title' AS "title!"
           FROM item_versions WHERE item IN (SELECT namesakes($1)) ORDER BY no DESC LIMIT $2"#,
        item as ItemNo,
        MAX_VERSIONS,
    );
    Ok(versions.fetch_all(&site.postgres.admin).await?)
}

pub async fn load_version(site: &Site, item: ItemNo, version: i64) -> Result<FieldTexts> {
    let content = sqlx::query_scalar!(
        r#"SELECT content::text AS "content!" FROM item_versions
           WHERE item IN (SELECT namesakes($1)) AND no = $2"#,
        item as ItemNo,
        version,
    );
    let content = content.fetch_optional(&site.postgres.admin).await?;
    let content = content.ok_or(Error::NotFound(msg!("error-no-version")))?;
    Ok(serde_json::from_str(&content).map_err(std::io::Error::from)?)
}
