//! The row that every format produces, and the limits on its size.

use std::io::Read;
use std::ops::ControlFlow;

use crate::base::error::{Error, Result};
use crate::base::language::{Message, msg};
use crate::import::items::cell::Cell;

/// Far more than a row with every field at its maximum length.
pub const MAX_ROW_BYTES: usize = 16 << 20;
/// Excel's maximum. A workbook can store that many columns, although most are empty.
pub const MAX_COLUMNS: usize = 16_384;
/// The limit on named columns, and on distinct JSON keys.
pub const MAX_HEADERS: usize = 1000;

pub struct Row<'a> {
    /// The row number that a spreadsheet would show. In JSON, the object's position, from 1.
    pub number: u64,
    /// In JSON this grows as new keys appear.
    pub headers: &'a [String],
    /// In the order of `headers`.
    pub cells: &'a [Cell<&'a str>],
    /// Whether it is a JSON object or a feed entry, so that later rows may add headers.
    pub is_object: bool,
    /// Set if the row is malformed, so that its cells may differ from what was written.
    pub error: Option<Message>,
}

pub type RowCallback<'a> = &'a mut dyn FnMut(Row<'_>) -> Result<ControlFlow<()>>;

/// Passes `row` to `on_row`, unless it is empty or repeats the header.
pub fn emit_table_row(row: Row<'_>, on_row: RowCallback<'_>) -> Result<ControlFlow<()>> {
    let texts = || row.cells.iter().map(|cell| cell.display_text());
    if texts().all(|text| text.trim().is_empty()) || texts().eq(row.headers) {
        return Ok(ControlFlow::Continue(()));
    }
    on_row(row)
}

/// Enforces the column limits, and rejects an unreadable header: it might be `draft`, and ignoring
/// that column would publish drafts.
pub fn check_header<'a>(cells: impl Iterator<Item = Cell<&'a str>>) -> Result<()> {
    let mut named_count = 0;
    for (column, cell) in (1_usize..).zip(cells) {
        named_count += usize::from(!cell.display_text().trim().is_empty());
        if named_count > MAX_HEADERS || column > MAX_COLUMNS {
            return Err(Error::TooLarge(msg!("import-too-many-columns", max = MAX_HEADERS)));
        }
        cell.value().map_err(|error| {
            Error::Invalid(msg!("import-header", column = column, error = error))
        })?;
    }
    Ok(())
}

/// Fails once its byte counter exceeds [`MAX_ROW_BYTES`], so that a malformed file cannot exhaust
/// the memory. The caller resets the counter at each row.
pub struct RowSizeLimiter<'a, R>(pub R, pub &'a std::cell::Cell<usize>);

impl<R: Read> Read for RowSizeLimiter<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let length = self.0.read(buffer)?;
        self.1.set(self.1.get() + length);
        if self.1.get() > MAX_ROW_BYTES {
            let cause = format!("is longer than {} MB; is a quote left open?", MAX_ROW_BYTES >> 20);
            return Err(std::io::Error::other(cause));
        }
        Ok(length)
    }
}
