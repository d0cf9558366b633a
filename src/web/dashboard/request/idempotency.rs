//! Makes form submissions idempotent. A handler that changes anything must end in a redirect. A
//! duplicate submission gets the same redirect, and the handler does not run again.

use std::time::{Duration, Instant};

use axum::http::header;
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{MethodRouter, post};
use sha2::{Digest, Sha256};

use super::posted_form::PostedForm;
use crate::auth::form_receipts;
use crate::auth::form_receipts::Claim;
use crate::base::error::{Error, Result};
use crate::base::timeout::with_timeout;
use crate::storage::site::Site;
use crate::web::http::timeouts::get_timeout_for_uri;
use crate::web::http::{App, client};

/// How long a duplicate submission waits for the first one to finish.
const CLAIM_TIMEOUT: Duration = Duration::from_secs(120);

pub fn post_idempotent<F>(handler: fn(PostedForm) -> F) -> MethodRouter<App>
where
    F: Future<Output: IntoResponse> + Send + 'static,
{
    // Spawned so that it is not cancelled when a double click makes the browser close the first
    // request.
    post(move |posted: PostedForm| async move {
        let timeout = get_timeout_for_uri(&posted.dashboard.uri, !posted.uploads.is_empty());
        tokio::spawn(with_timeout("handling the form", timeout, handle_once(posted, handler)))
            .await
            .map_err(std::io::Error::from)?
    })
}

async fn handle_once<F>(posted: PostedForm, handler: fn(PostedForm) -> F) -> Result<Response>
where
    F: Future<Output: IntoResponse>,
{
    let Some(key) = compute_idempotency_key(&posted) else {
        return Ok(handler(posted).await.into_response());
    };
    let site = posted.dashboard.app.site.clone();
    if let Some(location) = wait_for_claim(&site, &key).await? {
        return Ok(Redirect::to(&location).into_response());
    }
    let response = tokio::select! {
        response = async { handler(posted).await.into_response() } => response,
        never = keep_claim(&site, &key) => match never {},
    };
    let location = client::get_header(response.headers(), header::LOCATION);
    if let Err(error) = form_receipts::complete_claim(&site, &key, location).await {
        tracing::warn!(%error, "could not store the result of a form submission in Postgres");
    }
    Ok(response)
}

/// Hashes the whole submission and not only the nonce, because Back can restore a used form that
/// the editor then fills in differently. `None` if the form has no nonce.
fn compute_idempotency_key(
    PostedForm { dashboard, form, uploads }: &PostedForm,
) -> Option<Vec<u8>> {
    form.get("nonce")?;
    let uploads: Vec<_> = uploads.iter().map(|upload| &upload.digest).collect();
    let submission = format!("{:?}", (&dashboard.editor, &dashboard.uri, form, uploads));
    Some(Sha256::digest(submission).to_vec())
}

/// Returns the redirect location of an earlier submission with the same key, or `None` once this
/// request holds the claim.
async fn wait_for_claim(site: &Site, key: &[u8]) -> Result<Option<String>> {
    let started = Instant::now();
    while started.elapsed() < CLAIM_TIMEOUT {
        match form_receipts::claim_form(site, key).await? {
            Claim::Granted => return Ok(None),
            Claim::Done(location) => return Ok(Some(location)),
            Claim::Busy => tokio::time::sleep(Duration::from_millis(100)).await,
        }
    }
    Err(Error::Unavailable("this form is still being handled: the Log will show when it is done"))
}

async fn keep_claim(site: &Site, key: &[u8]) -> std::convert::Infallible {
    loop {
        tokio::time::sleep(form_receipts::RENEW_INTERVAL).await;
        if let Err(error) = form_receipts::renew_claim(site, key).await {
            tracing::warn!(%error, "could not renew the claim on a form submission in Postgres");
        }
    }
}
