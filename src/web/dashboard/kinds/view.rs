//! The Kinds page's components.

use std::sync::Arc;

use leptos::either::Either;
use leptos::prelude::*;
use strum::IntoEnumIterator;

use super::form::{FormAction, PATH, RejectedForm};
use crate::base::domain::Kind;
use crate::catalog::schema::{FieldType, Kinds, OwnField, Schema};
use crate::web::components::controls::{HiddenInput, Input, Select};
use crate::web::dashboard::widgets::forms::{ButtonForm, Confirmation, FormError, PostForm};
use crate::web::dashboard::widgets::layout::{DashboardLayout, Heading, Section};
use crate::web::http::fields::Fields;
use crate::web::render::page::{t, translate_variant, use_page};

#[component]
pub fn KindsPage(kinds: Kinds, rejected: Option<RejectedForm>) -> impl IntoView {
    let (error_message, submitted, needs_confirmation) = match rejected {
        Some(RejectedForm { error_message, form, needs_confirmation }) => {
            (Some(error_message), form, needs_confirmation)
        }
        None => Default::default(),
    };
    let find_submitted = |request: FormAction, kind: Option<&str>| {
        let is_match = submitted.get_or_empty("request") == request.into_str()
            && kind.is_none_or(|name| name == submitted.get_or_empty("kind"));
        is_match.then(|| submitted.clone())
    };
    let confirmation = needs_confirmation.then(|| {
        let (kind, field) =
            (submitted.get_or_empty("kind").to_owned(), submitted.get_or_empty("field").to_owned());
        view! {
            <div class="mt-3">
                <RemoveButton kind field is_confirmed=true />
            </div>
        }
    });
    let panels = kinds.all().iter().rev().map(|schema| {
        let [rename_form, new_field, edited_field] =
            [FormAction::Rename, FormAction::AddField, FormAction::SetField]
                .map(|request| find_submitted(request, Some(schema.kind.name())));
        view! { <KindPanel schema=schema.clone() rename_form new_field edited_field /> }
    });
    let (panels, values) =
        (panels.collect_view(), find_submitted(FormAction::Add, None).unwrap_or_default());
    view! {
        <DashboardLayout title=t!("kinds-title")>
            <Heading title=t!("kinds-title") />
            <p class="mt-3 text-muted">{t!("kinds-advice")}</p>
            <FormError error_message />
            {confirmation}
            <PostForm action=PATH class="filters">
                <Input
                    label=t!("kinds-name")
                    name="kind"
                    value=values.get_or_empty("kind").to_owned()
                />
                <LabelInputs values=values.clone() />
                <button
                    class="button button-strong"
                    name="request"
                    value=FormAction::Add.into_str()
                >
                    {t!("kinds-add")}
                </button>
            </PostForm>
            <div class="panels">{panels}</div>
        </DashboardLayout>
    }
}

#[component]
fn LabelInputs(values: Fields) -> impl IntoView {
    let inputs =
        [("label", t!("kinds-label")), ("plural", t!("kinds-plural")), ("path", t!("kinds-path"))];
    inputs.map(|(name, label)| view! { <Input label name value=values.get_or_empty(name) /> })
}

/// `rename_form`, `new_field` and `edited_field` have the submitted values of that form, if it was
/// rejected.
#[component]
fn KindPanel(
    schema: Arc<Schema>,
    rename_form: Option<Fields>,
    new_field: Option<Fields>,
    edited_field: Option<Fields>,
) -> impl IntoView {
    let (kind, title) = (schema.kind, schema.plural(use_page().language));
    let stored = || {
        let [label, plural] =
            [&schema.label, &schema.plural].map(|text| text.clone().unwrap_or_default());
        Fields::default().with("label", label).with("plural", plural).with("path", &schema.path)
    };
    let (values, description) =
        (rename_form.unwrap_or_else(stored), format!("{kind} · {}", schema.path));
    let fields = schema.own.iter().map(|own_field| {
        let rejected_form = edited_field
            .clone()
            .filter(|form| form.get_or_empty("field") == own_field.name.as_str());
        view! { <FieldEntry kind own_field=own_field.clone() rejected_form /> }
    });
    let fields = fields.collect_view();
    let removal = (!schema.is_preset).then(|| {
        view! {
            <Confirmation label=t!("kinds-remove") warning=t!("kinds-remove-warning")>
                <RemoveButton kind=kind.to_string() field=String::new() is_confirmed=false />
            </Confirmation>
        }
    });
    view! {
        <div id=format!("kind-{kind}") class="min-w-0">
            <Section title>
                <p class="text-sm text-muted">{description}</p>
                <ul>{fields}</ul>
                <FieldForm kind values=new_field.unwrap_or_default() is_new=true />
                <div class="mt-5 grid gap-2">
                    <Confirmation label=t!("kinds-rename") warning=t!("kinds-rename-warning")>
                        <PostForm action=PATH class="filters">
                            <HiddenInput name="kind" value=kind.to_string() />
                            <LabelInputs values />
                            <button
                                class="button"
                                name="request"
                                value=FormAction::Rename.into_str()
                            >
                                {t!("form-save")}
                            </button>
                        </PostForm>
                    </Confirmation>
                    {removal}
                </div>
            </Section>
        </div>
    }
}

