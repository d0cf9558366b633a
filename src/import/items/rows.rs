//! Validates a file's rows, and parses them into field values.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::hash::BuildHasher;
use std::ops::ControlFlow;

use foldhash::quality::RandomState;

use super::bad_rows::InvalidRows;
use super::cell::Cell;
use super::columns::{self, Columns};
use super::formats::{Row, read_rows};
use super::layout::Layout;
use super::options::Import;
use super::source::{self, Source};
use crate::base::calendar::Calendar;
use crate::base::domain::Kind;
use crate::base::error::{Error, Result};
use crate::base::language::{Message, msg, quote_text};
use crate::catalog::schema::dates::DayOrder;
use crate::catalog::schema::decimals::DecimalMark;
use crate::catalog::schema::{
    Field, Kinds, ParseHints, ValidationError, ValueType, Values, booleans,
};

const MAX_ROWS: usize = 5_000_000;

/// The result of [`validate_rows`].
pub struct FileSummary {
    pub(super) item_count: i64,
    /// The number of items without a title. Such a row can only update an existing item.
    pub(super) untitled_count: i64,
    pub(super) other_kind_count: i64,
    pub(super) layout: Layout,
    pub(super) fields: Vec<Field>,
    pub(super) ignored_headers: Vec<String>,
    pub(super) status_header: Option<String>,
    pub(super) bad_rows: InvalidRows,
}

