//! The page that ranks items by their views from one referrer or campaign.

use axum::response::Response;
use leptos::prelude::*;
use strum::IntoEnumIterator;

use super::report;
use super::request::guard::Dashboard;
use super::widgets::layout::{DashboardLayout, Heading};
use super::widgets::period;
use super::widgets::period::PeriodPicker;
use super::widgets::ranking::RankingTableBuilder;
use super::widgets::table::{Table, TableSection};
use crate::base::calendar::Span;
use crate::base::error::{Error, Result};
use crate::base::language::msg;
use crate::base::referral::Dimension;
use crate::base::workers;
use crate::catalog::index::Filter;
use crate::history::queries::referrals;
use crate::web::components::controls::KindChips;
use crate::web::components::filter::ActiveFilters;
use crate::web::parameters::filter;
use crate::web::render::page::{t, translate_variant, use_page};

const PRESERVED_PARAMS: [&str; 7] =
    ["referrer", "utm_source", "utm_campaign", "kind", "group", "facet", "published_within"];

pub async fn show_referred_page(dashboard: Dashboard) -> Result<Response> {
    let mut dimensions = Dimension::iter()
        .filter_map(|dimension| Some((dimension, dashboard.query.get(dimension.into_str())?)));
    let (Some((dimension, value)), None) = (dimensions.next(), dimensions.next()) else {
        return Err(Error::Invalid(msg!("error-one-referral")));
    };
    let (span, filter) = (
        period::parse_period(&dashboard, 1)?,
        filter::parse_filter(&dashboard.app, &dashboard.uri).await?,
    );
    let selection =
        dashboard.app.catalog.index().resolve_filter(&filter, span.end.min(dashboard.now));
    let value = value.trim().to_lowercase();
    let ranking =
        referrals::load_referral_ranking(&dashboard.app.site, dimension, &value, span).await?;
    if Table::is_requested(&dashboard, "items") {
        return report::export_ranking(RankingTableBuilder::wide(&dashboard, selection), ranking)
            .await;
    }

    let selected = selection.clone();
    let scores = dashboard
        .app
        .catalog
        .select_top(&workers::DASHBOARD, ranking, (selected, usize::MAX), |_| true)
        .await?;
    let total = scores.iter().map(|score| score.views).sum();
    let items = report::build_most_viewed_table(&dashboard, selection, &scores, total);
    dashboard.respond(move || view! { <ReferredPage dimension value span filter items /> }).await
}

#[component]
fn ReferredPage(
    dimension: Dimension,
    value: String,
    span: Span,
    filter: Filter,
    items: Table,
) -> impl IntoView {
    let (page, kind) = (use_page(), filter.kind);
    let (title, kinds, period) = (
        format!("{value:.100}"),
        page.kinds.names().collect(),
        page.time_formatter().format_span(span),
    );
    view! {
        <DashboardLayout title=title.clone()>
            <p class="kicker mb-2">
                {format!("{} · {period}", translate_variant("dimension", dimension.into_str()))}
            </p>
            <Heading title>
                <KindChips kinds current=kind />
            </Heading>
            <ActiveFilters filter />
            <PeriodPicker span preserved_params=&PRESERVED_PARAMS />
            <div class="mt-8">
                <TableSection title=t!("report-most-viewed") table=items />
            </div>
        </DashboardLayout>
    }
}
