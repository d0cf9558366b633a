//! The time until a response must begin, for each kind of request.

use std::time::Duration;

use axum::extract::Request;
use axum::http::Uri;

use super::body::is_multipart;

/// The time until a response must begin. Most operations have a shorter timeout of their own.
pub const REQUEST_TIMEOUT: Duration = Duration::from_secs(60);
const UPLOAD_TIMEOUT: Duration = Duration::from_secs(3600);

/// The time until the response to a dashboard request must begin.
pub fn get_request_timeout(request: &Request) -> Duration {
    get_timeout_for_uri(request.uri(), is_multipart(request.headers()))
}

/// `/editor/import` gets the upload timeout, because each of its steps reads the file again.
pub fn get_timeout_for_uri(uri: &Uri, is_upload: bool) -> Duration {
    if is_upload || uri.path() == "/editor/import" { UPLOAD_TIMEOUT } else { REQUEST_TIMEOUT }
}
