//! The parse error of enums that derive `strum::EnumString`.

use std::fmt::Display;

use strum::VariantArray;

/// For `#[strum(parse_err_fn = …)]`. It lists the values that `T` accepts.
pub fn describe_unknown_variant<T: VariantArray + Display>(text: &str) -> String {
    let names: Vec<_> = T::VARIANTS.iter().map(T::to_string).collect();
    format!("unknown value {text:.60?}: use one of {}", names.join(", "))
}
