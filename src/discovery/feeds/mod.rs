//! RSS and Atom feeds: parsing their entries, and saving them as articles.

mod article;
pub mod entries;
pub(super) mod save;
pub mod split;
