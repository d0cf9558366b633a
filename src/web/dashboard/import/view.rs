//! The Import page's components.

use std::sync::Arc;

use leptos::either::EitherOf3;
use leptos::prelude::*;
use serde::Deserialize;

use super::mapping::{ColumnMenus, LayoutMenus};
use super::options::ImportOptions;
use super::plan::{DryRun, FileSample};
use crate::base::domain::Kind;
use crate::base::language::{Message, msg};
use crate::catalog::schema::{Field, Schema};
use crate::import::items::Report;
use crate::import::items::preview::{FirstRows, Sample};
use crate::web::components::controls::{HiddenInput, Notice, Select};
use crate::web::dashboard::widgets::forms::{FormError, FormToken};
use crate::web::dashboard::widgets::layout::{DashboardLayout, Heading, Section};
use crate::web::dashboard::widgets::table::{Cell, Table, TableView};
use crate::web::http::fields::Fields;
use crate::web::render::page::{t, use_page};

pub const PATH: &str = "/editor/import";

/// The row counts of a finished import, passed to the result page in its query.
#[derive(Deserialize)]
pub(super) struct ImportCounts {
    added: i64,
    changed: i64,
    unchanged: i64,
    skipped: i64,
}

pub(super) enum Stage {
    /// The upload form, with an error message if the previous upload has expired.
    Start(Option<Message>),
    Planned(Box<DryRun>),
    Done(ImportCounts),
}

#[component]
pub(super) fn ImportPage(
    schema: Arc<Schema>,
    options: ImportOptions,
    stage: Stage,
) -> impl IntoView {
    let blank_options = ImportOptions {
        upload_id: String::new(),
        layout: Default::default(),
        columns: Vec::new(),
        ..options.clone()
    };
    let content = match stage {
        Stage::Start(error_message) => EitherOf3::A(view! {
            <FormError error_message />
            <p class="mt-3 text-muted">{t!("upload-advice")}</p>
            <UploadForm options />
        }),
        Stage::Planned(dry_run) => {
            EitherOf3::B(view! { <DryRunStep schema options dry_run=*dry_run /> })
        }
        Stage::Done(counts) => EitherOf3::C(view! {
            <ImportSummary counts options />
            <UploadForm options=blank_options />
        }),
    };
    view! {
        <DashboardLayout title=t!("upload-title")>
            <Heading title=t!("upload-title")>
                <a class="button" href="/editor/import-views">
                    {t!("views-title")}
                </a>
            </Heading>
            {content}
        </DashboardLayout>
    }
}

/// `options` are submitted with the new file, and so apply to it.
#[component]
fn UploadForm(options: ImportOptions) -> impl IntoView {
    let preserved = options
        .to_fields()
        .with("kind", "")
        .with("upload", "")
        .0
        .into_iter()
        .filter(|(_, value)| !value.is_empty());
    view! {
        <StepForm>
            {preserved.map(|(name, value)| view! { <HiddenInput name value /> }).collect_view()}
            <div class="filters">
                <KindMenu kind=options.kind />
                <label class="field">
                    <span>{t!("upload-file")}</span>
                    <input type="file" name="file" required />
                </label>
                <button class="button">{t!("upload-read")}</button>
            </div>
        </StepForm>
    }
}

/// `dashboard.js` submits this form with a progress bar, and replaces it with the next step.
#[component]
fn StepForm(children: Children) -> impl IntoView {
    view! {
        <form
            method="post"
            action=PATH
            enctype="multipart/form-data"
            autocomplete="off"
            data-step=t!("upload-failed")
        >
            <FormToken />
            {children()}
            <progress hidden class="progress" aria-label=t!("upload-progress")></progress>
        </form>
    }
}

#[component]
fn KindMenu(kind: Kind) -> impl IntoView {
    let page = use_page();
    let options =
        page.kinds.names().map(|kind| (kind.to_string(), page.kind_plural(kind))).collect();
    view! { <Select label=t!("kind-label") name="kind" current=kind.to_string() options /> }
}

