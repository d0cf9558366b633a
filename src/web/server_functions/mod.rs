//! Leptos server functions.
//!
//! Every `#[server]` function in the binary gets its route here. It reads the state with
//! `expect_context::<App>()` and the request with `leptos_axum::extract`. Its caller may read the
//! whole site and is on this origin. A function that needs more, such as a role, checks that itself.

pub mod visit;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::response::IntoResponse;
use axum::routing::{MethodFilter, on};
use leptos::prelude::*;
use leptos::server_fn::ServerFn;
use leptos::server_fn::axum::server_fn_paths;
use leptos::server_fn::codec::JsonEncoding;
use leptos::server_fn::error::ServerFnErrorErr;

use self::visit::RecordVisit;
use crate::base::error::Error;
use crate::storage::site::settings::AccessLevel;
use crate::web::http::App;
use crate::web::http::body::read_body;
use crate::web::http::client::is_cross_origin;
use crate::web::http::problem::Problem;
use crate::web::http::read_access::ReadAccess;

const MAX_BODY_BYTES: usize = 1 << 20;

/// Leaves out `record_visit`, whose route is [`visit::handle_visit`].
pub fn build_routes() -> Router<App> {
    let functions = server_fn_paths().filter(|&(path, _)| path != RecordVisit::PATH);
    functions.fold(Router::new(), |router, (path, method)| {
        let method = MethodFilter::try_from(method).expect("server functions use standard methods");
        router.route(path, on(method, handle_server_function))
    })
}

/// Calls the server function that is registered for the request's path.
pub async fn handle_server_function(
    State(app): State<App>,
    access: ReadAccess,
    request: Request,
) -> Result<impl IntoResponse, Error> {
    access.require(AccessLevel::Site)?;
    if is_cross_origin(request.headers(), &app.settings) {
        return Err(Error::Forbidden("only this site's own pages may call this function".into()));
    }
    // Leptos would read a body of any size.
    let (parts, body) = request.into_parts();
    let request = Request::from_parts(parts, read_body(body, MAX_BODY_BYTES).await?.into());
    let provide_app = move || provide_context(app.clone());
    Ok(leptos_axum::handle_server_fns_with_context(provide_app, request).await)
}

impl FromServerFnError for Problem {
    type Encoder = JsonEncoding;

    fn from_server_fn_error(error: ServerFnErrorErr) -> Self {
        Self::new(StatusCode::BAD_REQUEST, format!("{:.300}", error.to_string()))
    }

    fn status_code(&self) -> StatusCode {
        self.status()
    }
}
