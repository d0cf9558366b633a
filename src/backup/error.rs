//! The error for a backup that cannot be read completely.

use crate::base::error::Error;

pub fn build_damage_error(cause: impl std::fmt::Display) -> Error {
    Error::Invalid(
        format!("the backup is cut short or damaged, and nothing was changed: {cause}").into(),
    )
}
