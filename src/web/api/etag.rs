//! JSON responses with an `ETag`.

use std::hash::BuildHasher;

use axum::body::{Body, Bytes};
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::response::Response;
use axum_extra::headers::{ETag, HeaderMapExt, IfNoneMatch};

/// Responds with `json`, or with 304 if `If-None-Match` contains `digest`.
pub fn respond_with_etag(
    request_headers: &HeaderMap,
    digest: u64,
    json: impl FnOnce() -> Bytes,
) -> Response {
    let tag: ETag = format!("\"{digest:016x}\"").parse().expect("hex digits are a valid tag");
    let is_unmodified = request_headers
        .typed_get::<IfNoneMatch>()
        .is_some_and(|condition| !condition.precondition_passes(&tag));
    let mut response = Response::new(if is_unmodified { Body::empty() } else { json().into() });
    if is_unmodified {
        *response.status_mut() = StatusCode::NOT_MODIFIED;
    }
    let headers = response.headers_mut();
    headers.insert(header::CONTENT_TYPE, const { HeaderValue::from_static("application/json") });
    headers.insert(header::CACHE_CONTROL, const { HeaderValue::from_static("no-cache") });
    headers.typed_insert(tag);
    response
}

pub fn respond_with_json(request_headers: &HeaderMap, value: &impl serde::Serialize) -> Response {
    respond_with_json_bytes(request_headers, serde_json::to_vec(value).unwrap_or_default().into())
}

pub fn respond_with_json_bytes(request_headers: &HeaderMap, json: Bytes) -> Response {
    respond_with_etag(
        request_headers,
        foldhash::quality::FixedState::default().hash_one(&json),
        || json,
    )
}
