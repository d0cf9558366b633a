//! Chooses a workbook's sheet, and streams its cells as rows.

use std::fs::File;
use std::io::BufReader;
use std::ops::ControlFlow;

use calamine::{DataRef, Reader, XlsxError};

use super::archive::{Workbook, too_large_error, unreadable_error};
use super::merged_cells::MergedCells;
use super::number_formats::NumberFormats;
use crate::base::error::{Error, Result};
use crate::base::language::{msg, quote_text};
use crate::catalog::schema::id;
use crate::import::items::cell::{Cell, count_filled_cells};
use crate::import::items::columns::Columns;
use crate::import::items::formats::header::{self, LeadingRow};
use crate::import::items::formats::row::{
    MAX_COLUMNS, MAX_ROW_BYTES, Row, RowCallback, check_header, emit_table_row,
};
use crate::import::items::layout::Layout;
use crate::import::items::source::Source;

pub fn read_rows(
    source: &Source<'_>,
    file: BufReader<File>,
    columns: &Columns,
    on_row: RowCallback<'_>,
) -> Result<()> {
    let mut workbook = Workbook::open(file)?;

    let Header { sheet, row: header_row, cells: headers } =
        &find_header(source, &mut workbook, columns)?;
    let sheet_name = (source.sheet_names.borrow().len() > 1).then(|| sheet.clone());
    source.detected_layout.replace(Layout {
        sheet: sheet_name,
        header_row: Some(*header_row),
        encoding: None,
    });
    let formats = NumberFormats::read(
        &mut workbook.sheets.worksheet_cells_reader(sheet).map_err(unreadable_error)?,
    )?;
    let merged_cells =
        workbook.sheets.merge_cells_by_sheet_name(sheet).map_err(unreadable_error)?;
    let mut merged_cells = MergedCells::new(merged_cells, *header_row, headers.len());
    let (max_bytes, mut copied_bytes) = (workbook.max_bytes, 0);
    read_sheet_rows(&mut workbook, sheet, &formats, &mut |number, cells| {
        if number == *header_row {
            check_header(cells.iter().map(Cell::as_deref))?;
        }
        if number <= *header_row {
            return Ok(ControlFlow::Continue(()));
        }
        cells.resize(headers.len(), Cell::Text(String::new()));
        copied_bytes += merged_cells.fill_row(number, cells);
        if copied_bytes > max_bytes {
            return Err(too_large_error(max_bytes));
        }
        let cells: Vec<_> = cells.iter().map(Cell::as_deref).collect();
        emit_table_row(
            Row { number, headers, cells: &cells, is_object: false, error: None },
            on_row,
        )
    })
}

struct Header {
    sheet: String,
    row: u64,
    cells: Vec<String>,
}

/// Chooses the sheet with the best header score, or else the one that starts with the largest
/// table, since a cover sheet may come first. A tie between positive scores is an error.
fn find_header(source: &Source<'_>, workbook: &mut Workbook, columns: &Columns) -> Result<Header> {
    let (Layout { sheet: requested_sheet, header_row, .. }, mut sheets) =
        (&source.requested_layout, workbook.sheets.sheet_names());
    source.sheet_names.replace(sheets.clone());
    if let Some(requested_sheet) = requested_sheet {
        let known_names =
            sheets.iter().take(50).map(|name| quote_text(name)).collect::<Vec<_>>().join(", ");
        sheets.retain(|name| {
            id::normalize_text(name).to_lowercase()
                == id::normalize_text(requested_sheet).to_lowercase()
        });
        if sheets.is_empty() {
            return Err(Error::Invalid(msg!(
                "import-no-sheet",
                name = quote_text(requested_sheet),
                known = known_names
            )));
        }
    }
    let (mut best, mut tied_sheet) = (None::<(usize, usize, Header)>, None);
    for sheet in sheets {
        let mut leading_rows = read_leading_rows(workbook, &sheet)?;
        let Some(header_index) = header::find_header_index(&leading_rows, columns, *header_row)
        else {
            continue;
        };
        let cell_count =
            leading_rows[header_index..].iter().map(|(_, cells)| count_filled_cells(cells)).sum();
        let (row, cells) = leading_rows.swap_remove(header_index);
        let score = columns.score_header(&cells);
        match &best {
            Some((best_score, ..)) if score > 0 && score == *best_score => {
                tied_sheet.get_or_insert(sheet);
            }
            Some((best_score, best_size, _))
                if (score, cell_count) <= (*best_score, *best_size) => {}
            _ => {
                (best, tied_sheet) = (Some((score, cell_count, Header { sheet, row, cells })), None)
            }
        }
    }
    let (.., header) = best.ok_or_else(|| header::missing_header_error(*header_row))?;
    match tied_sheet {
        Some(tied_sheet) => Err(Error::Invalid(msg!(
            "import-two-sheets",
            first = quote_text(&header.sheet),
            second = quote_text(&tied_sheet)
        ))),
        None => Ok(header),
    }
}

