//! Handlers for the forms that hide, discount, unmerge and delete an item.

use axum::response::Redirect;

use crate::base::error::Result;
use crate::catalog::editing::hiding;
use crate::catalog::item;
use crate::history::moderation::deletion::DeletedBy;
use crate::history::moderation::{deletion, discounts, duplicate_items, merges};
use crate::web::dashboard::request::guard::Dashboard;
use crate::web::dashboard::request::params::ItemParams;
use crate::web::dashboard::request::posted_form::PostedForm;
use crate::web::http::query::invalid_parameter_error;

async fn redirect_after_edit(dashboard: &Dashboard) -> Result<Redirect> {
    dashboard.app.show_edits().await;
    Ok(Redirect::to(&dashboard.query.to_url("/editor/item")))
}

pub async fn hide_item(PostedForm { dashboard, form, .. }: PostedForm) -> Result<Redirect> {
    let ItemParams { kind, id, .. } = dashboard.parse_params()?;
    hiding::set_item_hidden(
        &dashboard.app.site,
        &dashboard.editor,
        kind,
        &id,
        Some(form.get_or_empty("reason")),
        form.parse_optional("seen")?,
    )
    .await?;
    redirect_after_edit(&dashboard).await
}

pub async fn unhide_item(PostedForm { dashboard, form, .. }: PostedForm) -> Result<Redirect> {
    let ItemParams { kind, id, .. } = dashboard.parse_params()?;
    hiding::set_item_hidden(
        &dashboard.app.site,
        &dashboard.editor,
        kind,
        &id,
        None,
        form.parse_optional("seen")?,
    )
    .await?;
    redirect_after_edit(&dashboard).await
}

pub async fn create_discount(PostedForm { dashboard, form, .. }: PostedForm) -> Result<Redirect> {
    let ItemParams { kind, id, .. } = dashboard.parse_params()?;
    let hours = form.get_all("hour").map(|text| {
        text.parse().map_err(|_| {
            invalid_parameter_error("hour", text, "must be a Unix timestamp in seconds")
        })
    });
    let hours = hours.collect::<Result<Vec<_>>>()?;
    discounts::create_discount(
        &dashboard.app.site,
        &dashboard.editor,
        kind,
        &id,
        &hours,
        form.get_or_empty("reason"),
    )
    .await?;
    redirect_after_edit(&dashboard).await
}

pub async fn undo_discount(PostedForm { dashboard, form, .. }: PostedForm) -> Result<Redirect> {
    let ItemParams { kind, id, .. } = dashboard.parse_params()?;
    discounts::undo_discount(
        &dashboard.app.site,
        &dashboard.editor,
        kind,
        &id,
        form.parse_required("discount")?,
    )
    .await?;
    redirect_after_edit(&dashboard).await
}

pub async fn undo_merge(PostedForm { dashboard, form, .. }: PostedForm) -> Result<Redirect> {
    let ItemParams { kind, .. } = dashboard.parse_params()?;
    let (id, expected_revision) = (form.get_or_empty("merged"), form.parse_optional("seen")?);
    merges::undo_merge(&dashboard.app.site, &dashboard.editor, kind, id, expected_revision).await?;
    redirect_after_edit(&dashboard).await
}

pub async fn dismiss_duplicate(PostedForm { dashboard, .. }: PostedForm) -> Result<Redirect> {
    let (site, ItemParams { kind, id, .. }) = (&dashboard.app.site, dashboard.parse_params()?);
    duplicate_items::dismiss_pairs(
        site,
        item::require_by_id(&site.postgres.admin, kind, &id).await?.no,
    )
    .await?;
    redirect_after_edit(&dashboard).await
}

pub async fn delete_item(PostedForm { dashboard, form, .. }: PostedForm) -> Result<Redirect> {
    let ItemParams { kind, id, .. } = dashboard.parse_params()?;
    let deleter = DeletedBy::Editor { seen: form.parse_optional("seen")? };
    deletion::delete_item(&dashboard.app.site, &dashboard.editor, kind, &id, deleter).await?;
    dashboard.app.show_edits().await;
    Ok(Redirect::to("/editor/items"))
}
