//! The path, actions and results of the Access page's forms.

use crate::base::language::Message;
use crate::base::variants::describe_unknown_variant;

pub const PATH: &str = "/editor/people";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[derive(strum::Display, strum::EnumString, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case", const_into_str)]
#[strum(parse_err_ty = String, parse_err_fn = describe_unknown_variant::<Self>)]
pub enum FormAction {
    Invite,
    Reset,
    Remove,
    SetRole,
    CreateKey,
    RevokeKey,
}

/// The result of the last submitted form.
pub enum ActionResult {
    /// A new API key or invitation link, with the name of the key or editor.
    Secret {
        name: String,
        text: String,
    },
    Rejected(Message),
}
