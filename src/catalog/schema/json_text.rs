//! JSON values as input text.

use std::borrow::Cow;

/// Converts a JSON value to a field's input text. Array elements, such as several authors, are
/// joined with commas.
pub fn json_to_text(value: &serde_json::Value) -> Cow<'_, str> {
    use serde_json::Value;
    match value {
        Value::Null => "".into(),
        Value::String(text) => text.into(),
        Value::Array(list) => list.iter().map(json_to_text).collect::<Vec<_>>().join(", ").into(),
        other => other.to_string().into(),
    }
}
