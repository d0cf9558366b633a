//! Searching, filtering and paging the catalogue. [`Lists`] answers a [`ListQuery`] with a
//! [`Listing`].

mod by_date;
mod loader;
pub mod paging;
mod query;
mod search;
mod select;

pub use self::loader::{Groups, Lists, MAX_GROUPS};
pub use self::paging::{Position, SortKey};
pub use self::query::{LEADER_WEIGHT, ListQuery, Listing, PAGE_LENGTH, Totals};
pub use self::search::{SearchIndexer, SearchTextJob};
