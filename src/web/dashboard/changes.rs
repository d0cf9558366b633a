//! The Log page: the audit log, with search and CSV export.

use axum::response::Response;
use futures::stream;
use leptos::prelude::*;
use serde::Deserialize;

use super::request::guard::Dashboard;
use super::widgets::layout::{DashboardLayout, Heading, build_item_url};
use super::widgets::table::{Cell, Table, TableSection};
use crate::base::error::Result;
use crate::base::language::msg;
use crate::storage::site::audit_log;
use crate::storage::site::audit_log::AuditEntry;
use crate::web::components::controls::{Input, ShowButton};
use crate::web::render::page::{t, use_page};

const PAGE_SIZE: usize = 100;

#[derive(Deserialize)]
struct Params {
    /// Pagination cursor: the number of the oldest change on the previous page.
    before: Option<i64>,
}

pub async fn show_changes_page(dashboard: Dashboard) -> Result<Response> {
    if Table::is_requested(&dashboard, "changes") {
        return export_changes(dashboard).await;
    }
    let Params { before } = dashboard.parse_params()?;
    let changes = audit_log::list_changes(
        &dashboard.app.site,
        dashboard.query.get_or_empty("q"),
        before,
        PAGE_SIZE as i64,
    )
    .await?;
    let next_cursor = changes.get(PAGE_SIZE - 1).map(|change| change.no);
    let table = build_table(&dashboard, changes);
    dashboard.respond(move || view! { <ChangesPage table next_cursor /> }).await
}

async fn export_changes(dashboard: Dashboard) -> Result<Response> {
    let headers = build_table(&dashboard, Vec::new());
    let pages = stream::try_unfold((dashboard, None), async |(dashboard, before)| {
        let changes = audit_log::list_changes(
            &dashboard.app.site,
            dashboard.query.get_or_empty("q"),
            before,
            10 * PAGE_SIZE as i64,
        )
        .await?;
        let next_cursor = changes.last().map(|change| change.no);
        Ok(next_cursor.map(|_| (build_table(&dashboard, changes).rows, (dashboard, next_cursor))))
    });
    headers.download_with(pages).await
}

fn build_table(dashboard: &Dashboard, changes: Vec<AuditEntry>) -> Table {
    let headers = [
        msg!("changes-when"),
        msg!("changes-who"),
        msg!("changes-did"),
        msg!("changes-what"),
        msg!("changes-detail"),
    ];
    let row = |AuditEntry { at, who, action, subject, detail, .. }| {
        let (time, action) = (
            dashboard.time_formatter().format_date_time(at),
            dashboard.language.translate_variant("action", &action),
        );
        let subject = match find_report_url(dashboard, &subject) {
            Some(link) => Cell::Link(subject, link),
            None => Cell::LongText(subject),
        };
        vec![time.into(), who.into(), action.into(), subject, Cell::LongText(detail)]
    };
    Table::new(dashboard, "changes", headers, changes.into_iter().map(row))
}

/// The audit log names an item as `Title (kind id)`. Both the title and the id may contain
/// parentheses, so every ` (` is tried, from the right.
fn find_report_url(dashboard: &Dashboard, subject: &str) -> Option<String> {
    let (subject, index) = (subject.strip_suffix(')')?, dashboard.app.catalog.index());
    subject.rmatch_indices(" (").find_map(|(start, separator)| {
        let (kind, id) = subject[start + separator.len()..].split_once(' ')?;
        let (_, entry) = index.find(kind.parse().ok()?, id)?;
        Some(build_item_url("/editor/item", entry.kind(), entry.id()))
    })
}

/// `next_cursor` is the number of the last change shown, if older ones may exist.
#[component]
fn ChangesPage(table: Table, next_cursor: Option<i64>) -> impl IntoView {
    let search = use_page().query.get_or_empty("q").to_owned();
    let older_link = next_cursor.map(|no| {
        view! {
            <a class="button mt-6" href=use_page().url_with_param("before", no)>
                {t!("changes-older")}
            </a>
        }
    });
    view! {
        <DashboardLayout title=t!("changes-title")>
            <Heading title=t!("changes-title") />
            <form class="filters" role="search">
                <Input label=t!("changes-search") name="q" input_type="search" value=search />
                <ShowButton />
            </form>
            <div class="mt-8">
                <TableSection title=t!("changes-table") table />
            </div>
            {older_link}
        </DashboardLayout>
    }
}
