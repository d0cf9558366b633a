//! The contents of the column `items.fields`.

use std::collections::BTreeMap;
use std::str::FromStr;

/// The values of a kind's own fields, by field name. Empty fields are absent.
#[derive(Clone, Debug, Default)]
pub struct OwnValues(BTreeMap<String, String>);

impl From<String> for OwnValues {
    fn from(json: String) -> Self {
        Self(serde_json::from_str(&json).expect("items.fields is a JSON object of strings"))
    }
}

impl OwnValues {
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    pub fn get_parsed<T: FromStr>(&self, name: &str) -> Option<T> {
        self.get(name)?.parse().ok()
    }
}
