//! Standard output.

use std::io;
use std::io::Write;

use crate::base::error::Result;

/// Writes `line` to standard output in one call. Unlike `println!`, it does not panic on a closed
/// pipe.
pub fn print_line(line: impl std::fmt::Display) -> Result<()> {
    Ok(io::stdout().write_all(format!("{line}\n").as_bytes())?)
}
