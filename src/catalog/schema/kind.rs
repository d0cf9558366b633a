//! One kind of item: its labels, its path and its fields.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::field::{Field, ValueType};
use super::id;
use crate::base::domain::Kind;
use crate::base::error::{Error, Result};
use crate::base::language::{Language, msg, quote_text};
use crate::base::name::Name;
use crate::base::variants::describe_unknown_variant;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[derive(serde::Serialize, serde::Deserialize, utoipa::ToSchema)]
#[derive(
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::EnumIter,
    strum::VariantArray
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", const_into_str)]
#[strum(parse_err_ty = String, parse_err_fn = describe_unknown_variant::<Self>)]
pub enum FieldType {
    Text,
    Number,
    Date,
    Link,
    Facet,
}

/// A field that a kind has in addition to the common fields.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct OwnField {
    #[schema(value_type = String, pattern = "^[a-z][a-z0-9_-]{0,31}$")]
    pub name: Name,
    /// A `facet` is a text field by which boards and lists can be filtered.
    pub r#type: FieldType,
    /// The unit of a number, such as `KRW` or `min`.
    pub unit: Option<String>,
    /// The display name. Defaults to `name`.
    pub label: Option<String>,
    /// Whether the field is built in. A preset field cannot be removed, and its numbers are
    /// integers.
    #[serde(default, rename = "preset")]
    #[schema(read_only)]
    pub is_preset: bool,
}

#[derive(Clone, Debug, PartialEq, Hash, Serialize, ToSchema)]
#[schema(as = KindSchema)]
pub struct Schema {
    #[serde(rename = "name")]
    #[schema(inline)]
    pub kind: Kind,
    /// The URL path of the kind's list, such as `/recipes`.
    pub path: String,
    pub label: Option<String>,
    pub plural: Option<String>,
    /// Whether the kind is built in. A preset kind has its own page design, and cannot be removed.
    #[serde(rename = "preset")]
    pub is_preset: bool,
    #[serde(rename = "fields")]
    pub own: Vec<OwnField>,
}

impl OwnField {
    pub fn field(&self) -> Field {
        let value_type = match self.r#type {
            FieldType::Text | FieldType::Facet => ValueType::SHORT_TEXT,
            FieldType::Number if self.is_preset => ValueType::Count,
            FieldType::Number => ValueType::Decimal,
            FieldType::Date if self.is_preset && self.name.as_str() == "completed_on" => {
                ValueType::PartialDate
            }
            FieldType::Date => ValueType::Date,
            FieldType::Link => ValueType::Link,
        };
        Field::Own(self.name, value_type)
    }

    pub fn label(&self, language: Language) -> String {
        match &self.label {
            Some(label) => label.clone(),
            None if self.is_preset => language.translate_variant("field", self.name.as_str()),
            None => self.name.to_label(),
        }
    }
}

impl Schema {
    pub fn new(kind: Kind) -> Self {
        let path = format!("/{}", pluralize(kind.name()).replace('_', "-"));
        Self { kind, path, label: None, plural: None, is_preset: false, own: Vec::new() }
    }

    /// All fields, in the order of an export's columns.
    pub fn fields(&self) -> impl Iterator<Item = Field> + '_ {
        let common = Field::COMMON.into_iter().filter(|field| !Field::LISTS.contains(field));
        common.chain(self.own.iter().map(OwnField::field)).chain(Field::LISTS)
    }

    pub fn field(&self, name: &str) -> Option<Field> {
        self.fields().find(|field| field.name() == name)
    }

    pub fn require_field(&self, name: &str) -> Result<Field> {
        let missing = || {
            Error::Invalid(msg!("error-no-field", kind = self.kind.name(), name = quote_text(name)))
        };
        self.field(name).ok_or_else(missing)
    }

    pub fn own_field(&self, name: &str) -> Option<&OwnField> {
        self.own.iter().find(|own| own.name.as_str() == name)
    }

    pub fn own_facets(&self) -> impl Iterator<Item = &OwnField> {
        self.own.iter().filter(|own| own.r#type == FieldType::Facet)
    }

    /// The path of an item's page on this site.
    pub fn page_path(&self, id: &str) -> String {
        format!("{}/{}", self.path, id::encode_component(id))
    }

    pub fn label(&self, language: Language) -> String {
        match &self.label {
            Some(label) => label.clone(),
            None if self.is_preset => language.translate_variant("kind", self.kind.name()),
            None => self.kind.0.to_label(),
        }
    }

    pub fn plural(&self, language: Language) -> String {
        match (&self.plural, &self.label) {
            (Some(plural), _) => plural.clone(),
            (None, None) if self.is_preset => language.translate_variant("kinds", self.kind.name()),
            (None, _) => pluralize(&self.label(language)),
        }
    }

    pub fn field_label(&self, field: Field, language: Language) -> String {
        let common = || language.translate_variant("field", field.name());
        self.own_field(field.name()).map_or_else(common, |own| own.label(language))
    }
}

/// The default plural, by the regular rules of English. Non-ASCII words are returned unchanged.
fn pluralize(word: &str) -> String {
    let ends_with = |endings: &[&str]| endings.iter().any(|ending| word.ends_with(ending));
    if ends_with(&["ss", "x", "ch", "sh"]) {
        format!("{word}es")
    } else if word.ends_with('y') && !ends_with(&["ay", "ey", "oy", "uy"]) {
        format!("{}ies", &word[..word.len() - 1])
    } else if word.ends_with('s') || !word.is_ascii() {
        word.into()
    } else {
        format!("{word}s")
    }
}
