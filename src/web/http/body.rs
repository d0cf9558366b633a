//! Reading request bodies, with limits on their size and duration.

use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use axum::http::{HeaderMap, header};
use serde::Deserialize;

use crate::base::error::{Error, Result};
use crate::base::language::msg;

/// For a whole body, or for each chunk of an upload.
const BODY_TIMEOUT: Duration = Duration::from_secs(30);

pub fn is_multipart(headers: &HeaderMap) -> bool {
    headers
        .get(header::CONTENT_TYPE)
        .is_some_and(|value| value.as_bytes().starts_with(b"multipart/"))
}

/// Fails with 400 if the client stalls `read` for [`BODY_TIMEOUT`].
pub async fn with_body_timeout<T>(read: impl Future<Output = T>) -> Result<T> {
    let read = tokio::time::timeout(BODY_TIMEOUT, read).await;
    read.map_err(|_| Error::Invalid(msg!("error-body-late")))
}

pub async fn read_body(body: Body, max_bytes: usize) -> Result<Bytes> {
    let too_large = || Error::TooLarge(msg!("error-body-size", bytes = max_bytes));
    if body.size_hint().lower() > max_bytes as u64 {
        return Err(too_large());
    }
    with_body_timeout(axum::body::to_bytes(body, max_bytes)).await?.map_err(|_| too_large())
}

/// Parses a JSON body. An error names the path of the invalid value, such as `visits[3].id`.
pub fn parse_json<'a, T: Deserialize<'a>>(body: &'a [u8]) -> Result<T> {
    serde_json::from_slice(body).map_err(|_| {
        // Tracking the path is slower, so it is done only in a second pass after a failure.
        let json = &mut serde_json::Deserializer::from_slice(body);
        match serde_path_to_error::deserialize::<_, T>(json) {
            Err(error) => Error::Invalid(format!("{:.300}", error.to_string()).into()),
            Ok(_) => Error::Invalid("the body has trailing characters after its JSON".into()),
        }
    })
}
