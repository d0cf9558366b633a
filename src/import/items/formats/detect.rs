//! Chooses a file's reader by the file's content, whatever its name.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};

use super::json::JsonShape;
use super::row::RowCallback;
use super::{delimited, feed, json, workbook};
use crate::base::error::{Error, Result};
use crate::base::language::msg;
use crate::import::items::columns::Columns;
use crate::import::items::encoding::detect_encoding;
use crate::import::items::source::{MAX_FILE_BYTES, SAMPLE_BYTES, Source};

const ZIP_SIGNATURE: &[u8] = b"PK\x03\x04";
/// The container format of `.xls`.
const COMPOUND_FILE_SIGNATURE: &[u8] = b"\xd0\xcf\x11\xe0";

/// Calls `on_row` with each data row of `source`, until it breaks or fails. `columns` is used to
/// find the header.
pub fn read_rows(source: &Source<'_>, columns: &Columns, on_row: RowCallback<'_>) -> Result<()> {
    let convert_error =
        |error| Error::Invalid(format!("cannot read {}: {error}", source.path.display()).into());
    let mut file = BufReader::new(File::open(source.path).map_err(convert_error)?);
    if file.get_ref().metadata()?.len() > MAX_FILE_BYTES {
        let message = format!("the file is larger than {} GB", MAX_FILE_BYTES >> 30);
        return Err(Error::TooLarge(message.into()));
    }
    let first_bytes = file.fill_buf().map_err(convert_error)?;
    if first_bytes.starts_with(ZIP_SIGNATURE) {
        return workbook::read_rows(source, file, columns, on_row);
    } else if first_bytes.starts_with(COMPOUND_FILE_SIGNATURE) {
        return Err(Error::Invalid(msg!("import-old-workbook")));
    }

    let encoding = detect_encoding(file, source.requested_layout.encoding, source.country_tld)?;
    source.detected_layout.borrow_mut().encoding = Some(encoding);
    let mut sample = Vec::new();
    source.open_text()?.take(SAMPLE_BYTES as u64).read_to_end(&mut sample)?;
    match JsonShape::detect(&sample, columns) {
        Some(shape) => json::read_rows(shape, source.open_text()?, columns, on_row),
        None if feed::is_xml(&sample) => feed::read_rows(source.open_text()?, on_row),
        None => delimited::read_rows(source, &sample, columns, on_row),
    }
}
