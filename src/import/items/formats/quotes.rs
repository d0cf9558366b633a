//! Detects how a CSV escapes quotes, and finds the malformed ones.
//!
//! The `csv` crate has no strict mode and does not detect the escape character. It would read
//! `"Big" day` as `Big day`, and report nothing.

use std::io::{self, BufRead, BufReader, Read};

/// Enough to report more bad rows than an import may skip.
const MAX_ERROR_OFFSETS: usize = 200_000;

/// How a quote is written inside a quoted cell.
pub enum Quoting {
    /// As `""`. `stray_quotes` has the byte offsets at which text follows a cell's closing quote.
    Doubled { stray_quotes: Vec<u64> },
    /// As `\"`. `lone_backslashes` has the byte offsets after backslashes that escape nothing,
    /// which the `csv` crate would drop.
    Escaped { lone_backslashes: Vec<u64> },
}

impl Quoting {
    /// Scans `text` under both conventions, from the byte at `start_offset`.
    pub fn detect(text: impl Read, delimiter: u8, start_offset: u64) -> io::Result<Self> {
        let (mut text, mut offset) = (BufReader::with_capacity(1 << 16, text), start_offset);
        io::copy(&mut text.by_ref().take(start_offset), &mut io::sink())?;
        let [mut doubled, mut escaped] = [false, true]
            .map(|has_escapes| QuoteScanner { has_escapes, ..QuoteScanner::default() });
        while let chunk @ [_, ..] = text.fill_buf()? {
            doubled.scan_chunk(chunk, delimiter, offset);
            escaped.scan_chunk(chunk, delimiter, offset);
            let length = chunk.len();
            text.consume(length);
            offset += length as u64;
        }
        Ok(if !doubled.is_well_formed() && escaped.is_well_formed() {
            Self::Escaped { lone_backslashes: escaped.lone_backslashes }
        } else {
            Self::Doubled { stray_quotes: doubled.stray_quotes }
        })
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum ScanState {
    #[default]
    CellStart,
    Unquoted,
    Quoted,
    AfterBackslash,
    AfterQuote,
}

#[derive(Default)]
struct QuoteScanner {
    has_escapes: bool,
    state: ScanState,
    stray_quotes: Vec<u64>,
    lone_backslashes: Vec<u64>,
}

impl QuoteScanner {
    fn scan_chunk(&mut self, chunk: &[u8], delimiter: u8, offset: u64) {
        use ScanState::{AfterBackslash, AfterQuote, CellStart, Quoted, Unquoted};
        for (offset, &byte) in (offset..).zip(chunk) {
            self.state = match (self.state, byte) {
                (Quoted, b'\\') if self.has_escapes => AfterBackslash,
                (Quoted, b'"') => AfterQuote,
                (AfterBackslash, _)
                    if !matches!(byte, b'"' | b'\\')
                        && self.lone_backslashes.len() < MAX_ERROR_OFFSETS =>
                {
                    self.lone_backslashes.push(offset);
                    Quoted
                }
                (Quoted | AfterBackslash, _) | (CellStart | AfterQuote, b'"') => Quoted,
                _ if byte == delimiter || byte == b'\n' || byte == b'\r' => CellStart,
                (AfterQuote, b' ') => AfterQuote,
                (AfterQuote, _) if self.stray_quotes.len() < MAX_ERROR_OFFSETS => {
                    self.stray_quotes.push(offset);
                    Unquoted
                }
                _ => Unquoted,
            };
        }
    }

    fn is_well_formed(&self) -> bool {
        self.stray_quotes.is_empty()
            && !matches!(self.state, ScanState::Quoted | ScanState::AfterBackslash)
    }
}
