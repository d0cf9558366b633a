use crate::base::variants::describe_unknown_variant;

/// The time range that a ranking covers.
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
pub enum Window {
    Reading,
    Now,
    Hour,
    Day,
    #[serde(rename = "24h")]
    #[strum(serialize = "24h")]
    Last24Hours,
    Week,
    Month,
    All,
    Rising,
}

impl Window {
    /// Its identifier in `locales/`. A Fluent identifier cannot start with a digit.
    pub fn message_id(self) -> &'static str {
        if self == Self::Last24Hours { "last-24h" } else { self.into_str() }
    }
}
