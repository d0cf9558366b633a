//! Request handling that all dashboard pages share: extractors, idempotency and rejected forms.

pub mod current_editor;
pub mod guard;
pub mod idempotency;
pub mod params;
pub mod posted_form;
pub mod rejection;
