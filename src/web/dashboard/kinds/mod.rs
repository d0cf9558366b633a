//! Adding kinds and fields, and removing them.

mod form;
mod view;

use axum::response::{IntoResponse, Redirect, Response};
use leptos::prelude::*;

use self::form::{FormAction, PATH, RejectedForm};
use self::view::KindsPage;
use super::request::guard::Dashboard;
use super::request::posted_form::PostedForm;
use super::request::rejection::render_rejected_form;
use crate::base::domain::Kind;
use crate::base::error::{Error, Result};
use crate::base::language::{msg, quote_text};
use crate::base::name::Name;
use crate::catalog::editing::kinds;
use crate::catalog::editing::kinds::Definition;
use crate::catalog::schema::{Kinds, OwnField};
use crate::history::moderation::deletion;
use crate::web::http::fields::Fields;

pub async fn show_kinds_page(dashboard: Dashboard) -> Result<Response> {
    render_page(&dashboard, None).await
}

pub async fn submit_kinds_form(PostedForm { dashboard, form, .. }: PostedForm) -> Result<Response> {
    let request = form.parse_required("request")?;
    match perform_action(&dashboard, request, &form).await {
        Ok(kind) => {
            dashboard.app.show_edits().await;
            Ok(Redirect::to(&format!("{PATH}#kind-{kind}")).into_response())
        }
        Err(error) => {
            let needs_confirmation =
                request == FormAction::Remove && matches!(error, Error::Conflict(_));
            render_rejected_form(error, |error_message| {
                render_page(
                    &dashboard,
                    Some(RejectedForm { error_message, form, needs_confirmation }),
                )
            })
            .await
        }
    }
}

async fn perform_action(dashboard: &Dashboard, request: FormAction, form: &Fields) -> Result<Kind> {
    let (site, actor, kind) =
        (&dashboard.app.site, &dashboard.editor, Kind(parse_name(form.get_or_empty("kind"))?));
    // A blank input clears a stored value only in a form that showed that value.
    let shows_stored_values = matches!(request, FormAction::Rename | FormAction::SetField);
    let text = |name| form.get(name).or(shows_stored_values.then_some("")).map(String::from);
    let mut definition = Definition::default();
    match (request, dashboard.read_schema(kind).await) {
        (FormAction::Add, Ok(_)) => {
            return Err(Error::Conflict(msg!("kinds-exists", name = quote_text(kind.name()))));
        }
        (FormAction::Add, _) | (FormAction::Rename, Ok(_)) => {
            (definition.label, definition.plural, definition.path) =
                (text("label"), text("plural"), text("path"));
        }
        (_, Err(error)) => return Err(error),
        (FormAction::AddField, Ok(ref schema))
            if let Some(field) =
                schema.own_field(parse_name(form.get_or_empty("field"))?.as_str()) =>
        {
            let name = quote_text(field.name.as_str());
            return Err(Error::Conflict(msg!("kinds-field-exists", name = name)));
        }
        (FormAction::AddField | FormAction::SetField, _) => definition.fields.push(OwnField {
            name: parse_name(form.get_or_empty("field"))?,
            r#type: form.parse_required("type")?,
            unit: text("unit"),
            label: text("label"),
            is_preset: false,
        }),
        (FormAction::Remove, _) => {
            let is_confirmed = form.get("confirm").is_some();
            match form.get("field") {
                Some(field) => kinds::remove_field(site, actor, kind, field, is_confirmed).await?,
                None => deletion::remove_kind(site, actor, kind, is_confirmed).await?,
            }
            return Ok(kind);
        }
    }
    kinds::define_kind(site, actor, kind, definition).await.map(|_| kind)
}

/// Normalises the input before parsing, so "Cook time" becomes `cook_time`.
fn parse_name(text: &str) -> Result<Name> {
    let name = text.trim().to_lowercase().replace(' ', "_").parse();
    name.map_err(|_| Error::Invalid(msg!("kinds-bad-name", name = quote_text(text))))
}

async fn render_page(dashboard: &Dashboard, rejected: Option<RejectedForm>) -> Result<Response> {
    let kinds = Kinds::load(&dashboard.app.site.postgres.admin).await?;
    dashboard.respond(move || view! { <KindsPage kinds rejected /> }).await
}
