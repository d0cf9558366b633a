//! The stored views. Only this module has SQL on their tables, and `tests/hotboard/view_tables.rs`
//! lists the two exceptions.
//!
//! | module | job |
//! |---|---|
//! | [`archiver`] | saves the visit log as rows by minute, hour and day |
//! | [`imports`] | adds daily views that were counted elsewhere |
//! | [`moderation`] | discounts, merges and deletions |
//! | [`retention`] | deletes old rows, and limits the number of referrers |
//! | [`packed`] | keeps a compact copy of each finished day |
//! | [`queries`] | reads them all |
//! | [`counters`] | lists the counter columns |
//!
//! A new query should sum one of the SQL views that apply discounts: `net_views` for items,
//! `site_net_views` for kinds, or `all_views` for all-time totals.

pub mod archiver;
pub mod counters;
pub mod imports;
pub mod moderation;
pub mod packed;
pub mod queries;
pub mod retention;
