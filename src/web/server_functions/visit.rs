//! `POST /api/visit`: the server function that a page calls once it is visible.

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::request::Parts;
use axum::http::{HeaderMap, Request, header};
use leptos::prelude::*;
use leptos::reactive::computed::ScopedFuture;
use leptos::server_fn::ServerFn;
use serde::{Deserialize, Serialize};

use crate::base::domain::{Kind, Outcome};
use crate::base::error::Error;
use crate::counting::attribution::{Attribution, ReferrerParams};
use crate::counting::diagnostics::Rejection;
use crate::counting::{MAX_ID_LENGTH, PageVisit};
use crate::web::http::counting_request::{Browser, read_counting_form};
use crate::web::http::problem::Problem;
use crate::web::http::{App, client};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct VisitResponse {
    pub outcome: Outcome,
    /// Whether the item was looked up by `page` instead of `id`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub by_page: bool,
}

/// `id` is the item's id or its page's canonical URL, and `page` is the URL in the address bar.
#[allow(clippy::too_many_arguments, reason = "they are the fields of the form")]
#[server(endpoint = "visit")]
pub async fn record_visit(
    kind: String,
    id: String,
    page: Option<String>,
    token: Option<String>,
    nonce: Option<String>,
    referrer: Option<String>,
    utm_source: Option<String>,
    utm_campaign: Option<String>,
    staff: Option<String>,
) -> Result<VisitResponse, Problem> {
    let app = expect_context::<App>();
    let reject = |error| record_rejection(&app, error);

    let kind = kind.parse().map_err(|cause: String| reject(Error::Invalid(cause.into())))?;
    let page = page.filter(|page| {
        (1..=MAX_ID_LENGTH).contains(&page.len()) && prefers_page(&app, kind, page, &id)
    });
    let browser = with_request(|request| Browser::new(&app, request, staff.as_deref()));
    let [referrer, utm_source, utm_campaign] =
        [&referrer, &utm_source, &utm_campaign].map(Option::as_deref);
    let visit = PageVisit {
        kind,
        id: page.as_ref().unwrap_or(&id),
        nonce: nonce.as_deref().filter(|nonce| !nonce.is_empty()),
        attribution: &|| {
            let params = ReferrerParams { referrer, utm_source, utm_campaign };
            with_request(|request| read_attribution(&app, &request.headers, params))
        },
        client: browser.to_client_info(token.as_deref()),
    };
    let outcome = app.counter.record_page_visit(visit).await.map_err(reject)?;
    Ok(VisitResponse { outcome, by_page: page.is_some() })
}

/// The route of [`record_visit`]. It checks the origin and the body size, and then calls the
/// function with the same `App` and `Parts` in context as `leptos_axum`'s handler does.
///
/// That handler was measured at 20 to 26% fewer visits a second than a direct call. It also answers
/// `Accept: text/html` with a redirect, and this endpoint always answers with JSON.
pub async fn handle_visit(
    State(app): State<App>,
    request: Request<Body>,
) -> Result<Json<VisitResponse>, Problem> {
    let (parts, body) = request.into_parts();
    let form = read_counting_form(&app, &parts.headers, body).await?;
    let arguments: RecordVisit = serde_urlencoded::from_bytes(&form).map_err(|error| {
        record_rejection(&app, Error::Invalid(format!("{:.300}", error.to_string()).into()))
    })?;
    let owner = Owner::new();
    let call = owner.with(|| {
        provide_context(app);
        provide_context(parts);
        ScopedFuture::new(arguments.run_body())
    });
    call.await.map(Json)
}

/// Borrows the request from the context. `leptos_axum::extract` would clone all its headers.
fn with_request<T>(read: impl FnOnce(&Parts) -> T) -> T {
    with_context(read).expect("a server function has its request in context")
}

fn read_attribution(app: &App, headers: &HeaderMap, params: ReferrerParams<'_>) -> Attribution {
    let origin = client::get_header(headers, header::ORIGIN);
    Attribution::new(params, || client::get_own_hosts(headers, &app.settings, origin))
}

/// Whether the URL `page` identifies the item better than the page's `canonical` URL does.
fn prefers_page(app: &App, kind: Kind, page: &str, canonical: &str) -> bool {
    let is_canonical_unknown = || {
        !app.discovery.covers_url(canonical) && app.catalog.index().find(kind, canonical).is_none()
    };
    app.catalog.prefers_page(kind, page, canonical)
        || (app.discovery.covers_url(page)
            && (is_canonical_unknown() || app.discovery.is_start_page(canonical)))
}

/// Records the error for the dashboard's Connect page.
fn record_rejection(app: &App, error: Error) -> Problem {
    let problem = Problem::from(error);
    app.counter.diagnostics.record_rejection(Rejection::Request(problem.detail.clone()));
    problem
}
