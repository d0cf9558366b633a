//! Discounts, merges and deletions: the changes that editors make to saved views.

pub mod counts;
pub mod deletion;
pub mod discounts;
pub mod duplicate_items;
pub mod merges;
