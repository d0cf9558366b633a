//! The item form's components.

use leptos::prelude::*;

use super::diff::FieldDiffView;
use super::input::{FieldInput, get_input_name};
use super::state::FormState;
use crate::base::domain::Kind;
use crate::base::language::{Message, msg};
use crate::catalog::editing::field_texts::list_form_fields;
use crate::catalog::editing::submission::{FormBaseline, Intent, Submission};
use crate::catalog::editing::versions::Version;
use crate::catalog::schema::{Field, Publication};
use crate::web::components::controls::{HiddenInput, Notice};
use crate::web::components::item::{FullItem, RenderedItem};
use crate::web::dashboard::widgets::forms::FormToken;
use crate::web::dashboard::widgets::layout::{DashboardLayout, Heading, Section, build_item_url};
use crate::web::render::page::{t, use_page};

#[component]
pub fn FormPage(form: FormState) -> impl IntoView {
    let notices = render_notices(&form);
    let FormState { submission, field_errors, diffs, versions, preview, is_unsaved, .. } = form;
    let is_main = |field| matches!(field, Field::Title | Field::Id | Field::Summary | Field::Body);
    let [main, side] = [true, false].map(|in_main| {
        let fields =
            list_form_fields(&submission.schema).filter(|&field| is_main(field) == in_main);
        let mut fields: Vec<_> = fields.collect();
        fields
            .sort_by_key(|&field| (!matches!(field, Field::Group | Field::Tags), !field.is_own()));
        fields
            .into_iter()
            .map(|field| render_input(&submission, &field_errors, field))
            .collect_view()
    });
    let Submission { schema, texts, baseline, .. } = submission;
    let kind = schema.kind;
    let name = use_page().kind_label(kind);
    let title =
        if baseline.is_some() { t!("form-edit", kind = name) } else { t!("form-new", kind = name) };
    let publication = baseline.as_ref().map_or(Publication::Draft, |baseline| baseline.publication);
    let diffs = diffs.into_iter().map(|field_diff| {
        let label = schema.field_label(field_diff.field, use_page().language);
        view! { <FieldDiffView label field_diff /> }
    });
    let diffs = diffs.collect_view();
    // Without `autocomplete="off"`, Back would restore old text into a form that has the digests of
    // a newer revision.
    view! {
        <DashboardLayout title=title.clone()>
            <form
                method="post"
                action=build_form_url(kind)
                enctype="multipart/form-data"
                autocomplete="off"
                data-item-form
                data-unsaved=is_unsaved
                data-failure=t!("form-not-confirmed")
            >
                <FormToken />
                {baseline.map(|baseline| view! { <BaselineInputs baseline /> })}
                <Heading title>
                    <SubmitButtons kind publication />
                </Heading>
                <div data-notices class="mt-5 grid gap-3">
                    {notices}
                </div>
                {diffs}
                <div class="with-sidebar mt-5">
                    <div class="grid content-start gap-5">{main}</div>
                    <div class="grid content-start gap-5">{side}</div>
                </div>
            </form>
            {preview.map(|rendered| view! { <ItemPreview kind rendered /> })}
            <VersionList
                form_url=build_item_url("/editor/edit", kind, texts.get(Field::Id))
                versions
            />
        </DashboardLayout>
    }
}

fn build_form_url(kind: Kind) -> String {
    format!("/editor/edit?kind={kind}")
}

fn render_input(
    submission: &Submission,
    field_errors: &[(Field, Message)],
    field: Field,
) -> impl IntoView + use<> {
    let error_message = field_errors
        .iter()
        .find(|(invalid_field, _)| *invalid_field == field)
        .map(|(_, error_message)| error_message.clone());
    let is_readonly = field == Field::Id && submission.baseline.is_some();
    let text = submission.texts.get(field).to_owned();
    let label = submission.schema.field_label(field, use_page().language);
    let unit = submission.schema.own_field(field.name()).and_then(|own| own.unit.as_ref());
    let label = unit.into_iter().fold(label, |label, unit| format!("{label} ({unit})"));
    view! { <FieldInput field label text error_message is_readonly /> }
}

