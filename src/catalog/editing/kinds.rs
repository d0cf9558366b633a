//! Creating and updating kinds, and removing their fields.

use std::sync::Arc;

use serde::Deserialize;
use serde::de::IgnoredAny;
use utoipa::ToSchema;

use crate::base::domain::Kind;
use crate::base::error::{Error, Result};
use crate::base::language::{msg, quote_text};
use crate::catalog::editing::Edit;
use crate::catalog::schema::{FieldType, Kinds, OwnField, Schema, id};
use crate::storage::site::Site;
use crate::storage::site::audit_log::AuditAction;

const MAX_KINDS: usize = 100;
pub const MAX_FIELDS: usize = 50;
const MAX_LABEL_LENGTH: usize = 60;
/// Top-level paths that Hotboard serves, and words that commands accept in place of a kind.
const RESERVED_WORDS: [&str; 14] = [
    "api", "assets", "covers", "editor", "embed", "healthz", "images", "language", "live",
    "metrics", "popular", "readyz", "sitemap", "views",
];
/// JSON keys that appear next to the fields in an item or a ranking row.
const RESERVED_FIELDS: [&str; 4] = ["kind", "rank", "previous_rank", "hint"];

/// Omitted properties and fields are unchanged. An empty string restores the default.
#[derive(Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = KindDefinition)]
pub struct Definition {
    /// The URL path of the kind's pages, such as `/recipes`. Defaults to the plural of the name.
    pub path: Option<String>,
    pub label: Option<String>,
    pub plural: Option<String>,
    /// An existing field keeps its type, but its unit and label can change.
    #[serde(default)]
    #[schema(max_items = 50)]
    pub fields: Vec<OwnField>,
    /// Ignored, so that a client can send a kind back as it read it.
    #[serde(default, rename = "name")]
    #[schema(ignore)]
    pub _name: IgnoredAny,
    #[serde(default, rename = "preset")]
    #[schema(ignore)]
    pub _preset: IgnoredAny,
}

/// Creates or updates a kind. Returns its schema, and whether it was created.
pub async fn define_kind(
    site: &Site,
    actor: &str,
    kind: Kind,
    definition: Definition,
) -> Result<(Schema, bool)> {
    let mut edit = Edit::begin(site, actor).await?;
    let kinds = Kinds::load(&mut *edit.transaction).await?;
    let old = kinds.get(kind).map(|old| &**old);
    let schema = definition.apply_to(old.cloned().unwrap_or_else(|| Schema::new(kind)))?;
    let is_taken = kinds.all().iter().any(|other| other.kind != kind && other.path == schema.path);
    if RESERVED_WORDS.contains(&kind.name()) {
        return Err(Error::Invalid(msg!("error-name-reserved", name = quote_text(kind.name()))));
    } else if is_taken || RESERVED_WORDS.contains(&&schema.path[1..]) {
        return Err(Error::Conflict(msg!("error-path-taken", path = quote_text(&schema.path))));
    } else if old.is_none() && kinds.all().len() >= MAX_KINDS {
        return Err(Error::Conflict(msg!("error-too-many-kinds", max = MAX_KINDS)));
    } else if old != Some(&schema) {
        save_schema(&mut edit, &schema).await?;
        let action = if old.is_some() { AuditAction::Edited } else { AuditAction::Created };
        let fields: Vec<_> = schema.own.iter().map(|own| own.name.as_str()).collect();
        edit.commit(action, &format!("kind {kind}"), &fields.join(", ")).await?;
    }
    Ok((schema, old.is_none()))
}

impl Definition {
    fn apply_to(self, mut schema: Schema) -> Result<Schema> {
        if let Some(path) = self.path {
            schema.path = parse_path(&path)?.unwrap_or(Schema::new(schema.kind).path);
        }
        set_label(&mut schema.label, "label", self.label)?;
        set_label(&mut schema.plural, "plural", self.plural)?;
        for field in self.fields {
            add_field(&mut schema, field)?;
        }
        Ok(schema)
    }
}

