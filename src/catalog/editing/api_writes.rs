//! Item writes through the API.

use std::collections::{BTreeMap, HashMap};

use super::edit::{Edit, UpsertCounts};
use super::upsert;
use crate::base::domain::Kind;
use crate::base::error::{Error, Result};
use crate::base::workers;
use crate::catalog::item;
use crate::catalog::item::Item;
use crate::catalog::schema::{Field, Schema, ValueType, Values};
use crate::storage::site::Site;
use crate::storage::site::audit_log::AuditAction;

/// Creates or replaces an item. Returns it, and whether it was created.
pub async fn put_item(
    site: &Site,
    actor: &str,
    kind: Kind,
    mut values: Values<'_>,
) -> Result<(Item, bool)> {
    let (Some(id), Some(_)) = (values.get(Field::Id).map(str::to_owned), values.get(Field::Title))
    else {
        return Err(Error::Invalid("an item needs an id and a title".into()));
    };
    let mut edit = Edit::begin(site, actor).await?;
    let schema = edit.load_schema(kind).await?;
    let old = item::find_by_id(&mut *edit.transaction, kind, &id).await?;
    let mut adopted = None;
    if values.get(Field::Url).is_some()
        && edit
            .adopt_discovered_rows(
                kind,
                &upsert::JsonRows::from_values(std::slice::from_ref(&values)),
            )
            .await?
            > 0
    {
        adopted = item::find_by_id(&mut *edit.transaction, kind, &id).await?;
    }
    let current = adopted.as_ref().or(old.as_ref());
    clear_omitted_fields(&schema, current.map_or(&[], |item| &item.set_by_editor), &mut values);
    edit.upsert_item(kind, &values).await?;
    let new = item::require_by_id(&mut *edit.transaction, kind, &id).await?;
    edit.commit_item(&site.calendar, &schema, old.as_ref(), &new).await?;
    Ok((new, old.is_none()))
}

/// Updates only the given fields of an existing item.
pub async fn patch_item(site: &Site, actor: &str, kind: Kind, values: Values<'_>) -> Result<Item> {
    let id = values.get(Field::Id).unwrap_or_default();
    let mut edit = Edit::begin(site, actor).await?;
    let schema = edit.load_schema(kind).await?;
    let old = item::require_by_id(&mut *edit.transaction, kind, id).await?;
    edit.upsert_item(kind, &values).await?;
    let new = item::require_by_id(&mut *edit.transaction, kind, id).await?;
    // A given date may conflict with a stored one.
    let dates = schema.fields().filter(|field| field.value_type() == ValueType::Date);
    let dates = dates.map(|field| (field, new.own.get(field.name()).unwrap_or_default()));
    if values.fields().any(|field| field.value_type() == ValueType::Date)
        && let Err(errors) = Values::parse(dates, &site.calendar)
        && let Some((field, error)) = errors.first()
    {
        return Err(Error::Invalid(format!("{field}: {error}").into()));
    }
    edit.commit_item(&site.calendar, &schema, Some(&old), &new).await?;
    Ok(new)
}

/// Like [`put_item`] for several items, in one transaction.
pub async fn put_items(
    site: &Site,
    actor: &str,
    by_kind: BTreeMap<Kind, Vec<Values<'static>>>,
) -> Result<UpsertCounts> {
    let (mut edit, mut total) = (Edit::begin(site, actor).await?, UpsertCounts::default());
    let mut adopted = 0;
    for (kind, rows) in by_kind {
        let schema = edit.load_schema(kind).await?;
        let id = |values: &Values<'_>| values.get(Field::Id).unwrap_or_default().to_owned();
        let ids: Vec<_> = rows.iter().map(id).collect();
        let (mut rows, json_rows) = workers::DASHBOARD
            .run(move |_| {
                let json_rows = upsert::JsonRows::from_values(&rows);
                (rows, json_rows)
            })
            .await?;
        adopted += edit.adopt_discovered_rows(kind, &json_rows).await?;
        let old = sqlx::query!(
            "SELECT id, set_by_editor FROM items WHERE kind = $1 AND id = ANY($2) AND NOT deleted",
            kind.name(),
            &ids,
        );
        let old =
            old.map(|row| (row.id, row.set_by_editor)).fetch_all(&mut *edit.transaction).await?;
        let old: HashMap<_, _> = old.into_iter().collect();
        for (id, values) in ids.iter().zip(&mut rows) {
            clear_omitted_fields(&schema, old.get(id).map_or(&[], Vec::as_slice), values);
        }
        let rows = workers::DASHBOARD.run(move |_| upsert::JsonRows::from_values(&rows)).await?;
        let UpsertCounts { added, changed } = edit.upsert_rows(kind, rows).await?;
        total = UpsertCounts { added: total.added + added, changed: total.changed + changed };
    }
    let UpsertCounts { added, changed } = total;
    if added + changed + adopted > 0 {
        edit.commit(
            AuditAction::Imported,
            "items by API",
            &format!("{added} added, {changed} changed"),
        )
        .await?;
    }
    Ok(total)
}

/// Clears the fields that `values` omits, except those that an API client may not know about: the
/// starting total, tags, aliases, non-preset own fields, and the fields in `set_by_editor`.
fn clear_omitted_fields(schema: &Schema, set_by_editor: &[String], values: &mut Values<'_>) {
    for field in schema.fields() {
        let is_kept = matches!(field, Field::Views | Field::Tags | Field::Aliases)
            || schema.own_field(field.name()).is_some_and(|own| !own.is_preset)
            || set_by_editor.iter().any(|name| name == field.name());
        if !is_kept {
            values.clear_if_unset(field);
        }
    }
}
