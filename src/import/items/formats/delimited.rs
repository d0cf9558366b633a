//! CSV with commas, semicolons, tabs or bars, parsed by the `csv` crate.
//!
//! The delimiter is a by-product of the search for the header. A dialect sniffer would not replace
//! that search or the quote checks: `csv-nose` takes a title row as wide as the table for the
//! header, reports no escape character, and treats an unquoted TSV as quoted.

use std::io::Read;
use std::ops::Range;

use csv::{ReaderBuilder, StringRecord};
use smallvec::SmallVec;

use super::header;
use super::quotes::Quoting;
use super::row::{Row, RowCallback, RowSizeLimiter, check_header, emit_table_row};
use crate::base::error::{Error, Result};
use crate::base::language::msg;
use crate::base::spreadsheet;
use crate::import::items::cell::Cell;
use crate::import::items::columns::Columns;
use crate::import::items::source::{SAMPLE_BYTES, Source};

/// Appended as the last line. If it is not parsed as a row of its own, a quote was left open.
const END_SENTINEL: &str = "\u{1}end\u{1}";

/// Google Analytics marks its totals row with one of these in an extra cell.
const TOTAL_ROW_LABELS: [&str; 2] = ["Grand total", "총계"];

/// `sample` is the start of the decoded text.
pub fn read_rows(
    source: &Source<'_>,
    sample: &[u8],
    columns: &Columns,
    on_row: RowCallback<'_>,
) -> Result<()> {
    let requested_row = source.requested_layout.header_row;
    let Header { delimiter, row: header_row, end_offset, cells: headers } =
        &find_header(sample, columns, requested_row)
            .ok_or_else(|| header::missing_header_error(requested_row))?;
    source.detected_layout.borrow_mut().header_row = Some(*header_row);
    check_header(headers.iter().map(|header| Cell::from_sheet_text(&**header)))?;
    let (mut builder, mut error_offsets, mut has_escapes) =
        (configure_reader(*delimiter), Vec::new(), false);
    if *delimiter == b'\t' && has_bare_quotes(sample, *end_offset, headers.len()) {
        builder.quoting(false);
    } else {
        match Quoting::detect(source.open_text()?, *delimiter, *end_offset)? {
            Quoting::Doubled { stray_quotes } => error_offsets = stray_quotes,
            Quoting::Escaped { lone_backslashes } => {
                builder.escape(Some(b'\\'));
                (error_offsets, has_escapes) = (lone_backslashes, true);
            }
        }
    }

    let row_bytes = std::cell::Cell::new(0);
    let text = source.open_text()?.chain(&b"\n"[..]).chain(END_SENTINEL.as_bytes());
    let (mut rows, mut record) = (
        RecordReader::new(builder.from_reader(RowSizeLimiter(text, &row_bytes))),
        StringRecord::new(),
    );
    while let Some(byte_range) =
        rows.read_record(&mut record)?.filter(|_| record.as_slice() != END_SENTINEL)
    {
        row_bytes.set(0);
        let (number, extra_cells) = (rows.row_number, || record.iter().skip(headers.len()));
        if record.as_slice().ends_with(END_SENTINEL) {
            return Err(Error::Invalid(msg!("import-open-quote", row = number as i64)));
        } else if number <= *header_row
            || extra_cells().any(|text| TOTAL_ROW_LABELS.contains(&text))
        {
            continue;
        }
        let has_extra_cells = extra_cells().any(|text| !text.trim().is_empty());
        let next_error_offset =
            error_offsets.get(error_offsets.partition_point(|&offset| offset < byte_range.start));
        let error = match next_error_offset {
            Some(offset) if byte_range.contains(offset) && has_escapes => {
                Some(msg!("import-lone-backslash", row = number as i64))
            }
            Some(offset) if byte_range.contains(offset) => {
                Some(msg!("import-stray-quote", row = number as i64))
            }
            _ => has_extra_cells.then(|| msg!("import-extra-cells", row = number as i64)),
        };
        let width = if has_extra_cells { record.len() } else { headers.len() };
        let cells: SmallVec<_, 32> =
            (0..width).map(|index| record.get(index).map_or(Cell::Absent, parse_cell)).collect();
        let row = Row { number, headers, cells: &cells, is_object: false, error };
        if emit_table_row(row, on_row)?.is_break() {
            break;
        }
    }
    Ok(())
}

