use serde::{Deserialize, Serialize};

use crate::base::name::Name;

/// The name of a kind of item, such as `article`.
// `catalog::schema::Kinds` defines which kinds exist, and their fields.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    utoipa::ToSchema
)]
#[serde(transparent)]
#[schema(value_type = String, pattern = "^[a-z][a-z0-9_-]{0,31}$", example = "article")]
pub struct Kind(pub Name);

impl Kind {
    pub const ARTICLE: Self = Self(Name::from_literal("article"));
    pub const APARTMENT: Self = Self(Name::from_literal("apartment"));
    pub const POPUP: Self = Self(Name::from_literal("popup"));

    pub fn name(&self) -> &str {
        self.0.as_str()
    }
}

impl std::fmt::Display for Kind {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(self.name())
    }
}

impl std::str::FromStr for Kind {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.parse().map(Self).map_err(|cause| format!("unknown kind: {cause}"))
    }
}
