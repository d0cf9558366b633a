//! HTTP downloads with a size limit.

use std::time::Duration;

use axum_extra::headers::{ContentType, HeaderMapExt, Mime};
use encoding_rs::Encoding;
use reqwest::{Client, Response, StatusCode, header};
use url::Url;

use crate::base::error::{Error, Result};

/// For a feed or a sitemap, after decompression.
pub const MAX_FEED_BYTES: usize = 20 << 20;
const FEED_TIMEOUT: Duration = Duration::from_secs(20);

pub struct Download {
    pub content: Vec<u8>,
    /// The final URL, after redirects.
    pub url: Url,
    pub charset: Option<&'static Encoding>,
    pub etag: Option<header::HeaderValue>,
}

/// Downloads a feed or a sitemap. Returns `None` if it still matches `etag`.
pub async fn download_if_modified(
    url: &Url,
    etag: Option<header::HeaderValue>,
) -> Result<Option<Download>> {
    let client = Client::builder().user_agent("Hotboard feed reader").timeout(FEED_TIMEOUT);
    let request = client.build().map_err(convert_request_error)?.get(url.clone());
    let request =
        request.headers(etag.map(|tag| (header::IF_NONE_MATCH, tag)).into_iter().collect());
    let response =
        request.send().await.and_then(Response::error_for_status).map_err(convert_request_error)?;
    if response.status() == StatusCode::NOT_MODIFIED {
        return Ok(None);
    }
    let download = Download::read(response, MAX_FEED_BYTES).await?;
    match download.content.len() > MAX_FEED_BYTES {
        true => Err(Error::TooLarge(
            format!("the feed is larger than {} MB", MAX_FEED_BYTES >> 20).into(),
        )),
        false => Ok(Some(download)),
    }
}

impl Download {
    /// Stops reading once the content is longer than `max_bytes`, which is not an error.
    pub async fn read(mut response: Response, max_bytes: usize) -> Result<Self> {
        let mut content = Vec::new();
        while content.len() <= max_bytes
            && let Some(chunk) = response.chunk().await.map_err(convert_request_error)?
        {
            content.extend_from_slice(&chunk);
        }
        let media_type = response.headers().typed_get::<ContentType>().map(Mime::from);
        let charset = media_type
            .and_then(|mime| Encoding::for_label(mime.get_param("charset")?.as_str().as_bytes()));
        let etag = response.headers().get(header::ETAG).cloned();
        Ok(Self { content, url: response.url().clone(), charset, etag })
    }
}

/// Keeps only the root cause, and omits the URL, which can contain a secret.
fn convert_request_error(error: reqwest::Error) -> Error {
    let error: &dyn std::error::Error = &error.without_url();
    let root_cause = std::iter::successors(Some(error), |cause| cause.source()).last();
    Error::Invalid(root_cause.unwrap_or(error).to_string().into())
}
