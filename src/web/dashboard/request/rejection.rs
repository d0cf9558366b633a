//! Rendering a form again, with its error message, after its submission was rejected.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};

use super::guard::Dashboard;
use crate::base::error::{Error, Result};
use crate::base::language::Message;
use crate::web::http::problem::Problem;

/// The response status for `error`, and the message to show in the form.
pub fn describe_error(error: Error) -> (StatusCode, Message) {
    let problem = Problem::from(error);
    (problem.status(), problem.into_message())
}

/// Responds with the status of `error`, and the page that `render_page` builds from its message.
pub async fn render_rejected_form<F: Future<Output = Result<Response>>>(
    error: Error,
    render_page: impl FnOnce(Message) -> F,
) -> Result<Response> {
    let (status, error_message) = describe_error(error);
    Ok((status, render_page(error_message).await?).into_response())
}

/// Like [`render_rejected_form`], for a form on the page at `page_path` that posts to another path.
/// That other path's GET handler must call [`redirect_to_page`].
pub async fn render_rejected_form_at<F: Future<Output = Result<Response>>>(
    page_path: &str,
    mut dashboard: Dashboard,
    error: Error,
    render_page: impl FnOnce(Dashboard, Message) -> F,
) -> Result<Response> {
    // The page builds its links from this URI.
    dashboard.page.uri = dashboard.query.to_url(page_path).parse().unwrap_or(dashboard.page.uri);
    render_rejected_form(error, |error_message| render_page(dashboard, error_message)).await
}

/// Redirects to `page_path` with the same query. After [`render_rejected_form_at`] the browser is
/// still at the URL that it posted to, so the page's GET forms are submitted to that URL.
pub async fn redirect_to_page(page_path: &str, dashboard: Dashboard) -> Redirect {
    Redirect::to(&dashboard.query.to_url(page_path))
}
