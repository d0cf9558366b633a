//! The rows of a file that cannot be imported, with their errors.

use std::collections::BTreeMap;
use std::io::Write;
use std::ops::ControlFlow;

use super::columns::Columns;
use super::formats::read_rows;
use super::source::Source;
use crate::base::error::{Error, Result};
use crate::base::language::{Message, msg};
use crate::base::spreadsheet::SheetWriter;

/// The most rows that one import may skip.
pub const MAX_BAD_ROWS: usize = 100_000;
const MAX_REPORTED_ERRORS: usize = 10;

#[derive(Debug, Default)]
pub struct InvalidRows {
    /// By row number.
    errors: BTreeMap<u64, Vec<Message>>,
    /// All of the file's headers.
    pub(super) headers: Vec<String>,
}

impl InvalidRows {
    pub(super) fn add(&mut self, row: u64, error: Message) {
        self.errors.entry(row).or_default().push(error);
    }

    pub(super) fn contains(&self, row: u64) -> bool {
        self.errors.contains_key(&row)
    }

    pub fn count(&self) -> usize {
        self.errors.len()
    }

    /// Whether the import must fail and has enough errors to report, so reading can stop.
    pub(super) fn is_limit_reached(&self, may_skip: bool) -> bool {
        self.count() >= if may_skip { MAX_BAD_ROWS + 1 } else { MAX_REPORTED_ERRORS }
    }

    pub fn list_first_errors(&self) -> Vec<Message> {
        self.errors.values().flatten().take(MAX_REPORTED_ERRORS).cloned().collect()
    }

    pub(super) fn check_limit(&self, may_skip: bool) -> Result<()> {
        match self.count() > if may_skip { MAX_BAD_ROWS } else { 0 } {
            true => {
                Err(Error::Invalid(msg!("import-refused", problems = self.list_first_errors())))
            }
            false => Ok(()),
        }
    }

    /// Reads `source` again, and writes the bad rows as a CSV that can be corrected and imported.
    /// The last column has each row's errors, as `translate` renders them.
    pub fn write_csv(
        &self,
        source: &Source<'_>,
        columns: &Columns,
        translate: impl Fn(&Message) -> String,
        output: impl Write,
    ) -> Result<()> {
        let (width, field_columns) = (self.headers.len(), columns.locate_fields(&self.headers)?);
        let mut sheet = SheetWriter::new(output)?;
        sheet.write_row(self.headers.iter().cloned().chain([translate(&msg!("import-cause"))]))?;
        read_rows(source, columns, &mut |row| {
            if let Some(errors) = self.errors.get(&row.number) {
                for index in 0..width {
                    let cell = row.cells.get(index).copied().unwrap_or_default();
                    let field = field_columns.iter().find(|(_, column)| *column == index);
                    match field.map_or(cell, |&(field, _)| cell.for_field(field)) {
                        // Cells beyond the header are appended to the last column, so they stay
                        // visible.
                        _ if index + 1 == width && row.cells.len() > width => sheet.write_text(
                            &row.cells[index..]
                                .iter()
                                .map(|cell| cell.display_text())
                                .collect::<Vec<_>>()
                                .join(","),
                        )?,
                        cell if cell.value().is_err() => {
                            sheet.write_error_value(cell.display_text())?
                        }
                        cell => sheet.write_text(cell.display_text())?,
                    }
                }
                sheet.write_row([errors.iter().map(&translate).collect::<Vec<_>>().join("; ")])?;
            }
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(sheet.finish()?.flush()?)
    }
}
