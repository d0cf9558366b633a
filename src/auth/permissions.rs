//! Editors' roles and API keys' scopes.

use crate::base::variants::describe_unknown_variant;
/// Each role includes the permissions of the roles before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[derive(serde::Deserialize)]
#[derive(
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
    strum::EnumIter
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", const_into_str)]
#[strum(parse_err_ty = String, parse_err_fn = describe_unknown_variant::<Self>)]
pub enum Role {
    Viewer,
    Editor,
    Owner,
}

/// A key may have any of these, and none implies another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[derive(
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::EnumIter,
    strum::VariantArray
)]
#[strum(serialize_all = "snake_case", const_into_str)]
#[strum(parse_err_ty = String, parse_err_fn = describe_unknown_variant::<Self>)]
pub enum KeyScope {
    Count,
    Read,
    Write,
}

impl Role {
    /// A role that this version does not know gets the least privileges.
    pub(super) fn from_stored(name: &str) -> Self {
        name.parse().unwrap_or(Self::Viewer)
    }
}

impl KeyScope {
    pub(super) fn from_stored(names: &[String]) -> Vec<Self> {
        names.iter().filter_map(|name| name.parse().ok()).collect()
    }

    pub fn join_names(scopes: &[Self]) -> String {
        scopes.iter().map(|scope| scope.into_str()).collect::<Vec<_>>().join(",")
    }
}
