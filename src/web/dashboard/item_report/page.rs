//! One item's report, and its comparison with others.

use axum::response::Response;
use leptos::prelude::*;

use super::comparison::{Comparison, ComparisonChips};
use super::merge_panel::{MergeFormState, MergePanel};
use super::moderation::{DiscountPanel, VisibilityPanel};
use crate::base::calendar;
use crate::base::calendar::{Grain, Span};
use crate::base::clock::{DAY, HOUR};
use crate::base::domain::Kind;
use crate::base::error::Result;
use crate::base::item_no::ItemNo;
use crate::catalog::item;
use crate::catalog::item::Item;
use crate::history::moderation::discounts::Discount;
use crate::history::moderation::duplicate_items::DuplicatePair;
use crate::history::moderation::merges::MergedItem;
use crate::history::moderation::{discounts, duplicate_items, merges};
use crate::history::queries::readings::load_item_reading;
use crate::history::queries::referrals::Referrals;
use crate::history::queries::{Breakdown, Subject};
use crate::history::{queries, retention};
use crate::presence::stats::ReadingStats;
use crate::web::components::controls::Input;
use crate::web::dashboard::item_list::page::translate_item_state;
use crate::web::dashboard::request::current_editor::can_edit;
use crate::web::dashboard::request::guard::Dashboard;
use crate::web::dashboard::request::params::ItemParams;
use crate::web::dashboard::widgets::charts::{ChartData, ChartSection};
use crate::web::dashboard::widgets::layout::{DashboardLayout, Heading, WidePanel, build_item_url};
use crate::web::dashboard::widgets::period::PeriodPicker;
use crate::web::dashboard::widgets::readings::ReadingStatsView;
use crate::web::dashboard::widgets::stats::Stat;
use crate::web::dashboard::widgets::table::{Table, TableSection};
use crate::web::dashboard::widgets::{period, readings, referrals, shares};
use crate::web::http::fields::Fields;
use crate::web::render::page::{format_number, t, use_page};

pub const PATH: &str = "/editor/item";
/// The most days of hourly data that fit in a chart and in the discount form.
const MAX_HOURLY_DAYS: i64 = 31;

struct ItemReport {
    span: Span,
    total: i64,
    breakdown: Breakdown,
    reading: ReadingStats,
    discounts: Vec<Discount>,
    duplicates: Vec<DuplicatePair>,
    merged: Vec<MergedItem>,
    merge_form: MergeFormState,
    charts: Vec<ChartData>,
    sources: Table,
    outcomes: Table,
    /// The tables of referrals and time read, each with its title.
    titled_tables: Vec<(String, Table)>,
}

pub async fn show_item_report(dashboard: Dashboard) -> Result<Response> {
    render_report(dashboard, MergeFormState::default()).await
}

pub async fn render_report(dashboard: Dashboard, merge_form: MergeFormState) -> Result<Response> {
    let dashboard = &dashboard;
    let (app, site) = (&dashboard.app, &dashboard.app.site);
    let ItemParams { kind, id, .. } = dashboard.parse_params()?;
    let item = item::require_by_id(&site.postgres.admin, kind, &id).await?;
    let (span, comparison) =
        (period::parse_period(dashboard, 7)?, Comparison::load(dashboard, item.no).await?);
    let charted = [(item.no, item.title.clone())].into_iter().chain(comparison.compared.clone());
    let charts = load_charts(dashboard, charted.collect(), span).await?;
    let subject = Subject::Items(vec![item.no]);
    let (referrals, breakdown) =
        Referrals::load_with_breakdown(site, (&subject, span), referrals::get_row_limit(dashboard))
            .await?;
    let link_query = period::add_period_params(dashboard, span, &Fields::default());
    let mut titled_tables = referrals::build_tables(dashboard, referrals, &breakdown, &link_query);
    titled_tables.push(readings::load_timeline_table(dashboard, item.no, span).await?);
    let (sources, outcomes) = (
        shares::build_sources_table(dashboard, &breakdown),
        shares::build_outcomes_table(dashboard, &breakdown),
    );
    let tables: Vec<_> = charts.iter().map(|chart| chart.to_table(dashboard)).collect();
    let tables = tables.iter().chain(titled_tables.iter().map(|(_, table)| table));
    if let Some(download) =
        Table::download_requested(dashboard, tables.chain([&sources, &outcomes]))
    {
        return download;
    }

    let total = app.totals.get(&[item.no]).await?[0];
    let discounts = discounts::list_discounts(site, item.no).await?;
    let report = ItemReport {
        span,
        total,
        breakdown,
        reading: load_item_reading(site, item.no, span).await?,
        discounts,
        duplicates: duplicate_items::list_open_pairs(site, Some(item.no)).await?,
        merged: merges::list_merged_items(&site.postgres.admin, item.no).await?,
        merge_form,
        charts,
        sources,
        outcomes,
        titled_tables,
    };
    let is_public = app.catalog.find_public_item(kind, &item.id, dashboard.now).is_some();
    dashboard
        .respond(move || view! { <ItemReportPage kind item is_public comparison report /> })
        .await
}

