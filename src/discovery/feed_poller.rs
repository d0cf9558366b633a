//! Polls a `--feed` URL, so that new pages are counted without an import. The content decides
//! whether it is handled as a feed or as a sitemap.

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

use arc_swap::ArcSwap;
use parking_lot::Mutex;
use reqwest::header::HeaderValue;
use url::{Position, Url};

use super::download::{Download, download_if_modified};
use super::feeds::entries::{self, ParsedFeed};
use super::feeds::save;
use super::sitemaps::{SITEMAP_POLL_INTERVAL, Sitemap, SitemapPages, document};
use crate::base::clock::Time;
use crate::base::error::{Error, Result};
use crate::base::jobs::{Job, JobHandle, Progress};
use crate::base::workers;
use crate::base::workers::Cancellation;
use crate::catalog::Catalog;
use crate::catalog::schema::PageUrl;
use crate::storage::site::Site;

/// The least delay between polls, however many visits trigger one. A slow server gets a longer one.
const MIN_POLL_DELAY: Duration = Duration::from_secs(2);
/// The number of entries from which [`Feed::linked_sites`] is collected.
const MAX_SAMPLED_LINKS: usize = 100;

/// A feed or a sitemap that the instance polls.
pub struct Feed {
    pub(super) url: Url,
    last_poll: Mutex<Option<PollStatus>>,
    /// The hosts that the feed's entries link to.
    linked_sites: Mutex<HashSet<String>>,
    /// Empty unless this is a sitemap.
    pub(super) sitemap_pages: Arc<ArcSwap<SitemapPages>>,
    pub(super) job: Arc<JobHandle>,
}

#[derive(Clone)]
pub struct PollStatus {
    pub at: Time,
    /// The number of entries, or the error message if any could not be read.
    pub result: Result<usize, String>,
}

/// The result of the last download, which is reused while its ETag matches.
#[derive(Default)]
pub struct PollState {
    etag: Option<HeaderValue>,
    entry_count: usize,
    first_error: Option<String>,
    sitemap: Option<Sitemap>,
}

impl Feed {
    pub fn new(url: Url) -> Arc<Self> {
        Arc::new(Self {
            url,
            last_poll: Mutex::default(),
            linked_sites: Mutex::default(),
            sitemap_pages: Arc::default(),
            job: Arc::default(),
        })
    }

    /// The URL without its credentials and query, which can contain a secret.
    pub fn name(&self) -> &str {
        &self.url[Position::BeforeHost..Position::AfterPath]
    }

    pub fn last_poll(&self) -> Option<PollStatus> {
        self.last_poll.lock().clone()
    }

    /// Whether a later poll could list `page_url`, judging by its host.
    pub(super) fn covers(&self, page_url: &PageUrl) -> bool {
        PageUrl::parse(self.url.as_str())
            .is_some_and(|feed_url| feed_url.bare_host() == page_url.bare_host())
            || self.linked_sites.lock().contains(page_url.bare_host())
    }

    pub fn create_job(self: &Arc<Self>, site: &Arc<Site>, catalog: &Arc<Catalog>) -> FeedJob {
        FeedJob {
            feed: self.clone(),
            site: site.clone(),
            catalog: catalog.clone(),
            state: PollState::default(),
        }
    }

    /// Returns the number of entries.
    pub async fn poll(
        &self,
        site: &Site,
        catalog: &Catalog,
        state: &mut PollState,
    ) -> Result<usize> {
        if let Some(download) = download_if_modified(&self.url, state.etag.clone()).await? {
            let (etag, download) = (download.etag.clone(), Arc::new(download));
            match document::parse_on_worker(download.clone()).await? {
                Some(root) => state.sitemap.get_or_insert_default().set_root(root),
                None => {
                    (state.entry_count, state.first_error) =
                        self.import_entries(site, catalog, download).await?;
                    state.sitemap = None;
                }
            }
            state.etag = etag;
        }
        if let Some(sitemap) = &mut state.sitemap {
            state.first_error = sitemap.refresh_children(&self.url).await;
            if let Some(pages) = sitemap.take_changed_pages(&self.url).await? {
                self.sitemap_pages.store(pages.into());
            }
            state.entry_count = self.sitemap_pages.load().len();
        }
        match &state.first_error {
            Some(error) => Err(Error::Invalid(format!("an entry was skipped: {error}").into())),
            None => Ok(state.entry_count),
        }
    }

    /// Returns the number of articles, and the error of the first entry that was skipped.
    async fn import_entries(
        &self,
        site: &Site,
        catalog: &Catalog,
        download: Arc<Download>,
    ) -> Result<(usize, Option<String>)> {
        let parse = move |_: Cancellation<'_>| {
            entries::parse_feed(&download.content, &download.url, download.charset)
        };
        let ParsedFeed { articles, first_error } = workers::FEEDS.run(parse).await??;
        let pages = articles
            .iter()
            .take(MAX_SAMPLED_LINKS)
            .filter_map(|article| PageUrl::parse(&article.url));
        *self.linked_sites.lock() = pages.map(|page| page.bare_host().into()).collect();
        save::save_articles(site, catalog, &self.url, &articles).await?;
        Ok((articles.len(), first_error))
    }
}

/// Polls one feed or sitemap.
pub struct FeedJob {
    feed: Arc<Feed>,
    site: Arc<Site>,
    catalog: Arc<Catalog>,
    state: PollState,
}

impl Job for FeedJob {
    async fn run(&mut self) -> Result<Progress> {
        let result = self.feed.poll(&self.site, &self.catalog, &mut self.state).await;
        let result = result.map_err(|error| error.to_string());
        *self.feed.last_poll.lock() =
            Some(PollStatus { at: self.site.clock.now(), result: result.clone() });
        result.map_err(|cause| Error::Invalid(format!("{}: {cause}", self.feed.name()).into()))?;
        Ok(Progress::Done)
    }

    fn handle(&self) -> Option<Arc<JobHandle>> {
        Some(self.feed.job.clone())
    }

    fn get_delay(&self, interval: Duration, run_time: Duration) -> RangeInclusive<Duration> {
        let min_delay = (run_time * 4).max(MIN_POLL_DELAY).min(interval);
        min_delay..=if self.state.sitemap.is_some() { SITEMAP_POLL_INTERVAL } else { interval }
    }
}
