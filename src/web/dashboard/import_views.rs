//! Importing past views by upload, and undoing that.

use axum::response::{IntoResponse, Redirect, Response};
use leptos::either::Either;
use leptos::prelude::*;
use sha2::{Digest, Sha256};

use super::request::guard::Dashboard;
use super::request::posted_form::{PostedForm, Upload};
use super::widgets::forms::{ButtonForm, FormToken, Nonce};
use super::widgets::layout::{DashboardLayout, Heading, Section};
use super::widgets::table::{Cell, Table, TableView};
use crate::base::error::{Error, Result};
use crate::base::language::{Message, msg};
use crate::history::imports;
use crate::history::imports::ImportRecord;
use crate::import::items::ColumnChoice;
use crate::import::views::{Screening, ViewsImport, ViewsReport};
use crate::web::components::controls::{HiddenInput, Input, KindSelect, Notice};
use crate::web::http::fields::Fields;
use crate::web::render::page::{t, use_page};

const MAX_UNMATCHED_ROWS: usize = 1000;
const COLUMNS: [&str; 3] = ["id", "views", "day"];

/// The result of an import or its dry run. `input_digest` identifies the files and options: the
/// import runs only if the form submits the digest of its dry run.
struct ImportResult {
    report: ViewsReport,
    input_digest: String,
}

pub async fn show_import_views_page(dashboard: Dashboard) -> Result<Response> {
    render_page(&dashboard, None).await
}

pub async fn submit_import_views_form(
    PostedForm { dashboard, form, uploads }: PostedForm,
) -> Result<Response> {
    match run_import(&dashboard, &form, &uploads).await {
        Ok(ImportResult { report, .. }) if report.no.is_some() => {
            dashboard.app.show_edits().await;
            Ok(Redirect::to("/editor/import-views?imported=1").into_response())
        }
        Ok(result) => render_page(&dashboard, Some(Ok(result))).await,
        Err(Error::Invalid(error_message) | Error::TooLarge(error_message)) => {
            render_page(&dashboard, Some(Err(error_message))).await
        }
        Err(error) => Err(error),
    }
}

pub async fn undo_import(PostedForm { dashboard, form, .. }: PostedForm) -> Result<Redirect> {
    imports::undo_import(&dashboard.app.site, &dashboard.editor, form.parse_required("import")?)
        .await?;
    dashboard.app.show_edits().await;
    Ok(Redirect::to("/editor/import-views"))
}

async fn run_import(
    dashboard: &Dashboard,
    form: &Fields,
    uploads: &[Upload],
) -> Result<ImportResult> {
    if uploads.is_empty() {
        return Err(Error::Invalid(msg!("upload-choose-file")));
    }
    let (app, kind) = (&dashboard.app, form.parse_optional("kind")?);
    let parse_column = |field: &&str| {
        Some(ColumnChoice { field: field.to_string(), header: form.get(field)?.into() })
    };
    let columns: Vec<_> = COLUMNS.iter().filter_map(parse_column).collect();
    let digests: Vec<_> = uploads.iter().map(|upload| &upload.digest).collect();
    let input_digest = hex::encode(Sha256::digest(format!("{:?}", (digests, kind, &columns))));
    let import = ViewsImport {
        files: uploads
            .iter()
            .map(|upload| (upload.file.path().into(), upload.name.clone()))
            .collect(),
        kind,
        columns,
        screening: Screening {
            trusted_proxies: app.settings.trusted_proxies.clone(),
            staff_ranges: app.settings.counting.staff_ranges.clone(),
            ip_limit: app.settings.counting.ip_limit,
        },
        is_dry_run: form.get_or_empty("import") != input_digest,
    };
    Ok(ImportResult {
        report: import.run(&app.site, &app.catalog, &dashboard.editor, |_| {}).await?,
        input_digest,
    })
}

async fn render_page(
    dashboard: &Dashboard,
    outcome: Option<Result<ImportResult, Message>>,
) -> Result<Response> {
    let past_imports = imports::list_imports(&dashboard.app.site).await?;
    dashboard.respond(move || view! { <ImportViewsPage outcome past_imports /> }).await
}

