//! Parsing of counts from user input.

use std::sync::LazyLock;

use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use super::validation_error::ValidationError;
use crate::base::language::{msg, quote_text};

/// Redis stores scores as doubles, which represent integers exactly well beyond this.
const MAX_COUNT: i64 = 999_999_999_999_999;

/// Matches digits, optionally grouped by thousands or in the Indian style with one separator, and
/// an optional zero fraction. Counts are integers, so `1.282` means 1282.
static COUNT_PATTERN: LazyLock<Regex> = LazyLock::new(|| {
    let grouped = r"[1-9]\d{0,2}(?:(?:,\d{2,3})*,\d{3}|(?:\.\d{3})+|(?:[ '’]\d{3})+)";
    Regex::new(&format!(r"^[+$€£¥₩]? ?({grouped}|\d+)(?:[.,]00?)? ?(?:[€원]|세대)?$"))
        .expect("the pattern is valid")
});

/// Parses a non-negative integer. With `is_stored_number`, a point is always a decimal mark.
pub fn parse_count(text: &str, is_stored_number: bool) -> Result<i64, ValidationError> {
    let has_fraction =
        is_stored_number && text.parse::<f64>().is_ok_and(|float| float.fract() != 0.0);
    let number = text.parse::<u64>().ok().or_else(|| parse_scientific(text)).or_else(|| {
        // NFKC converts full-width digits and no-break spaces.
        let normalized: String = text.nfkc().collect();
        let digits = COUNT_PATTERN
            .captures(&normalized)?
            .get(1)?
            .as_str()
            .replace(|character: char| !character.is_numeric(), "");
        digits.parse().ok()
    });
    number
        .and_then(|number| i64::try_from(number).ok())
        .filter(|&count| count <= MAX_COUNT && !has_fraction)
        .ok_or_else(|| {
            ValidationError::Invalid(msg!(
                "invalid-count",
                text = quote_text(text),
                max = MAX_COUNT
            ))
        })
}

/// Parses scientific notation, in which R and pandas write round numbers. Rejects values from 1E+11
/// up, where a spreadsheet has dropped digits.
fn parse_scientific(text: &str) -> Option<u64> {
    let number: f64 = text.parse().ok().filter(|_| text.contains(['e', 'E']))?;
    (number.fract() == 0.0 && (0.0..1e11).contains(&number)).then_some(number as u64)
}
