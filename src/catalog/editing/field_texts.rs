//! An item's fields as the texts of the dashboard's form.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::base::calendar::Calendar;
use crate::catalog::item::Item;
use crate::catalog::schema::{Field, Schema, Values};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct FieldTexts(BTreeMap<String, String>);

/// The fields that the form has inputs for. `draft` and `hidden` are set by buttons.
pub fn list_form_fields(schema: &Schema) -> impl Iterator<Item = Field> {
    schema.fields().filter(|field| !matches!(field, Field::Draft | Field::Hidden))
}

impl FieldTexts {
    pub fn from_item(schema: &Schema, item: &Item, calendar: &Calendar) -> Self {
        let text = |field| match (field, item.published_at) {
            (Field::PublishedAt, Some(at)) => calendar.to_local(at).to_string(),
            _ => item.value(field, calendar).into_text().into_owned(),
        };
        list_form_fields(schema).map(|field| (field, text(field))).collect()
    }

    pub fn get(&self, field: Field) -> &str {
        self.0.get(field.name()).map_or("", String::as_str)
    }

    pub fn set(&mut self, field: Field, text: impl Into<String>) {
        self.0.insert(field.to_string(), text.into());
    }

    /// A hash of the field's parsed value, so that it is unaffected when a browser reformats line
    /// endings or times.
    pub fn digest(&self, field: Field, calendar: &Calendar) -> String {
        let values = Values::parse([(field, self.get(field))], calendar).unwrap_or_default();
        hex::encode(&Sha256::digest(values.get(field).unwrap_or(self.get(field)))[..12])
    }
}

impl FromIterator<(Field, String)> for FieldTexts {
    fn from_iter<T: IntoIterator<Item = (Field, String)>>(texts: T) -> Self {
        let non_empty = texts.into_iter().filter(|(_, text)| !text.is_empty());
        Self(non_empty.map(|(field, text)| (field.to_string(), text)).collect())
    }
}
