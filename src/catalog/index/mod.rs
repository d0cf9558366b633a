//! An instance's in-memory replica of the catalogue.
//!
//! [`Catalog`] owns an [`Index`] with one [`Entry`] for each item, and `load` keeps it up to date.
//! A [`Filter`] is resolved against the index into a [`Selection`].

mod entries;
pub mod entry;
pub mod facet;
mod facet_views;
pub mod filter;
mod item_index;
mod listed_kinds;
mod load;
pub mod postings;
mod replica;

pub use self::entries::{BLOCK_LENGTH, Entries, Snapshot};
pub use self::entry::Entry;
pub use self::facet::{Facet, FacetNo};
pub use self::facet_views::FacetViews;
pub use self::filter::{Filter, Selection};
pub use self::item_index::Index;
pub use self::postings::{Candidates, Postings};
pub use self::replica::{Catalog, Status};
