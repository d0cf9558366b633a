//! The referrer host and campaign tags that are stored with a view.

use strum::{IntoEnumIterator, VariantArray};
/// The label for all values that have no row of their own.
pub const OTHER_VALUE: &str = "(other)";

/// One attribute of a referral.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[derive(strum::Display, strum::IntoStaticStr, strum::EnumIter, strum::VariantArray)]
#[strum(serialize_all = "snake_case", const_into_str)]
pub enum Dimension {
    Referrer,
    UtmSource,
    UtmCampaign,
}

/// One value for each of [`Dimension::ALL`]. A missing value is the empty string.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Referral(pub [String; Dimension::VARIANTS.len()]);

impl Referral {
    pub fn values(&self) -> impl Iterator<Item = (Dimension, &str)> {
        let values = Dimension::iter().zip(self.0.iter().map(String::as_str));
        values.filter(|(_, value)| !value.is_empty())
    }
}
