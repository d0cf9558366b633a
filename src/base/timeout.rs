//! Timeouts whose errors name the operation.

use std::time::Duration;

use crate::base::error::{Error, Result};

/// `operation` is the subject of the error message, such as `"reading the kinds from Postgres"`.
/// Clients may see it.
pub async fn with_timeout<T>(
    operation: &'static str,
    timeout: Duration,
    future: impl Future<Output = Result<T>>,
) -> Result<T> {
    tokio::time::timeout(timeout, future)
        .await
        .unwrap_or(Err(Error::Timeout { operation, timeout }))
}
