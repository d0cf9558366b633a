//! Kinds, their fields, and the parsing and validation of field values.
//!
//! Input text becomes [`Values`] through [`Field`], which calls the parser for its type: `dates`,
//! `decimals`, `numbers`, `booleans` or `tags`. Nothing here imports from the rest of `catalog`.

pub mod booleans;
pub mod dates;
pub mod decimals;
pub mod field;
pub mod group;
pub mod id;
mod json_text;
mod kind;
pub mod kinds;
pub mod numbers;
mod own_values;
pub mod page_url;
pub mod tags;
mod validation_error;
pub mod values;
pub mod visibility;

pub use self::field::{Field, ParseHints, ValueType};
pub use self::json_text::json_to_text;
pub use self::kind::{FieldType, OwnField, Schema};
pub use self::kinds::{GROUP, Kinds, TAGS};
pub use self::own_values::OwnValues;
pub use self::page_url::PageUrl;
pub use self::validation_error::ValidationError;
pub use self::values::Values;
pub use self::visibility::{ItemState, Publication, Visibility};
