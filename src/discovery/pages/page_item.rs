//! Writes a page's metadata to its item. The `pages` table keeps the texts that the page last
//! supplied, so that an editor's changes can be told from the page's.

use url::Url;

use super::reader::Page;
use crate::base::clock::{MINUTE, Time};
use crate::base::error::Result;
use crate::base::item_no::ItemNo;
use crate::catalog::editing::{Edit, FieldTexts, edit};
use crate::catalog::item;
use crate::catalog::schema::{Field, PageUrl, Schema, Values, dates, tags};
use crate::discovery::discovered_item;
use crate::storage::site::Site;
use crate::storage::site::audit_log::AuditAction;

/// The actor in the audit log.
pub const ACTOR: &str = "discovery";
pub const MIN_REFRESH_INTERVAL: i64 = 10 * MINUTE;

/// Does nothing if the page already has an item, or if its id or URL is invalid.
pub async fn insert_page_item(site: &Site, schema: &Schema, page: &Page) -> Result<()> {
    let texts = extract_field_texts(site, schema, page);
    let aliases = tags::join_list(&page.metadata.shortlink);
    let id = PageUrl::derive_item_id(page.url.as_str()).unwrap_or_default();
    let initial_texts = [
        (Field::Id, &*id),
        (Field::Url, page.url.as_str()),
        (Field::Hidden, if page.metadata.is_list { "true" } else { "false" }),
        (Field::Aliases, &aliases),
    ];
    let page_texts = list_page_fields(schema).map(|field| (field, texts.get(field)));
    let Ok(values) = Values::parse(page_texts.chain(initial_texts), &site.calendar) else {
        return Ok(());
    };
    let mut edit = Edit::begin(site, ACTOR).await?;
    if let Some(no) = discovered_item::insert_if_new(&mut edit, schema.kind, &values).await? {
        sqlx::query!(
            "INSERT INTO pages VALUES ($1, $2::text::jsonb, $3, $3::bigint + $4)",
            no as ItemNo,
            serde_json::to_string(&texts).map_err(std::io::Error::from)?,
            site.clock.now(),
            MIN_REFRESH_INTERVAL,
        )
        .execute(&mut *edit.transaction)
        .await?;
        edit.commit(AuditAction::Created, &page.metadata.title, page.url.as_str()).await?;
    }
    Ok(())
}

/// Updates each field of item `no` that still has the value that the page last supplied.
pub async fn update_page_item(site: &Site, schema: &Schema, no: ItemNo, page: &Page) -> Result<()> {
    let (calendar, new_texts) = (&site.calendar, extract_field_texts(site, schema, page));
    let mut transaction = site.postgres.edits.begin().await?;
    let swap_texts = sqlx::query_scalar!(
        r#"UPDATE pages SET given = $2::text::jsonb, seen_at = $3, missing_since = NULL, is_gone = false
           FROM pages old WHERE pages.item = $1 AND old.item = $1 RETURNING old.given::text AS "given!""#,
        no as ItemNo,
        serde_json::to_string(&new_texts).map_err(std::io::Error::from)?,
        site.clock.now(),
    );
    let Some(old_json) = swap_texts.fetch_optional(&mut *transaction).await? else { return Ok(()) };
    let old_texts: FieldTexts = serde_json::from_str(&old_json).map_err(std::io::Error::from)?;
    // An edit invalidates the caches of rendered pages, so none is begun without a change.
    if old_texts == new_texts {
        return Ok(transaction.commit().await?);
    }
    let mut edit = Edit::begin_in(transaction, site, ACTOR).await?;
    let Some(item) = item::find_by_number(&mut *edit.transaction, no).await? else {
        return Ok(());
    };
    let item_texts = FieldTexts::from_item(schema, &item, calendar);
    let has_changed = |&field: &Field| {
        let [old, stored, new] =
            [&old_texts, &item_texts, &new_texts].map(|texts| texts.digest(field, calendar));
        stored == old && new != old
    };
    let changed_fields: Vec<_> = list_page_fields(schema).filter(has_changed).collect();
    let field_names: Vec<_> = changed_fields.iter().map(Field::name).collect();
    let changed_texts = changed_fields.iter().map(|&field| (field, new_texts.get(field)));
    match Values::parse(changed_texts.chain([(Field::Id, &*item.id)]), calendar) {
        Ok(values) if !changed_fields.is_empty() => {
            edit.upsert_item(schema.kind, &values).await?;
            let subject = edit::format_audit_subject(schema.kind, &item);
            edit.commit(AuditAction::Edited, &subject, &field_names.join(", ")).await
        }
        _ => Ok(edit.transaction.commit().await?),
    }
}

/// `None` for a time in the future, which would schedule the item of a page that is already public.
pub fn parse_published_at(site: &Site, page: &Page) -> Option<Time> {
    let time = dates::parse_time(page.metadata.published.as_deref()?, None, &site.calendar).ok();
    time.filter(|&time| time <= site.clock.now())
}

/// The fields that a page can supply.
fn list_page_fields(schema: &Schema) -> impl Iterator<Item = Field> {
    let common_fields =
        [Field::Title, Field::Group, Field::Tags, Field::Image, Field::Summary, Field::PublishedAt];
    common_fields.into_iter().chain(schema.field("author"))
}

/// Omits a text that fails its field's validation. Unlike in an import, no user is present to
/// correct it.
fn extract_field_texts(site: &Site, schema: &Schema, page: &Page) -> FieldTexts {
    let metadata = &page.metadata;
    let get_text = |field| match field {
        Field::Title => Some(metadata.title.clone()),
        Field::Group => metadata.section.clone(),
        Field::Tags => Some(tags::join_list(&metadata.tags)),
        Field::Image => metadata.image.as_ref().map(Url::to_string),
        Field::Summary => metadata.summary.clone(),
        Field::PublishedAt => {
            parse_published_at(site, page).map(|time| site.calendar.format_rfc3339(time))
        }
        _ => metadata.author.clone(),
    };
    list_page_fields(schema)
        .filter_map(|field| Some((field, get_text(field)?)))
        .filter(|(field, text)| Values::parse([(*field, &**text)], &site.calendar).is_ok())
        .collect()
}
