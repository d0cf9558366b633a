//! Inserts and updates items from a file. The import is atomic, unless bad rows are to be skipped.
//!
//! | step | module |
//! |---|---|
//! | turn any supported file into rows of cells | `formats` |
//! | map headers to fields | `columns` |
//! | parse and validate each row | `rows` |
//! | copy the valid rows to a temporary table | `staging` |
//! | upsert from that table, and commit | `run` |

pub mod bad_rows;
pub mod cell;
pub mod columns;
mod dry_run;
mod encoding;
pub mod formats;
mod layout;
mod options;
pub mod preview;
mod report;
pub mod rows;
mod run;
pub mod source;
mod staging;

pub use self::columns::{ColumnChoice, Columns};
pub use self::encoding::parse_encoding;
pub use self::layout::Layout;
pub use self::options::Import;
pub use self::report::{Progress, Report};
pub use self::source::MAX_FILE_BYTES;
