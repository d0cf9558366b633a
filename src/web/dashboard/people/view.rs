//! The Access page's components.

use leptos::either::Either;
use leptos::prelude::*;
use strum::IntoEnumIterator;

use super::form::{ActionResult, FormAction, PATH};
use crate::auth::api_keys::ApiKeyInfo;
use crate::auth::editors::Editor;
use crate::auth::{KeyScope, Role};
use crate::web::components::controls::{HiddenInput, Notice, Select};
use crate::web::dashboard::request::current_editor::use_current_editor;
use crate::web::dashboard::widgets::forms::{ButtonForm, Confirmation, PostForm, RequiredText};
use crate::web::dashboard::widgets::layout::{DashboardLayout, Heading, Section, Snippet};
use crate::web::render::page::{t, translate_variant, use_page};

#[component]
pub fn PeoplePage(
    editors: Vec<Editor>,
    keys: Vec<ApiKeyInfo>,
    result: Option<ActionResult>,
) -> impl IntoView {
    let editors = editors.into_iter().map(|editor| view! { <EditorEntry editor /> });
    let keys = keys.into_iter().map(|key| view! { <KeyEntry key /> });
    view! {
        <DashboardLayout title=t!("people-title")>
            <Heading title=t!("people-title") />
            <div class="mt-5">{result.map(|result| view! { <ResultNotice result /> })}</div>
            <div class="panels">
                <Section title=t!("people-editors")>
                    <ul>{editors.collect_view()}</ul>
                    <CreateForm
                        request=FormAction::Invite
                        label=t!("people-new-editor")
                        button=t!("people-invite")
                    >
                        <RoleSelect current=Role::Viewer />
                    </CreateForm>
                </Section>
                <Section title=t!("people-keys")>
                    <ul>{keys.collect_view()}</ul>
                    <CreateForm
                        request=FormAction::CreateKey
                        label=t!("people-new-key")
                        button=t!("people-create-key")
                    >
                        <ScopeCheckboxes />
                    </CreateForm>
                </Section>

            </div>
        </DashboardLayout>
    }
}

#[component]
fn ResultNotice(result: ActionResult) -> impl IntoView {
    match result {
        ActionResult::Secret { name, text } => Either::Left(view! {
            <Notice text=t!("people-copy-now", name = name) />
            <Snippet id="secret" text />
        }),

        ActionResult::Rejected(error_message) => Either::Right(
            view! { <Notice is_error=true text=use_page().translate(error_message) /> },
        ),
    }
}

#[component]
fn EditorEntry(editor: Editor) -> impl IntoView {
    let state = match (editor.has_password, editor.session_count) {
        (false, 0) if editor.is_invited => t!("people-invited"),
        (false, 0) => t!("people-invitation-expired"),
        (_, count) => t!("people-sign-ins", count = count),
    };
    let (name, role) = (editor.name, editor.role);
    let state = format!("{} · {state}", translate_variant("role", role.into_str()));
    let actions = (name != use_current_editor().name).then(|| {
        let (changed, reset, removed) = (name.clone(), name.clone(), name.clone());
        view! {
            <Confirmation label=t!("people-set-role") warning=t!("people-roles")>
                <PostForm action=PATH class="filters">
                    <HiddenInput name="name" value=changed />
                    <RoleSelect current=role />
                    <button class="button" name="request" value=FormAction::SetRole.into_str()>
                        {t!("people-set-role-button")}
                    </button>
                </PostForm>
            </Confirmation>
            <Confirmation label=t!("people-reset") warning=t!("people-reset-warning")>
                <ActionButton
                    request=FormAction::Reset
                    name=reset
                    label=t!("people-reset-button")
                />
            </Confirmation>
            <Confirmation label=t!("people-remove") warning=t!("people-remove-warning")>
                <ActionButton
                    request=FormAction::Remove
                    name=removed
                    label=t!("people-remove-button")
                />
            </Confirmation>
        }
    });
    view! {
        <Entry name state>
            {actions}
        </Entry>
    }
}

#[component]
fn KeyEntry(key: ApiKeyInfo) -> impl IntoView {
    let scopes: Vec<_> =
        key.scopes.iter().map(|scope| translate_variant("scope", scope.into_str())).collect();
    let created_at = use_page().time_formatter().format_date_time(key.created_at);
    let (state, name) = (format!("{} · {created_at}", scopes.join(", ")), key.name);
    view! {
        <Entry name=name.clone() state>
            <Confirmation label=t!("people-revoke") warning=t!("people-revoke-warning")>
                <ActionButton request=FormAction::RevokeKey name label=t!("people-revoke-button") />
            </Confirmation>
        </Entry>
    }
}

#[component]
fn Entry(name: String, state: String, children: Children) -> impl IntoView {
    view! {
        <li class="grid gap-2 border-b border-rule py-3">
            <span>
                <strong class="block">{name}</strong>
                <small class="text-muted">{state}</small>
            </span>
            {children()}
        </li>
    }
}

#[component]
fn ActionButton(request: FormAction, name: String, label: String) -> impl IntoView {
    view! {
        <ButtonForm action=PATH label>
            <HiddenInput name="request" value=request.into_str() />
            <HiddenInput name="name" value=name />
        </ButtonForm>
    }
}

#[component]
fn CreateForm(
    request: FormAction,
    label: String,
    button: String,
    children: Children,
) -> impl IntoView {
    view! {
        <PostForm action=PATH class="filters">
            <RequiredText label name="name" max_length=64 />
            {children()}
            <button class="button" name="request" value=request.into_str()>
                {button}
            </button>
        </PostForm>
    }
}

#[component]
fn RoleSelect(current: Role) -> impl IntoView {
    let options = Role::iter()
        .map(|role| (role.into_str().into(), translate_variant("role", role.into_str())))
        .collect();
    view! { <Select label=t!("people-role") name="role" current=current.into_str() options /> }
}

/// Only the least privileged scope is checked by default.
#[component]
fn ScopeCheckboxes() -> impl IntoView {
    let checkboxes = KeyScope::iter()
        .map(|scope| {
            view! {
                <label class="flex items-center gap-2 py-2">
                    <input
                        type="checkbox"
                        name="scope"
                        value=scope.into_str()
                        checked={scope == KeyScope::Count}
                    />
                    {translate_variant("scope", scope.into_str())}
                </label>
            }
        })
        .collect::<Vec<_>>();
    view! {
        <fieldset class="flex basis-full flex-wrap gap-x-5 text-sm">
            <legend class="sr-only">{t!("people-scopes")}</legend>
            {checkboxes}
        </fieldset>
    }
}
