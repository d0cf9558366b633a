//! Components that several pages use.

pub mod card;
pub mod chart;
pub mod controls;
pub mod field_values;
pub mod filter;
pub mod item;
pub mod layout;
pub mod listing;
mod picture;
pub mod subgroups;
