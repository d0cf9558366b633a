//! RSS, Atom and WordPress exports, read by the parser for polled feeds.

use std::io::Read;

use super::row::{Row, RowCallback, RowSizeLimiter};
use crate::base::error::{Error, Result};
use crate::base::language::msg;
use crate::discovery::feeds::entries;
use crate::discovery::feeds::split::split_entries;
use crate::import::items::cell::Cell;

const HEADERS: [&str; 7] = ["id", "title", "url", "group", "author", "published_at", "draft"];

pub fn is_xml(sample: &[u8]) -> bool {
    let sample = sample.trim_ascii_start();
    ["<?xml", "<!--", "<rss", "<feed", "<rdf:"]
        .iter()
        .any(|prefix| sample.starts_with(prefix.as_bytes()))
}

pub fn read_rows(text: impl Read, on_row: RowCallback<'_>) -> Result<()> {
    let (headers, row_bytes, mut number) = (HEADERS.map(String::from), std::cell::Cell::new(0), 0);
    split_entries(RowSizeLimiter(text, &row_bytes), true, |raw_entry| {
        row_bytes.set(0);
        number += 1;
        let result = raw_entry.and_then(|raw_entry| entries::parse_entry(raw_entry, None));
        let convert_error = |cause: String| {
            Error::Invalid(msg!("import-entry", entry = number as i64, cause = cause))
        };
        let Some(article) = result.map_err(convert_error)? else { return Ok(true) };
        // An empty value becomes an absent cell, so it neither clears an editor's value nor
        // publishes a draft.
        let texts = [
            &*article.id,
            &article.title,
            &article.url,
            &article.group,
            &article.author,
            &article.published,
            if article.is_draft { "true" } else { "" },
        ];
        let cells = texts.map(|text| if text.is_empty() { Cell::Absent } else { Cell::Text(text) });
        Ok(on_row(Row { number, headers: &headers, cells: &cells, is_object: true, error: None })?
            .is_continue())
    })
}
