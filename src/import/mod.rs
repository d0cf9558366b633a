//! Imports from files: items, and historical views.

pub mod items;
pub mod views;
