//! CSV output that is safe from formula injection.

use std::borrow::Cow;
use std::io::{self, Write};

/// What Excel, LibreOffice and Google Sheets put in a cell whose formula failed.
const ERROR_VALUES: &str = "#N/A #REF! #VALUE! #DIV/0! #NAME? #NUM! #NULL! #SPILL! #CALC! \
    #FIELD! #BLOCKED! #CONNECT! #BUSY! #UNKNOWN! #GETTING_DATA #ERROR!";

pub fn is_error_value(cell: &str) -> bool {
    let cell = cell.trim();
    cell.starts_with('#') && ERROR_VALUES.split(' ').any(|error| error == cell)
}

/// Whether `cell` is a long number that a spreadsheet has rounded, such as `1.16801E+18`.
pub fn has_lost_digits(cell: &str) -> bool {
    let Some((digits, exponent)) = cell.trim().split_once("E+") else { return false };
    let is_mantissa = matches!(digits.as_bytes(), [b'1'..=b'9'] | [b'1'..=b'9', b'.' | b',', ..])
        && digits.bytes().skip(2).all(|byte| byte.is_ascii_digit());
    is_mantissa && exponent.parse::<u8>().is_ok_and(|exponent| exponent >= 11)
}

/// Writes UTF-8 with the byte order mark that Excel needs for Korean.
pub struct SheetWriter<W: Write>(csv::Writer<W>);

impl<W: Write> SheetWriter<W> {
    pub fn new(mut writer: W) -> io::Result<Self> {
        writer.write_all("\u{feff}".as_bytes())?;
        Ok(Self::without_bom(writer))
    }

    /// For appending rows to a sheet that already has its byte order mark.
    pub fn without_bom(writer: W) -> Self {
        Self(csv::WriterBuilder::new().buffer_capacity(1 << 16).from_writer(writer))
    }

    pub fn write_row(
        &mut self,
        cells: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> io::Result<()> {
        cells.into_iter().try_for_each(|cell| self.write_text(cell.as_ref()))?;
        self.end_row()
    }

    /// Unlike [`Self::write_text`], this does not escape a leading minus sign.
    pub fn write_number(&mut self, number: i64) -> io::Result<()> {
        self.0.write_field(number.to_string()).map_err(into_io_error)
    }

    pub fn write_text(&mut self, text: &str) -> io::Result<()> {
        self.0.write_field(&*escape_formula(text)).map_err(into_io_error)
    }

    /// Writes a cell whose formula failed, so that importing it fails again. `displayed` is the
    /// text that the spreadsheet showed.
    pub fn write_error_value(&mut self, displayed: &str) -> io::Result<()> {
        let is_known = is_error_value(displayed) || has_lost_digits(displayed);
        self.0
            .write_field(if is_known { displayed.trim() } else { "#VALUE!" })
            .map_err(into_io_error)
    }

    pub fn end_row(&mut self) -> io::Result<()> {
        self.0.write_record(None::<&[u8]>).map_err(into_io_error)
    }

    pub fn finish(self) -> io::Result<W> {
        self.0.into_inner().map_err(csv::IntoInnerError::into_error)
    }
}

/// Preserves the `io::ErrorKind`, so that callers can detect a closed pipe.
fn into_io_error(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    }
}

/// Prefixes an apostrophe if `cell` would be read as a formula, an error value or a rounded number.
pub fn escape_formula(cell: &str) -> Cow<'_, str> {
    if looks_like_formula(cell) { format!("'{cell}").into() } else { cell.into() }
}

/// The inverse of [`escape_formula`].
pub fn unescape_formula(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|unescaped| looks_like_formula(unescaped)).unwrap_or(cell)
}

/// Returns the text in a formula such as `="00123"`, which exports use to preserve leading zeros.
pub fn parse_text_formula(cell: &str) -> Option<&str> {
    cell.strip_prefix("=\"")?.strip_suffix('"').filter(|text| !text.contains('"'))
}

/// Skips leading apostrophes, so that text which starts with `'=` survives a round trip.
fn looks_like_formula(cell: &str) -> bool {
    let cell = cell.trim_start_matches('\'');
    cell.starts_with(['=', '+', '-', '@', '\t', '\r'])
        || is_error_value(cell)
        || has_lost_digits(cell)
}
