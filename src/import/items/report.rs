//! The progress and the result of an import.

use super::bad_rows::InvalidRows;
use super::layout::Layout;
use super::preview::Sample;
use crate::base::language::{Message, msg, quote_text};

#[derive(Clone, Copy)]
pub enum Progress {
    Read { rows: u64 },
    Saving,
}

#[derive(Debug, Default)]
pub struct Report {
    pub added: i64,
    pub changed: i64,
    pub unchanged: i64,
    pub ignored_headers: Vec<String>,
    /// The header of the column that determined which items are drafts.
    pub status_header: Option<String>,
    /// The number of rows that were skipped because they name another kind.
    pub other_kind_count: i64,
    pub bad_rows: InvalidRows,
    /// Empty unless this is a dry run.
    pub samples: Vec<Sample>,
    /// The detected layout.
    pub layout: Layout,
}

impl Report {
    /// The notes that the command and the dashboard show beside the counts.
    pub fn list_notes(&self) -> Vec<Message> {
        let ignored = (!self.ignored_headers.is_empty())
            .then(|| msg!("import-ignored", headers = self.ignored_headers.join(", ")));
        let other_kinds = (self.other_kind_count > 0)
            .then(|| msg!("import-other-kinds", count = self.other_kind_count));
        let status = self
            .status_header
            .as_deref()
            .map(|header| msg!("import-status", header = quote_text(header)));
        self.layout
            .list_notes()
            .into_iter()
            .chain(status)
            .chain(ignored)
            .chain(other_kinds)
            .collect()
    }
}