#[component]
fn FieldEntry(kind: Kind, own_field: OwnField, rejected_form: Option<Fields>) -> impl IntoView {
    let label = own_field.label(use_page().language);
    let description =
        [own_field.name.to_string(), translate_variant("field-type", own_field.r#type.into_str())]
            .into_iter()
            .chain(own_field.unit.clone());
    let description = description.collect::<Vec<_>>().join(" · ");
    let values = Fields::default().with("field", own_field.name).with("type", own_field.r#type);
    let values = values
        .with("label", own_field.label.unwrap_or_default())
        .with("unit", own_field.unit.unwrap_or_default());
    let (is_open, values) = (rejected_form.is_some(), rejected_form.unwrap_or(values));
    let removal = (!own_field.is_preset).then(|| view! { <RemoveButton kind=kind.to_string() field=own_field.name.to_string() is_confirmed=false /> });
    view! {
        <li class="border-b border-rule py-2">
            <details open=is_open>
                <summary class="cursor-pointer">
                    <strong>{label}</strong>
                    " "
                    <small class="text-muted">{description}</small>
                </summary>
                <FieldForm kind values is_new=false />
                <div class="my-3">{removal}</div>
            </details>
        </li>
    }
}

/// The name and type of an existing field cannot be edited.
#[component]
fn FieldForm(kind: Kind, values: Fields, is_new: bool) -> impl IntoView {
    let [name, current, label, unit] =
        ["field", "type", "label", "unit"].map(|name| values.get_or_empty(name).to_owned());
    let has_unit = is_new || current == FieldType::Number.into_str();
    let unit = has_unit.then(|| view! { <Input label=t!("kinds-unit") name="unit" value=unit /> });
    let name_and_type = if is_new {
        let options = FieldType::iter()
            .map(|field_type| {
                (
                    field_type.into_str().into(),
                    translate_variant("field-type", field_type.into_str()),
                )
            })
            .collect();
        Either::Left(view! {
            <Input label=t!("kinds-new-field") name="field" value=name />
            <Select label=t!("kinds-type") name="type" current options />
        })
    } else {
        Either::Right(view! {
            <HiddenInput name="field" value=name />
            <HiddenInput name="type" value=current />
        })
    };
    let (request, button) = match is_new {
        true => (FormAction::AddField, t!("kinds-add-field")),
        false => (FormAction::SetField, t!("form-save")),
    };
    view! {
        <PostForm action=PATH class="filters">
            <HiddenInput name="kind" value=kind.to_string() />
            {name_and_type}
            <Input label=t!("kinds-label") name="label" value=label />
            {unit}
            <button class="button" name="request" value=request.into_str()>
                {button}
            </button>
        </PostForm>
    }
}

/// With an empty `field`, it removes the kind.
#[component]
fn RemoveButton(kind: String, field: String, is_confirmed: bool) -> impl IntoView {
    let label = match (is_confirmed, field.is_empty()) {
        (true, _) => t!("kinds-confirm"),
        (false, true) => t!("kinds-remove"),
        (false, false) => t!("kinds-remove-field"),
    };
    view! {
        <ButtonForm action=PATH label>
            <HiddenInput name="request" value=FormAction::Remove.into_str() />
            <HiddenInput name="kind" value=kind />
            <HiddenInput name="field" value=field />
            {is_confirmed.then(|| view! { <HiddenInput name="confirm" value="yes" /> })}
        </ButtonForm>
    }
}
