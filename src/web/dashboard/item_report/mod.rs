//! An item's report, and the forms on it that moderate the item.

pub mod actions;
mod comparison;
pub mod merge_action;
mod merge_panel;
mod moderation;
pub mod page;
