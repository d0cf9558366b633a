//! Setting a password, signing in and signing out.

use axum::extract::{Path, Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use axum_extra::extract::CookieJar;
use leptos::prelude::*;

use super::request::guard::Dashboard;
use super::request::posted_form::{PostedForm, reject_cross_site_request};
use super::settings::ZoneSelect;
use crate::auth::sessions::{SESSION_LIFETIME, SignInAttempt};
use crate::auth::{MIN_PASSWORD_LENGTH, Secret, editors, sessions};
use crate::base::calendar::Calendar;
use crate::base::clock::{DAY, Time};
use crate::base::error::{Error, Result};
use crate::base::ip::ClientIp;
use crate::base::language::msg;
use crate::storage::site::{settings, time_zones};
use crate::web::components::controls::{Input, Notice, PasswordInput};
use crate::web::components::layout::{Head, SiteLayout};
use crate::web::http::client::SESSION_COOKIE;
use crate::web::http::fields::Fields;
use crate::web::http::problem::Problem;
use crate::web::http::{App, body, client};
use crate::web::media::assets;
use crate::web::render::page::{Page, t, use_page};

const BROWSER_COOKIE: &str = "hotboard_browser";

pub async fn show_sign_in_page(page: Page) -> Result<Response> {
    render_form(&page, Purpose::SignIn, Fields::default(), None).await
}

pub async fn submit_sign_in_form(
    State(app): State<App>,
    page: Page,
    client_ip: ClientIp,
    request: Request,
) -> Result<Response> {
    let (parts, fields) = read_form(request).await?;
    match attempt_sign_in(&app, client_ip, &parts.headers, &fields).await {
        Ok(session) => Ok(start_session(&app, &page, &session).await),
        Err(error) => render_form(&page, Purpose::SignIn, fields, Some(error.into())).await,
    }
}

async fn attempt_sign_in(
    app: &App,
    client_ip: ClientIp,
    headers: &HeaderMap,
    fields: &Fields,
) -> Result<Secret> {
    let attempt = SignInAttempt {
        name: fields.get_or_empty("name"),
        password: fields.get_or_empty("password"),
        client_ip,
        browser_token: client::get_cookie(headers, BROWSER_COOKIE).as_deref().map(Secret::from),
    };
    sessions::sign_in(&app.site, &app.throttle, attempt).await
}

pub async fn show_welcome_page(
    State(app): State<App>,
    page: Page,
    dashboard: Result<Dashboard, Response>,
    Path(link): Path<String>,
) -> Result<Response> {
    let invited = match editors::find_invitee(&app.site, &link.as_str().into()).await {
        // The editor has already used the link, and navigated back to it.
        Err(Error::Forbidden(_)) if dashboard.is_ok() => {
            return Ok(Redirect::to("/editor").into_response());
        }
        invited => invited?,
    };
    let submitted = Fields::default().with("name", invited.as_deref().unwrap_or_default());
    render_form(&page, Purpose::for_invitation(&invited), submitted, None).await
}

pub async fn submit_welcome_form(
    State(app): State<App>,
    page: Page,
    client_ip: ClientIp,
    Path(link): Path<String>,
    request: Request,
) -> Result<Response> {
    let (link, (parts, fields)) = (link.as_str().into(), read_form(request).await?);
    let session = match accept_invitation(&app, &link, &fields).await {
        Ok(session) => session,
        // After a double click the link is already consumed, but the submitted password signs in.
        Err(link_error @ Error::Forbidden(_)) => {
            attempt_sign_in(&app, client_ip, &parts.headers, &fields).await.or(Err(link_error))?
        }
        Err(error) => {
            let invited = editors::find_invitee(&app.site, &link).await?;
            return render_form(
                &page,
                Purpose::for_invitation(&invited),
                fields,
                Some(error.into()),
            )
            .await;
        }
    };
    Ok(start_session(&app, &page, &session).await)
}

/// Sets the password and returns the new session. The first editor's form also sets the site's name
/// and time zone.
async fn accept_invitation(app: &App, link: &Secret, fields: &Fields) -> Result<Secret> {
    let (site, name) = (&app.site, fields.get_or_empty("name"));
    let is_first = editors::find_invitee(site, link).await?.is_none();
    let site_name = fields.get("site").filter(|_| is_first && app.settings.site_name.is_none());
    let site_name = site_name.map(settings::validate_site_name).transpose()?;
    let zone = fields.get("zone").filter(|_| is_first);
    zone.map(Calendar::from_zone_name).transpose()?;
    let session =
        editors::accept_invitation(site, link, name, fields.get_or_empty("password")).await?;
    // Spawned so that it is not cancelled when a double click makes the browser close the first
    // request.
    let (site, actor, zone) = (site.clone(), name.trim().to_lowercase(), zone.map(String::from));
    let applied = tokio::spawn(async move {
        if let Some(name) = site_name {
            settings::update_settings(&site, Some(&actor), |stored| stored.name = name).await?;
        }
        match zone {
            Some(zone) => time_zones::change_time_zone(&site, &actor, &zone).await,
            None => Ok(()),
        }
    });
    applied.await.map_err(std::io::Error::from)?.map(|()| session)
}

/// The demo link contains a session secret, which only a sample site accepts.
pub async fn sign_in_to_demo(
    State(app): State<App>,
    page: Page,
    Path(session): Path<String>,
) -> Result<Response> {
    let session = session.as_str().into();
    if !page.is_sample || sessions::find_session_editor(&app.site, &session).await?.is_none() {
        return Err(Error::Forbidden(msg!("error-demo-link")));
    }
    Ok(start_session(&app, &page, &session).await)
}

/// `dashboard.js` polls this to detect that the session has ended.
pub async fn check_session(_: Dashboard) -> StatusCode {
    StatusCode::NO_CONTENT
}

pub async fn sign_out(page: Page, posted: Result<PostedForm, Response>) -> Result<Response> {
    match posted {
        Ok(PostedForm { dashboard, .. }) => {
            sessions::delete_session(&dashboard.app.site, &dashboard.session).await?
        }
        // Already signed out, possibly by the first request of a double click.
        Err(rejection) if rejection.status() == StatusCode::UNAUTHORIZED => {
            return Ok(Redirect::to("/editor/sign-in").into_response());
        }
        Err(rejection) => return Ok(rejection),
    }
    Ok(redirect_with_session_cookie(&page, "", 0, "/editor/sign-in"))
}

async fn read_form(request: Request) -> Result<(Parts, Fields)> {
    let (parts, body) = request.into_parts();
    reject_cross_site_request(&parts.headers)?;
    Ok((parts, Fields::parse(&body::read_body(body, 16 << 10).await?)))
}

async fn start_session(app: &App, page: &Page, session: &Secret) -> Response {
    // Reload credentials, so that the editor's next visit is already classified as staff.
    if let Err(error) = app.site.poller.refresh().await {
        tracing::warn!(%error, "could not reload credentials from Postgres after a sign-in");
    }
    let next = page.query.get_local_path("next").unwrap_or("/editor");
    add_browser_cookie(
        app,
        page,
        session,
        redirect_with_session_cookie(page, session.expose(), SESSION_LIFETIME, next),
    )
    .await
}

/// Adds the cookie that exempts this browser from the sign-in throttle for unknown clients. The
/// action has already succeeded, so on failure only the cookie is omitted.
pub(super) async fn add_browser_cookie(
    app: &App,
    page: &Page,
    session: &Secret,
    response: Response,
) -> Response {
    let token = sessions::get_browser_token(&app.site, session).await;
    let Ok(Some(token)) = token else { return response };
    let mut cookie = client::build_cookie(BROWSER_COOKIE, token.expose(), 365 * DAY);
    cookie.set_path("/editor");
    cookie.set_secure(page.origin.starts_with("https:"));
    (CookieJar::new().add(cookie), response).into_response()
}

fn redirect_with_session_cookie(page: &Page, value: &str, seconds: i64, next: &str) -> Response {
    let mut cookie = client::build_cookie(SESSION_COOKIE, value, seconds);
    cookie.set_secure(page.origin.starts_with("https:"));
    (CookieJar::new().add(cookie), Redirect::to(next)).into_response()
}

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    SignIn,
    SetUp,
    SetPassword,
}

