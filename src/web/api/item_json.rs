//! Parses an item from the JSON of an API request.

use std::borrow::Cow;

use serde_json::{Map, Value};

use crate::base::calendar::Calendar;
use crate::base::error::Result;
use crate::catalog::schema::{Field, ParseHints, Schema, Values, id, json_to_text, tags};

pub const MAX_BYTES: usize = 4 << 20;

pub type Object = Map<String, Value>;

/// `id` comes from the URL path, or from the object itself in a batch. An error starts with the name
/// of its field.
pub fn parse_item(
    schema: &Schema,
    id: &str,
    object: &Object,
    calendar: &Calendar,
) -> Result<Values<'static>, String> {
    let mut texts = vec![(Field::Id, id.into(), ParseHints::default())];
    for (name, value) in object {
        let text = match (schema.field(name), value) {
            (None, value) if name == "kind" && value == schema.kind.name() => continue,
            (Some(Field::Id), value)
                if id::normalize_text(&json_to_text(value)) == id::normalize_text(id) =>
            {
                continue;
            }
            _ if name == "id" || name == "kind" => {
                return Err(format!("{name} in the body differs from the URL"));
            }
            (Some(Field::Tags | Field::Aliases), Value::Array(list)) => tags::from_json(list)
                .ok_or_else(|| format!("{name}: must be a list of texts"))?
                .into(),
            (_, Value::Array(_) | Value::Object(_)) => {
                return Err(format!("{name:.60}: must be a plain value"));
            }
            (None, Value::Null) => continue,
            _ => json_to_text(value),
        };
        let field = schema.require_field(name).map_err(|error| format!("{name:.60}: {error}"))?;
        texts.push((
            field,
            text,
            if value.is_number() { ParseHints::STORED_NUMBER } else { ParseHints::default() },
        ));
    }
    let mut values = Values::default();
    let errors = texts.iter().filter_map(|(field, text, hints): &(_, Cow<'_, str>, _)| {
        let error = values.set(*field, text, calendar, *hints).err()?;
        Some(format!("{field}: {}", error.into_message()))
    });
    let errors: Vec<_> = errors.collect();
    if errors.is_empty() { Ok(values.into_owned()) } else { Err(errors.join("; ")) }
}
