//! Creating, previewing, editing and publishing an item.

use self::state::FormState;
use super::request::rejection::describe_error;
use crate::storage::site::pending_uploads;
mod diff;
mod input;
mod state;
mod view;

use std::sync::Arc;

use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use leptos::prelude::*;

use self::diff::{Diff, FieldDiff, KEEP_STORED};
use self::view::FormPage;
use super::request::guard::Dashboard;
use super::request::params::ItemParams;
use super::request::posted_form::{PostedForm, Upload};
use super::widgets::layout::build_item_url;
use crate::base::error::{Error, Result};
use crate::base::language::{msg, quote_text};
use crate::catalog::editing::field_texts::list_form_fields;
use crate::catalog::editing::submission::{FormBaseline, Intent, Outcome, Resolution, Submission};
use crate::catalog::editing::{FieldTexts, versions};
use crate::catalog::schema::{Field, Publication, Schema};
use crate::catalog::{images, item};
use crate::web::components::item::RenderedItem;
use crate::web::http::body::parse_json;
use crate::web::http::fields::Fields;

pub async fn show_item_form(dashboard: Dashboard) -> Result<Response> {
    let site = &dashboard.app.site;
    let ItemParams { kind, id, version } = dashboard.parse_params()?;
    let schema = dashboard.read_schema(kind).await?;
    if let Some(upload_id) = dashboard.query.get("typed") {
        let mut form = parse_form(&schema, &read_stored_fields(&dashboard, upload_id).await?)?;
        if let Err(error) = run_submission(&dashboard, &mut form, Intent::Preview).await {
            form.error_message = Some(describe_error(error).1);
        }
        return render_form(&dashboard, form).await;
    }
    if id.is_empty() {
        // The Connect page fills these in for an unknown id.
        let texts = [(Field::Id, "new"), (Field::Url, "url")];
        let texts = texts
            .into_iter()
            .map(|(field, name)| (field, dashboard.query.get_or_empty(name).into()));
        return render_form(&dashboard, FormState::new(schema, texts.collect(), None)).await;
    }
    let item = item::require_by_id(&site.postgres.admin, kind, &id).await?;
    let stored = FieldTexts::from_item(&schema, &item, &site.calendar);
    let mut form = FormState::new(
        schema.clone(),
        stored.clone(),
        Some(FormBaseline::from_item(site, &schema, &item)),
    );
    form.versions = versions::list_versions(site, item.no).await?;
    if let Some(version) = version {
        let earlier = versions::load_version(site, item.no, version).await?;
        let restored = versions::restore_texts(&schema, &stored, &earlier);
        for field in
            list_form_fields(&schema).filter(|&field| restored.get(field) != stored.get(field))
        {
            let diff = Diff::between(stored.get(field), restored.get(field)).await?;
            form.diffs.push(FieldDiff { field, diff, conflict: None });
        }
        form.submission.texts = restored;
        form.holds_earlier_version = true;
    }
    render_form(&dashboard, form).await
}

pub async fn submit_item_form(
    PostedForm { dashboard, form: fields, mut uploads }: PostedForm,
) -> Result<Response> {
    let ItemParams { kind, .. } = dashboard.parse_params()?;
    let mut form = parse_form(&dashboard.read_schema(kind).await?, &fields)?;
    let intent = fields.parse_optional("intent")?.unwrap_or(Intent::Save);
    let result = async {
        // Store the picture first, because a file input cannot be prefilled when the form is
        // rendered again.
        store_picture(&dashboard, &mut form, uploads.pop()).await?;
        match intent {
            _ if !form.field_errors.is_empty() => {
                run_submission(&dashboard, &mut form, Intent::Preview).await
            }
            Intent::Preview => Ok(Ok(store_for_preview(&dashboard, &form, &fields).await?)),
            _ => run_submission(&dashboard, &mut form, intent).await,
        }
    };
    let status = match result.await {
        Ok(Ok(next_url)) => return Ok(Redirect::to(&next_url).into_response()),
        Ok(Err(status)) => status,
        Err(error) => {
            let (status, error_message) = describe_error(error);
            form.error_message = Some(error_message);
            status
        }
    };
    Ok((status, render_form(&dashboard, form).await?).into_response())
}

async fn render_form(dashboard: &Dashboard, form: FormState) -> Result<Response> {
    dashboard.respond(move || view! { <FormPage form /> }).await
}

