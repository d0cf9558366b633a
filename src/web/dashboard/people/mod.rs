//! Editors and API keys.

mod form;
mod view;

use axum::response::{IntoResponse, Redirect, Response};
use leptos::prelude::*;

use self::form::{ActionResult, FormAction, PATH};
use self::view::PeoplePage;
use super::request::guard::Dashboard;
use super::request::posted_form::PostedForm;
use super::request::rejection::render_rejected_form;
use super::widgets::forms;
use crate::auth::{api_keys, editors, normalize_editor_name};
use crate::base::clock::{MINUTE, Time};
use crate::base::error::{Error, Result};
use crate::base::language::msg;
use crate::web::http::fields::Fields;

/// How long a new API key or invitation link is still shown after a reload or Back.
const SECRET_DISPLAY_SECONDS: i64 = 10 * MINUTE;

pub async fn show_people_page(dashboard: Dashboard) -> Result<Response> {
    let result = match dashboard.query.get("receipt") {
        Some(receipt) => recover_secret(&dashboard, receipt).await?,
        None => None,
    };
    render_page(&dashboard, result).await
}

pub async fn submit_people_form(
    PostedForm { dashboard, form, .. }: PostedForm,
) -> Result<Response> {
    match perform_action(&dashboard, &form).await {
        Ok(query) => {
            dashboard.app.show_edits().await;
            Ok(Redirect::to(&query.to_url(PATH)).into_response())
        }
        Err(error) => {
            render_rejected_form(error, |message| {
                render_page(&dashboard, Some(ActionResult::Rejected(message)))
            })
            .await
        }
    }
}

/// Returns the query of the page that shows the result.
async fn perform_action(dashboard: &Dashboard, form: &Fields) -> Result<Fields> {
    let (site, actor, name) = (&dashboard.app.site, &dashboard.editor, form.get_or_empty("name"));
    // A secret is never stored or put in a URL. The result page derives it again from this receipt
    // and the editor's session secret.
    let receipt = format!("{}-{}", dashboard.now, forms::generate_nonce());
    let secret = dashboard.session.derive(&receipt);
    let (empty_query, receipt_query) =
        (Fields::default(), Fields::default().with("receipt", receipt));
    match form.parse_required("request")? {
        FormAction::Reset | FormAction::Remove | FormAction::SetRole
            if normalize_editor_name(name)? == *actor =>
        {
            Err(Error::Invalid(msg!("people-not-yourself")))
        }
        FormAction::Invite => {
            editors::add_editor(site, actor, name, form.parse_required("role")?, &secret)
                .await
                .map(|_| receipt_query)
        }
        FormAction::Reset => {
            editors::reset_password(site, actor, name, &secret).await.map(|_| receipt_query)
        }
        FormAction::Remove => editors::remove_editor(site, actor, name).await.map(|()| empty_query),
        FormAction::SetRole => editors::set_role(site, actor, name, form.parse_required("role")?)
            .await
            .map(|()| empty_query),
        FormAction::CreateKey => {
            let scopes: Vec<_> =
                form.get_all("scope").filter_map(|scope| scope.parse().ok()).collect();
            api_keys::create_key(site, actor, name, &scopes, &secret).await.map(|()| receipt_query)
        }
        FormAction::RevokeKey => {
            api_keys::revoke_key(site, actor, name).await.map(|()| empty_query)
        }
    }
}

/// Derives the API key or invitation link from `receipt`, if the receipt is recent and the secret
/// is still valid.
async fn recover_secret(dashboard: &Dashboard, receipt: &str) -> Result<Option<ActionResult>> {
    let created_at = receipt.split('-').next().and_then(|time| time.parse::<Time>().ok());
    if created_at.is_none_or(|created_at| created_at < dashboard.now - SECRET_DISPLAY_SECONDS) {
        return Ok(None);
    }
    let (site, secret) = (&dashboard.app.site, dashboard.session.derive(receipt));
    if let Some(name) = api_keys::find_key_name(site, &secret).await? {
        return Ok(Some(ActionResult::Secret { name, text: secret.expose().into() }));
    }
    let text = format!("{}{}", dashboard.origin, editors::build_invitation_path(&secret));
    match editors::find_invitee(site, &secret).await {
        Err(Error::Forbidden(_)) => Ok(None),
        invited => Ok(invited?.map(|name| ActionResult::Secret { name, text })),
    }
}

async fn render_page(dashboard: &Dashboard, result: Option<ActionResult>) -> Result<Response> {
    let (editors, keys) = (
        editors::list_editors(&dashboard.app.site).await?,
        api_keys::list_keys(&dashboard.app.site).await?,
    );
    dashboard.respond(move || view! { <PeoplePage editors keys result /> }).await
}
