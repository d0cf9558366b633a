//! A table that is shown on a page and exported as CSV from the same rows.

use axum::body::Body;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use futures::{Stream, StreamExt, TryStreamExt, stream};
use leptos::either::EitherOf5;
use leptos::prelude::*;

use crate::base::error::Result;
use crate::base::language::{Message, msg};
use crate::base::spreadsheet::SheetWriter;
use crate::web::render::page::{Page, format_number, t, use_page};

pub enum Cell {
    Text(String),
    /// Text that may wrap at any character, such as a URL.
    LongText(String),
    /// Hidden on narrow screens, to keep the main columns visible.
    Secondary(String),
    Link(String, String),
    /// `(text, url, badge)`. The badge is not exported.
    BadgedLink(String, String, String),
    /// `(text, url)` of a short link that does not wrap.
    Action(String, String),
    /// `(label, value, is_checked)` of a checkbox that selects an item.
    Checkbox(String, String, bool),
    Number(i64),
    /// A number that is currently unavailable.
    Unknown,
    /// `(part, total)`, shown as a percentage with a bar.
    Share(i64, i64),
}

impl<T: Into<String>> From<T> for Cell {
    fn from(text: T) -> Self {
        Self::Text(text.into())
    }
}

impl Cell {
    fn to_text(&self) -> String {
        match self {
            Self::Text(text)
            | Self::LongText(text)
            | Self::Checkbox(text, ..)
            | Self::Secondary(text)
            | Self::BadgedLink(text, ..)
            | Self::Link(text, _)
            | Self::Action(text, _) => text.clone(),
            Self::Number(number) => number.to_string(),
            Self::Unknown => "–".into(),
            Self::Share(part, total) => {
                format!("{:.1}%", *part as f64 * 100.0 / *total.max(&1) as f64)
            }
        }
    }

    fn is_numeric(&self) -> bool {
        matches!(self, Self::Number(_) | Self::Unknown | Self::Share(..))
    }
}

pub struct Table {
    /// Identifies the table in `?csv=` and in the exported file's name.
    pub name: String,
    pub headers: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
    /// Shown under the table, and not exported. A truncated table says here where its other rows are.
    pub note: Option<String>,
}

impl Table {
    pub fn new(
        page: &Page,
        name: &str,
        headers: impl IntoIterator<Item = Message>,
        rows: impl IntoIterator<Item = Vec<Cell>>,
    ) -> Self {
        let headers = headers.into_iter().map(|header| page.translate(header)).collect();
        Self { name: name.into(), headers, rows: rows.into_iter().collect(), note: None }
    }

    /// Like [`Self::new`], but only the CSV has more than `row_limit` rows. The page then says so.
    pub fn truncated(
        page: &Page,
        name: &str,
        headers: impl IntoIterator<Item = Message>,
        rows: impl IntoIterator<Item = Vec<Cell>>,
        row_limit: usize,
    ) -> Self {
        let mut rows = rows.into_iter();
        let row_count = if Self::is_requested(page, name) { usize::MAX } else { row_limit };
        let mut table = Self::new(page, name, headers, rows.by_ref().take(row_count));
        if rows.next().is_some() {
            table.mark_truncated(page);
        }
        table
    }

    pub fn mark_truncated(&mut self, page: &Page) {
        self.note = Some(page.translate(msg!("table-truncated")));
    }

    pub fn is_requested(page: &Page, name: &str) -> bool {
        page.query.get("csv") == Some(name)
    }

    /// The CSV response for the table in `tables` that `?csv=` names, if any.
    pub fn download_requested<'a>(
        page: &Page,
        tables: impl IntoIterator<Item = &'a Self>,
    ) -> Option<Result<Response>> {
        tables.into_iter().find(|table| Self::is_requested(page, &table.name)).map(Self::download)
    }

    pub fn download(&self) -> Result<Response> {
        Ok(build_csv_response(&self.name, self.to_csv()?.into()))
    }

    /// Streams this table as CSV, followed by the rows in `batches`. If a batch fails, the response
    /// is aborted, so that the client does not take a partial file for a complete one.
    pub async fn download_with(
        mut self,
        batches: impl Stream<Item = Result<Vec<Vec<Cell>>>> + Send + 'static,
    ) -> Result<Response> {
        // Await the first batch before sending headers, so that an early failure gets an error
        // page.
        let mut batches = Box::pin(batches);
        self.rows.extend(batches.try_next().await?.unwrap_or_default());
        let batches = batches.and_then(async |rows| {
            tokio::task::yield_now().await;
            write_rows(SheetWriter::without_bom(Vec::new()), &rows)
        });
        Ok(build_csv_response(
            &self.name,
            Body::from_stream(stream::iter([self.to_csv()]).chain(batches)),
        ))
    }

    fn to_csv(&self) -> Result<Vec<u8>> {
        let mut sheet = SheetWriter::new(Vec::new())?;
        sheet.write_row(&self.headers)?;
        write_rows(sheet, &self.rows)
    }
}

