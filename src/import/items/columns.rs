//! Maps a file's columns to an item's fields.

use std::fmt;
use std::str::FromStr;

use unicode_normalization::UnicodeNormalization;

use super::cell::count_filled_cells;
use crate::base::error::{Error, Result};
use crate::base::language::{msg, quote_text};
use crate::catalog::schema::{Field, Schema, group};

/// A header of this length or more matches no field.
pub(super) const MAX_HEADER_BYTES: usize = 1000;

/// `FIELD=HEADER`. An empty header excludes the field, even if a column has its name. If the id or
/// the group is mapped several times, those columns are joined.
#[derive(Clone, Debug, PartialEq)]
pub struct ColumnChoice {
    pub field: String,
    pub header: String,
}

impl FromStr for ColumnChoice {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (field, header) = text.split_once('=').ok_or("expected FIELD=HEADER")?;
        Ok(Self { field: field.trim().to_lowercase(), header: header.into() })
    }
}

impl fmt::Display for ColumnChoice {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}={}", self.field, self.header)
    }
}

/// The separator for a field that can be joined from several columns.
pub fn get_separator(field: Field) -> Option<&'static str> {
    match field {
        Field::Id => Some("/"),
        Field::Group => Some(group::SEPARATOR),
        _ => None,
    }
}

struct ExpectedColumn {
    field: Field,
    header: String,
    /// Alternative headers, in order of precedence. All of them take precedence over `header`.
    synonyms: &'static [&'static str],
    is_required: bool,
    /// True for a required column, and for one that the user has mapped.
    must_exist: bool,
}

impl ExpectedColumn {
    fn names(&self) -> impl Iterator<Item = &str> {
        self.synonyms.iter().copied().chain([&*self.header])
    }

    fn matches_header(&self, header: &str) -> bool {
        self.names().any(|name| is_same_header(header, name))
    }
}

pub struct Columns {
    /// The kind's plural, such as `articles`. It may be the key of a JSON file's array.
    pub(super) plural: String,
    expected: Vec<ExpectedColumn>,
}

impl Columns {
    pub fn new(schema: &Schema, choices: &[ColumnChoice]) -> Result<Self> {
        for choice in choices {
            schema.require_field(&choice.field)?;
        }
        let fields = schema.fields().map(|field| (field, field == Field::Id, &[][..]));
        Ok(Self::from_fields(&schema.path[1..], fields, choices))
    }

    /// Each of `fields` is a field, whether it is required, and its alternative headers.
    pub fn from_fields(
        plural: &str,
        fields: impl IntoIterator<Item = (Field, bool, &'static [&'static str])>,
        choices: &[ColumnChoice],
    ) -> Self {
        let mut expected = Vec::new();
        for (field, is_required, synonyms) in fields {
            let field_choices = choices.iter().filter(|choice| choice.field == field.name());
            let mut headers: Vec<_> = field_choices.map(|choice| &*choice.header).collect();
            let create_column = |header: &str, synonyms, must_exist| ExpectedColumn {
                field,
                header: header.into(),
                synonyms,
                is_required,
                must_exist,
            };
            if headers.is_empty() {
                expected.push(create_column(field.name(), synonyms, is_required));
            } else if get_separator(field).is_none() {
                headers.drain(..headers.len() - 1);
            }
            let drops_empty_headers =
                !is_required || headers.iter().any(|header| !header.is_empty());
            headers.retain(|header| !(header.is_empty() && drops_empty_headers));
            expected.extend(headers.into_iter().map(|header| create_column(header, &[], true)));
        }
        Self { plural: plural.into(), expected }
    }

    pub(super) fn expects_field(&self, field: Field) -> bool {
        self.expected.iter().any(|column| column.field == field)
    }

    pub(super) fn has_id_header<'a>(&self, mut keys: impl Iterator<Item = &'a String>) -> bool {
        let id = self.expected.iter().find(|column| column.field == Field::Id);
        id.is_some_and(|id| keys.any(|key| id.matches_header(key)))
    }

    /// Whether `header` maps to one of `fields`.
    pub(super) fn maps_to_any(&self, header: &str, fields: &[Field]) -> bool {
        let mut expected = self.expected.iter().filter(|column| fields.contains(&column.field));
        expected.any(|column| column.matches_header(header))
    }

    /// Rates `cells` as a header row: the number of required columns that it names, plus one for
    /// the title. It is 0 unless the row names the id.
    pub(super) fn score_header(&self, cells: &[String]) -> usize {
        let is_named =
            |column: &&ExpectedColumn| cells.iter().any(|cell| column.matches_header(cell));
        let named = self
            .expected
            .iter()
            .filter(|column| column.is_required || column.field == Field::Title)
            .filter(is_named);
        // A single cell may be a heading above the table that happens to equal a column's name.
        if count_filled_cells(cells) > 1 && self.has_id_header(cells.iter()) {
            named.count()
        } else {
            0
        }
    }

    /// Pairs of a field and a column index. A field with several columns has one pair for each.
    pub fn locate_fields(&self, headers: &[String]) -> Result<Vec<(Field, usize)>> {
        let mut field_columns = Vec::new();
        for column in &self.expected {
            let name = column
                .names()
                .find(|name| headers.iter().any(|header| is_same_header(header, name)));
            let Some(name) = name else { continue };
            let list_matches = |is_match: fn(&str, &str) -> bool| -> Vec<usize> {
                (0..headers.len()).filter(|&index| is_match(&headers[index], name)).collect()
            };
            let exact_matches =
                list_matches(|header, expected| !expected.is_empty() && header == expected);
            let indexes =
                if exact_matches.is_empty() { list_matches(is_same_header) } else { exact_matches };
            match *indexes {
                [] => {}
                [index] => field_columns.push((column.field, index)),
                _ => {
                    return Err(Error::Invalid(msg!(
                        "import-two-columns",
                        header = quote_text(name)
                    )));
                }
            }
        }
        Ok(field_columns)
    }

    pub fn require_headers(&self, headers: &[String], only_required: bool) -> Result<()> {
        let is_checked =
            |column: &&ExpectedColumn| column.is_required || (column.must_exist && !only_required);
        match self
            .expected
            .iter()
            .filter(is_checked)
            .find(|column| !headers.iter().any(|header| column.matches_header(header)))
        {
            Some(ExpectedColumn { field, header, .. }) => {
                Err(missing_column_error(*field, header, headers))
            }
            None => Ok(()),
        }
    }
}

pub(super) fn missing_column_error(field: Field, header: &str, headers: &[String]) -> Error {
    let actual_headers = headers.iter().filter(|header| !header.is_empty()).take(80);
    let actual_headers: Vec<_> = actual_headers.map(|header| format!("{header:.60?}")).collect();
    Error::Invalid(msg!(
        "import-no-column",
        header = quote_text(header),
        field = field.name(),
        found = actual_headers.join(", ")
    ))
}

/// Ignores case, spaces and punctuation: `Published at` is `published_at`.
pub(super) fn is_same_header(header: &str, expected: &str) -> bool {
    let normalize = |text: &str| -> String {
        text.nfkc()
            .filter(|character| character.is_alphanumeric())
            .flat_map(char::to_lowercase)
            .collect()
    };
    header.len() < MAX_HEADER_BYTES
        && !expected.is_empty()
        && (header == expected || {
            let expected = normalize(expected);
            !expected.is_empty() && normalize(header) == expected
        })
}
