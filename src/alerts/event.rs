//! The types of event that raise an alert.

use crate::base::variants::describe_unknown_variant;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[derive(serde::Serialize, serde::Deserialize)]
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
pub enum AlertEvent {
    Rising,
    Spike,
    Leader,
    Daily,
    Test,
}

impl AlertEvent {
    /// The events to which a webhook can subscribe.
    pub const SUBSCRIBABLE: [Self; 4] = [Self::Rising, Self::Spike, Self::Leader, Self::Daily];
}
