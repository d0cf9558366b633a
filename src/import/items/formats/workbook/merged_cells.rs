//! A cell that is merged over several rows is stored only in the first. This copies it to the
//! others.

use std::cmp::Reverse;

use calamine::Dimensions;

use crate::import::items::cell::Cell;

pub struct MergedCells {
    /// The ranges that have not started yet, in reverse order.
    pending_ranges: Vec<Dimensions>,
    /// For each column, the most recent merged cell and the number of its last row.
    current: Vec<(Cell<String>, u64)>,
}

impl MergedCells {
    /// Keeps the `ranges` that start below `header_row`, in the first `width` columns.
    pub fn new(mut ranges: Vec<Dimensions>, header_row: u64, width: usize) -> Self {
        ranges.retain(|range| {
            to_row_number(range.start.0) > header_row && (range.start.1 as usize) < width
        });
        ranges.sort_unstable_by_key(|range| Reverse(range.start));
        Self { pending_ranges: ranges, current: vec![(Cell::Absent, 0); width] }
    }

    /// Must be called in row order. Returns the number of bytes copied.
    pub fn fill_row(&mut self, row: u64, cells: &mut [Cell<String>]) -> u64 {
        let mut copied_bytes = 0;
        for (cell, (merged, last_row)) in cells.iter_mut().zip(&self.current) {
            if row <= *last_row {
                cell.clone_from(merged);
                copied_bytes += merged.as_deref().display_text().len() as u64;
            }
        }
        while let Some(Dimensions { start, end }) =
            self.pending_ranges.pop_if(|range| to_row_number(range.start.0) <= row)
        {
            if to_row_number(start.0) == row {
                self.current[start.1 as usize] =
                    (cells[start.1 as usize].clone(), to_row_number(end.0));
            }
        }
        copied_bytes
    }
}

/// Calamine counts rows from 0.
fn to_row_number(row: u32) -> u64 {
    u64::from(row) + 1
}
