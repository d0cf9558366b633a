//! JSON: an array of objects, JSON Lines, or an object that wraps the array.
//!
//! `serde_json` parses the file as a stream, so the shape must be detected from a sample first.

use std::fmt;
use std::io::{BufReader, Read};
use std::sync::LazyLock;

use regex::bytes::Regex;
use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::{Deserializer, Map, Value};

use super::row::{MAX_HEADERS, Row, RowCallback, RowSizeLimiter};
use crate::base::error::{Error, Result};
use crate::base::language::msg;
use crate::catalog::schema::{Field, json_to_text, tags};
use crate::discovery::html_text::extract_text;
use crate::import::items::cell::{self, Cell};
use crate::import::items::columns::{Columns, MAX_HEADER_BYTES};

/// Common keys for the array in an object like `{"count": 2, "items": […]}`. The kind's plural is
/// accepted too.
const WRAPPER_KEYS: [&str; 6] = ["items", "data", "results", "records", "rows", "posts"];

pub enum JsonShape {
    Arrays,
    /// One object, which may wrap the array, or one object on each line.
    Objects {
        /// Each of these keys holds the array, even if the object has an id of its own.
        array_keys: Vec<String>,
    },
}

impl JsonShape {
    /// `None` if `sample` is not JSON. Two characters are checked, since a CSV can start with a
    /// title like `[Notice]`.
    pub fn detect(sample: &[u8], columns: &Columns) -> Option<Self> {
        let mut characters = sample.iter().filter(|byte| !byte.is_ascii_whitespace());
        match (characters.next()?, characters.next()?) {
            (b'[', b'{' | b']') => Some(Self::Arrays),
            (b'{', b'"' | b'}') => {
                Some(Self::Objects { array_keys: find_array_keys(sample, columns) })
            }
            _ => None,
        }
    }
}

/// The wrapper keys whose value is an array of objects. Empty if `sample` has several top-level
/// values.
fn find_array_keys(sample: &[u8], columns: &Columns) -> Vec<String> {
    static ARRAY_KEY: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#""([^"\\]+)"\s*:\s*\[\s*\{"#).expect("the pattern is valid"));
    let mut values = Deserializer::from_slice(sample).into_iter::<IgnoredAny>();
    let is_single_value = !matches!((values.next(), values.next()), (Some(Ok(_)), Some(_)));
    let keys = ARRAY_KEY
        .captures_iter(sample)
        .map(|captures| String::from_utf8_lossy(&captures[1]).into_owned());
    keys.filter(|key| is_single_value && is_wrapper_key(key, columns)).collect()
}

fn is_wrapper_key(key: &str, columns: &Columns) -> bool {
    let key = key.to_lowercase();
    WRAPPER_KEYS.contains(&&*key) || key == columns.plural
}

pub fn read_rows(
    shape: JsonShape,
    text: impl Read,
    columns: &Columns,
    on_row: RowCallback<'_>,
) -> Result<()> {
    let row_bytes = std::cell::Cell::new(0);
    let mut deserializer =
        Deserializer::from_reader(BufReader::new(RowSizeLimiter(text, &row_bytes)));
    let mut visitor = RowVisitor {
        shape: &shape,
        on_row,
        columns,
        row_bytes: &row_bytes,
        headers: Vec::new(),
        row_count: 0,
        stop_result: None,
    };
    loop {
        let result = match shape {
            JsonShape::Arrays => de::Deserializer::deserialize_seq(&mut deserializer, &mut visitor),
            JsonShape::Objects { .. } => {
                de::Deserializer::deserialize_map(&mut deserializer, &mut visitor)
            }
        };
        if let Some(result) = visitor.stop_result {
            return result;
        }
        result.map_err(|error| {
            Error::Invalid(msg!(
                "import-json",
                line = error.line(),
                column = error.column(),
                cause = error.to_string()
            ))
        })?;
        if deserializer.end().is_ok() {
            return Ok(());
        }
    }
}

/// Emits each object as it is parsed, so that a large array is never held in memory.
struct RowVisitor<'a> {
    shape: &'a JsonShape,
    on_row: RowCallback<'a>,
    columns: &'a Columns,
    row_bytes: &'a std::cell::Cell<usize>,
    headers: Vec<String>,
    row_count: u64,
    /// Set when `on_row` breaks or fails, which aborts the parser.
    stop_result: Option<Result<()>>,
}

