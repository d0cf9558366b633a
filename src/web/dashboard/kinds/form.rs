//! The path, actions and state of the Kinds page's forms.

use crate::base::language::Message;
use crate::base::variants::describe_unknown_variant;
use crate::web::http::fields::Fields;

pub const PATH: &str = "/editor/kinds";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[derive(strum::Display, strum::EnumString, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case", const_into_str)]
#[strum(parse_err_ty = String, parse_err_fn = describe_unknown_variant::<Self>)]
pub enum FormAction {
    Add,
    Rename,
    AddField,
    SetField,
    Remove,
}

/// The values of a rejected form, for rendering it again.
pub struct RejectedForm {
    pub error_message: Message,
    pub form: Fields,
    /// Whether it is a removal that only lacks confirmation.
    pub needs_confirmation: bool,
}
