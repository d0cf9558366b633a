//! The report on any period, by kind, group and facet.

pub mod facet_tables;

use axum::response::Response;
use futures::stream;
use leptos::prelude::*;

use super::request::guard::Dashboard;
use super::widgets::charts::{ChartData, ChartSection};
use super::widgets::layout::{DashboardLayout, Heading, WidePanel};
use super::widgets::period::PeriodPicker;
use super::widgets::ranking::RankingTableBuilder;
use super::widgets::readings::ReadingStatsView;
use super::widgets::stats::Stat;
use super::widgets::table::{Cell, Table, TableSection};
use super::widgets::{period, readings, referrals, shares};
use crate::base::calendar::{Grain, Span};
use crate::base::clock::{DAY, HOUR};
use crate::base::error::Result;
use crate::base::item_no::ItemNo;
use crate::base::language::msg;
use crate::base::workers;
use crate::catalog::Score;
use crate::catalog::index::{FacetViews, Filter, Selection};
use crate::catalog::lists::Groups;
use crate::history::queries::item_sums::ItemSums;
use crate::history::queries::readings::load_item_reading;
use crate::history::queries::referrals::Referrals;
use crate::history::queries::{Breakdown, Series, Subject};
use crate::history::{queries, retention};
use crate::presence::stats::ReadingStats;
use crate::ranking::reader::historical::RankedScores;
use crate::storage::site::Site;
use crate::web::components::controls::{GroupSelect, KindChips};
use crate::web::components::filter::ActiveFilters;
use crate::web::parameters::filter;
use crate::web::render::page::{t, use_page};

const MAX_ROWS: usize = 50;
const ROWS_PER_CHUNK: usize = 1000;

struct Report {
    span: Span,
    filter: Filter,
    breakdown: Breakdown,
    charts: Vec<ChartData>,
    sources: Table,
    outcomes: Table,
    items: Table,
    reading: Option<ReadingStats>,
    has_referrals: bool,
    /// The tables of referrals, facets and time read, each with its title.
    titled_tables: Vec<(String, Table)>,
}

pub async fn show_report_page(dashboard: Dashboard) -> Result<Response> {
    let span = period::parse_period(&dashboard, 1)?;
    let filter = filter::parse_filter(&dashboard.app, &dashboard.uri).await?;
    dashboard.app.site.poller.refresh().await?;
    let selection =
        dashboard.app.catalog.index().resolve_filter(&filter, span.end.min(dashboard.now));
    let subject = Subject::from_filter(&dashboard.app.catalog, &filter, selection.clone()).await?;
    let grain = choose_grain(&dashboard.app.site, span);
    let (queries::Report { series, breakdown, sums, .. }, referrals) =
        read_report_data(&dashboard, &subject, grain, span).await?;
    if Table::is_requested(&dashboard, readings::TABLE_NAME) {
        let items = rank_all_items(&dashboard, selection, sums).await?;
        return readings::export_items(dashboard, items, span).await;
    }
    let RankedItems { top_scores, has_more, by_facet } =
        rank_items(&dashboard, &filter, selection.clone(), sums).await?;
    if Table::is_requested(&dashboard, "items") {
        return export_ranking(RankingTableBuilder::wide(&dashboard, selection), top_scores.into())
            .await;
    }
    let link_query = period::add_period_params(&dashboard, span, &filter::encode_filter(&filter));
    let has_referrals = referrals.is_some();
    let mut titled_tables = referrals
        .map(|referrals| referrals::build_tables(&dashboard, referrals, &breakdown, &link_query))
        .unwrap_or_default();
    titled_tables.extend(by_facet);
    let kind = filter.kind;
    titled_tables
        .push(readings::load_top_items_table(&dashboard, &top_scores, has_more, span).await?);
    // The peaks of some items do not add up to a peak of them all.
    let reading = match filter == Filter::default() {
        true => Some(load_item_reading(&dashboard.app.site, ItemNo::NONE, span).await?),
        false => None,
    };
    let report = Report {
        span,
        filter,
        titled_tables,
        has_referrals,
        reading,
        charts: load_charts(&dashboard, &subject, (grain, span), series).await?,
        sources: shares::build_sources_table(&dashboard, &breakdown),
        outcomes: shares::build_outcomes_table(&dashboard, &breakdown),
        items: build_most_viewed_table(&dashboard, selection, &top_scores, breakdown.views()),
        breakdown,
    };
    let charts: Vec<_> = report.charts.iter().map(|chart| chart.to_table(&dashboard)).collect();
    let titled_tables = report.titled_tables.iter().map(|(_, table)| table).chain(&charts);
    if let Some(download) = Table::download_requested(
        &dashboard,
        titled_tables.chain([&report.sources, &report.outcomes]),
    ) {
        return download;
    }
    let groups = dashboard.app.lists.get_groups(kind).await?;
    dashboard.respond(move || view! { <ReportPage report groups /> }).await
}

