//! The handler for the form that changes the selected items.

use axum::response::{IntoResponse, Redirect, Response};

use super::bulk_form::BulkFormState;
use super::page::{PATH, render_list};
use crate::base::error::Result;
use crate::catalog::editing::bulk;
use crate::web::dashboard::request::posted_form::PostedForm;
use crate::web::dashboard::request::rejection::render_rejected_form_at;

pub async fn submit_bulk_form(PostedForm { dashboard, form, .. }: PostedForm) -> Result<Response> {
    let mut selected_items = form.get_all("item").map(str::parse).collect::<Result<Vec<_>>>()?;
    let (change, text) = (form.parse_required("change")?, form.get_or_empty("text"));
    let result =
        bulk::apply_change(&dashboard.app.site, &dashboard.editor, &selected_items, change, text)
            .await;
    dashboard.app.show_edits().await;
    let Err(error) = result else {
        return Ok(
            Redirect::to(&format!("{}#changed", dashboard.query.to_url(PATH))).into_response()
        );
    };
    selected_items.truncate(bulk::MAX_ITEMS);
    let state = BulkFormState {
        selected_items,
        change: Some(change),
        text: text.into(),
        error_message: None,
    };
    render_rejected_form_at(PATH, dashboard, error, |dashboard, message| {
        render_list(dashboard, BulkFormState { error_message: Some(message), ..state })
    })
    .await
}