impl RowVisitor<'_> {
    fn emit_row<E: de::Error>(&mut self, object: &Map<String, Value>) -> Result<(), E> {
        self.row_bytes.set(0);
        self.row_count += 1;
        let mut texts = Vec::new();
        self.flatten_object("", object, &mut texts);
        if self.headers.len() > MAX_HEADERS {
            return Err(E::custom(format!(
                "the objects have more than {MAX_HEADERS} different keys"
            )));
        }
        let mut cells = vec![Cell::Absent; self.headers.len()];
        texts.iter().for_each(|(column, text)| cells[*column] = text.as_deref());
        let row = Row {
            number: self.row_count,
            headers: &self.headers,
            cells: &cells,
            is_object: true,
            error: None,
        };
        match (self.on_row)(row) {
            Ok(flow) if flow.is_continue() => return Ok(()),
            stopped => self.stop_result = Some(stopped.map(drop)),
        }
        Err(E::custom("stopped"))
    }

    /// A nested value gets a dotted header, such as `title.rendered`.
    fn flatten_object<'v>(
        &mut self,
        path: &str,
        object: &'v Map<String, Value>,
        texts: &mut Vec<(usize, Cell<std::borrow::Cow<'v, str>>)>,
    ) {
        // No field has such a long name, and the path would be copied for each nested key.
        for (key, value) in
            object.iter().filter(|(key, _)| path.len() + key.len() < MAX_HEADER_BYTES)
        {
            // Ignoring a nested value in a visibility field would publish an item that should be
            // hidden.
            let is_invalid = (value.is_object() || value.is_array())
                && self.columns.maps_to_any(&format!("{path}{key}"), &Field::VISIBILITY);
            if let Value::Object(inner) = value {
                self.flatten_object(&format!("{path}{key}."), inner, texts);
            }
            if (is_invalid || !value.is_object()) && self.headers.len() <= MAX_HEADERS {
                let existing_column =
                    self.headers.iter().position(|header| header.strip_prefix(path) == Some(key));
                let column = existing_column.unwrap_or_else(|| {
                    self.headers.push(format!("{path}{key}"));
                    self.headers.len() - 1
                });
                let text = json_to_text(value);
                // WordPress puts HTML under the key `rendered`. Only its text is imported.
                let is_html = key == "rendered" && text.contains(['<', '&']);
                let text = if is_html { extract_text(&text).into() } else { text };
                let cell = match value {
                    _ if is_invalid => Cell::Nested,
                    // WordPress lists a post's tags by number only.
                    Value::Array(_)
                        if key == "tags"
                            && object
                                .get("title")
                                .is_some_and(|title| title["rendered"].is_string()) =>
                    {
                        Cell::Absent
                    }
                    Value::Array(array)
                        if self.columns.maps_to_any(&self.headers[column], &Field::LISTS) =>
                    {
                        tags::from_json(array).map_or(Cell::Nested, |text| Cell::Text(text.into()))
                    }
                    Value::Number(number)
                        if number.is_f64()
                            && number.as_f64().is_some_and(cell::exceeds_sheet_precision) =>
                    {
                        Cell::Rounded(text)
                    }
                    Value::Number(_) => Cell::Number(text),
                    _ => Cell::Text(text),
                };
                texts.push((column, cell));
            }
        }
    }
}

impl<'de> Visitor<'de> for &mut RowVisitor<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an array of objects")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut array: A) -> Result<(), A::Error> {
        while let Some(object) = array.next_element()? {
            self.emit_row(&object)?;
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        let mut object = Map::new();
        while let Some(key) = entries.next_key::<String>()? {
            let is_array = matches!(self.shape, JsonShape::Objects { array_keys } if array_keys.contains(&key));
            let may_be_array =
                is_wrapper_key(&key, self.columns) && !self.columns.has_id_header(object.keys());
            if self.row_count == 0 && (is_array || may_be_array) {
                entries.next_value_seed(&mut *self)?;
                if self.row_count == 0 {
                    continue;
                }
                while entries.next_entry::<IgnoredAny, IgnoredAny>()?.is_some() {}
                return Ok(());
            }
            object.insert(key, entries.next_value()?);
        }
        self.emit_row(&object)
    }
}

impl<'de> DeserializeSeed<'de> for &mut RowVisitor<'_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_seq(self)
    }
}
