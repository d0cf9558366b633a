//! Waiting for stores that are down when `serve` starts, as they can be after a reboot.

use std::os::fd::AsFd;
use std::time::{Duration, Instant};

use axum::Router;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use crate::base::error::{Error, Result};
use crate::web::http::server;

const RETRY_INTERVAL: Duration = Duration::from_secs(1);
const STARTUP_TIMEOUT: Duration = Duration::from_mins(10);

/// Retries `start` for up to [`STARTUP_TIMEOUT`] while Postgres or Redis is unreachable. From the first
/// failure on, `listener` answers every request with 503.
pub async fn retry_while_unreachable<T>(
    listener: &TcpListener,
    start: impl AsyncFn() -> Result<T>,
) -> Result<T> {
    let (started_at, shutdown) = (Instant::now(), CancellationToken::new());
    let _shutdown_guard = shutdown.drop_guard_ref();
    let mut last_cause = None;
    loop {
        let cause = match start().await {
            Err(error)
                if error.is_outage()
                    && error.remedy().is_none()
                    && started_at.elapsed() < STARTUP_TIMEOUT =>
            {
                error.to_string()
            }
            result => return result,
        };
        if last_cause.is_none() {
            let duplicate = TcpListener::from_std(listener.as_fd().try_clone_to_owned()?.into())?;
            let router = Router::new()
                .fallback(async || Error::Unavailable("waiting for Postgres or Redis"));
            tokio::spawn(server::serve(duplicate, router, shutdown.clone()));
        }
        if last_cause.as_ref() != Some(&cause) {
            tracing::warn!("waiting for up to {} minutes: {cause}", STARTUP_TIMEOUT.as_secs() / 60);
            last_cause = Some(cause);
        }
        tokio::time::sleep(RETRY_INTERVAL).await;
    }
}
