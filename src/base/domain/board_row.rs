use serde::{Deserialize, Serialize};

use super::kind::Kind;

/// One line of a board.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Row {
    pub rank: u32,
    /// The rank in the preceding window, or null if it was outside the top 100.
    pub previous_rank: Option<u32>,
    pub kind: Kind,
    pub id: String,
    pub title: String,
    /// The item's own `url`, or else its page on this site.
    pub url: String,
    pub group: Option<String>,
    /// Only where another row has the same title: the group if that tells them apart, or else the id.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub hint: Option<String>,
    /// For `reading`, the people on its page now. Left out where the site makes only ranks public.
    #[schema(required = false)]
    pub views: i64,
}
