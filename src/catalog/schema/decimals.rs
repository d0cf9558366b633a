//! Parsing and formatting of decimal numbers.

use std::sync::LazyLock;

use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use super::validation_error::ValidationError;
use crate::base::error::Result;
use crate::base::language::{msg, quote_text};

/// Doubles represent all integers below this exactly.
const MAX_MAGNITUDE: f64 = 1e15;

/// The decimal separator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecimalMark {
    Point,
    Comma,
}

/// One pattern for each [`DecimalMark`].
static PATTERNS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
    [(r"\.", ","), (",", r"\.")].map(|(mark, separator)| {
        let grouped = format!(
            r"[1-9]\d{{0,2}}(?:(?:{separator}\d{{2,3}})*{separator}\d{{3}}|(?:[ '’]\d{{3}})+)"
        );
        let pattern = format!(
            r"^([-−+]?)[$€£¥₩]? ?({grouped}|\d*)(?:{mark}(\d+))?(?:[eE]([-+]?\d\d?))? ?[€원]?$"
        );
        Regex::new(&pattern.replace(r"\d", "[0-9]")).expect("the pattern is valid")
    })
});

impl DecimalMark {
    pub const ALL: [Self; 2] = [Self::Point, Self::Comma];

    fn parse_number(self, text: &str) -> Option<f64> {
        // NFKC converts full-width digits and no-break spaces.
        let normalized: String = text.trim().nfkc().collect();
        let captures = PATTERNS[self as usize].captures(&normalized)?;
        let part = |index| captures.get(index).map_or("", |capture| capture.as_str());
        let sign = if matches!(part(1), "" | "+") { "" } else { "-" };
        let integer_part = part(2).replace(|character: char| !character.is_ascii_digit(), "");
        let exponent = captures.get(4).map_or("0", |capture| capture.as_str());
        let number: f64 = format!("{sign}{integer_part}.{}e{exponent}", part(3)).parse().ok()?;
        // From 1E+11 up, scientific notation comes from a spreadsheet that has dropped digits.
        let limit = if captures.get(4).is_some() { 1e11 } else { MAX_MAGNITUDE };
        // Adding zero turns -0 into 0.
        (number.abs() < limit).then_some(number + 0.0)
    }

    /// Removes from `marks` those with which `text` does not parse. Does nothing if it parses with
    /// none.
    pub fn retain_matching(marks: &mut Vec<Self>, text: &str) {
        if Self::ALL.iter().any(|mark| mark.parse_number(text).is_some()) {
            marks.retain(|mark| mark.parse_number(text).is_some());
        }
    }
}

/// Parses a decimal number. `mark` is only used if `text` parses with both marks, as `1.282` does.
pub(super) fn parse_decimal(text: &str, mark: Option<DecimalMark>) -> Result<f64, ValidationError> {
    match (DecimalMark::ALL.map(|mark| mark.parse_number(text)), mark) {
        ([Some(point), Some(comma)], Some(mark)) => Ok([point, comma][mark as usize]),
        ([Some(point), Some(comma)], None) if point != comma => {
            Err(ValidationError::AmbiguousNumber(text.into()))
        }
        ([point, comma], _) => {
            point.or(comma).ok_or_else(|| msg!("invalid-number", text = quote_text(text)).into())
        }
    }
}

/// Formats `number` so that it parses unambiguously: `1.282` becomes `1.2820`.
pub fn format_decimal(number: f64) -> String {
    let text = number.to_string();
    if parse_decimal(&text, None).is_ok() { text } else { text + "0" }
}
