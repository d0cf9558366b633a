//! The path and the actions of the Alerts page's forms.

use crate::base::variants::describe_unknown_variant;

pub const PATH: &str = "/editor/alerts";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[derive(strum::Display, strum::EnumString, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "snake_case", const_into_str)]
#[strum(parse_err_ty = String, parse_err_fn = describe_unknown_variant::<Self>)]
pub enum FormAction {
    Add,
    Test,
    Resume,
    Remove,
}
