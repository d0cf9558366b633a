//! The Connect page: the HTML snippets for another site, and the outcomes of recent visits.

mod builder;
mod tables;

use std::collections::BTreeSet;

use axum::response::Response;
use leptos::prelude::*;

use self::builder::ListBuilder;
use super::request::guard::Dashboard;
use super::widgets::layout::{DashboardLayout, Heading, Section, Snippet};
use super::widgets::table::{Table, TableView};
use crate::base::error::Result;
use crate::base::language::msg;
use crate::base::workers;
use crate::web::render::page::{t, use_page};

/// An origin that is allowed to record visits.
struct ConnectedSite {
    origin: String,
    /// The URL of a page that probably includes the counting script.
    page_url: String,
}

pub async fn show_connect_page(dashboard: Dashboard) -> Result<Response> {
    let app = &dashboard.app;
    let optional_tables = [
        (msg!("connect-rejections"), tables::build_rejections_table(&dashboard)),
        (msg!("connect-unknown"), tables::build_unknown_ids_table(&dashboard)),
        (msg!("merge-duplicates-title"), tables::load_duplicates_table(&dashboard).await?),
        (msg!("connect-feeds"), tables::build_feeds_table(&dashboard)),
    ];
    let titled_tables = optional_tables.into_iter().filter(|(_, table)| !table.rows.is_empty());
    let titled_tables: Vec<_> =
        titled_tables.map(|(title, table)| (dashboard.translate(title), table)).collect();
    let (visits, sites) =
        (tables::build_visits_table(&dashboard), list_connected_sites(&dashboard).await?);
    let staff_token = app
        .site
        .poller
        .find_or_refresh(|| app.credentials.find_staff_token(&dashboard.editor))
        .await?
        .unwrap_or_default();
    dashboard
        .respond(move || view! { <ConnectPage sites staff_token visits titled_tables /> })
        .await
}

async fn list_connected_sites(dashboard: &Dashboard) -> Result<Vec<ConnectedSite>> {
    let origins: BTreeSet<_> = dashboard
        .app
        .settings
        .origins()
        .filter(|origin| !origin.is_empty())
        .map(String::from)
        .collect();
    let now = dashboard.now;
    dashboard
        .app
        .catalog
        .scan(&workers::DASHBOARD, move |snapshot| {
            let build_site = |origin: String| {
                let root = format!("{origin}/");
                let public_items =
                    snapshot.items().filter(|(_, entry)| entry.visibility().is_public(now));
                let page = public_items
                    .filter_map(|(_, entry)| entry.url()?.split('#').next())
                    .filter(|url| url.starts_with(&root))
                    .last();
                ConnectedSite { page_url: page.unwrap_or(&root).into(), origin }
            };
            origins.into_iter().map(build_site).collect()
        })
        .await
}

#[component]
fn ConnectPage(
    sites: Vec<ConnectedSite>,
    staff_token: String,
    visits: Table,
    titled_tables: Vec<(String, Table)>,
) -> impl IntoView {
    let origins: Vec<_> = sites.iter().map(|site| &*site.origin).collect();
    let origins_text = if origins.is_empty() {
        t!("connect-no-origins")
    } else {
        t!("connect-origins", origins = origins.join(", "))
    };
    let script_tag = format!(
        r#"<script defer src="{}/hotboard.js" data-kind="article"></script>"#,
        use_page().origin
    );
    let titled_tables = titled_tables.into_iter().map(|(title, table)| {
        view! {
            <Section title=title.clone()>
                <TableView title table />
            </Section>
        }
    });
    let titled_tables = titled_tables.collect_view();
    view! {
        <DashboardLayout title=t!("connect-title")>
            <Heading title=t!("connect-title") />
            <div class="panels">
                <Section title=t!("connect-count")>
                    <p class="text-sm text-muted wrap-anywhere">{origins_text}</p>
                    <Snippet text=script_tag />
                    <h3 class="mt-4 text-sm font-semibold">{t!("connect-show-count")}</h3>
                    <Snippet text="<span data-hotboard-views></span>".into() />
                    <StaffLinks sites staff_token />
                </Section>
                <Section title=t!("connect-live-list")>
                    <ListBuilder />
                </Section>
                <Section title=t!("connect-latest") link=("/editor/connect", t!("connect-refresh"))>
                    <TableView title=t!("connect-latest") table=visits />
                </Section>
                {titled_tables}
            </div>
        </DashboardLayout>
    }
}

#[component]
fn StaffLinks(sites: Vec<ConnectedSite>, staff_token: String) -> impl IntoView {
    let fragment = format!("#hotboard-staff={staff_token}");
    let links = sites.into_iter().filter(|site| site.origin != "*").map(
        |ConnectedSite { origin, page_url: page }| {
            view! {
                <li>
                    <a class="link wrap-anywhere" href=page + &fragment>
                        {t!("connect-staff-link", site = origin)}
                    </a>
                </li>
            }
        },
    );
    let links = links.collect_view();
    view! {
        <h3 class="mt-4 text-sm font-semibold">{t!("connect-staff")}</h3>
        <ul class="my-2 grid gap-2 text-sm">{links}</ul>
        <p class="text-sm text-muted">{t!("connect-staff-advice")}</p>
        <Snippet text=fragment />
    }
}
