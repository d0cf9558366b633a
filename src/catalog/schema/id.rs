//! Normalisation and validation of item IDs, which the site's owner chooses.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use unicode_normalization::{UnicodeNormalization, is_nfc};

use crate::base::language::{Message, msg};

pub const MAX_LENGTH: usize = 200;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// Trims `text` and converts it to NFC, since macOS often stores Hangul and accents decomposed.
pub fn normalize_text(text: &str) -> Cow<'_, str> {
    let text = text.trim();
    if text.is_ascii() || is_nfc(text) {
        text.into()
    } else {
        text.nfc().collect::<String>().into()
    }
}

/// Returns the reason why a normalised `id` is invalid. Does not check its length.
pub fn find_validation_error(id: &str) -> Option<Message> {
    if id.contains(char::is_control) {
        Some(msg!("invalid-id-control"))
    } else if id == "." || id == ".." {
        Some(msg!("invalid-id-dots"))
    } else {
        None
    }
}

/// Percent-encodes `text` for use as one path segment or query value.
pub fn encode_component(text: &str) -> impl std::fmt::Display + '_ {
    utf8_percent_encode(text, RESERVED)
}