#[component]
fn DryRunStep(schema: Arc<Schema>, options: ImportOptions, dry_run: DryRun) -> impl IntoView {
    let DryRun {
        file_name,
        sample: FileSample { detected_layout: detected, sheets, first_rows, columns, .. },
        outcome,
    } = dry_run;
    let options = ImportOptions { columns: columns.clone(), ..options };
    let (report_options, preserved) = (options.clone(), options.clone());
    let recheck_notice = use_page()
        .query
        .get("checked")
        .map(|_| view! { <Notice is_error=true text=t!("upload-changed") /> });
    let outcome = match outcome {
        None => EitherOf3::A(view! { <Notice text=t!("upload-choose-columns") /> }),
        Some(Err(message)) => {
            EitherOf3::B(view! { <Notice is_error=true text=use_page().translate(message) /> })
        }
        Some(Ok(report)) => EitherOf3::C(
            view! { <DryRunReport schema=schema.clone() options=report_options report /> },
        ),
    };
    let (headers, has_rows) = (first_rows.headers.clone(), !first_rows.rows.is_empty());
    let rows = has_rows.then(|| {
        view! {
            <Section title=t!("upload-first-rows")>
                <TableView title=t!("upload-first-rows") table=build_first_rows_table(first_rows) />
            </Section>
        }
    });
    let (options_digest, kind, upload, selected) =
        (options.digest(), options.kind, options.upload_id, options.layout);
    view! {
        <p class="mt-3 font-medium">{file_name}</p>
        <StepForm>
            <HiddenInput name="upload" value=upload />
            <HiddenInput name="shown" value=options_digest />
            <div class="mt-5 grid grid-cols-1 gap-8">
                <div class="grid grid-cols-1 gap-4">{recheck_notice}{outcome}</div>
                <Section title=t!("upload-columns")>
                    <div class="grid grid-cols-2 gap-4 md:grid-cols-5">
                        <KindMenu kind />
                        <LayoutMenus selected detected sheets />
                    </div>
                    <div class="mt-6 grid grid-cols-2 gap-4 md:grid-cols-5">
                        {has_rows.then(|| view! { <ColumnMenus schema headers columns /> })}
                    </div>
                    <button class="button mt-6">{t!("upload-check")}</button>
                </Section>
                {rows}
            </div>
        </StepForm>
        <div class="mt-8">
            <Section title=t!("upload-corrected")>
                <UploadForm options=preserved />
            </Section>
        </div>
    }
}

/// The result of the dry run, and the button that runs the import.
#[component]
fn DryRunReport(schema: Arc<Schema>, options: ImportOptions, report: Report) -> impl IntoView {
    let page = use_page();
    let Report { added, changed, unchanged, .. } = report;
    let (invalid_count, valid_count) = (report.bad_rows.count(), added + changed + unchanged);
    let summary = msg!("upload-dry-run", added = added, changed = changed, unchanged = unchanged);
    let notes: Vec<_> = [summary]
        .into_iter()
        .chain(report.list_notes())
        .map(|message| page.translate(message))
        .collect();
    let error_notice = (invalid_count > 0).then(|| {
        view! {
            <Notice
                is_error=true
                text=t!(
                    "upload-bad-rows", count = invalid_count, problems = report.bad_rows.list_first_errors()
                )
            />
        }
    });
    let (value, label) = if invalid_count > 0 {
        ("good-rows", t!("upload-good-rows", count = valid_count))
    } else {
        ("all", t!("upload-title"))
    };
    let progress =
        Fields::default().with("upload", &options.upload_id).to_url("/editor/import-progress");
    let button = (added + changed > 0).then(|| {
        view! {
            <button
                class="button button-strong"
                name="import"
                value=value
                data-progress=progress
                data-rows=valid_count
            >
                {label}
            </button>
        }
    });
    let download = (invalid_count > 0).then(|| view! { <BadRowsLink options /> });
    let table = build_samples_table(&schema, report.samples);
    view! {
        {error_notice}
        <Notice text=notes.join("\n") />
        <div class="flex flex-wrap gap-2">{button}{download}</div>
        {(!table.rows.is_empty()).then(|| view! { <TableView title=t!("upload-effect") table /> })}
    }
}

#[component]
fn BadRowsLink(options: ImportOptions) -> impl IntoView {
    view! {
        <a class="button" href=options.to_fields().with("csv", "bad-rows").to_url(PATH) download>
            {t!("upload-download")}
        </a>
    }
}

#[component]
fn ImportSummary(counts: ImportCounts, options: ImportOptions) -> impl IntoView {
    let ImportCounts { added, changed, unchanged, skipped } = counts;
    let items = format!("/editor/items?kind={}", options.kind);
    let text = t!("upload-done", added = added, changed = changed, unchanged = unchanged);
    let text = if skipped > 0 {
        format!("{text} {}", t!("upload-skipped", count = skipped))
    } else {
        text
    };
    view! {
        <div class="my-5 grid grid-cols-1 gap-4">
            <Notice text />
            <div class="flex flex-wrap gap-2">
                <a class="button" href=items>
                    {t!("upload-to-items")}
                </a>
                {(skipped > 0).then(|| view! { <BadRowsLink options /> })}
            </div>
        </div>
    }
}

fn build_samples_table(schema: &Schema, samples: Vec<Sample>) -> Table {
    let page = use_page();
    let rows = samples.into_iter().map(|Sample { id, title, changes }| {
        let change = |(field, old, new): (Field, String, String)| {
            let [old, new] = [old, new].map(|text| if text.is_empty() { "—".into() } else { text });
            format!("{}: {old} → {new}", schema.field_label(field, page.language))
        };
        let effect = changes.map_or_else(
            || t!("upload-new"),
            |changes| changes.into_iter().map(change).collect::<Vec<_>>().join(" · "),
        );
        [id, format!("{title:.80}"), effect].map(Cell::LongText).into()
    });
    Table::new(
        &page,
        "samples",
        [msg!("column-id"), msg!("column-item"), msg!("upload-effect")],
        rows,
    )
}

fn build_first_rows_table(FirstRows { headers, rows }: FirstRows) -> Table {
    let cells = |mut row: Vec<String>| {
        row.resize(headers.len(), String::new());
        row.into_iter().map(Cell::from).collect()
    };
    Table {
        name: "preview".into(),
        rows: rows.into_iter().map(cells).collect(),
        headers,
        note: None,
    }
}
