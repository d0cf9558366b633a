//! Excel's xlsx, read with calamine.

mod archive;
mod merged_cells;
mod number_formats;
mod reader;

pub use self::reader::read_rows;