/// The finest grain that is still retained and whose buckets fit in a chart.
fn choose_grain(site: &Site, span: Span) -> Grain {
    let fits = |&(grain, max_length): &(Grain, i64)| {
        span.end - span.start <= max_length && span.start >= retention::get_cutoff(site, grain)
    };
    let finer = [(Grain::Minute, 2 * HOUR), (Grain::Hour, 3 * DAY + HOUR)];
    finer.into_iter().find(fits).map_or(Grain::Day, |(grain, _)| grain)
}

/// The chart of `series`. If that lacks imported views of a span of whole days, a chart by day
/// precedes it.
async fn load_charts(
    dashboard: &Dashboard,
    subject: &Subject,
    (grain, span): (Grain, Span),
    series: Series,
) -> Result<Vec<ChartData>> {
    let (site, mut chart) = (&dashboard.app.site, ChartData::single(dashboard, grain, series));
    if grain != Grain::Day {
        chart.imported_views = queries::count_imported_views(site, subject, span).await?;
    }
    if chart.imported_views == 0 || dashboard.calendar.shrink_to_buckets(Grain::Day, span) != span {
        return Ok(vec![chart]);
    }
    let days = queries::load_series(site, subject, Grain::Day, span).await?;
    Ok(vec![ChartData::single(dashboard, Grain::Day, days), chart])
}

/// The rows add up to `total`.
pub fn build_most_viewed_table(
    dashboard: &Dashboard,
    selection: Selection,
    top_scores: &[Score],
    total: i64,
) -> Table {
    let mut ranked = RankingTableBuilder::wide(dashboard, selection);
    let mut rows = ranked.build_rows(top_scores, MAX_ROWS);
    let remaining_views = total - ranked.total_views;
    if rows.len() == MAX_ROWS && remaining_views > 0 {
        let mut row = vec!["".into(), dashboard.translate(msg!("report-other-items")).into()];
        row.extend([""; 3].map(|blank| Cell::Secondary(blank.into())));
        row.push(Cell::Number(remaining_views));
        rows.push(row);
    }
    ranked.build_table("items", rows)
}

struct RankedItems {
    /// The most viewed items, or for their CSV all of them.
    top_scores: Vec<Score>,
    has_more: bool,
    by_facet: Vec<(String, Table)>,
}

async fn rank_items(
    dashboard: &Dashboard,
    filter: &Filter,
    selection: Selection,
    sums: ItemSums,
) -> Result<RankedItems> {
    let (page, filter) = (dashboard.page.clone(), filter.clone());
    let ranked = dashboard.app.catalog.scan(&workers::DASHBOARD, move |snapshot| {
        let is_selected =
            |score: &Score| snapshot.get(score.item).is_some_and(|entry| selection.matches(entry));
        let mut scores: Vec<_> = sums.scores().filter(is_selected).collect();
        let total = scores.iter().map(|score| score.views).sum();
        let facet_views = FacetViews::from_scores(snapshot, &scores, |_| true);
        let by_facet = facet_tables::build_tables(&page, &filter, &facet_views, total);
        let has_more = scores.len() > MAX_ROWS && !Table::is_requested(&page, "items");
        if has_more {
            scores.select_nth_unstable_by(MAX_ROWS, |a, b| b.cmp(a));
            scores.truncate(MAX_ROWS);
        }
        scores.sort_unstable_by(|a, b| b.cmp(a));
        RankedItems { top_scores: scores, has_more, by_facet }
    });
    ranked.await
}

