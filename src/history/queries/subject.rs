//! The items that a query covers.

use crate::base::domain::Kind;
use crate::base::error::Result;
use crate::base::item_no::ItemNo;
use crate::base::workers;
use crate::catalog::Catalog;
use crate::catalog::index::{Filter, Selection};

pub enum Subject {
    /// All items, or all of one kind. Read from the site's own sums, whatever the item count.
    Site(Option<Kind>),
    Items(Vec<ItemNo>),
}

impl Subject {
    /// Views belong to an item's current field values, so a filter with conditions is resolved to
    /// the items that match it.
    pub async fn from_filter(
        catalog: &Catalog,
        filter: &Filter,
        selection: Selection,
    ) -> Result<Self> {
        if !filter.has_conditions() {
            return Ok(Self::Site(filter.kind));
        }
        let items = catalog.scan(&workers::DASHBOARD, move |snapshot| {
            snapshot
                .items()
                .filter(|(_, entry)| selection.matches(entry))
                .map(|(no, _)| no)
                .collect()
        });
        Ok(Self::Items(items.await?))
    }

    pub(super) fn filter_items(&self, predicate: impl Fn(ItemNo) -> bool) -> Self {
        match self {
            Self::Site(kind) => Self::Site(*kind),
            Self::Items(items) => {
                Self::Items(items.iter().copied().filter(|&item| predicate(item)).collect())
            }
        }
    }

    /// Returns the item list and the kind name. SQL takes NULL in either to mean no restriction.
    pub(super) fn to_sql_parameters(&self) -> (Option<&[ItemNo]>, Option<&str>) {
        match self {
            Self::Site(kind) => (None, kind.as_ref().map(Kind::name)),
            Self::Items(items) => (Some(items), None),
        }
    }
}