pub fn build_csv_response(name: &str, content: Body) -> Response {
    let disposition = format!("attachment; filename=\"hotboard-{name}.csv\"");
    let headers = [
        (header::CONTENT_TYPE, "text/csv; charset=utf-8"),
        (header::CONTENT_DISPOSITION, &disposition),
    ];
    (headers, content).into_response()
}

fn write_rows(mut sheet: SheetWriter<Vec<u8>>, rows: &[Vec<Cell>]) -> Result<Vec<u8>> {
    for row in rows {
        row.iter().try_for_each(|cell| match cell {
            Cell::Number(number) => sheet.write_number(*number),
            other => sheet.write_text(&other.to_text()),
        })?;
        sheet.end_row()?;
    }
    Ok(sheet.finish()?)
}

/// A section whose heading links to the CSV export of the table `name`.
#[component]
pub fn ExportableSection(
    title: String,
    #[prop(into)] name: String,
    children: Children,
) -> impl IntoView {
    let export = use_page().url_with_param("csv", name);
    view! {
        <section class="min-w-0">
            <h2 class="section-title">
                {title}<a href=export download>
                    "CSV ↓"
                </a>
            </h2>
            {children()}
        </section>
    }
}

#[component]
pub fn TableSection(title: String, table: Table) -> impl IntoView {
    view! {
        <ExportableSection title=title.clone() name=table.name.clone()>
            <TableView title table />
        </ExportableSection>
    }
}

#[component]
pub fn TableView(title: String, table: Table) -> impl IntoView {
    let Some(first_row) = table.rows.first() else {
        let text = table.note.unwrap_or_else(|| t!("table-empty"));
        return view! { <p class="py-4 text-sm text-muted">{text}</p> }.into_any();
    };
    let headers = table.headers.into_iter().zip(first_row).map(|(header, cell)| {
        let (is_numeric, is_secondary) = (cell.is_numeric(), matches!(cell, Cell::Secondary(_)));
        view! {
            <th scope="col" class:figure=is_numeric class:aside=is_secondary>
                {header}
            </th>
        }
    });
    let headers = headers.collect_view();
    let rows = table.rows.into_iter().map(|row| {
        let cells = row.into_iter().map(|cell| view! { <CellView cell /> });
        view! { <tr>{cells.collect_view()}</tr> }
    });
    view! {
        <div class="overflow-x-auto" tabindex="0" role="group" aria-label=title>
            <table class="sheet">
                <thead>
                    <tr>{headers}</tr>
                </thead>
                <tbody>{rows.collect_view()}</tbody>
            </table>
        </div>
        <Footnote text=table.note />
    }
    .into_any()
}

/// A note on what the table or chart above it omits.
#[component]
pub fn Footnote(text: Option<String>) -> impl IntoView {
    text.map(|text| {
        view! {
            <p class="mt-2 text-sm text-muted" role="note">
                {text}
            </p>
        }
    })
}

#[component]
fn CellView(cell: Cell) -> impl IntoView {
    let numeric_cell = |text: String| EitherOf5::A(view! { <td class="figure">{text}</td> });
    let link_cell = |class: &'static str, text: String, url: String, badge: Option<String>| {
        EitherOf5::C(view! {
            <td class=class>
                <a href=url>{text}</a>
                {badge.map(|badge| view! { <span class="badge ml-2">{badge}</span> })}
            </td>
        })
    };
    let text_cell =
        |class: &'static str, text: String| EitherOf5::B(view! { <td class=class>{text}</td> });
    match cell {
        Cell::Number(value) => numeric_cell(format_number(value)),
        Cell::Unknown => numeric_cell(cell.to_text()),
        Cell::Text(text) => text_cell("text-muted", text),
        Cell::LongText(text) => text_cell("min-w-20 wrap-anywhere text-muted sm:min-w-32", text),
        Cell::Checkbox(label, value, is_checked) => EitherOf5::E(view! {
            <td class="w-0">
                <input
                    class="size-5 align-middle"
                    type="checkbox"
                    name="item"
                    value=value
                    checked=is_checked
                    aria-label=label
                />
            </td>
        }),
        Cell::Secondary(text) => text_cell("aside text-muted", text),
        Cell::Link(text, url) => link_cell("name", text, url, None),
        Cell::BadgedLink(text, url, badge) => link_cell("name", text, url, Some(badge)),
        Cell::Action(text, url) => link_cell("font-medium whitespace-nowrap", text, url, None),
        Cell::Share(..) => EitherOf5::D(view! {
            <td class="figure share" style=format!("--share:{}", cell.to_text())>
                {cell.to_text()}
            </td>
        }),
    }
}
