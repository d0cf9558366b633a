//! Tables and statistics of peak readers and time read.

use axum::response::Response;
use futures::{StreamExt, stream};
use leptos::prelude::*;

use super::layout::build_item_url;
use super::stats::{Stat, TextStat};
use super::table::{Cell, Table};
use crate::base::calendar::{Grain, Span};
use crate::base::clock::{DAY, HOUR};
use crate::base::error::Result;
use crate::base::item_no::ItemNo;
use crate::base::language::{Message, msg};
use crate::catalog::Score;
use crate::history::queries::readings;
use crate::history::retention;
use crate::presence::stats::ReadingStats;
use crate::web::dashboard::request::guard::Dashboard;
use crate::web::render::page::{Page, t};

pub const TABLE_NAME: &str = "readings";
const MAX_ROWS: usize = 8;
const ITEMS_PER_QUERY: usize = 1000;

/// The title and table for one item: by hour for up to three days, and otherwise by day.
pub async fn load_timeline_table(
    dashboard: &Dashboard,
    item: ItemNo,
    span: Span,
) -> Result<(String, Table)> {
    let site = &dashboard.app.site;
    let has_hours =
        span.end - span.start <= 3 * DAY + HOUR && span.start >= retention::get_hour_cutoff(site);
    let grain = if has_hours { Grain::Hour } else { Grain::Day };
    let rows = readings::load_readings_by_bucket(site, item, grain, span).await?.into_iter().map(
        |(at, stats)| {
            build_row(
                dashboard.time_formatter().format_input_value(grain, at).replace('T', " ").into(),
                stats,
            )
        },
    );
    Ok((
        dashboard.translate(msg!("readings-title")),
        build_table(dashboard, msg!("column-time"), rows),
    ))
}

/// The title and table for the first items of `top_scores` that had readers. `has_more_items` means
/// that the report has items beyond `top_scores`.
pub async fn load_top_items_table(
    dashboard: &Dashboard,
    top_scores: &[Score],
    has_more_items: bool,
    span: Span,
) -> Result<(String, Table)> {
    let mut table = build_table(
        dashboard,
        msg!("column-item"),
        load_item_rows(dashboard, top_scores, span).await?,
    );
    if has_more_items && table.rows.is_empty() {
        table.note = Some(dashboard.translate(msg!("readings-top-items-empty")));
    } else if has_more_items {
        table.mark_truncated(dashboard);
    }
    Ok((dashboard.translate(msg!("readings-top-items")), table))
}

/// A CSV file with each of these items that had readers, in the same order.
pub async fn export_items(dashboard: Dashboard, items: Vec<Score>, span: Span) -> Result<Response> {
    let headers = build_table(&dashboard, msg!("column-item"), []);
    let rows = stream::iter(items).chunks(ITEMS_PER_QUERY).then(move |items| {
        let dashboard = dashboard.clone();
        async move { load_item_rows(&dashboard, &items, span).await }
    });
    headers.download_with(rows).await
}

async fn load_item_rows(
    dashboard: &Dashboard,
    scores: &[Score],
    span: Span,
) -> Result<Vec<Vec<Cell>>> {
    let items: Vec<_> = scores.iter().map(|score| score.item).collect();
    let stats = readings::load_item_readings(&dashboard.app.site, &items, span).await?;
    let index = dashboard.app.catalog.index();
    let with_readers = items.into_iter().zip(stats).filter(|(_, stats)| stats.peak_readers > 0);
    let rows = with_readers.filter_map(|(item, stats)| {
        let entry = index.get(item)?;
        let link = build_item_url("/editor/item", entry.kind(), entry.id());
        Some(build_row(Cell::Link(entry.title().into(), link), stats))
    });
    Ok(rows.collect())
}

fn build_row(name: Cell, stats: ReadingStats) -> Vec<Cell> {
    vec![
        name,
        Cell::Number(stats.peak_readers),
        stats.mean_seconds().map_or(Cell::Unknown, Cell::Number),
    ]
}

fn build_table(
    page: &Page,
    first_header: Message,
    rows: impl IntoIterator<Item = Vec<Cell>>,
) -> Table {
    let headers = [first_header, msg!("readings-peak"), msg!("readings-mean-seconds")];
    Table::truncated(page, TABLE_NAME, headers, rows, MAX_ROWS)
}

/// Peak readers and mean time read. Place it in a `<dl class="figures">`.
#[component]
pub fn ReadingStatsView(stats: ReadingStats) -> impl IntoView {
    let mean = stats
        .mean_seconds()
        .map_or("–".into(), |seconds| format!("{}:{:02}", seconds / 60, seconds % 60));
    view! {
        <Stat label=t!("readings-peak") value=stats.peak_readers />
        <TextStat label=t!("readings-mean") text=mean />
    }
}
