//! Replaces a problem response with an HTML error page.

use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use leptos::prelude::*;

use crate::web::components::layout::{Head, SiteLayout};
use crate::web::dashboard::{ItemParams, build_item_url};
use crate::web::http::App;
use crate::web::http::fields::Fields;
use crate::web::http::problem::Problem;
use crate::web::render::page::{Page, t, use_page};

pub async fn render_error_page(State(app): State<App>, request: Request, next: Next) -> Response {
    let (uri, headers) = (request.uri().clone(), request.headers().clone());
    let mut response = next.run(request).await;
    let Some(problem) = response.extensions_mut().remove::<Problem>() else { return response };

    let page = Page::new(&app, uri, &headers);
    let (status, cause) = (problem.status(), page.translate(problem.into_message()));
    let rendering = Box::pin(page.respond(move || view! { <ErrorPage status cause /> }));
    (status, rendering.await).into_response()
}

#[component]
fn ErrorPage(status: StatusCode, cause: String) -> impl IntoView {
    let heading = match status {
        StatusCode::NOT_FOUND => t!("failure-not-found"),
        StatusCode::UNAUTHORIZED => t!("failure-sign-in"),
        StatusCode::SERVICE_UNAVAILABLE => t!("failure-unavailable"),
        _ => t!("failure-other"),
    };
    view! {
        <SiteLayout head=Head::private(heading.clone())>
            <div class="mx-auto max-w-xl py-16 text-center">
                <p class="kicker">{status.as_u16()}</p>
                <h1 class="headline mt-3 text-4xl">{heading}</h1>
                <p id="cause" class="mt-4 text-muted first-letter:uppercase">
                    {cause}
                </p>
                <RecoveryLink status />
            </div>
        </SiteLayout>
    }
}

#[component]
fn RecoveryLink(status: StatusCode) -> impl IntoView {
    let page = use_page();
    let is_dashboard = page.uri.path().split('/').nth(1) == Some("editor");
    let (link, label) = match (status, page.parse_params()) {
        (StatusCode::UNAUTHORIZED, _) if !is_dashboard => {
            (Fields::default().with("next", &page.uri).to_url("/editor/sign-in"), t!("sign-in"))
        }
        _ if !is_dashboard => ("/popular".into(), t!("failure-to-popular")),
        (StatusCode::BAD_REQUEST | StatusCode::CONFLICT, Ok(ItemParams { kind, id, .. }))
            if !id.is_empty() =>
        {
            (build_item_url("/editor/item", kind, &id), t!("failure-to-item"))
        }
        _ => ("/editor".into(), t!("failure-to-dashboard")),
    };
    view! {
        <a class="button mt-8" href=link>
            {label}
        </a>
    }
}
