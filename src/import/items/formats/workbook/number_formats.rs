//! A sheet's number formats, which `ssfmt` applies. Calamine returns a cell with its formula or
//! with its style, never both, so the styles are read in a separate pass.

use std::collections::HashMap;
use std::io::{Read, Seek};

use calamine::XlsxCellReader;
use ssfmt::{FormatOptions, NumberFormat};

use super::archive::unreadable_error;
use crate::base::error::Result;
use crate::import::items::cell;
use crate::import::items::cell::Cell;

/// A [`StyleRun`] takes 12 bytes.
const MAX_RUNS: usize = 4_000_000;
/// Excel's limit on the length of a format code.
const MAX_CODE_LENGTH: usize = 255;

#[derive(Default)]
pub struct NumberFormats {
    /// By style index. `None` if the style does not change how a number is displayed.
    formats: Vec<Option<NumberFormat>>,
    runs_by_column: HashMap<u32, Vec<StyleRun>>,
}

/// Consecutive cells of one column that have the same style.
struct StyleRun {
    first_row: u32,
    last_row: u32,
    style: u32,
}

impl NumberFormats {
    pub fn read(sheet: &mut XlsxCellReader<'_, impl Read + Seek>) -> Result<Self> {
        let formats = sheet.styles().iter().map(|style| {
            let code = &style.number_format.as_ref()?.format_code;
            // Plain digits are a more useful text than scientific notation.
            let is_plain = ["General", "@"].contains(&&**code)
                || code.contains("E+")
                || code.chars().count() > MAX_CODE_LENGTH;
            NumberFormat::parse(code).ok().filter(|format| !is_plain && !format.is_date_format())
        });
        let (formats, mut runs_by_column, mut run_count) =
            (formats.collect::<Vec<_>>(), HashMap::<_, Vec<StyleRun>>::new(), 0);
        let has_formats = formats.iter().any(Option::is_some);
        while has_formats
            && let Some((row, column, style)) = sheet.next_style_id().map_err(unreadable_error)?
        {
            let runs = runs_by_column.entry(column).or_default();
            match runs.last_mut() {
                _ if formats[style].is_none() => {}
                Some(run) if (run.last_row + 1, run.style) == (row, style as u32) => {
                    run.last_row = row
                }
                _ if run_count == MAX_RUNS => {
                    return Err(unreadable_error(format!(
                        "number formats change more than {MAX_RUNS} times"
                    )));
                }
                _ => {
                    runs.push(StyleRun { first_row: row, last_row: row, style: style as u32 });
                    run_count += 1;
                }
            }
        }
        Ok(Self { formats, runs_by_column })
    }

    pub fn format_cell(&self, number: f64, row: u32, column: u32) -> Cell<String> {
        // Spreadsheets show 15 digits, so that 0.1 + 0.2 is 0.3.
        let number = format!("{number:.14e}").parse().unwrap_or(number);
        match self.find_format(row, column) {
            _ if cell::exceeds_sheet_precision(number) => {
                Cell::Rounded(format!("{number:E}").replace('E', "E+"))
            }
            Some(format) => Cell::Formatted(
                number.to_string(),
                format.format(number, &FormatOptions::default()),
            ),
            None => Cell::Number(number.to_string()),
        }
    }

    fn find_format(&self, row: u32, column: u32) -> Option<&NumberFormat> {
        let runs = self.runs_by_column.get(&column)?;
        let run = runs
            .get(runs.partition_point(|run| run.last_row < row))
            .filter(|run| run.first_row <= row)?;
        self.formats[run.style as usize].as_ref()
    }
}
