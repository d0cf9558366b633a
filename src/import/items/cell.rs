//! One cell of a file. An unreadable cell is never treated as an empty one.

use std::ops::Deref;

use crate::base::error::Result;
use crate::base::language::{Message, msg};
use crate::base::spreadsheet;
use crate::catalog::schema::Field;

#[derive(Clone, Copy, Default)]
pub enum Cell<T> {
    /// The row does not have this column.
    #[default]
    Absent,
    Text(T),
    /// Stored as a number, so a point in it is always a decimal point.
    Number(T),
    /// A stored number, and its text under the cell's number format.
    Formatted(T, T),
    /// A number that has lost its last digits to a spreadsheet's precision.
    Rounded(T),
    /// A formula's error value, such as `#N/A`.
    Error(T),
    /// A formula whose result was not saved.
    Uncalculated,
    /// A JSON array or object where a scalar is required.
    Nested,
}

impl<T: Deref<Target = str>> Cell<T> {
    /// Recognizes error values and rounded numbers, which become text when a sheet is saved as CSV
    /// or its cells are pasted.
    pub fn from_sheet_text(text: T) -> Self {
        if spreadsheet::is_error_value(&text) {
            Self::Error(text)
        } else if text.len() < 24 && spreadsheet::has_lost_digits(&text) {
            Self::Rounded(text)
        } else {
            Self::Text(text)
        }
    }

    pub fn as_deref(&self) -> Cell<&str> {
        match self {
            Self::Absent => Cell::Absent,
            Self::Text(text) => Cell::Text(text),
            Self::Number(text) => Cell::Number(text),
            Self::Formatted(value, displayed) => Cell::Formatted(value, displayed),
            Self::Rounded(text) => Cell::Rounded(text),
            Self::Error(text) => Cell::Error(text),
            Self::Uncalculated => Cell::Uncalculated,
            Self::Nested => Cell::Nested,
        }
    }
}

impl<'a> Cell<&'a str> {
    /// The cell's text, `None` if it is absent, or an error message if it has no usable value.
    pub fn value(self) -> Result<Option<&'a str>, Message> {
        match self {
            Self::Absent => Ok(None),
            Self::Text(text) | Self::Number(text) | Self::Formatted(_, text) => Ok(Some(text)),
            Self::Rounded(text) => Err(msg!("import-rounded", text = format!("{text:.60}"))),
            Self::Nested => Err(msg!("import-nested")),
            Self::Error(error) => Err(msg!("import-error-value", error = format!("{error:.60}"))),
            Self::Uncalculated => Err(msg!("import-uncalculated")),
        }
    }

    /// A text field gets a formatted number as it was displayed. Other fields get the stored
    /// number.
    pub fn for_field(self, field: Field) -> Self {
        match self {
            Self::Formatted(value, _) if !field.value_type().is_text() => Self::Number(value),
            other => other,
        }
    }

    /// The text to show in a preview.
    pub fn display_text(self) -> &'a str {
        match self {
            Self::Absent => "",
            Self::Text(text)
            | Self::Number(text)
            | Self::Formatted(_, text)
            | Self::Rounded(text)
            | Self::Error(text) => text,
            Self::Uncalculated => "=…",
            Self::Nested => "{…}",
        }
    }
}

/// Whether a number has more than the 15 digits that spreadsheets keep.
pub(super) fn exceeds_sheet_precision(number: f64) -> bool {
    number.abs() >= 1e15
}

pub(super) fn count_filled_cells(cells: &[String]) -> usize {
    cells.iter().filter(|cell| !cell.trim().is_empty()).count()
}