fn render_notices(form: &FormState) -> impl IntoView + use<> {
    let has_conflict = form.diffs.iter().any(|field_diff| field_diff.conflict.is_some());
    let errors = [
        form.error_message.clone(),
        (!form.field_errors.is_empty()).then_some(msg!("form-invalid")),
        has_conflict.then_some(msg!("form-conflict")),
    ];
    let errors = errors
        .into_iter()
        .flatten()
        .map(|message| view! { <Notice is_error=true text=use_page().translate(message) /> });
    let version =
        form.holds_earlier_version.then(|| view! { <Notice text=t!("form-earlier-version") /> });
    // Opens in a new tab, so that the editor can copy the unsaved text.
    let merge_target = form.merge_target.as_ref().map(|id| {
        let url = build_item_url("/editor/edit", form.submission.schema.kind, id);
        view! {
            <a class="button w-fit" href=url target="_blank">
                {t!("form-open-target")}
            </a>
        }
    });
    view! {
        {version}
        {errors.collect_view()}
        {merge_target}
    }
}

#[component]
fn BaselineInputs(baseline: FormBaseline) -> impl IntoView {
    let digests = baseline.digests.into_iter().map(|(field, value)| {
        view! { <HiddenInput name=format!("seen.{}", get_input_name(field)) value /> }
    });
    view! {
        {digests.collect_view()}
        <HiddenInput name="publication" value=baseline.publication.into_str() />
    }
}

/// Enter activates the first button, so the first button must never publish.
#[component]
fn SubmitButtons(kind: Kind, publication: Publication) -> impl IntoView {
    let is_draft = publication == Publication::Draft;
    let button = |intent: Intent, label: String, is_strong: bool| {
        let target =
            (intent == Intent::Preview).then(|| format!("{}#preview", build_form_url(kind)));
        view! {
            <button
                class="button"
                class:button-strong=is_strong
                name="intent"
                value=intent.into_str()
                formaction=target
            >
                {label}
            </button>
        }
    };
    let save = if is_draft { t!("form-save-draft") } else { t!("form-save") };
    view! {
        {button(Intent::Save, save, !is_draft)}
        {button(Intent::Preview, t!("form-preview"), false)}
        {(publication != Publication::Public)
            .then(|| button(Intent::Publish, t!("form-publish"), is_draft))}
        {(!is_draft).then(|| button(Intent::Unpublish, t!("form-unpublish"), false))}
    }
}

#[component]
fn ItemPreview(kind: Kind, rendered: RenderedItem) -> impl IntoView {
    view! {
        <div id="preview" class="mt-10 max-w-3xl">
            <Section title=t!("form-previewed")>
                <FullItem kind rendered />
            </Section>
        </div>
    }
}

/// The item's earlier versions, each with a link to `form_url` that loads it.
#[component]
fn VersionList(form_url: String, versions: Vec<Version>) -> impl IntoView {
    let entries = versions.into_iter().map(|Version { no, saved_at, editor, title }| {
        let (time, author) = (
            use_page().time_formatter().format_date_time(saved_at),
            editor.unwrap_or_else(|| t!("versions-no-editor")),
        );
        view! {
            <li class="flex items-center justify-between gap-4 border-b border-rule py-2 text-sm">
                <span class="min-w-0">
                    <strong class="block truncate">{title}</strong>
                    <small class="text-muted">{format!("{time} · {author}")}</small>
                </span>
                <a class="button" href=format!("{form_url}&version={no}")>
                    {t!("versions-restore")}
                </a>
            </li>
        }
    });
    let entries = entries.collect_view();
    (!entries.is_empty()).then(|| {
        view! {
            <div class="mt-10 max-w-3xl">
                <Section title=t!("versions-title")>
                    <ul id="versions">{entries}</ul>
                </Section>
            </div>
        }
    })
}