#[component]
fn ImportViewsPage(
    outcome: Option<Result<ImportResult, Message>>,
    past_imports: Vec<ImportRecord>,
) -> impl IntoView {
    let page = use_page();
    let outcome = outcome.map(|outcome| match outcome {
        Ok(result) => Either::Left(view! { <DryRunReport result /> }),
        Err(error_message) => Either::Right(
            view! { <Notice is_error=true text=use_page().translate(error_message) /> },
        ),
    });
    let success_notice =
        page.query.get("imported").map(|_| view! { <Notice text=t!("views-done") /> });
    let past_imports = (!past_imports.is_empty()).then(|| view! { <PastImports past_imports /> });
    view! {
        <DashboardLayout title=t!("views-title")>
            <Heading title=t!("views-title") />
            <p class="mt-3 text-muted">{t!("views-advice")}</p>
            <form
                method="post"
                action="/editor/import-views"
                enctype="multipart/form-data"
                autocomplete="off"
                data-in-place=t!("upload-failed")
            >
                <FormToken />
                <div class="filters">
                    <KindSelect current=String::new() />
                    <label class="field">
                        <span>{t!("views-files")}</span>
                        <input type="file" name="file" multiple required />
                    </label>
                    <button class="button">{t!("upload-check")}</button>
                </div>
                <details class="mt-4 text-sm">
                    <summary class="w-fit cursor-pointer text-accent">
                        {t!("views-columns")}
                    </summary>
                    <div class="filters">
                        <Input label=t!("views-column-id") name="id" value="" />
                        <Input label=t!("views-column-views") name="views" value="" />
                        <Input label=t!("views-column-day") name="day" value="" />
                    </div>
                </details>
                <progress hidden class="progress" aria-label=t!("upload-progress")></progress>
                <div id="step" class="my-8 grid grid-cols-1 gap-4">
                    {success_notice}
                    {outcome}
                </div>
            </form>
            <div id="past">{past_imports}</div>
        </DashboardLayout>
    }
}

#[component]
fn DryRunReport(result: ImportResult) -> impl IntoView {
    let (page, ImportResult { report, input_digest }) = (use_page(), result);
    let notes: Vec<_> = report
        .build_messages(&page.calendar)
        .into_iter()
        .map(|message| page.translate(message))
        .collect();
    let note = (report.unmatched.len() > MAX_UNMATCHED_ROWS)
        .then(|| t!("views-unmatched-truncated", count = MAX_UNMATCHED_ROWS));
    let rows = report
        .unmatched
        .into_iter()
        .take(MAX_UNMATCHED_ROWS)
        .map(|(name, views)| vec![Cell::LongText(name), Cell::Number(views)]);
    let table =
        Table::new(&page, "unmatched", [msg!("views-column-id"), msg!("views-column-views")], rows);
    let table = Table { note, ..table };
    let unmatched =
        (!table.rows.is_empty()).then(|| view! { <TableView title=t!("views-column-id") table /> });
    let button = (report.changed_count > 0).then(|| {
        view! {
            <button class="button button-strong w-fit" name="import" value=input_digest>
                {t!("upload-title")}
            </button>
        }
    });
    view! {
        <Nonce />
        <Notice text=notes.join(" ") />
        {button}
        {unmatched}
    }
}

#[component]
fn PastImports(past_imports: Vec<ImportRecord>) -> impl IntoView {
    let rows = past_imports.into_iter().map(|ImportRecord { no, created_at, name, views }| {
        let text = t!("views-past-import", no = no.to_string(), name = name, views = views);
        let text = format!("{} · {text}", use_page().calendar.date_at(created_at));
        view! {
            <li class="flex items-center justify-between gap-4 border-t border-rule py-2 text-sm">
                <span class="min-w-0 wrap-anywhere">{text}</span>
                <ButtonForm action="/editor/undo-import" label=t!("discount-undo")>
                    <HiddenInput name="import" value=no.to_string() />
                </ButtonForm>
            </li>
        }
    });
    view! {
        <Section title=t!("views-past")>
            <ul>{rows.collect_view()}</ul>
        </Section>
    }
}
