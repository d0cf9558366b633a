//! Importing items from an uploaded file. The file is uploaded once and stored. All options are in
//! the URL, whose page shows a dry run of the import.

mod mapping;
pub mod options;
mod plan;
mod view;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use axum::response::{Redirect, Response};
use leptos::prelude::*;

use self::options::ImportOptions;
use self::plan::ImportPlan;
use self::view::{ImportPage, PATH, Stage};
use super::request::guard::Dashboard;
use super::request::posted_form::PostedForm;
use super::widgets::table::Table;
use crate::base::error::{Error, Result};
use crate::import::items::{Import, Progress, Report};
use crate::storage::site::pending_uploads;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(500);

pub async fn show_import_page(dashboard: Dashboard) -> Result<Response> {
    let options = ImportOptions::parse(&dashboard.query)?;
    let (schema, is_download) =
        (dashboard.read_schema(options.kind).await?, Table::is_requested(&dashboard, "bad-rows"));
    let stage = if options.upload_id.is_empty() {
        Stage::Start(None)
    } else if dashboard.query.get("added").is_some() {
        Stage::Done(dashboard.parse_params()?)
    } else {
        match ImportPlan::prepare(&dashboard, &schema, &options).await {
            Ok(plan) if is_download => return plan.download_bad_rows(&dashboard).await,
            Ok(plan) => Stage::Planned(plan.dry_run(&dashboard).await?.into()),
            Err(Error::NotFound(error_message)) => Stage::Start(Some(error_message)),
            Err(error) => return Err(error),
        }
    };
    dashboard.respond(move || view! { <ImportPage schema options stage /> }).await
}

pub async fn submit_import_form(
    PostedForm { dashboard, form, mut uploads }: PostedForm,
) -> Result<Redirect> {
    let mut options = ImportOptions::parse(&form)?;
    if let Some(upload) = uploads.pop() {
        let file = tokio::fs::File::open(upload.file.path()).await?;
        options.upload_id = pending_uploads::save_upload(
            &dashboard.app.site,
            &dashboard.editor,
            Some(&upload.name),
            file,
        )
        .await?;
    }
    let query = options.to_fields();
    let Some(button) = form.get("import") else { return Ok(Redirect::to(&query.to_url(PATH))) };
    // Import only if the options match those of the dry run that the editor saw.
    if form.get_or_empty("shown") != options.digest() {
        return Ok(Redirect::to(&query.with("checked", "again").to_url(PATH)));
    }

    let plan =
        ImportPlan::prepare(&dashboard, &dashboard.read_schema(options.kind).await?, &options)
            .await?;
    let report =
        match run_import(&dashboard, &plan, &options.upload_id, button == "good-rows").await {
            // The page's dry run reports the same validation error next to the options.
            Err(Error::Invalid(_)) => {
                return Ok(Redirect::to(&query.with("checked", "again").to_url(PATH)));
            }
            report => report?,
        };
    dashboard.app.show_edits().await;
    let query = query
        .with("added", report.added)
        .with("changed", report.changed)
        .with("unchanged", report.unchanged);
    Ok(Redirect::to(&query.with("skipped", report.bad_rows.count()).to_url(PATH)))
}

/// Runs the import, and stores its progress in Postgres so that any instance can report it.
async fn run_import(
    dashboard: &Dashboard,
    plan: &ImportPlan,
    upload: &str,
    skips_bad_rows: bool,
) -> Result<Report> {
    let (site, rows_read) = (&dashboard.app.site, Arc::new(AtomicU64::new(0)));
    let reported_rows = rows_read.clone();
    let on_progress = move |progress| match progress {
        Progress::Read { rows } => reported_rows.store(rows, Ordering::Relaxed),
        Progress::Saving => reported_rows.store(u32::MAX.into(), Ordering::Relaxed),
    };
    let store_progress = async {
        loop {
            // A failed progress update must not abort the import.
            let _ = pending_uploads::set_progress(site, upload, rows_read.load(Ordering::Relaxed))
                .await;
            tokio::time::sleep(PROGRESS_INTERVAL).await;
        }
    };
    let import = Import { skips_bad_rows, is_dry_run: false, ..plan.import.clone() };
    tokio::select! {
        report = import.run(site, &dashboard.editor, on_progress) => report,
        never = store_progress => never,
    }
}

/// Returns the number of rows read so far. A value above the file's row count means that the rows
/// are being saved.
pub async fn get_import_progress(dashboard: Dashboard) -> Result<String> {
    Ok(pending_uploads::get_progress(
        &dashboard.app.site,
        &dashboard.editor,
        dashboard.query.get_or_empty("upload"),
    )
    .await?
    .to_string())
}
