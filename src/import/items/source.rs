//! An import's input file, with the layout that was requested and the one that was detected.

use std::cell::RefCell;
use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::encoding::find_country_tld;
use super::layout::Layout;
use crate::base::calendar::Calendar;
use crate::base::error::{Error, Result};
use crate::base::language::msg;

pub const MAX_FILE_BYTES: u64 = 4 << 30;
/// A text file's format and dialect are detected from this many bytes at its start.
pub const SAMPLE_BYTES: usize = 1 << 20;

pub struct Source<'a> {
    pub(super) path: &'a Path,
    pub(super) requested_layout: Layout,
    /// A hint for detecting the encoding.
    pub(super) country_tld: Option<&'static str>,
    /// Set while the file is read, and kept if reading fails. So is `sheet_names`.
    pub detected_layout: RefCell<Layout>,
    pub sheet_names: RefCell<Vec<String>>,
}

impl<'a> Source<'a> {
    pub fn new(path: &'a Path, requested_layout: Layout, calendar: &Calendar) -> Self {
        Self {
            path,
            requested_layout,
            country_tld: find_country_tld(calendar),
            detected_layout: RefCell::default(),
            sheet_names: RefCell::default(),
        }
    }

    /// The whole file, decoded to UTF-8 from the encoding in `detected_layout`.
    pub(super) fn open_text(&self) -> Result<impl Read + use<>> {
        // UTF-8 passes through unvalidated, so that an invalid byte is reported with its row.
        let encoding = self.detected_layout.borrow().encoding;
        let decoder = DecodeReaderBytesBuilder::new()
            .encoding(encoding.filter(|&encoding| encoding != encoding_rs::UTF_8))
            .bom_override(true)
            .utf8_passthru(true)
            .strip_bom(true)
            .build(File::open(self.path)?);
        Ok(BufReader::with_capacity(1 << 16, decoder))
    }
}

pub fn no_rows_error() -> Error {
    Error::Invalid(msg!("import-no-rows"))
}
