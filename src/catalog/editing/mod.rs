//! Changes to items and kinds.
//!
//! Every change runs in an [`Edit`]. The entry points are `api_writes` for the API, `submission`
//! and `bulk` for the dashboard, and `hiding`, `aliases` and `kinds`.

pub mod aliases;
pub mod api_writes;
pub mod bulk;
pub mod edit;
pub mod field_texts;
pub mod hiding;
pub mod kinds;
pub mod submission;
pub mod upsert;
pub mod versions;

pub use self::edit::{Edit, UpsertCounts};
pub use self::field_texts::FieldTexts;
