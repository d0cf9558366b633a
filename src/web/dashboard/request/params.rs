//! The query parameters that several dashboard pages share.

use serde::Deserialize;

use crate::base::domain::Kind;

/// Identifies the item of a page or an action.
#[derive(Deserialize)]
pub struct ItemParams {
    pub kind: Kind,
    /// Empty for a new item.
    #[serde(default)]
    pub id: String,
    /// The number of an earlier version to load into the item form.
    pub version: Option<i64>,
}
