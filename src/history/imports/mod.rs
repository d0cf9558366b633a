//! Stores daily views and starting totals that were counted elsewhere. `import/views` parses the files.

mod record;
mod staging;

pub use self::record::{ImportRecord, UNDATED, list_imports, undo_import};
pub use self::staging::{Comparison, DailyViews, StagedImport};
