//! Parsing of booleans from user input.

use super::validation_error::ValidationError;
use crate::base::language::{msg, quote_text};

pub fn parse_bool(text: &str) -> Result<bool, ValidationError> {
    match text.to_lowercase().as_str() {
        "true" | "t" | "yes" | "y" | "1" | "on" | "예" => Ok(true),
        "false" | "f" | "no" | "n" | "0" | "off" | "아니오" | "아니요" => Ok(false),
        _ => Err(ValidationError::Invalid(msg!("invalid-flag", text = quote_text(text)))),
    }
}

/// Maps a post status of WordPress or a similar system to the value of `draft`.
pub fn parse_draft_status(text: &str) -> Option<bool> {
    match text.trim().to_lowercase().as_str() {
        "draft" | "auto-draft" | "pending" | "private" | "future" | "trash" => Some(true),
        "publish" | "published" => Some(false),
        _ => None,
    }
}
