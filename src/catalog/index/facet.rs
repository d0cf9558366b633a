//! Facets: the group, tags, and those of a kind's own fields by which items can be filtered.

use std::fmt;
use std::sync::Arc;

use crate::base::error::{Error, Result};
use crate::base::language::{msg, quote_text};
use crate::base::name::Name;
use crate::catalog::schema::{GROUP, group, id};

/// An upper bound on the length of any stored facet value.
const MAX_VALUE_BYTES: usize = 4000;

/// One value of a facet, written `tags:food`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Facet {
    pub name: Name,
    pub value: Arc<str>,
}

/// The number of an interned [`Facet`]. It is valid only within one instance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FacetNo(pub(super) u32);

impl FacetNo {
    /// For a value that no item has had.
    pub const UNUSED: Self = Self(u32::MAX);
}

impl Facet {
    /// Normalises and validates a `value` from user input.
    pub fn new(name: Name, value: &str) -> Result<Self> {
        let value = id::normalize_text(value);
        let value = if name == GROUP { group::normalize_path(value) } else { value };
        if value.is_empty() || value.len() > MAX_VALUE_BYTES || value.contains('\0') {
            return Err(Error::Invalid(msg!(
                "error-facet-value",
                name = name.as_str(),
                value = quote_text(&value),
                bytes = MAX_VALUE_BYTES
            )));
        }
        Ok(Self { name, value: value.into() })
    }

    pub fn parse(text: &str) -> Result<Self> {
        let parts =
            text.split_once(':').and_then(|(name, value)| Some((name.trim().parse().ok()?, value)));
        let (name, value) =
            parts.ok_or_else(|| Error::Invalid(msg!("error-facet", text = quote_text(text))))?;
        Self::new(name, value)
    }
}

impl fmt::Display for Facet {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}", self.name, self.value)
    }
}
