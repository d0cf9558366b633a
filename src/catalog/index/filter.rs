//! Filters, which select the items of a board, a list or a report.

use smallvec::SmallVec;

use super::entry::Entry;
use super::facet::{Facet, FacetNo};
use crate::base::clock;
use crate::base::clock::{DAY, Time};
use crate::base::domain::Kind;
use crate::base::error::{Error, Result};
use crate::base::language::{msg, quote_text};
use crate::catalog::schema::GROUP;

const MAX_FACETS: usize = 10;
const MAX_AGE_DAYS: i64 = 366;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Filter {
    pub kind: Option<Kind>,
    /// An item must have all of these. Sorted, so that equivalent filters are equal.
    facets: Vec<Facet>,
    /// The maximum age of an item at the end of the ranking's period, in seconds.
    pub published_within: Option<i64>,
}

impl Filter {
    pub fn from_kind(kind: Option<Kind>) -> Self {
        Self { kind, ..Self::default() }
    }

    pub fn with_facet(mut self, facet: Facet) -> Result<Self> {
        if let Err(index) = self.facets.binary_search(&facet) {
            self.facets.insert(index, facet);
        }
        match self.facets.len() {
            ..=MAX_FACETS => Ok(self),
            _ => Err(Error::Invalid(msg!("error-too-many-facets", max = MAX_FACETS))),
        }
    }

    pub fn with_group(self, group: Option<&str>) -> Result<Self> {
        match group.filter(|group| !group.trim().is_empty()) {
            Some(group) => self.with_facet(Facet::new(GROUP, group)?),
            None => Ok(self),
        }
    }

    /// Sets the maximum item age from a `length` such as `48h`.
    pub fn with_published_within(self, length: &str) -> Result<Self> {
        let seconds =
            clock::parse_duration(length).filter(|&seconds| seconds <= MAX_AGE_DAYS * DAY);
        let make_error = || {
            Error::Invalid(msg!(
                "error-published-within",
                value = quote_text(length),
                days = MAX_AGE_DAYS
            ))
        };
        Ok(Self { published_within: Some(seconds.ok_or_else(make_error)?), ..self })
    }

    pub fn facets(&self) -> &[Facet] {
        &self.facets
    }

    /// The filter's group, or the deepest one if it has several.
    pub fn group(&self) -> Option<&str> {
        self.facets.iter().rfind(|facet| facet.name == GROUP).map(|facet| &*facet.value)
    }

    /// Whether the filter has any condition other than `kind`.
    pub fn has_conditions(&self) -> bool {
        !self.facets.is_empty() || self.published_within.is_some()
    }
}

/// A filter resolved against one index at one time, so that matching only compares integers.
#[derive(Clone, Default)]
pub struct Selection {
    pub kind: Option<Kind>,
    pub facets: SmallVec<FacetNo, 4>,
    pub(super) published_since: Option<Time>,
}

impl Selection {
    pub fn matches(&self, entry: &Entry) -> bool {
        !entry.is_deleted
            && self.kind.is_none_or(|kind| kind == entry.kind())
            && self.published_since.is_none_or(|since| entry.sort_time >= since)
            && self.facets.iter().all(|&required| entry.facets().any(|actual| actual == required))
    }

    /// Whether no item can match, because none has ever had one of the facet values.
    pub(super) fn is_empty(&self) -> bool {
        self.facets.contains(&FacetNo::UNUSED)
    }
}
