//! Form components for the dashboard.

use leptos::prelude::*;

use crate::base::language::Message;
use crate::web::components::controls::{HiddenInput, Notice};
use crate::web::dashboard::request::current_editor::use_current_editor;
use crate::web::render::page::use_page;

pub fn generate_nonce() -> String {
    hex::encode(rand::random::<[u8; 16]>())
}

/// The CSRF token and the nonce. Every dashboard form must start with this component.
#[component]
pub fn FormToken() -> impl IntoView {
    view! {
        <HiddenInput name="token" value=use_current_editor().form_token />
        <Nonce />
    }
}

/// A random value for each rendering of a form, so that a duplicate submission can be detected.
#[component]
pub fn Nonce() -> impl IntoView {
    view! { <HiddenInput name="nonce" value=generate_nonce() /> }
}

#[component]
pub fn PostForm(
    #[prop(into)] action: String,
    #[prop(optional)] class: Option<&'static str>,
    children: Children,
) -> impl IntoView {
    view! {
        <form method="post" action=action class=class autocomplete="off">
            <FormToken />
            {children()}
        </form>
    }
}

/// A form with a single button. `children` are its hidden inputs.
#[component]
pub fn ButtonForm(
    #[prop(into)] action: String,
    label: String,
    children: Children,
) -> impl IntoView {
    view! { <PostForm action>{children()}<button class="button">{label}</button></PostForm> }
}

/// Collapses an irreversible action behind `label`. Expanding it shows `warning` and `children`.
#[component]
pub fn Confirmation(label: String, warning: String, children: Children) -> impl IntoView {
    view! {
        <details class="text-sm">
            <summary class="w-fit cursor-pointer text-accent">{label}</summary>
            <p class="my-3 text-muted">{warning}</p>
            {children()}
        </details>
    }
}

#[component]
pub fn RequiredText(label: String, name: &'static str, max_length: usize) -> impl IntoView {
    view! {
        <label class="field grow">
            <span>{label}</span>
            <input name=name required maxlength=max_length />
        </label>
    }
}

#[component]
pub fn FormError(error_message: Option<Message>) -> impl IntoView {
    error_message.map(|error_message| {
        view! {
            <div class="mt-5">
                <Notice is_error=true text=use_page().translate(error_message) />
            </div>
        }
    })
}
