//! Reads a table of ids or URLs, each with a count and optionally a day.

use std::ops::ControlFlow;
use std::path::Path;

use super::item_matcher::ItemMatcher;
use crate::base::calendar::Calendar;
use crate::base::clock::Time;
use crate::base::error::{Error, Result};
use crate::base::language::{Message, msg, quote_text};
use crate::base::name::Name;
use crate::catalog::schema::{Field, ValidationError, ValueType, dates, numbers};
use crate::history::imports::{DailyViews, UNDATED};
use crate::import::items::cell::Cell;
use crate::import::items::source::Source;
use crate::import::items::{ColumnChoice, Columns, Layout, formats, rows, source};

const DAY: Field = Field::Own(Name::from_literal("day"), ValueType::Date);
const KIND: Field = Field::Own(Name::from_literal("kind"), ValueType::SHORT_TEXT);
const HOST: Field = Field::Own(Name::from_literal("hostname"), ValueType::SHORT_TEXT);
/// A day's views by source are stored in 32-bit columns.
const MAX_VIEWS_PER_DAY: i64 = 100_000_000;
const ROWS_PER_REPORT: u64 = 10_000;
const FIRST_YEAR: i16 = 1990;

/// In order of preference. A URL precedes an id, which may be only a row number.
const ID_HEADERS: &[&str] = &[
    "url",
    "page location",
    "page path + query string",
    "page path and screen class",
    "page path",
    "page",
    "path",
    "페이지 경로 및 화면 클래스",
    "페이지 경로",
    "postid",
    "id",
    "name",
];
/// In order of preference. A visitor counts once a day, so visitors precede page views.
const COUNT_HEADERS: &[&str] = &[
    "views",
    "조회수",
    "visitors",
    "unique pageviews",
    "pageviews",
    "screen page views",
    "count",
    "hits",
];
const DAY_HEADERS: &[&str] = &["date", "날짜", "view_date", "hour"];
const FIELDS: [(Field, bool, &[&str]); 5] = [
    (Field::Id, true, ID_HEADERS),
    (Field::Views, true, COUNT_HEADERS),
    (DAY, false, DAY_HEADERS),
    (KIND, false, &[]),
    (HOST, false, &[]),
];

pub fn check_choices(choices: &[ColumnChoice]) -> Result<()> {
    match choices
        .iter()
        .find(|choice| !FIELDS.iter().any(|(field, ..)| field.name() == choice.field))
    {
        Some(choice) => {
            Err(Error::Invalid(msg!("views-no-field", name = quote_text(&choice.field))))
        }
        None => Ok(()),
    }
}

/// Returns the header of the column that held the counts.
pub fn read_table(
    file: &Path,
    choices: &[ColumnChoice],
    (calendar, now): (&Calendar, Time),
    matcher: &mut ItemMatcher,
    report_progress: impl Fn(i64) -> Result<()>,
    mut on_row: impl FnMut(DailyViews) -> Result<()>,
) -> Result<String> {
    let columns = Columns::from_fields("views", FIELDS, choices);
    let (mut headers, mut column_indexes, mut day_order) = (Vec::new(), Vec::new(), None);
    let source = Source::new(file, Layout::default(), calendar);
    formats::read_rows(&source, &columns, &mut |row| {
        if row.number.is_multiple_of(ROWS_PER_REPORT) {
            report_progress(row.number as i64)?;
        }
        if let Some(error) = row.error {
            return Err(Error::Invalid(error));
        }
        if row.headers.len() != headers.len() {
            columns.require_headers(row.headers, row.is_object)?;
            (headers, column_indexes) = (row.headers.to_vec(), columns.locate_fields(row.headers)?);
            // In the table of totals of WordPress Popular Posts, `day` is that of the first view.
            if headers.iter().any(|header| header == "last_viewed")
                && !choices.iter().any(|choice| choice.field == "day")
            {
                column_indexes.retain(|(field, _)| *field != DAY);
            }
        }
        let column = |requested| {
            column_indexes.iter().find(|(field, _)| *field == requested).map(|&(_, index)| index)
        };
        let cell = |field| column(field).map_or(Cell::Absent, |at| row.cells[at].for_field(field));
        let text = |field| cell(field).display_text().trim();
        let build_cell_error = |field, cause: Message| {
            let header = quote_text(column(field).map_or("", |at| &headers[at]));
            Error::Invalid(msg!(
                "import-cell",
                row = row.number as i64,
                header = header,
                error = cause
            ))
        };

        let name = text(Field::Id);
        let views =
            numbers::parse_count(text(Field::Views), matches!(cell(Field::Views), Cell::Number(_)));
        let find = |name: &str| matcher.find_item(text(KIND), text(HOST), name);
        let is_post = column(Field::Id).is_some_and(|at| headers[at] == "postid");
        let Some(item) =
            find(name).or_else(|| is_post.then(|| find(&format!("/?p={name}"))).flatten())
        else {
            // Analytics exports also contain total rows and comment lines.
            if !name.is_empty() && !name.starts_with("# ") {
                matcher.record_unmatched(name, views.unwrap_or(0));
            }
            return Ok(ControlFlow::Continue(()));
        };
        let views = views.map_err(|error| build_cell_error(Field::Views, error.into_message()))?;
        let Some(at) =
            column(DAY).filter(|&at| !(row.is_object && matches!(row.cells[at], Cell::Absent)))
        else {
            return on_row(DailyViews { item, at: UNDATED, views }).map(ControlFlow::Continue);
        };
        if day_order.is_none()
            && let Err(ValidationError::AmbiguousDate(_)) =
                dates::parse_date(text(DAY), None, calendar, false)
        {
            day_order = rows::infer_parse_hints(&source, &columns, DAY, at)?.day_order;
        }
        let day = dates::parse_date(text(DAY), day_order, calendar, false)
            .map_err(|error| build_cell_error(DAY, error.into_message()))?;
        if day.year() < FIRST_YEAR || day > calendar.date_at(now) {
            return Err(build_cell_error(DAY, msg!("views-day", day = day.to_string())));
        } else if views > MAX_VIEWS_PER_DAY {
            return Err(build_cell_error(
                Field::Views,
                msg!(
                    "invalid-count",
                    text = quote_text(text(Field::Views)),
                    max = MAX_VIEWS_PER_DAY
                ),
            ));
        }
        on_row(DailyViews { item, at: calendar.start_of_day(day), views })
            .map(ControlFlow::Continue)
    })?;
    if headers.is_empty() {
        return Err(source::no_rows_error());
    }
    columns.require_headers(&headers, false)?;
    Ok(column_indexes
        .iter()
        .filter(|(field, _)| *field == Field::Views)
        .map(|&(_, at)| headers[at].trim())
        .collect())
}
