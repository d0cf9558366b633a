//! The parameters that identify a board.

use super::period::Period;
use crate::base::domain::Window;
use crate::base::item_no::ItemNo;
use crate::catalog::Catalog;
use crate::catalog::index::Filter;

/// The most items that a query may exclude. Each board has this many spare rows.
pub const MAX_EXCLUDED: usize = 10;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct BoardQuery {
    pub period: Period,
    pub filter: Filter,
    /// Items to exclude, each by its id or by its `url` on a board.
    pub excluded: Vec<String>,
}

impl BoardQuery {
    pub fn current(window: Window, filter: Filter) -> Self {
        Self { period: Period::Current(window), filter, excluded: Vec::new() }
    }

    pub fn resolve_excluded_items(&self, catalog: &Catalog) -> Vec<ItemNo> {
        let (kinds, index) = (catalog.kinds(), catalog.index());
        let items = kinds.filter_by_kind(self.filter.kind).flat_map(|schema| {
            self.excluded.iter().filter_map(|text| {
                let id_in_url =
                    text.strip_prefix(&schema.path).and_then(|suffix| suffix.strip_prefix('/'));
                index.find(schema.kind, text).or_else(|| index.find(schema.kind, id_in_url?))
            })
        });
        items.map(|(item, _)| item).collect()
    }
}
