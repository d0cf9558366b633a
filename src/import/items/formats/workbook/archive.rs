//! Opens a workbook's ZIP archive.
//!
//! Calamine has no limit on decompression and does not expose `fullCalcOnLoad`, so the archive is
//! read once for both before calamine gets it.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::sync::LazyLock;

use calamine::{Reader, Xlsx};
use regex::bytes::Regex;
use zip::ZipArchive;

use crate::base::error::{Error, Result};
use crate::base::language::msg;
use crate::import::items::formats::row::MAX_ROW_BYTES;

/// Calamine holds the shared string table in memory, unlike the cells.
const MAX_STRINGS_BYTES: u64 = 160 << 20;
/// The memory that is charged for each XML tag in that table. The shortest string has four tags.
const BYTES_PER_TAG: u64 = 10;
/// A workbook may decompress to this size plus [`MAX_COMPRESSION_RATIO`] times its file size. Real
/// workbooks have a ratio of about 10.
const BASE_UNCOMPRESSED_BYTES: u64 = 32 << 20;
const MAX_COMPRESSION_RATIO: u64 = 100;

static CALCULATE_ON_LOAD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"fullCalcOnLoad=["'](1|true)"#).expect("the pattern is valid"));

pub struct Workbook {
    pub sheets: Xlsx<BufReader<File>>,
    /// Writers without a formula engine store 0 as each formula's result, and set `fullCalcOnLoad`.
    pub needs_recalculation: bool,
    /// The limit on the decompressed parts. It also limits `cell_bytes`, since many cells can share
    /// one string.
    pub max_bytes: u64,
    /// The total size of the cells that have been read.
    pub cell_bytes: u64,
}

impl Workbook {
    pub fn open(mut file: BufReader<File>) -> Result<Self> {
        let max_bytes =
            BASE_UNCOMPRESSED_BYTES + MAX_COMPRESSION_RATIO * file.get_ref().metadata()?.len();
        let mut archive = ZipArchive::new(&mut file).map_err(unreadable_error)?;
        let mut remaining_bytes = max_bytes;
        for index in 0..archive.len() {
            // A part's declared size cannot be trusted.
            let part = archive.by_index(index).map_err(unreadable_error)?;
            let is_shared_strings =
                part.name_raw().to_ascii_lowercase().ends_with(b"sharedstrings.xml");
            let mut size = XmlSize::default();
            io::copy(&mut part.take(remaining_bytes + 1), &mut size).map_err(unreadable_error)?;
            remaining_bytes = remaining_bytes
                .checked_sub(size.bytes)
                .ok_or_else(|| too_large_error(max_bytes))?;
            if is_shared_strings && size.bytes + size.tags * BYTES_PER_TAG > MAX_STRINGS_BYTES {
                return Err(too_large_error(MAX_STRINGS_BYTES));
            }
        }
        let mut workbook_xml = Vec::new();
        if let Ok(part) = archive.by_name("xl/workbook.xml") {
            part.take(MAX_ROW_BYTES as u64)
                .read_to_end(&mut workbook_xml)
                .map_err(unreadable_error)?;
        }
        file.rewind()?;
        let sheets = Xlsx::new(file).map_err(unreadable_error)?;
        let needs_recalculation = CALCULATE_ON_LOAD.is_match(&workbook_xml);
        Ok(Self { sheets, needs_recalculation, max_bytes, cell_bytes: 0 })
    }
}

#[derive(Default)]
struct XmlSize {
    bytes: u64,
    tags: u64,
}

impl io::Write for XmlSize {
    fn write(&mut self, xml: &[u8]) -> io::Result<usize> {
        self.bytes += xml.len() as u64;
        self.tags += xml.iter().filter(|&&byte| byte == b'<').count() as u64;
        Ok(xml.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn too_large_error(limit: u64) -> Error {
    Error::TooLarge(msg!("import-workbook-size", megabytes = limit as i64 >> 20))
}

pub fn unreadable_error(error: impl std::fmt::Display) -> Error {
    Error::Invalid(msg!("import-workbook", cause = error.to_string()))
}