/// Calls `on_valid_row` with the number and the values of each valid row.
pub fn validate_rows(
    import: &Import,
    kinds: &Kinds,
    calendar: &Calendar,
    mut on_valid_row: impl FnMut(u64, &Values<'_>) -> Result<()>,
) -> Result<FileSummary> {
    let (source, columns) =
        (import.source(calendar), Columns::new(&*kinds.require(import.kind)?, &import.columns)?);
    let mut validator = RowValidator {
        source: &source,
        kind: import.kind,
        kinds,
        calendar,
        columns: &columns,
        headers: Vec::new(),
        field_columns: Vec::new(),
        status_column: None,
        parse_hints: HashMap::new(),
        seen_ids: HashMap::default(),
        other_kind_count: 0,
        bad_rows: InvalidRows::default(),
    };
    let mut untitled_count = 0;
    read_rows(&source, &columns, &mut |row| {
        if let Some(values) = validator.validate_row(&row)? {
            untitled_count += i64::from(values.get(Field::Title).is_none());
            on_valid_row(row.number, &values)?;
        }
        let should_stop = validator.bad_rows.is_limit_reached(import.skips_bad_rows);
        Ok(if should_stop { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    })?;

    let RowValidator {
        headers,
        field_columns,
        status_column,
        seen_ids,
        other_kind_count,
        mut bad_rows,
        ..
    } = validator;
    bad_rows.check_limit(import.skips_bad_rows)?;
    if headers.is_empty() {
        return Err(source::no_rows_error());
    }
    columns.require_headers(&headers, false)?;
    let is_ignored = |index: &usize| {
        status_column != Some(*index)
            && !field_columns.iter().any(|(_, used_index)| used_index == index)
    };
    let ignored =
        (0..headers.len()).filter(is_ignored).map(|index| headers[index].trim().to_owned());
    let ignored_headers = ignored.filter(|header| !header.is_empty() && header != "kind").collect();
    let mut fields: Vec<_> = field_columns
        .iter()
        .map(|(field, _)| *field)
        .chain(status_column.map(|_| Field::Draft))
        .collect();
    fields.dedup();
    let status_header = status_column.map(|index| headers[index].trim().to_owned());
    bad_rows.headers = headers;
    let (item_count, layout) = (seen_ids.len() as i64, source.detected_layout.take());
    Ok(FileSummary {
        item_count,
        untitled_count,
        other_kind_count,
        layout,
        fields,
        ignored_headers,
        status_header,
        bad_rows,
    })
}

struct RowValidator<'a> {
    source: &'a Source<'a>,
    kind: Kind,
    kinds: &'a Kinds,
    calendar: &'a Calendar,
    columns: &'a Columns,
    headers: Vec<String>,
    field_columns: Vec<(Field, usize)>,
    /// A column such as WordPress's `status`, if the file has no `draft` column.
    status_column: Option<usize>,
    /// By column index. They are inferred at a column's first ambiguous date or number.
    parse_hints: HashMap<usize, ParseHints>,
    /// The row number and the hash of the values, by the hash of the id.
    seen_ids: HashMap<u64, (u32, u32), RandomState>,
    other_kind_count: i64,
    bad_rows: InvalidRows,
}

impl RowValidator<'_> {
    /// `None` for a bad row, a row of another kind, or an exact duplicate of an earlier row.
    fn validate_row<'r>(&mut self, row: &Row<'r>) -> Result<Option<Values<'r>>> {
        if row.headers.len() != self.headers.len() {
            self.update_headers(row)?;
        }
        if self.seen_ids.len() == MAX_ROWS {
            return Err(Error::TooLarge(msg!("import-too-many-rows", max = MAX_ROWS)));
        } else if let Some(error) = &row.error {
            self.bad_rows.add(row.number, error.clone());
            return Ok(None);
        } else if self.is_of_another_kind(row) {
            self.other_kind_count += 1;
            return Ok(None);
        }

        let (mut values, field_columns) =
            (Values::default(), std::mem::take(&mut self.field_columns));
        for columns in field_columns.chunk_by(|left, right| left.0 == right.0) {
            match *columns {
                [(field, index)] => self.read_cell(row, field, index, &mut values)?,
                _ => self.join_cells(row, columns, &mut values),
            }
        }
        self.field_columns = field_columns;
        // A status can only set `draft`, so that it never publishes an editor's draft.
        let status = self
            .status_column
            .and_then(|index| self.read_text(row, index, row.cells[index]))
            .flatten();
        if status.and_then(booleans::parse_draft_status) == Some(true) {
            values.set_unchecked(Field::Draft, true);
        }
        Ok((!self.bad_rows.contains(row.number) && self.record_id(row, &values)).then_some(values))
    }

    fn update_headers(&mut self, row: &Row<'_>) -> Result<()> {
        self.columns.require_headers(row.headers, row.is_object)?;
        self.headers = row.headers.to_vec();
        self.field_columns = self.columns.locate_fields(row.headers)?;
        let lacks_draft = self.columns.expects_field(Field::Draft)
            && self.field_columns.iter().all(|(field, _)| *field != Field::Draft);
        let is_status = |header: &String| {
            ["status", "post_status"].iter().any(|name| columns::is_same_header(header, name))
        };
        let is_unused = |index: &usize| {
            lacks_draft && self.field_columns.iter().all(|(_, used_index)| used_index != index)
        };
        self.status_column = self.headers.iter().position(is_status).filter(is_unused);
        Ok(())
    }

    fn read_cell<'r>(
        &mut self,
        row: &Row<'r>,
        field: Field,
        index: usize,
        values: &mut Values<'r>,
    ) -> Result<()> {
        let cell = row.cells[index].for_field(field);
        let default_text = (field == Field::Id).then_some("");
        let Some(text) = self.read_text(row, index, cell).and_then(|text| text.or(default_text))
        else {
            return Ok(());
        };
        let hints = if matches!(cell, Cell::Number(_)) {
            ParseHints::STORED_NUMBER
        } else {
            ParseHints::default()
        };
        let mut result = values.set(field, text, self.calendar, hints);
        if let Err(ValidationError::AmbiguousDate(_) | ValidationError::AmbiguousNumber(_)) = result
        {
            result = values.set(field, text, self.calendar, self.get_parse_hints(field, index)?);
        }
        if let Err(error) = result {
            self.record_cell_error(row, index, error.into_message());
        }
        Ok(())
    }

    /// An id keeps its empty parts, so that `a/` and `/a` remain different ids.
    fn join_cells(&mut self, row: &Row<'_>, columns: &[(Field, usize)], values: &mut Values<'_>) {
        let (field, first_index) = columns[0];
        if field != Field::Id
            && columns.iter().all(|&(_, index)| matches!(row.cells[index], Cell::Absent))
        {
            return;
        }
        let part = |&(_, index): &(Field, usize)| {
            self.read_text(row, index, row.cells[index]).flatten().unwrap_or_default().trim()
        };
        let mut parts: Vec<_> = columns.iter().map(part).collect();
        if field != Field::Id || parts.iter().all(|part| part.is_empty()) {
            parts.retain(|part| !part.is_empty());
        }
        let text = parts.join(columns::get_separator(field).unwrap_or_default());
        if let Err(error) = values.set_owned(field, &text, self.calendar) {
            self.record_cell_error(row, first_index, error.into_message());
        }
    }

    /// `None` for an unreadable cell, whose error is recorded. `Some(None)` for an absent cell.
    fn read_text<'r>(
        &mut self,
        row: &Row<'_>,
        index: usize,
        cell: Cell<&'r str>,
    ) -> Option<Option<&'r str>> {
        cell.value().map_err(|error| self.record_cell_error(row, index, error)).ok()
    }

    fn record_cell_error(&mut self, row: &Row<'_>, index: usize, error: Message) {
        let header = quote_text(self.headers[index].trim());
        self.bad_rows.add(
            row.number,
            msg!("import-cell", row = row.number as i64, header = header, error = error),
        );
    }

    /// An export of the whole catalogue has a `kind` column, and is imported once for each kind.
    fn is_of_another_kind(&mut self, row: &Row<'_>) -> bool {
        let column = row.headers.iter().position(|header| header == "kind");
        let kind = column.and_then(|index| self.read_text(row, index, row.cells[index])?);
        let kind = kind.and_then(|kind| self.kinds.get(kind.parse().ok()?));
        kind.is_some_and(|schema| schema.kind != self.kind)
    }

    /// Returns whether the row's id is new. A repeated id with different values is an error.
    fn record_id(&mut self, row: &Row<'_>, values: &Values<'_>) -> bool {
        let id = values.get(Field::Id).unwrap_or_default();
        let values_hash = self.seen_ids.hasher().hash_one(values) as u32;
        match self.seen_ids.entry(self.seen_ids.hasher().hash_one(id)) {
            Entry::Vacant(entry) => {
                entry.insert((row.number as u32, values_hash));
                return true;
            }
            Entry::Occupied(first) if first.get().1 == values_hash => {}
            Entry::Occupied(first) => self.bad_rows.add(
                row.number,
                msg!(
                    "import-repeated-id",
                    row = row.number as i64,
                    id = quote_text(id),
                    first = i64::from(first.get().0)
                ),
            ),
        }
        false
    }

    fn get_parse_hints(&mut self, field: Field, index: usize) -> Result<ParseHints> {
        if let Some(&hints) = self.parse_hints.get(&index) {
            return Ok(hints);
        }
        let hints = infer_parse_hints(self.source, self.columns, field, index)?;
        Ok(*self.parse_hints.entry(index).or_insert(hints))
    }
}

/// Reads the file again, to find the day order or decimal mark that fits every cell in the column
/// at `index`.
pub fn infer_parse_hints(
    source: &Source<'_>,
    columns: &Columns,
    field: Field,
    index: usize,
) -> Result<ParseHints> {
    let (mut day_orders, mut decimal_marks) = (DayOrder::ALL.to_vec(), DecimalMark::ALL.to_vec());
    read_rows(source, columns, &mut |row| {
        match row.cells.get(index) {
            // A stored number is no evidence of how the column's text cells were typed.
            Some(Cell::Text(text)) if field.value_type() == ValueType::Decimal => {
                DecimalMark::retain_matching(&mut decimal_marks, text)
            }
            Some(Cell::Text(text)) => DayOrder::retain_matching(&mut day_orders, text),
            _ => {}
        }
        Ok(ControlFlow::Continue(()))
    })?;
    Ok(ParseHints {
        day_order: day_orders.pop().filter(|_| day_orders.is_empty()),
        decimal_mark: decimal_marks.pop().filter(|_| decimal_marks.is_empty()),
        is_stored_number: false,
    })
}
