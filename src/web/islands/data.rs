//! The data that the server sends to a live board. All text is already translated.

use serde::{Deserialize, Serialize};

/// The full state of a board. Every update replaces it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct BoardView {
    pub lines: Vec<RowView>,
    pub period: String,
    pub status: Status,
    /// The site's current reader count as a phrase, or empty.
    pub readers: String,
    /// The URL-encoded value of `at` for the previous hour or day.
    pub earlier: Option<String>,
    /// Only on a detail page.
    pub standing: Option<ItemStats>,
}

#[derive(Clone, Copy, PartialEq, Hash, Serialize, Deserialize)]
pub enum Status {
    Live,
    Stale,
    /// The period has ended, but a backend can still submit backdated visits for it.
    Provisional,
    Final,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct RowView {
    /// Uniquely identifies the item.
    pub key: String,
    pub title: String,
    pub url: String,
    pub about: String,
    pub views: String,
    /// The item's views as a percentage of the first row's.
    pub share: i64,
    pub movement: Movement,
    pub sparkline: String,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Movement {
    /// `new`, `same`, `up` or `down`.
    pub direction: String,
    pub mark: String,
    /// The text alternative of `mark`, for screen readers.
    pub label: String,
}

/// The statistics of the item that a detail page shows.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ItemStats {
    pub views: String,
    /// What follows the number, such as "view" or "views".
    pub unit: String,
    pub rank: String,
    /// Such as "12 reading now", or empty.
    pub readers: String,
}

/// The texts that do not change.
#[derive(Clone, Serialize, Deserialize)]
pub struct Labels {
    pub live: String,
    pub stale: String,
    pub provisional: String,
    pub finalized: String,
    pub empty: String,
}