fn add_field(schema: &mut Schema, given: OwnField) -> Result<()> {
    let name = quote_text(given.name.as_str());
    if schema.own_field(given.name.as_str()).is_none() {
        // Imports ignore `_` and `-` when they match headers to fields.
        let strip_separators = |name: &str| name.replace(['_', '-'], "");
        let is_same_name =
            |other: &str| strip_separators(other) == strip_separators(given.name.as_str());
        if schema.fields().any(|field| is_same_name(field.name()))
            || RESERVED_FIELDS.into_iter().any(is_same_name)
        {
            return Err(Error::Invalid(msg!("error-name-reserved", name = name)));
        } else if schema.own.len() == MAX_FIELDS {
            return Err(Error::Conflict(msg!("error-too-many-fields", max = MAX_FIELDS)));
        }
        schema.own.push(OwnField { unit: None, label: None, is_preset: false, ..given });
    }
    for own in schema.own.iter_mut().filter(|own| own.name == given.name) {
        if own.r#type != given.r#type {
            return Err(Error::Conflict(msg!("error-field-type", name = name)));
        }
        set_label(&mut own.label, "label", given.label.clone())?;
        set_label(&mut own.unit, "unit", given.unit.clone())?;
        if own.unit.is_some() && own.r#type != FieldType::Number {
            return Err(Error::Invalid(msg!("error-unit", name = name)));
        }
    }
    Ok(())
}

fn set_label(label: &mut Option<String>, attribute: &str, text: Option<String>) -> Result<()> {
    let Some(text) = text.as_deref().map(id::normalize_text) else { return Ok(()) };
    if text.chars().count() > MAX_LABEL_LENGTH || text.contains(char::is_control) {
        return Err(Error::Invalid(msg!("error-label", what = attribute, max = MAX_LABEL_LENGTH)));
    }
    *label = Some(text.into_owned()).filter(|text| !text.is_empty());
    Ok(())
}

fn parse_path(text: &str) -> Result<Option<String>> {
    match text.trim().trim_matches('/') {
        "" => Ok(None),
        segment
            if segment.len() <= MAX_LABEL_LENGTH
                && segment
                    .bytes()
                    .all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_')) =>
        {
            Ok(Some(format!("/{segment}")))
        }
        _ => Err(Error::Invalid(msg!("error-path", path = quote_text(text)))),
    }
}

/// Removes a field and its values. Requires `is_confirmed` if any item has a value.
pub async fn remove_field(
    site: &Site,
    actor: &str,
    kind: Kind,
    name: &str,
    is_confirmed: bool,
) -> Result<()> {
    let mut edit = Edit::begin(site, actor).await?;
    let mut schema = Arc::unwrap_or_clone(edit.load_schema(kind).await?);
    schema.require_field(name)?;
    if schema.own_field(name).is_none_or(|own| own.is_preset) {
        return Err(Error::Invalid(msg!("error-preset", name = quote_text(name))));
    }
    let count_query = sqlx::query_scalar!(
        r#"SELECT count(*) AS "count!" FROM items WHERE kind = $1 AND fields ? $2 AND NOT deleted"#,
        kind.name(),
        name,
    );
    check_confirmed(name, count_query.fetch_one(&mut *edit.transaction).await?, is_confirmed)?;
    sqlx::query!(
        "UPDATE items SET fields = fields - $2::text, revision = $3 WHERE kind = $1 AND fields ? $2",
        kind.name(),
        name,
        edit.revision,
    )
    .execute(&mut *edit.transaction)
    .await?;
    schema.own.retain(|own| own.name.as_str() != name);
    save_schema(&mut edit, &schema).await?;
    edit.commit(AuditAction::Removed, &format!("field {name} of the kind {kind}"), "").await
}

/// Fails unless `item_count` is 0 or `is_confirmed`. A removal returns no other `Error::Conflict`.
pub fn check_confirmed(name: &str, item_count: i64, is_confirmed: bool) -> Result<()> {
    if item_count > 0 && !is_confirmed {
        return Err(Error::Conflict(msg!(
            "error-holds-data",
            name = quote_text(name),
            count = item_count
        )));
    }
    Ok(())
}

async fn save_schema(edit: &mut Edit<'_>, schema: &Schema) -> Result<()> {
    sqlx::query!(
        "INSERT INTO kinds (name, place, path, label, plural, fields)
         SELECT $1, coalesce(max(place), 0) + 1, $2, $3, $4, $5::text::jsonb FROM kinds
         ON CONFLICT (name) DO UPDATE SET path = $2, label = $3, plural = $4, fields = excluded.fields",
        schema.kind.name(),
        schema.path,
        schema.label,
        schema.plural,
        serde_json::to_string(&schema.own).map_err(std::io::Error::from)?,
    )
    .execute(&mut *edit.transaction)
    .await?;
    Ok(())
}
