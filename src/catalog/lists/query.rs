//! The input and output of a list query.

use std::sync::Arc;

use super::paging::{Position, SortKey};
use crate::base::item_no::ItemNo;
use crate::catalog::index::Filter;
use crate::catalog::schema::ItemState;
use crate::catalog::score::Score;

pub const PAGE_LENGTH: usize = 24;
/// The sort weight of each of [`Totals::leaders`].
pub const LEADER_WEIGHT: i64 = i64::MAX;

#[derive(Clone)]
pub struct ListQuery {
    pub filter: Filter,
    pub search: String,
    pub position: Position,
    pub page_length: usize,
    pub with_unpublished: bool,
    /// Only items in this state.
    pub state: Option<ItemState>,
}

impl ListQuery {
    pub fn newest(filter: Filter) -> Self {
        Self {
            filter,
            search: String::new(),
            position: Position::Page(1),
            state: None,
            page_length: PAGE_LENGTH,
            with_unpublished: false,
        }
    }
}

pub struct Listing {
    pub items: Vec<ItemNo>,
    pub match_count: usize,
    /// The number of matches before this page.
    pub offset: usize,
    /// The keys of the page's first and last items.
    pub boundary_keys: Option<(SortKey, SortKey)>,
}

impl Listing {
    pub(super) fn new(page: &[SortKey], offset: usize, match_count: usize) -> Self {
        let boundary_keys = page.first().copied().zip(page.last().copied());
        Self { items: page.iter().map(|key| key.1).collect(), match_count, offset, boundary_keys }
    }
}

/// The view counts by which a list is ordered instead of by date.
pub struct Totals {
    pub scores: Arc<[Score]>,
    /// Items that sort first, regardless of their scores.
    pub leaders: Vec<ItemNo>,
}
