//! All middleware. A tuple lists its layers in the order in which a request passes them.

mod error_page;

use std::any::Any;
use std::time::Duration;

use axum::Router;
use axum::extract::Request;
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::{Next, from_fn, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use tower::util::MapResponseLayer;
use tower::{Layer, ServiceExt};
use tower_http::catch_panic::CatchPanicLayer;
use tower_http::cors::{self, AllowOrigin, CorsLayer};
use tower_http::set_header::SetResponseHeaderLayer;
use tower_http::timeout::TimeoutLayer;

use self::error_page::render_error_page;
use super::http::App;
use super::http::problem::{Problem, reject_method};
use super::http::timeouts::{REQUEST_TIMEOUT, get_request_timeout};
use crate::base::error::Error;
use crate::base::language::msg;

/// No handler returns this status, so it identifies the empty response of a [`TimeoutLayer`].
const TIMEOUT_STATUS: StatusCode = StatusCode::GATEWAY_TIMEOUT;

/// The routes, grouped by the middleware that they need.
pub struct RouteGroups {
    /// Visits and heartbeats, which the counting script sends from the owner's sites.
    pub counting: Router<App>,
    /// Rankings and scripts, which a page of any origin may read.
    pub public: Router<App>,
    /// The API that needs a key, server functions, probes and media.
    pub same_origin: Router<App>,
    /// The readers' pages, and the fallback.
    pub pages: Router<App>,
    pub dashboard: Router<App>,
}

pub fn apply_middleware(routes: RouteGroups, app: &App) -> Router<App> {
    let common = (
        // Pages depend on the reader's language, and some CDNs ignore `Vary`. So a shared cache may
        // store only a response that sets its own `Cache-Control`.
        SetResponseHeaderLayer::if_not_present(
            header::CACHE_CONTROL,
            HeaderValue::from_static("private, no-cache"),
        ),
        CatchPanicLayer::custom(convert_panic),
        MapResponseLayer::new(convert_timeout),
    );
    let timeout = TimeoutLayer::with_status_code(TIMEOUT_STATUS, REQUEST_TIMEOUT);
    let dashboard_timeout = from_fn(apply_dashboard_timeout);
    let error_page = from_fn_with_state(app.clone(), render_error_page);

    let public_cors = CorsLayer::new()
        .allow_origin(cors::Any)
        .allow_headers(cors::Any)
        .expose_headers([header::ETAG])
        .max_age(Duration::from_hours(24));
    // Every origin may read the response, and the handlers check `--allowed-origins`. The script
    // would take an unreadable 403 for a network error, and retry. Credentials let an editor's
    // cookie arrive from another site on the same domain.
    let counting_cors =
        CorsLayer::new().allow_origin(AllowOrigin::mirror_request()).allow_credentials(true);

    let [public, same_origin, pages, dashboard] =
        [routes.public, routes.same_origin, routes.pages, routes.dashboard]
            .map(|group| group.method_not_allowed_fallback(reject_method));
    Router::new()
        .merge(routes.counting.layer((counting_cors, common.clone(), timeout)))
        // Added after the CORS layer, so that a preflight of a counting route fails with 405.
        // `client::is_cross_origin` relies on that.
        .method_not_allowed_fallback(reject_method)
        .merge(public.layer((public_cors, common.clone(), timeout)))
        .merge(same_origin.layer((common.clone(), timeout)))
        .merge(dashboard.layer((common.clone(), dashboard_timeout, error_page.clone())))
        .merge(pages.layer((common, timeout, error_page)))
}

/// Uploads and imports get a longer timeout than the dashboard's other requests.
async fn apply_dashboard_timeout(request: Request, next: Next) -> Response {
    let timeout = TimeoutLayer::with_status_code(TIMEOUT_STATUS, get_request_timeout(&request));
    timeout.layer(next).oneshot(request).await.into_response()
}

fn convert_timeout(response: Response) -> Response {
    match response.status() {
        TIMEOUT_STATUS => Error::Unavailable("the request timed out").into_response(),
        _ => response,
    }
}

fn convert_panic(payload: Box<dyn Any + Send>) -> Response {
    let formatted = payload.downcast_ref::<String>().map(String::as_str);
    let cause = formatted.or(payload.downcast_ref::<&str>().copied());
    tracing::error!(cause, "a request handler panicked");
    Problem::new(StatusCode::INTERNAL_SERVER_ERROR, msg!("error-internal")).into_response()
}
