//! Fetches one page, under a rate limit. Every redirect is checked against the allowed prefixes.

use std::num::NonZeroU32;
use std::sync::LazyLock;
use std::time::Duration;

use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use reqwest::{Client, Response, header, redirect};
use url::Url;

use super::markup::Markup;
use super::metadata::{PageMetadata, contains_noindex};
use super::prefix::Prefix;
use super::rejection::RejectionReason;
use crate::base::workers;
use crate::discovery::download::Download;

const REQUESTS_PER_SECOND: NonZeroU32 = NonZeroU32::new(10).unwrap();
const MAX_REDIRECTS: usize = 5;
/// Metadata comes early in a page, so the rest of a longer page is not read.
const MAX_PAGE_BYTES: usize = 2 << 20;
const REQUEST_TIMEOUT: Duration = Duration::from_secs(5);

pub struct Fetcher {
    client: LazyLock<Option<Client>>,
    rate_limiter: DefaultDirectRateLimiter,
}

pub struct FetchedPage {
    /// The final URL, after redirects.
    pub url: Url,
    pub are_redirects_permanent: bool,
    pub metadata: PageMetadata,
}

impl Default for Fetcher {
    fn default() -> Self {
        let build_client = || {
            let client =
                Client::builder().user_agent("Hotboard page reader").timeout(REQUEST_TIMEOUT);
            client.redirect(redirect::Policy::none()).build().ok()
        };
        Self {
            client: LazyLock::new(build_client),
            rate_limiter: RateLimiter::direct(Quota::per_second(REQUESTS_PER_SECOND)),
        }
    }
}

impl Fetcher {
    pub async fn fetch(
        &self,
        prefixes: &[Prefix],
        mut url: Url,
    ) -> Result<FetchedPage, RejectionReason> {
        let (client, mut are_redirects_permanent) =
            (self.client.as_ref().ok_or(RejectionReason::Unreachable)?, true);
        for _ in 0..=MAX_REDIRECTS {
            url.set_fragment(None);
            if !prefixes.iter().any(|prefix| prefix.covers(&url)) {
                return Err(RejectionReason::LeadsOutside);
            }
            self.rate_limiter.until_ready().await;
            let request = client.get(url.clone()).header(header::ACCEPT, "text/html");
            let response = request.send().await.map_err(|_| RejectionReason::Unreachable)?;
            match response.status().as_u16() {
                200 => {
                    return Ok(FetchedPage {
                        metadata: read_metadata(response).await?,
                        url,
                        are_redirects_permanent,
                    });
                }
                status @ (301..=303 | 307 | 308) => {
                    let location = response.headers().get(header::LOCATION);
                    let next_url = location.and_then(|value| {
                        url.join(&String::from_utf8_lossy(value.as_bytes())).ok()
                    });
                    url = next_url.ok_or(RejectionReason::NotAPage)?;
                    are_redirects_permanent &= matches!(status, 301 | 308);
                }
                404 | 410 => return Err(RejectionReason::Missing),
                401 | 403 => return Err(RejectionReason::Private),
                500 => return Err(RejectionReason::Failing),
                408 | 429 | 501.. => return Err(RejectionReason::Unreachable),
                _ => return Err(RejectionReason::NotAPage),
            }
        }
        Err(RejectionReason::NotAPage)
    }
}

async fn read_metadata(response: Response) -> Result<PageMetadata, RejectionReason> {
    let list_header_values =
        |name| response.headers().get_all(name).into_iter().filter_map(|value| value.to_str().ok());
    if list_header_values("content-type").any(|value| !value.to_lowercase().contains("html")) {
        return Err(RejectionReason::NotAPage);
    }
    let is_noindex = list_header_values("x-robots-tag").any(contains_noindex);
    let download =
        Download::read(response, MAX_PAGE_BYTES).await.map_err(|_| RejectionReason::Unreachable)?;
    let metadata = workers::PAGES.run(move |_| {
        PageMetadata::extract(&Markup::parse(&download.content, download.charset), &download.url)
    });
    let metadata = metadata.await.map_err(|_| RejectionReason::Unreachable)?;
    Ok(PageMetadata { is_noindex: is_noindex || metadata.is_noindex, ..metadata })
}
