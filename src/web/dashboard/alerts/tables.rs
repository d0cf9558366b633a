//! The latest alerts as tables, and all of them as CSV.

use std::pin::pin;
use std::sync::Arc;

use axum::response::Response;
use futures::{Stream, TryStreamExt, stream};

use crate::alerts::message::AlertMessage;
use crate::alerts::outbox::{Alert, DASHBOARD_SUBSCRIBER};
use crate::alerts::webhooks::Webhook;
use crate::alerts::{outbox, webhooks};
use crate::base::error::Result;
use crate::base::language::msg;
use crate::storage::site::Site;
use crate::web::dashboard::request::guard::Dashboard;
use crate::web::dashboard::widgets::layout::build_item_url;
use crate::web::dashboard::widgets::table::{Cell, Table};
use crate::web::http::App;
use crate::web::render::page::Page;

pub const EVENTS_TABLE: &str = "events";
pub const DELIVERIES_TABLE: &str = "deliveries";
const ALERTS_PER_QUERY: usize = 200;

type Rows = Vec<Vec<Cell>>;

/// The latest `row_limit` events of the whole site, whether or not a webhook subscribes to them.
pub async fn load_events_table(app: &App, page: &Page, row_limit: usize) -> Result<Table> {
    let rows = collect_rows(stream_event_rows(app.clone(), page.clone()), row_limit + 1).await?;
    Ok(build_events_table(page, rows, row_limit))
}

pub async fn export_events(dashboard: Dashboard) -> Result<Response> {
    let headers = build_events_table(&dashboard, Rows::new(), 0);
    headers.download_with(stream_event_rows(dashboard.app, dashboard.page)).await
}

pub async fn load_deliveries_table(
    dashboard: &Dashboard,
    webhooks: &[Webhook],
    row_limit: usize,
) -> Result<Table> {
    let rows =
        collect_rows(stream_delivery_rows(dashboard.clone(), webhooks.into()), row_limit + 1)
            .await?;
    Ok(build_deliveries_table(dashboard, rows, row_limit))
}

pub async fn export_deliveries(dashboard: Dashboard) -> Result<Response> {
    let webhooks = webhooks::list_webhooks(&dashboard.app.site.postgres.admin).await?;
    let headers = build_deliveries_table(&dashboard, Rows::new(), 0);
    headers.download_with(stream_delivery_rows(dashboard, webhooks)).await
}

fn build_events_table(page: &Page, rows: Rows, row_limit: usize) -> Table {
    let headers = [msg!("column-time"), msg!("column-item"), msg!("alerts-event")];
    Table::truncated(page, EVENTS_TABLE, headers, rows, row_limit)
}

fn build_deliveries_table(page: &Page, rows: Rows, row_limit: usize) -> Table {
    let headers = [
        msg!("column-time"),
        msg!("column-state"),
        msg!("alerts-reply"),
        msg!("alerts-event"),
        msg!("alerts-webhook"),
        msg!("alerts-attempts"),
    ];
    Table::truncated(page, DELIVERIES_TABLE, headers, rows, row_limit)
}

fn stream_event_rows(app: App, page: Page) -> impl Stream<Item = Result<Rows>> {
    stream_alerts(app.site.clone(), vec![DASHBOARD_SUBSCRIBER]).map_ok(move |alerts| {
        alerts.iter().filter_map(|alert| build_event_row(&app, &page, alert)).collect()
    })
}

fn stream_delivery_rows(
    dashboard: Dashboard,
    webhooks: Vec<Webhook>,
) -> impl Stream<Item = Result<Rows>> {
    let numbers = webhooks.iter().map(|webhook| webhook.no).collect();
    stream_alerts(dashboard.app.site.clone(), numbers).map_ok(move |alerts| {
        alerts.iter().filter_map(|alert| build_delivery_row(&dashboard, &webhooks, alert)).collect()
    })
}

/// Every alert of these webhooks in batches, newest first.
fn stream_alerts(site: Arc<Site>, webhooks: Vec<i32>) -> impl Stream<Item = Result<Vec<Alert>>> {
    stream::try_unfold((site, webhooks, i64::MAX), async |(site, webhooks, before)| {
        let alerts = outbox::list_before(&site, &webhooks, before, ALERTS_PER_QUERY).await?;
        let oldest = alerts.last().map(|alert| alert.no);
        Ok(oldest.map(|oldest| (alerts, (site, webhooks, oldest))))
    })
}

/// Reads `batches` until it has at least `row_count` rows, or they end.
async fn collect_rows(batches: impl Stream<Item = Result<Rows>>, row_count: usize) -> Result<Rows> {
    let (mut batches, mut rows) = (pin!(batches), Rows::new());
    while rows.len() < row_count
        && let Some(batch) = batches.try_next().await?
    {
        rows.extend(batch);
    }
    Ok(rows)
}

/// `None` if the alert's item may not be announced, for example because it is hidden or deleted.
fn build_event_row(app: &App, page: &Page, alert: &Alert) -> Option<Vec<Cell>> {
    let announcement = AlertMessage::new(alert, &app.catalog, "", page.now)?;
    let item = announcement.items.first()?;
    let report_url = build_item_url("/editor/item", item.kind, &item.id);
    let description = format!(
        "{}: {}",
        announcement.format_heading(page.language, &page.calendar),
        announcement.format_detail(item, page.language)
    );
    Some(vec![
        build_time_cell(page, alert),
        Cell::Link(item.title.clone(), report_url),
        description.into(),
    ])
}

fn build_delivery_row(
    dashboard: &Dashboard,
    webhooks: &[Webhook],
    alert: &Alert,
) -> Option<Vec<Cell>> {
    let webhook = webhooks.iter().find(|webhook| webhook.no == alert.webhook)?;
    let announcement = AlertMessage::new(alert, &dashboard.app.catalog, "", dashboard.now);
    let event = dashboard.language.translate_variant("event", alert.event.into_str());
    let event = match announcement.as_ref().map(|announcement| &announcement.items[..]) {
        Some([item]) => format!("{event}: {:.60}", item.title),
        _ => event,
    };
    let reply = match alert.status {
        Some(0) => dashboard.translate(msg!("alerts-no-answer")),
        status => status.map(|status| format!("HTTP {status}")).unwrap_or_default(),
    };
    let state = dashboard.language.translate_variant("delivery", alert.state.into_str());
    let attempts = Cell::Number(alert.attempts.into());
    Some(vec![
        build_time_cell(dashboard, alert),
        state.into(),
        reply.into(),
        event.into(),
        webhook.name().into(),
        attempts,
    ])
}

/// Today's alerts omit their date, except in a CSV file.
fn build_time_cell(page: &Page, alert: &Alert) -> Cell {
    match page.calendar.day_at(page.now).contains(alert.raised_at)
        && page.query.get("csv").is_none()
    {
        true => page.time_formatter().format_time(alert.raised_at).into(),
        false => page.time_formatter().format_date_time(alert.raised_at).into(),
    }
}
