//! The overview. Its panels are rendered for the page, and again for its stream.

mod load;
mod view;

use std::collections::BTreeMap;
use std::future::ready;
use std::time::Duration;

use axum::http::Uri;
use axum::response::Response;
use futures::StreamExt;
use futures::stream::BoxStream;
use leptos::prelude::*;
use serde::Serialize;

use self::load::{CurrentReaders, Overview};
use self::view::{OverviewPage, ReadersPanel};
use super::alerts::tables;
use super::alerts::tables::EVENTS_TABLE;
use super::request::guard::Dashboard;
use super::widgets::table::Table;
use crate::base::error::Result;
use crate::base::health::Health;
use crate::base::timeout::with_timeout;
use crate::web::http::App;
use crate::web::http::events::{SseResponder, encode_json};
use crate::web::http::streams::{EventData, Topic, TopicClass};
use crate::web::render::page::Page;

const LOAD_TIMEOUT: Duration = Duration::from_secs(10);
const READERS_INTERVAL: Duration = Duration::from_millis(400);
const OVERVIEW_INTERVAL: Duration = Duration::from_secs(2);

static HEALTH: Health = Health::new();

pub async fn show_overview_page(dashboard: Dashboard) -> Result<Response> {
    if Table::is_requested(&dashboard, EVENTS_TABLE) {
        return tables::export_events(dashboard).await;
    }
    let (current_readers, overview) = (
        CurrentReaders::load(&dashboard.app, &dashboard).await?,
        Overview::load(&dashboard.app, &dashboard).await?,
    );
    let Overview { review, top, rising, sources, outcomes, minutes, referrals, .. } = &overview;
    let (minutes, referrals) =
        (minutes.to_table(&dashboard), referrals.iter().map(|(_, table)| table));
    if let Some(download) = Table::download_requested(
        &dashboard,
        referrals.chain([&current_readers.items, review, top, rising, sources, outcomes, &minutes]),
    ) {
        return download;
    }
    dashboard.respond(move || view! { <OverviewPage current_readers overview /> }).await
}

pub async fn stream_overview(
    Dashboard { app, page, session, .. }: Dashboard,
    sse: SseResponder,
) -> Result<Response> {
    let page = Page { uri: Uri::from_static("/editor"), query: Default::default(), ..page };
    let readers =
        subscribe_to_updates(&app, &page, ("readers", READERS_INTERVAL), Update::render_readers)
            .await?;
    let overview =
        subscribe_to_updates(&app, &page, ("overview", OVERVIEW_INTERVAL), Update::render_overview)
            .await?;
    app.site.poller.refresh().await?;
    let is_signed_in = move |_: &_| ready(app.credentials.find_editor_name(&session).is_some());
    sse.respond(futures::stream::select(overview, readers).take_while(is_signed_in))
}

async fn subscribe_to_updates<F: Future<Output = Update> + Send + 'static>(
    app: &App,
    page: &Page,
    (name, min_interval): (&str, Duration),
    update: fn(App, Page) -> F,
) -> Result<BoxStream<'static, EventData>> {
    let topic = Topic {
        class: TopicClass::Main,
        name: format!("dashboard {name} {}", page.language),
        min_interval,
    };
    let (source, page) = (app.clone(), page.clone());
    let events = app.streams.subscribe(topic, move || {
        let update = update(source.clone(), Page { now: source.site.clock.now(), ..page.clone() });
        async move { Ok(encode_json(&update.await)) }
    });
    events.await
}

/// One event of the stream: the new inner HTML of elements, keyed by element id.
#[derive(Serialize)]
struct Update {
    panels: BTreeMap<&'static str, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stale: Option<bool>,
}

impl Update {
    async fn render_readers(app: App, page: Page) -> Self {
        let current_readers = CurrentReaders::load(&app, &page).await.ok();
        let panel = current_readers.map(|current_readers| {
            ("readers", page.with_context(|| view! { <ReadersPanel current_readers /> }.to_html()))
        });
        Self { panels: panel.into_iter().collect(), stale: None }
    }

    /// If loading fails, the update has no panels: the page keeps its current data and is marked
    /// stale.
    async fn render_overview(app: App, page: Page) -> Self {
        let Some(overview) = HEALTH.record(
            "updating the overview",
            with_timeout("loading the overview", LOAD_TIMEOUT, Overview::load(&app, &page)).await,
        ) else {
            return Self { panels: BTreeMap::new(), stale: Some(true) };
        };
        let stale = Some(overview.is_stale);
        let mut panels: BTreeMap<_, _> = page.with_context(|| {
            view::render_panels(overview)
                .into_iter()
                .flatten()
                .map(|(id, panel)| (id, panel.to_html()))
                .collect()
        });
        panels.insert("date", page.time_formatter().format_day(page.now));
        Self { panels, stale }
    }
}
