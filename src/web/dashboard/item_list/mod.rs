//! The Items page, and its form for changing several items at once.

pub mod bulk_action;
mod bulk_form;
pub mod page;
