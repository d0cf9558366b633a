//! The Settings page: the site's name, appearance, public access level and time zone.

mod view;

use axum::response::{IntoResponse, Redirect, Response};
use leptos::prelude::*;

pub(super) use self::view::ZoneSelect;
use self::view::{PATH, SettingsPage};
use super::request::guard::Dashboard;
use super::request::posted_form::{PostedForm, Upload};
use super::request::rejection::render_rejected_form;
use crate::base::error::{Error, Result};
use crate::base::language::Message;
use crate::catalog::images;
use crate::storage::site::settings::{DEFAULT_ACCENT, SiteSettings};
use crate::storage::site::{settings, time_zones};
use crate::web::http::fields::Fields;

pub async fn show_settings_page(dashboard: Dashboard) -> Result<Response> {
    render_page(&dashboard, None, None).await
}

pub async fn submit_settings_form(
    PostedForm { dashboard, form, mut uploads }: PostedForm,
) -> Result<Response> {
    let saved = save_settings(&dashboard, &form, uploads.pop()).await;
    respond_to_result(&dashboard, saved, Some(form)).await
}

pub async fn submit_time_zone_form(
    PostedForm { dashboard, form, .. }: PostedForm,
) -> Result<Response> {
    let changed = time_zones::change_time_zone(
        &dashboard.app.site,
        &dashboard.editor,
        form.get_or_empty("zone"),
    )
    .await;
    respond_to_result(&dashboard, changed, None).await
}

async fn save_settings(dashboard: &Dashboard, form: &Fields, upload: Option<Upload>) -> Result<()> {
    let (site, flags) = (&dashboard.app.site, &dashboard.app.settings);
    let name = flags
        .site_name
        .clone()
        .map_or_else(|| settings::validate_site_name(form.get_or_empty("name")), Ok)?;
    let public = flags.public.map_or_else(|| form.parse_required("public"), Ok)?;
    let accent = settings::validate_accent(form.get_or_empty("accent"))?;
    let (language, revision) = (form.parse_required("language")?, form.parse_required("revision")?);
    let logo = match upload {
        Some(upload) => Some(images::store_image(site, upload.file.path().into()).await?),
        None => None,
    };
    let change = |stored: &mut SiteSettings| {
        let logo = logo.or(stored.logo.take().filter(|_| form.get("no-logo").is_none()));
        *stored = SiteSettings { name, logo, accent, language, public, revision };
    };
    settings::update_settings(site, Some(&dashboard.editor), change).await
}

async fn respond_to_result(
    dashboard: &Dashboard,
    result: Result<()>,
    submitted: Option<Fields>,
) -> Result<Response> {
    let Err(error) = result else {
        dashboard.app.show_edits().await;
        return Ok(Redirect::to(&format!("{PATH}?saved=1")).into_response());
    };

    // After a conflict, show the other owner's values, so that saving again does not silently
    // overwrite them.
    let submitted = submitted.filter(|_| !matches!(error, Error::Conflict(_)));
    render_rejected_form(error, |message| render_page(dashboard, submitted, Some(message))).await
}

async fn render_page(
    dashboard: &Dashboard,
    submitted: Option<Fields>,
    error_message: Option<Message>,
) -> Result<Response> {
    let stored = SiteSettings::read(&dashboard.app.site.postgres.admin).await?;
    let mut values = Fields::default()
        .with("name", stored.name)
        .with("accent", stored.accent.as_deref().unwrap_or(DEFAULT_ACCENT))
        .with("language", stored.language)
        .with("public", stored.public)
        .with("revision", stored.revision);
    // Prepend the submitted values, since `Fields::get` returns a field's first value.
    values.0.splice(..0, submitted.unwrap_or_default().0);
    let flags = &dashboard.app.settings;
    let (has_logo, is_name_fixed, is_public_fixed) =
        (stored.logo.is_some(), flags.site_name.is_some(), flags.public.is_some());
    dashboard
        .respond(
            move || view! { <SettingsPage values has_logo is_name_fixed is_public_fixed error_message /> },
        )
        .await
}