/// Includes the selected items without views: a repeat visitor is a reader, but adds no view.
async fn rank_all_items(
    dashboard: &Dashboard,
    selection: Selection,
    sums: ItemSums,
) -> Result<Vec<Score>> {
    let ranked = dashboard.app.catalog.scan(&workers::DASHBOARD, move |snapshot| {
        let selected = snapshot.items().filter(|(_, entry)| selection.matches(entry));
        let mut scores: Vec<_> =
            selected.map(|(item, _)| Score { item, views: sums.get_views(item) }).collect();
        scores.sort_unstable_by(|a, b| b.cmp(a));
        scores
    });
    ranked.await
}

pub async fn export_ranking(
    mut ranked: RankingTableBuilder,
    ranking: RankedScores,
) -> Result<Response> {
    let headers = ranked.build_table("items", Vec::new());
    let rows = (0..ranking.len()).step_by(ROWS_PER_CHUNK).map(move |start| {
        Ok(ranked
            .build_rows(&ranking[start..ranking.len().min(start + ROWS_PER_CHUNK)], usize::MAX))
    });
    headers.download_with(stream::iter(rows)).await
}

#[component]
fn ReportPage(report: Report, groups: Groups) -> impl IntoView {
    let Report {
        span,
        filter,
        breakdown,
        charts,
        sources,
        outcomes,
        items,
        reading,
        has_referrals,
        titled_tables,
    } = report;
    let referrals_link = (!has_referrals).then(|| {
        view! {
            <WidePanel>
                <a class="button" href=use_page().url_with_param("referrals", 1)>
                    {t!("referrals-show")}
                </a>
            </WidePanel>
        }
    });
    let kind = filter.kind;
    let titled_tables =
        titled_tables.into_iter().map(|(title, table)| view! { <TableSection title table /> });
    let charts = charts.into_iter().map(|chart| {
        view! {
            <WidePanel>
                <ChartSection chart />
            </WidePanel>
        }
    });
    let visits: i64 = breakdown.outcomes.iter().sum();
    view! {
        <DashboardLayout title=t!("report-title")>
            <Heading title=use_page().time_formatter().format_span(span)>
                <KindChips kinds=use_page().kinds.names().collect() current=kind />
            </Heading>
            <ActiveFilters filter />
            <PeriodPicker span preserved_params=&["kind", "facet", "published_within"]>
                <GroupSelect groups />
            </PeriodPicker>
            <div class="panels">
                <dl class="figures lg:col-span-2">
                    <Stat label=t!("views") value=breakdown.views() />
                    <Stat label=t!("visits") value=visits />
                    <Stat label=t!("report-not-counted") value={visits - breakdown.counted()} />
                    <Stat label=t!("discounted") value=breakdown.discounted />
                    {reading.map(|stats| view! { <ReadingStatsView stats /> })}
                </dl>
                {charts.collect_view()}
                <TableSection title=t!("sources") table=sources />
                <TableSection title=t!("visits") table=outcomes />
                {referrals_link}
                {titled_tables.collect_view()}
                <WidePanel>
                    <TableSection title=t!("report-most-viewed") table=items />
                </WidePanel>
            </div>
        </DashboardLayout>
    }
}

/// Reads the report and its referrals from one database snapshot, so that their totals agree.
async fn read_report_data(
    dashboard: &Dashboard,
    subject: &Subject,
    grain: Grain,
    span: Span,
) -> Result<(queries::Report, Option<Referrals>)> {
    let (site, catalog) = (&*dashboard.app.site, &*dashboard.app.catalog);
    let mut snapshot = queries::begin_snapshot(site).await?;
    let report = queries::load_report((site, catalog), &mut snapshot, subject, grain, span).await?;
    if !referrals::should_load(dashboard, subject, span) {
        return Ok((report, None));
    }
    let (scope, row_limit) = ((&report.visited, span), referrals::get_row_limit(dashboard));
    let referrals = Referrals::load(site, &mut snapshot, scope, row_limit).await?;
    Ok((report, Some(referrals)))
}
