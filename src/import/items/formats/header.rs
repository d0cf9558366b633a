//! Finds a table's header among its first rows.

use crate::base::error::Error;
use crate::base::language::msg;
use crate::import::items::cell::count_filled_cells;
use crate::import::items::columns::Columns;

/// The number of non-empty rows that are searched.
pub const MAX_SEARCH_ROWS: usize = 50;

/// A row's number and the texts of its cells.
pub type LeadingRow = (u64, Vec<String>);

/// The index in `rows` of `requested_row`, if given. Otherwise that of the first row with the best
/// [`Columns::score_header`] or, if all score 0, the result of [`find_header_by_shape`].
pub fn find_header_index(
    rows: &[LeadingRow],
    columns: &Columns,
    requested_row: Option<u64>,
) -> Option<usize> {
    if let Some(requested_row) = requested_row {
        return rows
            .iter()
            .position(|(number, cells)| *number == requested_row && count_filled_cells(cells) > 0);
    }
    let score_row = |(_, cells): &LeadingRow| columns.score_header(cells);
    match rows.iter().map(score_row).max()? {
        0 => find_header_by_shape(&rows.iter().map(|(_, cells)| &cells[..]).collect::<Vec<_>>()),
        best_score => rows.iter().position(|row| score_row(row) == best_score),
    }
}

/// The first row that has a cell in each column that most rows fill, and at least half as many
/// cells as the fullest row. So a title row is skipped, and a note beside one data row does not
/// make that row the header.
fn find_header_by_shape(rows: &[&[String]]) -> Option<usize> {
    let max_filled =
        rows.iter().map(|row| count_filled_cells(row)).max().filter(|&count| count > 0)?;
    let is_wide = |row: &[String]| {
        count_filled_cells(row) * 2 >= max_filled && count_filled_cells(row) >= max_filled.min(2)
    };
    let has_cell =
        |row: &[String], column: usize| row.get(column).is_some_and(|cell| !cell.trim().is_empty());

    let wide_rows: Vec<_> = rows.iter().filter(|row| is_wide(row)).collect();
    let width = wide_rows.iter().map(|row| row.len()).max()?;
    let is_common = |&column: &usize| {
        wide_rows.iter().filter(|row| has_cell(row, column)).count() * 2 > wide_rows.len()
    };
    let common_columns: Vec<_> = (0..width).filter(is_common).collect();
    // A header may leave its first cell empty, over a column of row numbers.
    let has_common_columns =
        |row: &[String]| common_columns.iter().all(|&column| column == 0 || has_cell(row, column));
    rows.iter()
        .position(|row| is_wide(row) && has_common_columns(row))
        .or_else(|| rows.iter().position(|row| count_filled_cells(row) == max_filled))
}

pub fn missing_header_error(requested_row: Option<u64>) -> Error {
    Error::Invalid(match requested_row {
        Some(row) => msg!("import-no-header", row = row as i64, max = MAX_SEARCH_ROWS),
        None => msg!("import-no-rows"),
    })
}
