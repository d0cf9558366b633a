//! One reader for each file format. All of them stream, and produce the same [`Row`].

mod delimited;
mod detect;
mod feed;
mod header;
mod json;
mod quotes;
mod row;
mod workbook;

pub use self::detect::read_rows;
pub use self::row::Row;
