//! Registers a sitemap's pages in the background, so that their first visits need not wait.

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

use arc_swap::ArcSwap;
use url::Url;

use super::sitemap::SitemapPages;
use crate::base::domain::Kind;
use crate::base::error::Result;
use crate::base::jobs::{Job, Progress};
use crate::base::timeout::with_timeout;
use crate::catalog::schema::PageUrl;
use crate::discovery::pages::{PageRegistrar, Prefix, RejectionReason};

/// Leaves half of the fetcher's request rate to the lookups that visits wait for.
const DELAY_PER_PAGE: Duration = Duration::from_millis(200);
const RETRY_DELAY: Duration = Duration::from_secs(30);
const PAGE_TIMEOUT: Duration = Duration::from_secs(120);

/// Tries each page of a sitemap once, and again if its site was unavailable.
pub struct SitemapCrawlJob {
    registrar: Arc<PageRegistrar>,
    prefixes: [Prefix; 1],
    listed_pages: Arc<ArcSwap<SitemapPages>>,
    tried_pages: HashSet<Arc<str>>,
    /// The last value of `listed_pages` of which every page was tried.
    finished_pages: Arc<SitemapPages>,
    has_untried_pages: bool,
}

impl SitemapCrawlJob {
    pub fn new(
        registrar: Arc<PageRegistrar>,
        sitemap_url: &Url,
        listed_pages: Arc<ArcSwap<SitemapPages>>,
    ) -> Self {
        Self {
            registrar,
            prefixes: [Prefix::from_origin(sitemap_url)],
            listed_pages,
            tried_pages: HashSet::new(),
            finished_pages: Arc::default(),
            has_untried_pages: false,
        }
    }

    /// Returns false if `raw_url` should be retried.
    async fn register_listed_page(&self, raw_url: &str) -> bool {
        let (Ok(url), Some(page_url)) = (Url::parse(raw_url), PageUrl::parse(raw_url)) else {
            return true;
        };
        if self.registrar.is_registered(&page_url) {
            return true;
        }
        let registration = self.registrar.register_page(&self.prefixes, Kind::ARTICLE, &url);
        let result = with_timeout("registering a sitemap's page", PAGE_TIMEOUT, registration).await;
        tokio::time::sleep(DELAY_PER_PAGE).await;
        result.is_ok_and(|result| result != Err(RejectionReason::Unreachable))
    }
}

impl Job for SitemapCrawlJob {
    async fn run(&mut self) -> Result<Progress> {
        let pages = self.listed_pages.load_full();
        self.has_untried_pages = false;
        if Arc::ptr_eq(&pages, &self.finished_pages) {
            return Ok(Progress::Done);
        }
        let mut tried_pages = HashSet::new();
        for url in pages.values() {
            tokio::task::consume_budget().await;
            if self.tried_pages.contains(url) || self.register_listed_page(url).await {
                tried_pages.insert(url.clone());
            } else {
                self.has_untried_pages = true;
            }
        }
        self.tried_pages = tried_pages;
        if !self.has_untried_pages {
            self.finished_pages = pages;
        }
        Ok(Progress::Done)
    }

    fn get_delay(&self, interval: Duration, _: Duration) -> RangeInclusive<Duration> {
        Duration::ZERO..=if self.has_untried_pages { RETRY_DELAY } else { interval }
    }
}
