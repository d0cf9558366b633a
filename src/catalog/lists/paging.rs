//! Pagination. Unlike a page number, a cursor neither repeats nor skips items when the list changes
//! before it.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use crate::base::item_no::ItemNo;

/// A cursor: an item's date or view count, then its number. Lists are in descending order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SortKey(pub i64, pub ItemNo);

impl fmt::Display for SortKey {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}.{}", self.0, self.1)
    }
}

impl FromStr for SortKey {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parts = text
            .split_once('.')
            .and_then(|(weight, no)| Some(Self(weight.parse().ok()?, no.parse().ok()?)));
        parts.ok_or("it is not a list cursor such as 1700000000.42")
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Position {
    /// A one-based page number.
    Page(usize),
    After(SortKey),
    Before(SortKey),
}

impl Position {
    /// The page's index range in a list of `total` items. `count_while` returns how many leading
    /// items satisfy a predicate.
    pub(super) fn to_range(
        self,
        page_length: usize,
        total: usize,
        count_while: impl Fn(&dyn Fn(SortKey) -> bool) -> usize,
    ) -> Range<usize> {
        let start = match self {
            Self::Page(number) => (number - 1).saturating_mul(page_length),
            Self::After(last) => count_while(&|key| key >= last),
            Self::Before(first) => match count_while(&|key| key > first) {
                // No item precedes `first` any more, so its page has become the first.
                0 => 0,
                end => return end.saturating_sub(page_length)..end,
            },
        };
        start.min(total)..start.saturating_add(page_length).min(total)
    }
}
