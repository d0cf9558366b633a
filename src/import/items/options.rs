//! The parameters of one import.

use std::path::PathBuf;

use super::columns::ColumnChoice;
use super::layout::Layout;
use super::source::Source;
use crate::base::calendar::Calendar;
use crate::base::domain::Kind;

#[derive(Clone)]
pub struct Import {
    pub kind: Kind,
    pub file: PathBuf,
    /// The file's name in the audit log.
    pub name: String,
    pub layout: Layout,
    pub columns: Vec<ColumnChoice>,
    pub skips_bad_rows: bool,
    pub is_dry_run: bool,
    pub is_by_editor: bool,
}

impl Import {
    pub fn source(&self, calendar: &Calendar) -> Source<'_> {
        Source::new(&self.file, self.layout.clone(), calendar)
    }
}