impl Purpose {
    fn for_invitation(invited: &Option<String>) -> Self {
        if invited.is_some() { Self::SetPassword } else { Self::SetUp }
    }
}

async fn render_form(
    page: &Page,
    purpose: Purpose,
    submitted: Fields,
    problem: Option<Problem>,
) -> Result<Response> {
    let status = problem.as_ref().map_or(StatusCode::OK, Problem::status);
    let rejection = problem.map(|problem| page.translate(problem.into_message()));
    let response = page.respond(move || view! { <SignInPage purpose submitted rejection /> });
    Ok((status, response.await?).into_response())
}

#[component]
fn SignInPage(purpose: Purpose, submitted: Fields, rejection: Option<String>) -> impl IntoView {
    let (title, button) = match purpose {
        Purpose::SignIn => (t!("dashboard-name"), t!("sign-in")),
        Purpose::SetUp => (t!("set-up-title"), t!("set-up-button")),
        Purpose::SetPassword => (t!("password-choose"), t!("password-save")),
    };
    let name = submitted.get_or_empty("name").to_owned();
    let site = (purpose == Purpose::SetUp).then(|| view! { <SiteFields submitted /> });
    let is_name_fixed = purpose == Purpose::SetPassword;
    let is_new = purpose != Purpose::SignIn;
    let length_hint = is_new
        .then(|| view! { <small>{t!("password-rule", length = MIN_PASSWORD_LENGTH)}</small> });
    view! {
        <SiteLayout head=Head::private(title.clone())>
            <form method="post" class="mx-auto grid max-w-sm gap-5 py-10">
                <h1 class="headline text-4xl">{title}</h1>
                {rejection.map(|text| view! { <Notice is_error=true text /> })}
                <label class="field">
                    <span>{t!("sign-in-name")}</span>
                    <input
                        name="name"
                        value=name
                        required
                        autocomplete="username"
                        autocapitalize="none"
                        readonly=is_name_fixed
                    />
                </label>
                <PasswordInput label=t!("sign-in-password") name="password" is_new>
                    {length_hint}
                </PasswordInput>
                {site}
                <button class="button button-strong">{button}</button>
            </form>
        </SiteLayout>
    }
}

#[component]
fn SiteFields(submitted: Fields) -> impl IntoView {
    let page = use_page();
    let name = submitted.get("site").unwrap_or(&page.settings.name).to_owned();
    let zone =
        submitted.get("zone").map_or_else(|| page.calendar.zone_name_at(Time::MAX), String::from);
    let is_default_zone =
        submitted.get("zone").is_none() && (zone == "UTC" || zone.starts_with("Etc/"));
    let script = (is_default_zone && assets::has_front_end())
        .then(|| view! { <script type="module" src=assets::get_asset_url("set-up.js")></script> });
    view! {
        <Input label=t!("settings-name") name="site" value=name />
        <ZoneSelect current=zone />
        {script}
    }
}
