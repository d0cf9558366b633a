//! Changing one's own password.

use axum::response::{IntoResponse, Redirect, Response};
use leptos::prelude::*;

use super::request::current_editor::use_current_editor;
use super::request::guard::Dashboard;
use super::request::posted_form::PostedForm;
use super::request::rejection::render_rejected_form;
use super::sign_in::add_browser_cookie;
use super::widgets::forms::{FormError, PostForm};
use super::widgets::layout::{DashboardLayout, Heading};
use crate::auth::sessions;
use crate::base::error::{Error, Result};
use crate::base::language::{Message, msg};
use crate::web::components::controls::{Notice, PasswordInput};
use crate::web::render::page::{t, use_page};

const PATH: &str = "/editor/password";

pub async fn show_password_page(dashboard: Dashboard) -> Result<Response> {
    dashboard.respond(|| view! { <PasswordPage error_message=None /> }).await
}

pub async fn submit_password_form(
    PostedForm { dashboard, form, .. }: PostedForm,
) -> Result<Response> {
    let (site, actor) = (&dashboard.app.site, &dashboard.editor);
    let changed = async {
        sessions::confirm_password(
            site,
            &dashboard.app.throttle,
            actor,
            &dashboard.session,
            form.get_or_empty("current"),
        )
        .await?;
        sessions::change_password(site, actor, &dashboard.session, form.get_or_empty("password"))
            .await
    };
    let error = match changed.await {
        Ok(()) => {
            let response = Redirect::to(&format!("{PATH}?changed=1")).into_response();
            return Ok(add_browser_cookie(
                &dashboard.app,
                &dashboard.page,
                &dashboard.session,
                response,
            )
            .await);
        }
        Err(Error::Unauthorized(_)) => Error::Unauthorized(msg!("password-wrong")),
        Err(error) => error,
    };
    render_rejected_form(error, |error_message| {
        dashboard.respond(|| view! { <PasswordPage error_message=Some(error_message) /> })
    })
    .await
}

#[component]
fn PasswordPage(error_message: Option<Message>) -> impl IntoView {
    let done =
        use_page().query.get("changed").map(|_| view! { <Notice text=t!("password-changed") /> });
    view! {
        <DashboardLayout title=t!("password-yours")>
            <Heading title=t!("password-yours") />
            <FormError error_message />
            <PostForm action=PATH class="mt-5 grid max-w-sm gap-5">
                {done}
                <input hidden autocomplete="username" value=use_current_editor().name />
                <PasswordInput label=t!("password-current") name="current" is_new=false />
                <PasswordInput label=t!("password-new") name="password" is_new=true />
                <button class="button button-strong">{t!("password-change")}</button>
            </PostForm>
        </DashboardLayout>
    }
}
