//! The state of a polled sitemap: its root document and, for an index, its child sitemaps.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use reqwest::header::HeaderValue;
use url::Url;

use super::document::{MAX_PAGES, SitemapDocument, SitemapEntry, parse_on_worker};
use crate::base::error::{Error, Result};
use crate::base::workers;
use crate::catalog::schema::PageUrl;
use crate::discovery::download::download_if_modified;

pub const SITEMAP_POLL_INTERVAL: Duration = Duration::from_secs(300);
const MAX_CHILD_SITEMAPS: usize = 200;
/// A child without `<lastmod>` is stale after this, multiplied by the number of children.
const REFRESH_INTERVAL_PER_CHILD: Duration = Duration::from_secs(2);

/// Each page's URL, by [`PageUrl::canonical_key`].
pub type SitemapPages = HashMap<Box<str>, Arc<str>>;

#[derive(Default)]
pub struct Sitemap {
    root: SitemapDocument,
    /// By URL.
    children: HashMap<Arc<str>, ChildSitemap>,
    has_changed: bool,
}

#[derive(Default)]
struct ChildSitemap {
    last_modified: String,
    fetched_at: Option<Instant>,
    etag: Option<HeaderValue>,
    page_urls: Vec<Arc<str>>,
}

impl Sitemap {
    pub fn set_root(&mut self, root: SitemapDocument) {
        (self.root, self.has_changed) = (root, true);
    }

    /// Fetches the children that may have changed. Returns an error message if one of them failed
    /// or a limit was exceeded.
    pub async fn refresh_children(&mut self, root_url: &Url) -> Option<String> {
        let child_count = if self.root.is_index { self.root.entries.len() } else { 0 };
        let mut error = (child_count > MAX_CHILD_SITEMAPS)
            .then(|| format!("the index lists more than {MAX_CHILD_SITEMAPS} sitemaps"));
        let entries = &self.root.entries[..child_count.min(MAX_CHILD_SITEMAPS)];
        self.children.retain(|url, _| entries.iter().any(|entry| entry.url == *url));
        let mut remaining_pages = MAX_PAGES;
        for SitemapEntry { url, last_modified } in entries {
            let child = self.children.entry(url.clone()).or_default();
            let max_age = if last_modified.is_empty() {
                REFRESH_INTERVAL_PER_CHILD * child_count as u32
            } else {
                SITEMAP_POLL_INTERVAL
            };
            if child.last_modified != *last_modified
                || child.fetched_at.is_none_or(|fetched_at| fetched_at.elapsed() > max_age)
            {
                match child.refresh(root_url, url).await {
                    Ok(has_changed) => self.has_changed |= has_changed,
                    Err(cause) => drop(error.get_or_insert(format!("{url:.200}: {cause}"))),
                }
                child.last_modified = last_modified.clone();
                child.fetched_at = Some(Instant::now());
            }
            if child.page_urls.len() > remaining_pages {
                error = Some(format!("the sitemaps list more than {MAX_PAGES} pages"));
                child.page_urls.truncate(remaining_pages);
            }
            remaining_pages -= child.page_urls.len();
        }
        error
    }

    /// The listed pages on the origin of `root_url`. `None` if nothing changed since the last call.
    pub async fn take_changed_pages(&mut self, root_url: &Url) -> Result<Option<SitemapPages>> {
        if !self.has_changed {
            return Ok(None);
        }
        let root_entries = self.root.entries.iter().filter(|_| !self.root.is_index);
        let page_urls: Vec<_> = root_entries
            .map(|entry| &entry.url)
            .chain(self.children.values().flat_map(|child| &child.page_urls))
            .cloned()
            .collect();
        let origin = root_url.origin();
        let pages = workers::FEEDS.run(move |_| {
            page_urls
                .into_iter()
                .filter(|url| Url::parse(url).is_ok_and(|url| url.origin() == origin))
                .filter_map(|url| Some((PageUrl::parse(&url)?.canonical_key().into(), url)))
                .collect()
        });
        let pages = pages.await?;
        self.has_changed = false;
        Ok(Some(pages))
    }
}

impl ChildSitemap {
    /// Returns whether it has changed.
    async fn refresh(&mut self, root_url: &Url, raw_url: &str) -> Result<bool> {
        let url = Url::parse(raw_url).ok().filter(|url| url.origin() == root_url.origin());
        let url = url.ok_or(Error::Invalid("the URL is not on the index's origin".into()))?;
        let Some(download) = download_if_modified(&url, self.etag.clone()).await? else {
            return Ok(false);
        };
        let etag = download.etag.clone();
        let document = parse_on_worker(download.into())
            .await?
            .filter(|document| !document.is_index)
            .ok_or(Error::Invalid("the root element is not urlset".into()))?;
        self.etag = etag;
        self.page_urls = document.entries.into_iter().map(|entry| entry.url).collect();
        Ok(true)
    }
}
