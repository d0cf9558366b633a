//! The backup file: gzipped text, with a header that names the last migration, and then each
//! table's rows in a `COPY` block, as `psql` reads them.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::sync::LazyLock;

use flate2::bufread::GzDecoder;
use regex::Regex;

use super::error::build_damage_error;
use super::pg_archive;
use super::temporary_tables::Table;
use crate::base::error::{Error, Result};

pub const END_OF_ROWS: &[u8] = b"\\.\n";
const HEADER_PREFIX: &str = "-- Hotboard backup after migration ";
const CHUNK_BYTES: usize = 1 << 20;

/// Both patterns match only plain identifiers, since their captures are interpolated into SQL.
static COPY_PATTERN: LazyLock<Regex> = LazyLock::new(|| {
    let name = r#"(?:\w+|"\w+")"#;
    Regex::new(&format!(r"^COPY (?:.+\.)?({name}) \(({name}(?:, {name})*)\) FROM stdin;\n"))
        .expect("the pattern is valid")
});
static ENCODING_PATTERN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^SET client_encoding = '(\w+)';").expect("the pattern is valid"));

pub fn write_header(output: &mut impl Write, migration: i64) -> io::Result<()> {
    writeln!(output, "{HEADER_PREFIX}{migration}")
}

pub struct BackupReader {
    text: Box<dyn BufRead>,
    /// The last migration that had been applied when the backup was made.
    pub migration: i64,
    pub encoding: String,
    is_in_rows: bool,
    is_at_line_start: bool,
}

impl BackupReader {
    /// `schema` is the Postgres schema of this site's tables.
    pub fn open(path: &Path, schema: &str) -> Result<Self> {
        let to_read_error =
            |error| Error::Invalid(format!("cannot read {}: {error}", path.display()).into());
        let mut file = BufReader::new(File::open(path).map_err(to_read_error)?);
        if file.fill_buf().map_err(to_read_error)?.starts_with(pg_archive::SIGNATURE) {
            return Ok(Self::new(pg_archive::extract_rows(path, schema)?, pg_archive::MIGRATION));
        }
        let mut reader = Self::new(GzDecoder::new(file), 0);
        let header = reader.next_line().unwrap_or_default();
        let migration =
            header.strip_prefix(HEADER_PREFIX).and_then(|version| version.trim().parse().ok());
        reader.migration = migration.ok_or_else(|| {
            Error::Invalid(
                format!("{} was not written by `hotboard backup`", path.display()).into(),
            )
        })?;
        Ok(reader)
    }

    fn new(text: impl Read + 'static, migration: i64) -> Self {
        let (text, encoding) = (Box::new(BufReader::with_capacity(1 << 16, text)), "UTF8".into());
        Self { text, migration, encoding, is_in_rows: false, is_at_line_start: true }
    }

    /// The table's rows must be read with [`Self::next_rows`] before the next call.
    pub fn next_table(&mut self) -> Result<Option<Table>> {
        loop {
            let line = self.next_line()?;
            if line.is_empty() {
                return Ok(None);
            } else if let Some(captures) = ENCODING_PATTERN.captures(&line) {
                self.encoding = captures[1].into();
            } else if let Some(captures) = COPY_PATTERN.captures(&line) {
                self.is_in_rows = true;
                return Ok(Some(Table { name: captures[1].into(), columns: captures[2].into() }));
            }
        }
    }

    /// Returns the next chunk of the current table's rows. A chunk may end inside a row.
    pub fn next_rows(&mut self) -> Result<Option<Vec<u8>>> {
        let mut chunk = Vec::new();
        while self.is_in_rows && chunk.len() < CHUNK_BYTES {
            let (start, was_at_line_start) = (chunk.len(), self.is_at_line_start);
            if self.read_line(&mut chunk)? == 0 {
                return Err(build_damage_error("it ends inside a table"));
            } else if was_at_line_start && chunk[start..] == *END_OF_ROWS {
                chunk.truncate(start);
                self.is_in_rows = false;
            }
        }
        Ok(Some(chunk).filter(|chunk| !chunk.is_empty()))
    }

    fn next_line(&mut self) -> Result<String> {
        let mut line = Vec::new();
        self.read_line(&mut line)?;
        Ok(String::from_utf8_lossy(&line).into())
    }

    /// Appends a line to `buffer`, or at most [`CHUNK_BYTES`] of a longer one.
    fn read_line(&mut self, buffer: &mut Vec<u8>) -> Result<usize> {
        let length = self.text.by_ref().take(CHUNK_BYTES as u64).read_until(b'\n', buffer);
        self.is_at_line_start = buffer.ends_with(b"\n");
        length.map_err(build_damage_error)
    }
}
