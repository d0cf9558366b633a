//! The names of editors and API keys.

use crate::base::error::{Error, Result};
use crate::base::language::msg;

const MAX_NAME_LENGTH: usize = 64;

pub fn validate_name(name: &str) -> Result<String> {
    let name = crate::catalog::schema::id::normalize_text(name);
    if name.is_empty() || name.chars().count() > MAX_NAME_LENGTH || name.contains(char::is_control)
    {
        return Err(Error::Invalid(msg!("error-name", max = MAX_NAME_LENGTH)));
    }
    Ok(name.into_owned())
}

/// Validates `name` and converts it to lower case, since editor names are case-insensitive.
pub fn normalize_editor_name(name: &str) -> Result<String> {
    Ok(validate_name(name)?.to_lowercase())
}