fn parse_cell(text: &str) -> Cell<&str> {
    match Cell::from_sheet_text(text) {
        Cell::Text(text) => Cell::Text(
            spreadsheet::parse_text_formula(text)
                .unwrap_or_else(|| spreadsheet::unescape_formula(text)),
        ),
        other => other,
    }
}

/// A CSV reader that numbers rows as a spreadsheet does.
struct RecordReader<R> {
    reader: csv::Reader<R>,
    /// The number of the last row that was read.
    row_number: u64,
}

impl<R: Read> RecordReader<R> {
    fn new(reader: csv::Reader<R>) -> Self {
        Self { reader, row_number: 0 }
    }

    /// Returns the record's byte range in the text, or `None` at the end.
    fn read_record(&mut self, record: &mut StringRecord) -> Result<Option<Range<u64>>> {
        let before = self.reader.position().clone();
        let has_row = self.reader.read_record(record).map_err(|error| {
            let row = self.row_number as i64 + 1;
            Error::Invalid(match error.kind() {
                csv::ErrorKind::Utf8 { .. } => msg!("import-encoding", row = row),
                _ => msg!("import-row-unreadable", row = row, cause = error.to_string()),
            })
        })?;
        // The reader skips empty lines, but a spreadsheet gives them numbers.
        let after = self.reader.position();
        let embedded_newlines =
            record.as_slice().bytes().filter(|&byte| byte == b'\n').count() as u64;
        self.row_number += (after.line() - before.line()).saturating_sub(embedded_newlines).max(1);
        Ok(has_row.then(|| before.byte()..after.byte()))
    }
}

struct Header {
    delimiter: u8,
    row: u64,
    /// The byte offset at which the header row ends.
    end_offset: u64,
    cells: Vec<String>,
}

/// Tries each delimiter on the first rows. The best header score wins, and then the most rows that
/// are as wide as the header.
fn find_header(sample: &[u8], columns: &Columns, requested_row: Option<u64>) -> Option<Header> {
    let sample = String::from_utf8_lossy(sample);
    let candidates = b"|\t;,".iter().filter_map(|&delimiter| {
        let (mut rows, mut record) = (
            RecordReader::new(configure_reader(delimiter).from_reader(sample.as_bytes())),
            StringRecord::new(),
        );
        let (mut leading_rows, mut end_offsets) = (Vec::new(), Vec::new());
        while leading_rows.len() < header::MAX_SEARCH_ROWS
            && let Ok(Some(byte_range)) = rows.read_record(&mut record)
        {
            let cells = record
                .iter()
                .map(|text| spreadsheet::parse_text_formula(text).unwrap_or(text).into());
            leading_rows.push((rows.row_number, cells.collect::<Vec<String>>()));
            end_offsets.push(byte_range.end);
        }
        let header_index = header::find_header_index(&leading_rows, columns, requested_row)?;
        let same_width_count = leading_rows
            .iter()
            .filter(|(_, cells)| cells.len() == leading_rows[header_index].1.len())
            .count();
        let (row, cells) = leading_rows.swap_remove(header_index);
        let score = (columns.score_header(&cells), cells.len() > 1, same_width_count, cells.len());
        Some((score, Header { delimiter, row, end_offset: end_offsets[header_index], cells }))
    });
    candidates.max_by_key(|(score, _)| *score).map(|(_, header)| header)
}

/// Whether this is a TSV without quoting, as databases write it. A title that starts with a
/// quotation then keeps its quotes.
fn has_bare_quotes(sample: &[u8], header_end: u64, width: usize) -> bool {
    let reader = configure_reader(b'\t')
        .quoting(false)
        .from_reader(sample.get(header_end as usize..).unwrap_or_default());
    let mut rows: Vec<_> = reader.into_byte_records().flatten().collect();
    // The sample may end inside a row, so its last row is ignored.
    rows.pop_if(|_| sample.len() == SAMPLE_BYTES);
    let is_bare = |cell: &[u8]| cell.starts_with(b"\"") && !cell.trim_ascii_end().ends_with(b"\"");
    rows.iter().all(|row| row.len() == width) && rows.iter().flatten().any(is_bare)
}

fn configure_reader(delimiter: u8) -> ReaderBuilder {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true).buffer_capacity(1 << 16);
    builder
}