fn read_leading_rows(workbook: &mut Workbook, sheet: &str) -> Result<Vec<LeadingRow>> {
    let (mut leading_rows, mut bytes) = (Vec::new(), 0);
    read_sheet_rows(workbook, sheet, &NumberFormats::default(), &mut |number, cells| {
        let texts = cells.iter().map(|cell| cell.as_deref().display_text());
        leading_rows
            .push((number, texts.inspect(|text| bytes += text.len()).map(String::from).collect()));
        let is_complete = leading_rows.len() == header::MAX_SEARCH_ROWS || bytes > MAX_ROW_BYTES;
        Ok(if is_complete { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    })?;
    Ok(leading_rows)
}

type SheetRowCallback<'a> =
    &'a mut dyn FnMut(u64, &mut Vec<Cell<String>>) -> Result<ControlFlow<()>>;

fn read_sheet_rows(
    workbook: &mut Workbook,
    sheet: &str,
    formats: &NumberFormats,
    on_row: SheetRowCallback<'_>,
) -> Result<()> {
    let mut reader = match workbook.sheets.worksheet_cells_reader(sheet) {
        Err(XlsxError::NotAWorksheet(_)) => return Ok(()),
        reader => reader.map_err(unreadable_error)?,
    };
    let (mut number, mut cells, mut row_bytes) = (0, Vec::new(), 0);
    loop {
        let cell = reader.next_cell_with_formula_metadata().map_err(unreadable_error)?;
        let position = cell.as_ref().map(|cell| cell.pos);
        if position.map(|(row, _)| u64::from(row) + 1) != Some(number) && !cells.is_empty() {
            if on_row(number, &mut cells)?.is_break() {
                return Ok(());
            }
            cells.clear();
            row_bytes = 0;
        }
        let (Some(cell), Some((row, column))) = (cell, position) else { return Ok(()) };
        number = u64::from(row) + 1;
        if (column as usize) < MAX_COLUMNS {
            let text = format_value(&cell.value);
            // Each skipped column is padded with an empty cell, which counts as one byte.
            let bytes = text.len() + (column as usize).abs_diff(cells.len());
            row_bytes += bytes;
            workbook.cell_bytes += bytes as u64;
            if row_bytes > MAX_ROW_BYTES {
                let (row, megabytes) = (number as i64, MAX_ROW_BYTES >> 20);
                return Err(Error::TooLarge(msg!(
                    "import-row-size",
                    row = row,
                    megabytes = megabytes
                )));
            } else if workbook.cell_bytes > workbook.max_bytes {
                return Err(too_large_error(workbook.max_bytes));
            }
            cells.resize(column as usize, Cell::Text(String::new()));
            let is_placeholder = workbook.needs_recalculation && text == "0";
            cells.push(match cell.value {
                DataRef::Error(_) => Cell::Error(text),
                DataRef::Empty if cell.formula.is_some() => Cell::Uncalculated,
                _ if cell.formula.is_some() && is_placeholder => Cell::Uncalculated,
                DataRef::Float(number) => formats.format_cell(number, row, column),
                DataRef::Int(number) => formats.format_cell(number as f64, row, column),
                _ => Cell::from_sheet_text(text),
            });
        }
    }
}

fn format_value(value: &DataRef<'_>) -> String {
    match value {
        // A time of day or a duration, which has no date.
        DataRef::DateTime(time) if time.is_duration() || time.as_f64() < 1.0 => {
            let seconds = (time.as_f64() * 86_400.0).round() as i64;
            let text =
                format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
            text.strip_suffix(":00").unwrap_or(&text).into()
        }
        DataRef::DateTime(time) => {
            let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
            let date = format!("{year:04}-{month:02}-{day:02}");
            match (hour, minute, second) {
                (0, 0, 0) => date,
                _ => format!("{date} {hour:02}:{minute:02}:{second:02}"),
            }
        }
        other => calamine::Data::from(other.clone()).to_string(),
    }
}
