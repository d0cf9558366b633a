//! Applies one change to several items in one transaction.

use std::str::FromStr;

use super::edit;
use super::edit::Edit;
use super::field_texts::{FieldTexts, list_form_fields};
use super::hiding::validate_reason;
use super::submission::{Intent, apply_intent};
use crate::base::domain::Kind;
use crate::base::error::{Error, Result};
use crate::base::language::{msg, quote_text};
use crate::base::variants::describe_unknown_variant;
use crate::catalog::item;
use crate::catalog::item::{Item, Lookup};
use crate::catalog::schema::{Field, Publication, Values};
use crate::storage::site::Site;
use crate::storage::site::audit_log::AuditAction;

/// The maximum number of items in one change, which exceeds the list's page length.
pub const MAX_ITEMS: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[derive(
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
    strum::EnumIter
)]
#[strum(serialize_all = "snake_case", const_into_str)]
#[strum(parse_err_ty = String, parse_err_fn = describe_unknown_variant::<Self>)]
pub enum Change {
    Group,
    Tag,
    Publish,
    Unpublish,
    Hide,
    Unhide,
}

/// An item selected in the dashboard's list, with the revision that the list showed.
pub struct SelectedItem {
    revision: i64,
    pub kind: Kind,
    pub id: String,
}

impl SelectedItem {
    pub fn format_form_value(kind: Kind, item: &Item) -> String {
        format!("{} {kind} {}", item.revision, item.id)
    }
}

impl FromStr for SelectedItem {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let selected = match name.splitn(3, ' ').collect::<Vec<_>>()[..] {
            [revision, kind, id]
                if let (Ok(revision), Ok(kind)) = (revision.parse(), kind.parse()) =>
            {
                Self { revision, kind, id: id.into() }
            }
            _ => return Err(Error::Invalid(msg!("error-choose-items", max = MAX_ITEMS))),
        };
        Ok(selected)
    }
}

/// `text` is the group, the tag, or the reason for hiding.
pub async fn apply_change(
    site: &Site,
    actor: &str,
    items: &[SelectedItem],
    change: Change,
    text: &str,
) -> Result<()> {
    let text = text.trim();
    if items.is_empty() || items.len() > MAX_ITEMS {
        return Err(Error::Invalid(msg!("error-choose-items", max = MAX_ITEMS)));
    } else if matches!(change, Change::Group | Change::Tag) && text.is_empty() {
        return Err(Error::Invalid(msg!("error-bulk-needs-text")));
    }
    let mut edit = Edit::begin(site, actor).await?;
    edit.is_by_editor = true;
    let mut has_changes = false;
    for (kind, item) in load_unchanged_items(&mut edit, items).await? {
        let publication = item.visibility().publication(site.clock.now());
        let (action, detail) = match change {
            Change::Hide if !item.hidden => (AuditAction::Hid, validate_reason(text)?),
            Change::Unhide if item.hidden => (AuditAction::Unhid, ""),
            Change::Publish if publication != Publication::Public => (AuditAction::Published, ""),
            Change::Unpublish if !item.draft => (AuditAction::Unpublished, ""),
            Change::Group => (AuditAction::Edited, "group"),
            Change::Tag => (AuditAction::Edited, "tags"),
            _ => continue,
        };
        match change {
            Change::Hide => edit.set_hidden(item.no, Some(text)).await?,
            Change::Unhide => edit.set_hidden(item.no, None).await?,
            _ if apply_form_change(site, &mut edit, (kind, &item), change, text).await? => {}
            _ => continue,
        }
        edit.record_audit_entry(action, &edit::format_audit_subject(kind, &item), detail).await?;
        has_changes = true;
    }
    if !has_changes {
        return Err(Error::Conflict(msg!("error-bulk-no-effect")));
    }
    Ok(edit.transaction.commit().await?)
}

/// Fails with a conflict that names every item edited, merged or deleted since the list showed it.
async fn load_unchanged_items(
    edit: &mut Edit<'_>,
    selected: &[SelectedItem],
) -> Result<Vec<(Kind, Item)>> {
    let (mut items, mut stale_names) = (Vec::new(), Vec::new());
    for &SelectedItem { revision, kind, ref id } in selected {
        match item::resolve_id(&mut *edit.transaction, kind, id).await? {
            Lookup::Found(item) if item.revision == revision => items.push((kind, item)),
            Lookup::Found(item) => stale_names.push(quote_text(&item.title)),
            Lookup::MergedInto(_) | Lookup::Missing => stale_names.push(quote_text(id)),
        }
    }
    if !stale_names.is_empty() {
        let names = stale_names.join(", ");
        return Err(Error::Conflict(msg!("error-bulk-changed-meanwhile", names = names)));
    }
    Ok(items)
}

/// Applies `change` as the item's form would. Returns whether the item changed.
async fn apply_form_change(
    site: &Site,
    edit: &mut Edit<'_>,
    (kind, item): (Kind, &Item),
    change: Change,
    text: &str,
) -> Result<bool> {
    let schema = edit.load_schema(kind).await?;
    let mut texts = FieldTexts::from_item(&schema, item, &site.calendar);
    let mut intent = Intent::Save;
    match change {
        Change::Group => texts.set(Field::Group, text),
        Change::Tag => texts.set(Field::Tags, format!("{}, {text}", texts.get(Field::Tags))),
        Change::Publish => intent = Intent::Publish,
        _ => intent = Intent::Unpublish,
    }
    // Skip `published_at`: when clocks go back a local time is ambiguous, so parsing it again could
    // change it.
    let fields = list_form_fields(&schema).filter(|&field| field != Field::PublishedAt);
    let values = Values::parse(fields.map(|field| (field, texts.get(field))), &site.calendar);
    let mut values = values.map_err(|mut errors| {
        let cause = errors.swap_remove(0).1;
        Error::Invalid(msg!(
            "error-bulk-invalid-item",
            title = quote_text(&item.title),
            cause = cause
        ))
    })?;
    let now = site.clock.now();
    if intent == Intent::Publish && item.visibility().publication(now) == Publication::Scheduled {
        values.set_unchecked(Field::PublishedAt, now);
    }
    apply_intent(intent, Some(item), now, &mut values);
    if edit.upsert_item(kind, &values).await?.changed == 0 {
        return Ok(false);
    }
    let new = item::require_by_id(&mut *edit.transaction, kind, &item.id).await?;
    edit.save_versions(&site.calendar, &schema, Some(item), &new).await?;
    Ok(true)
}
