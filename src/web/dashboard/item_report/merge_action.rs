//! The handler for the form that merges an item into another.

use axum::response::{IntoResponse, Redirect, Response};
use percent_encoding::percent_decode_str;
use url::Url;

use super::merge_panel::MergeFormState;
use super::page::{PATH, render_report};
use crate::base::domain::Kind;
use crate::base::error::{Error, Result};
use crate::base::language::{msg, quote_text};
use crate::catalog::item::Item;
use crate::catalog::schema::PageUrl;
use crate::history::moderation::merges;
use crate::web::dashboard::request::guard::Dashboard;
use crate::web::dashboard::request::params::ItemParams;
use crate::web::dashboard::request::posted_form::PostedForm;
use crate::web::dashboard::request::rejection::render_rejected_form_at;
use crate::web::dashboard::widgets::layout::build_item_url;
use crate::web::http::fields::Fields;

pub async fn submit_merge_form(PostedForm { dashboard, form, .. }: PostedForm) -> Result<Response> {
    let (ItemParams { kind, id, .. }, target_text) =
        (dashboard.parse_params()?, form.get_or_empty("into").trim());
    match merge_into_named(&dashboard, kind, &id, target_text).await {
        Ok(target) => {
            dashboard.app.show_edits().await;
            Ok(Redirect::to(&build_item_url(PATH, kind, &target.id)).into_response())
        }
        Err(error) => {
            let target_text = target_text.to_owned();
            render_rejected_form_at(PATH, dashboard, error, |dashboard, message| {
                render_report(
                    dashboard,
                    MergeFormState { target_text, error_message: Some(message) },
                )
            })
            .await
        }
    }
}

/// Merges the item `id` into the item that `target_text` names, and returns that target.
async fn merge_into_named(
    dashboard: &Dashboard,
    kind: Kind,
    id: &str,
    target_text: &str,
) -> Result<Item> {
    let site = &dashboard.app.site;
    let target_id =
        site.poller.find_or_refresh(|| find_merge_target(dashboard, kind, target_text)).await?;
    let target_id = target_id
        .ok_or_else(|| Error::Invalid(msg!("merge-no-target", text = quote_text(target_text))))?;
    merges::merge_items(site, &dashboard.editor, kind, id, &target_id).await
}

/// The ID of the item that `text` names by its ID, an alias, its URL, or a URL of this site.
fn find_merge_target(dashboard: &Dashboard, kind: Kind, text: &str) -> Option<String> {
    let (index, local_id) = (dashboard.app.catalog.index(), parse_local_url(dashboard, kind, text));
    let (_, entry) = index.find(kind, text).or_else(|| {
        let id = local_id.as_deref()?;
        index.find(kind, id).or_else(|| index.find(kind, id.strip_suffix('/')?))
    })?;
    Some(entry.id().into())
}

/// The ID in the URL or path of an item's public page, report or form on this site.
fn parse_local_url(dashboard: &Dashboard, kind: Kind, text: &str) -> Option<String> {
    let url = Url::parse(&dashboard.to_absolute_url(text)).ok()?;
    if PageUrl::parse(url.as_str())?.bare_host() != PageUrl::parse(&dashboard.origin)?.bare_host() {
        return None;
    }
    if url.path().starts_with("/editor/") {
        let query = Fields::parse(url.query()?.as_bytes());
        return query
            .get("id")
            .filter(|_| query.get_or_empty("kind") == kind.name())
            .map(String::from);
    }
    let encoded_id =
        url.path().strip_prefix(&dashboard.kinds.get_or_default(kind).path)?.strip_prefix('/')?;
    Some(percent_decode_str(encoded_id).decode_utf8().ok()?.into())
}