/// One chart for each grain whose data is still retained.
async fn load_charts(
    dashboard: &Dashboard,
    items: Vec<(ItemNo, String)>,
    span: Span,
) -> Result<Vec<ChartData>> {
    let (site, calendar) = (&dashboard.app.site, &dashboard.calendar);
    let (numbers, names): (Vec<ItemNo>, Vec<String>) = items.into_iter().unzip();
    // The charts by minute and hour cover the end of `span`, up to the current minute.
    let end = span.end.min(calendar::get_minute_span(dashboard.now).end).max(span.start + 1);
    let first_hour = calendar
        .hour_at(end - MAX_HOURLY_DAYS * DAY)
        .end
        .max(retention::get_cutoff(site, Grain::Hour));
    let spans = [
        (Grain::Minute, Span::new(span.start.max(end - HOUR), end)),
        (Grain::Hour, Span::new(span.start.max(first_hour), end)),
        (Grain::Day, Span::new(calendar.day_at(span.start).start, span.end)),
    ];
    let mut charts = Vec::new();
    for (grain, span) in spans {
        if (retention::get_cutoff(site, grain)..span.end).contains(&span.start) {
            let series =
                queries::load_item_series(site, &site.postgres.admin, &numbers, grain, span)
                    .await?;
            let imported_views = match grain {
                Grain::Hour => {
                    queries::count_imported_views(site, &Subject::Items(numbers.clone()), span)
                        .await?
                }
                _ => 0,
            };
            let series = names.iter().cloned().zip(series).collect();
            charts.push(ChartData { grain, series, imported_views });
        }
    }
    Ok(charts)
}

#[component]
fn ItemReportPage(
    kind: Kind,
    item: Item,
    is_public: bool,
    comparison: Comparison,
    report: ItemReport,
) -> impl IntoView {
    let ItemReport {
        span,
        total,
        breakdown,
        reading,
        discounts,
        duplicates,
        merged,
        merge_form,
        charts,
        sources,
        outcomes,
        titled_tables,
    } = report;
    let titled_tables =
        titled_tables.into_iter().map(|(title, table)| view! { <TableSection title table /> });
    let hours = charts.iter().find(|chart| chart.grain == Grain::Hour);
    let hours = hours.map(|chart| chart.series[0].1.clone()).unwrap_or_default();
    let first_hour = hours.0.first().map(|&(start, _)| start).filter(|&start| start > span.start);
    let first_hour = first_hour.map(|start| {
        t!("item-hours-from", time = use_page().time_formatter().format_date_time(start))
    });
    let charts = charts.into_iter().map(|chart| {
        let note = first_hour.clone().filter(|_| chart.grain == Grain::Hour);
        view! {
            <WidePanel>
                <ChartSection chart />
                {note
                    .map(|note| {
                        view! {
                            <p id="first-hour" class="mt-2 text-sm text-muted">
                                {note}
                            </p>
                        }
                    })}
            </WidePanel>
        }
    });
    let charts = charts.collect_view();
    let starting_total =
        (item.views > 0).then(|| t!("item-starting-total", views = format_number(item.views)));
    let moderation = can_edit().then(|| {
        let (id, item) = (item.id.clone(), item.clone());
        let merged_labels = merged.iter().map(MergedItem::label).collect();
        view! {
            <DiscountPanel hours discounts />
            <MergePanel kind id duplicates merged form=merge_form />
            <VisibilityPanel item merged_labels />
        }
    });
    let (title, search) = (item.title.clone(), use_page().query.get_or_empty("find").to_owned());
    view! {
        <DashboardLayout title>
            <ItemHeading kind item is_public />
            <PeriodPicker span preserved_params=&["kind", "id", "with"]>
                <Input label=t!("compare-with") name="find" input_type="search" value=search />
            </PeriodPicker>
            <ComparisonChips comparison />
            <div class="panels">
                <dl class="figures lg:col-span-2">
                    <Stat label=t!("item-views") value=breakdown.views() />
                    <Stat label=t!("item-discounted") value=breakdown.discounted />
                    <Stat label=t!("item-all-time") value=total note=starting_total />
                    <ReadingStatsView stats=reading />
                </dl>
                {charts}
                <TableSection title=t!("sources") table=sources />
                <TableSection title=t!("visits") table=outcomes />
                {titled_tables.collect_view()}
                {moderation}
            </div>
        </DashboardLayout>
    }
}

#[component]
fn ItemHeading(kind: Kind, item: Item, is_public: bool) -> impl IntoView {
    let state = translate_item_state(&use_page(), &item);
    let labels: Vec<_> = [use_page().kind_label(kind)].into_iter().chain(item.group).collect();
    let page = is_public.then(|| {
        view! {
            <a class="button" href=use_page().kinds.get_or_default(kind).page_path(&item.id)>
                {t!("item-open-page")}
            </a>
        }
    });
    let (form, title) = (build_item_url("/editor/edit", kind, &item.id), item.title);
    let edit = can_edit().then(|| {
        view! {
            <a class="button button-strong" href=form>
                {t!("item-edit")}
            </a>
        }
    });
    view! {
        <p class="kicker mb-2">{labels.join(" · ")}<span class="badge ml-3">{state}</span></p>
        <Heading title>{page}{edit}</Heading>
    }
}