fn parse_form(schema: &Arc<Schema>, fields: &Fields) -> Result<FormState> {
    let read_with_prefix = |prefix: &'static str| {
        let text = move |field| {
            fields.get(&format!("{prefix}{}", input::get_input_name(field))).map(String::from)
        };
        list_form_fields(schema).filter_map(move |field| Some((field, text(field)?)))
    };
    let baseline = fields.parse_optional("publication")?;
    let baseline = baseline.map(|publication| FormBaseline {
        digests: read_with_prefix("seen.").collect(),
        publication,
    });
    let mut form = FormState::new(schema.clone(), read_with_prefix("").collect(), baseline);
    form.is_unsaved = true;
    let to_resolution = |text: String| {
        if text == KEEP_STORED { Resolution::Theirs } else { Resolution::Mine(text) }
    };
    form.submission.resolutions =
        read_with_prefix("keep.").map(|(field, text)| (field, to_resolution(text))).collect();
    Ok(form)
}

/// Stores the form's fields and returns the preview's URL. With its own URL, the preview keeps the
/// text after a reload, Back or a change of language.
async fn store_for_preview(
    dashboard: &Dashboard,
    form: &FormState,
    fields: &Fields,
) -> Result<String> {
    let Submission { schema, texts, .. } = &form.submission;
    let fields = fields
        .without(&["token"])
        .with(&input::get_input_name(Field::Image), texts.get(Field::Image));
    let json = serde_json::to_vec(&fields.0).map_err(std::io::Error::from)?;
    let id = pending_uploads::save_upload(&dashboard.app.site, &dashboard.editor, None, &json[..])
        .await?;
    Ok(Fields::default().with("kind", schema.kind).with("typed", id).to_url("/editor/edit"))
}

async fn read_stored_fields(dashboard: &Dashboard, id: &str) -> Result<Fields> {
    let mut json = Vec::new();
    pending_uploads::read_upload(&dashboard.app.site, &dashboard.editor, id, &mut json).await?;
    Ok(Fields(parse_json(&json)?))
}

async fn store_picture(
    dashboard: &Dashboard,
    form: &mut FormState,
    upload: Option<Upload>,
) -> Result<()> {
    let Some(upload) = upload else { return Ok(()) };
    match images::store_image(&dashboard.app.site, upload.file.path().into()).await {
        Ok(path) => form.submission.texts.set(Field::Image, path),
        Err(Error::Invalid(message) | Error::TooLarge(message)) => {
            form.field_errors.push((Field::Image, message))
        }
        Err(error) => return Err(error),
    }
    Ok(())
}

/// Returns the saved item's report URL, or else the status for rendering the form again.
async fn run_submission(
    dashboard: &Dashboard,
    form: &mut FormState,
    intent: Intent,
) -> Result<Result<String, StatusCode>> {
    let (site, kind) = (&dashboard.app.site, form.submission.schema.kind);
    let (outcome, conflicts) = form.submission.run(site, &dashboard.editor, intent).await?;
    let Submission { texts, baseline, .. } = &mut form.submission;
    match outcome {
        Outcome::Saved(item) => {
            dashboard.app.show_edits().await;
            return Ok(Ok(build_item_url("/editor/item", kind, &item.id)));
        }
        Outcome::Previewed(item) if form.field_errors.is_empty() => {
            form.preview = Some(RenderedItem::render(*item).await?);
        }
        Outcome::Invalid(field_errors) => form.field_errors.extend(field_errors),
        Outcome::Previewed(_) | Outcome::Unresolved => {}
        Outcome::IdTaken => form.error_message = Some(msg!("form-id-taken")),
        Outcome::Deleted => (*baseline, form.error_message) = (None, Some(msg!("form-deleted"))),
        Outcome::ConcurrentlyChanged(current, merged) => {
            (*baseline, *texts, form.error_message) =
                (Some(current), merged, Some(msg!("form-changed-meanwhile")));
        }
        Outcome::Merged(target) => {
            form.error_message = Some(msg!("form-merged", title = quote_text(&target.title)));
            form.merge_target = Some(target.id);
        }
        Outcome::ConcurrentlyPublished(publication) => {
            baseline.iter_mut().for_each(|baseline| baseline.publication = publication);
            form.error_message = Some(match publication {
                Publication::Scheduled => msg!("form-scheduled-meanwhile"),
                _ => msg!("form-published-meanwhile"),
            });
        }
    }
    for conflict in conflicts {
        let diff = Diff::between(&conflict.theirs, texts.get(conflict.field)).await?;
        form.diffs.push(FieldDiff { field: conflict.field, diff, conflict: Some(conflict) });
    }
    Ok(Err(match form {
        FormState { field_errors, .. } if !field_errors.is_empty() => {
            StatusCode::UNPROCESSABLE_ENTITY
        }
        _ => StatusCode::CONFLICT,
    }))
}
