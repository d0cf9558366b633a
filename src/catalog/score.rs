//! The element of every ranking.

use crate::base::item_no::ItemNo;

/// An item and its view count. Boards sort in descending order of the derived `Ord`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(Rust, packed(4))]
pub struct Score {
    pub views: i64,
    pub item: ItemNo,
}
