//! The error of parsing one field value.

use crate::base::language::{Message, msg, quote_text};

/// Why a field's value is invalid.
#[derive(Debug, PartialEq)]
pub enum ValidationError {
    Invalid(Message),
    /// A date such as 01/02/2026. Other rows of its column may determine the day order.
    AmbiguousDate(String),
    /// A number such as 1.282. Other rows of its column may determine the decimal mark.
    AmbiguousNumber(String),
}

impl ValidationError {
    pub fn into_message(self) -> Message {
        match self {
            Self::Invalid(message) => message,
            Self::AmbiguousNumber(text) => {
                let (whole, decimal) = (text.replace(['.', ','], ""), text.replace(',', ".") + "0");
                msg!(
                    "invalid-decimal-mark",
                    text = quote_text(&text),
                    whole = whole,
                    decimal = decimal
                )
            }
            Self::AmbiguousDate(text) => msg!("invalid-date-order", text = quote_text(&text)),
        }
    }
}

impl From<Message> for ValidationError {
    fn from(message: Message) -> Self {
        Self::Invalid(message)
    }
}
