//! Substring search in items' text.
//!
//! A word index would miss matches in Korean, whose words are often not separated, so a search
//! scans all text. The text is stored folded and compressed, apart from the index that visits use.
//! When an item changes, its block is read again from Postgres.

mod fold;
mod index;
mod indexer;

pub use self::indexer::{SearchIndexer, SearchTextJob};
