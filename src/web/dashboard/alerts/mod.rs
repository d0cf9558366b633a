//! Webhooks, and the latest events and deliveries.

mod form;
pub mod tables;
mod view;

use axum::response::{IntoResponse, Redirect, Response};
use leptos::prelude::*;

use self::form::{FormAction, PATH};
use self::tables::{DELIVERIES_TABLE, EVENTS_TABLE};
use self::view::AlertsPage;
use super::request::guard::Dashboard;
use super::request::posted_form::PostedForm;
use super::request::rejection::render_rejected_form;
use crate::alerts::webhooks::Subscription;
use crate::alerts::{delivery, webhooks};
use crate::base::error::Result;
use crate::base::language::Message;
use crate::catalog::index::{Facet, Filter};
use crate::web::http::fields::Fields;

const MAX_ROWS: usize = 30;

pub async fn show_alerts_page(dashboard: Dashboard) -> Result<Response> {
    match dashboard.query.get("csv") {
        Some(EVENTS_TABLE) => tables::export_events(dashboard).await,
        Some(DELIVERIES_TABLE) => tables::export_deliveries(dashboard).await,
        _ => render_page(&dashboard, None, Fields::default()).await,
    }
}

pub async fn submit_webhook_form(
    PostedForm { dashboard, form, .. }: PostedForm,
) -> Result<Response> {
    match perform_action(&dashboard, &form).await {
        Ok(fragment) => Ok(Redirect::to(&format!("{PATH}#{fragment}")).into_response()),
        Err(error) => {
            render_rejected_form(error, |message| render_page(&dashboard, Some(message), form))
                .await
        }
    }
}

/// Returns the id of the element that shows the result, for the redirect's URL fragment.
async fn perform_action(dashboard: &Dashboard, form: &Fields) -> Result<&'static str> {
    let (site, actor) = (&dashboard.app.site, &dashboard.editor);
    let webhook = || webhooks::find_webhook(site, form.get_or_empty("webhook"));
    match form.parse_required("request")? {
        FormAction::Add => {
            let filter =
                Filter::from_kind(form.parse_optional("kind")?).with_group(form.get("group"))?;
            let subscription = Subscription {
                events: form.get_all("event").filter_map(|event| event.parse().ok()).collect(),
                filter: form
                    .get("facet")
                    .map_or(Ok(filter.clone()), |text| filter.with_facet(Facet::parse(text)?))?,
                hour: form.parse_required("hour")?,
            };
            webhooks::add_webhook(site, actor, form.get_or_empty("url"), subscription)
                .await
                .map(|_| "webhooks")
        }
        FormAction::Test => {
            delivery::send_test_alert(site, &dashboard.app.catalog, &webhook().await?)
                .await
                .map(|_| "deliveries")
        }
        FormAction::Resume => {
            webhooks::resume_webhook(site, actor, &webhook().await?).await.map(|()| "webhooks")
        }
        FormAction::Remove => {
            webhooks::remove_webhook(site, actor, &webhook().await?).await.map(|()| "webhooks")
        }
    }
}

/// `form` has the submitted values of a rejected form, and is empty otherwise.
async fn render_page(
    dashboard: &Dashboard,
    error_message: Option<Message>,
    form: Fields,
) -> Result<Response> {
    let webhooks = webhooks::list_webhooks(&dashboard.app.site.postgres.admin).await?;
    let events = tables::load_events_table(&dashboard.app, dashboard, MAX_ROWS).await?;
    let deliveries = tables::load_deliveries_table(dashboard, &webhooks, MAX_ROWS).await?;
    let mut unmatched = Vec::new();
    for webhook in &webhooks {
        if webhook.subscription.excludes_all_items(&dashboard.app.catalog, dashboard.now).await? {
            unmatched.push(webhook.no);
        }
    }
    dashboard
        .respond(move || view! { <AlertsPage webhooks unmatched events deliveries error_message form /> })
        .await
}
