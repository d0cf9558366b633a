//! The position of the table in a file, and the file's encoding.

use encoding_rs::Encoding;

use crate::base::language::{Message, msg, quote_text};

/// Either requested by the user, or detected while reading the file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Layout {
    pub sheet: Option<String>,
    /// Counted from 1, as in a spreadsheet.
    pub header_row: Option<u64>,
    pub encoding: Option<&'static Encoding>,
}

impl Layout {
    /// A note for each part that differs from the default: the only sheet, row 1 and UTF-8.
    pub fn list_notes(&self) -> Vec<Message> {
        let sheet =
            self.sheet.as_deref().map(|name| msg!("import-read-sheet", name = quote_text(name)));
        let header = self
            .header_row
            .filter(|&row| row > 1)
            .map(|row| msg!("import-read-header", row = row as i64));
        let encoding = self.encoding.filter(|&encoding| encoding != encoding_rs::UTF_8);
        let encoding =
            encoding.map(|encoding| msg!("import-read-encoding", name = encoding.name()));
        [sheet, header, encoding].into_iter().flatten().collect()
    }
}
