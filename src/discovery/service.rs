//! Finds or creates the item for a visited URL.
//!
//! A visit supplies only the URL. Everything that is stored comes from the owner's site.

use std::convert::Infallible;
use std::hash::{BuildHasher, Hash};
use std::sync::Arc;
use std::time::{Duration, Instant};

use foldhash::quality::RandomState;
use futures::future::join_all;
use tokio::sync::{Semaphore, watch};
use url::Url;

use super::feed_poller::Feed;
use super::miss_limiter::{MISSES_PER_MINUTE, MissLimiter};
use super::pages::{self, LookupResult, PageRegistrar, Prefix, RejectionReason, refresh};
use super::sitemaps::SitemapCrawlJob;
use crate::base::cache::{Cache, ExpiringCache};
use crate::base::domain::Kind;
use crate::base::error::{Error, Result};
use crate::base::ip::ClientIp;
use crate::base::item_no::ItemNo;
use crate::base::tasks::Tasks;
use crate::base::timeout::with_timeout;
use crate::catalog::Catalog;
use crate::catalog::schema::PageUrl;
use crate::catalog::schema::page_url::is_ignorable_parameter;
use crate::storage::site::Site;

const MAX_CONCURRENT_FETCHES: usize = 4;
const MAX_PENDING_LOOKUPS: usize = 256;
/// After this a visit gets [`PAGE_PENDING`], and its lookup continues in the background.
const VISIT_WAIT_TIMEOUT: Duration = Duration::from_secs(10);
const LOOKUP_TIMEOUT: Duration = Duration::from_secs(60);
const CACHE_CAPACITY: usize = 10_000;
const IGNORED_PARAMETERS_TTL: Duration = Duration::from_secs(3600);
const MAX_CHECKED_PARAMETERS: usize = 50;
const PAGE_PENDING: Error = Error::Unavailable("the page has not been fetched yet: try again");

/// Shared by all visits to one URL. It holds `None` until the lookup ends, and then the time at
/// which it ended and its result.
type SharedLookup = watch::Receiver<Option<(Instant, LookupResult)>>;

pub struct Discovery {
    site: Arc<Site>,
    catalog: Arc<Catalog>,
    tasks: Tasks,
    prefixes: Vec<Prefix>,
    pub feeds: Vec<Arc<Feed>>,
    registrar: Arc<PageRegistrar>,
    /// Pending and finished lookups, by the hash of the kind and the URL. This is no
    /// [`ExpiringCache`], since the TTL depends on the result: see [`get_result_ttl`].
    lookups: Cache<u64, SharedLookup>,
    /// Hashes of an item and of query parameter names that were found not to select another page.
    ignored_parameters: ExpiringCache<u64, ()>,
    miss_limiter: MissLimiter,
    hasher: RandomState,
    pending_permits: Arc<Semaphore>,
    fetch_permits: Semaphore,
}

impl Discovery {
    pub fn new(
        site: &Arc<Site>,
        catalog: &Arc<Catalog>,
        prefixes: &[Prefix],
        feed_urls: &[Url],
        tasks: &Tasks,
    ) -> Arc<Self> {
        Arc::new(Self {
            site: site.clone(),
            catalog: catalog.clone(),
            tasks: tasks.clone(),
            prefixes: prefixes.into(),
            feeds: feed_urls.iter().cloned().map(Feed::new).collect(),
            registrar: Arc::new(PageRegistrar::new(site.clone(), catalog.clone())),
            lookups: Cache::new(CACHE_CAPACITY),
            ignored_parameters: ExpiringCache::new(CACHE_CAPACITY, IGNORED_PARAMETERS_TTL),
            miss_limiter: MissLimiter::default(),
            hasher: RandomState::default(),
            pending_permits: Semaphore::new(MAX_PENDING_LOOKUPS).into(),
            fetch_permits: Semaphore::new(MAX_CONCURRENT_FETCHES),
        })
    }

    pub fn is_enabled(&self) -> bool {
        !self.prefixes.is_empty() || !self.feeds.is_empty()
    }

    /// Whether `url` is under a configured prefix.
    pub fn covers_url(&self, url: &str) -> bool {
        !self.prefixes.is_empty() && Url::parse(url).is_ok_and(|url| self.has_prefix_for(&url))
    }

    /// Whether `url` is a home page or the start page of a prefix. False without prefixes.
    pub fn is_start_page(&self, url: &str) -> bool {
        !self.prefixes.is_empty()
            && Url::parse(url).is_ok_and(|url| pages::is_start_page(&self.prefixes, &url))
    }

    /// Returns the item for `raw_url`. The page is fetched if the URL has no item, or if it has
    /// query parameters that might select another page.
    pub async fn find_item(
        self: &Arc<Self>,
        kind: Kind,
        raw_url: &str,
        client_ip: ClientIp,
    ) -> Result<Option<ItemNo>> {
        let known_item = self.catalog.index().find(kind, raw_url).map(|(no, _)| no);
        let (Ok(url), Some(page_url)) = (Url::parse(raw_url), PageUrl::parse(raw_url)) else {
            return Ok(known_item);
        };
        let unknown_parameters = self.list_unknown_parameters(kind, &page_url);
        let to_cache_key = |item: ItemNo| self.hash_key((item, &unknown_parameters));
        let is_resolved = known_item.is_some_and(|item| {
            unknown_parameters.is_empty()
                || !self.has_prefix_for(&url)
                || self.ignored_parameters.get(&to_cache_key(item)).is_some()
        });
        if is_resolved
            || !self.is_discoverable(&url, &page_url)
            || self.catalog.kinds().get(kind).is_none()
        {
            return Ok(known_item);
        }

        match wait_for_result(self.start_or_join_lookup(kind, url, page_url, client_ip)).await {
            Ok(item) => {
                // Only for a story: a list page can ignore one value of a parameter, and show a
                // story for another.
                let is_story = self.catalog.visibility(item).is_some_and(|visibility| {
                    !visibility.is_hidden && visibility.published_at.is_some()
                });
                if is_story {
                    self.ignored_parameters.insert(to_cache_key(item), ());
                }
                Ok(Some(item))
            }
            Err(RejectionReason::Query | RejectionReason::Deleted) => Ok(None),
            Err(_) if known_item.is_some() => Ok(known_item),
            Err(RejectionReason::Unreachable | RejectionReason::Failing) => Err(PAGE_PENDING),
            Err(RejectionReason::TooMany) => {
                let message = format!(
                    "{MISSES_PER_MINUTE} URLs from this client produced no item: \
                     try again in a minute"
                );
                Err(Error::Throttled(message.into()))
            }
            Err(_) => Ok(None),
        }
    }

    /// Why `raw_url` has no item. `None` if no rejection is cached for it.
    pub fn get_rejection_reason(&self, kind: Kind, raw_url: &str) -> Option<RejectionReason> {
        let (url, page_url) = (Url::parse(raw_url).ok()?, PageUrl::parse(raw_url)?);
        if !self.is_discoverable(&url, &page_url) {
            return Some(if page_url.has_route() && self.has_prefix_for(&url) {
                RejectionReason::Route
            } else {
                RejectionReason::Outside
            });
        }
        let (_, result) = (*self.lookups.get(&self.hash_key((kind, page_url)))?.borrow())?;
        result.err()
    }

    /// Refreshes the page that has been due the longest. Returns whether any page was due.
    pub async fn refresh_next_page(&self) -> Result<bool> {
        // A removed page has also left its sitemap, so each sitemap's whole origin is allowed.
        let sitemaps = self.feeds.iter().filter(|feed| !feed.sitemap_pages.load().is_empty());
        let prefixes: Vec<_> = sitemaps
            .map(|feed| Prefix::from_origin(&feed.url))
            .chain(self.prefixes.clone())
            .collect();
        refresh::refresh_next_page(&self.registrar, &prefixes).await
    }

    /// The job has no work unless `feed` turns out to be a sitemap.
    pub fn create_crawl_job(&self, feed: &Feed) -> SitemapCrawlJob {
        SitemapCrawlJob::new(self.registrar.clone(), &feed.url, feed.sitemap_pages.clone())
    }

    fn has_prefix_for(&self, url: &Url) -> bool {
        self.prefixes.iter().any(|prefix| prefix.covers(url))
    }

    /// The names of the query parameters of `page_url` that no item at its path has.
    fn list_unknown_parameters(&self, kind: Kind, page_url: &PageUrl) -> Vec<String> {
        let index = self.catalog.index();
        page_url
            .parameter_names()
            .take(MAX_CHECKED_PARAMETERS)
            .filter(|name| !is_ignorable_parameter(name))
            .filter(|name| !index.uses_parameter(kind, page_url, name))
            .map(String::from)
            .collect()
    }

    fn is_discoverable(&self, url: &Url, page_url: &PageUrl) -> bool {
        !self.list_allowed_prefixes(url, page_url).is_empty()
            || self.feeds.iter().any(|feed| feed.covers(page_url))
    }

    /// The prefixes within which `url` may be fetched and redirected. Empty unless a prefix covers
    /// it or a sitemap lists it. Also empty for a client-side route, which no server can resolve.
    fn list_allowed_prefixes(&self, url: &Url, page_url: &PageUrl) -> Vec<Prefix> {
        if page_url.has_route() {
            return Vec::new();
        } else if self.has_prefix_for(url) {
            return self.prefixes.clone();
        }
        self.feeds
            .iter()
            .filter(|feed| feed.sitemap_pages.load().contains_key(&*page_url.canonical_key()))
            .map(|feed| Prefix::from_origin(&feed.url))
            .collect()
    }

    fn start_or_join_lookup(
        self: &Arc<Self>,
        kind: Kind,
        url: Url,
        page_url: PageUrl,
        client_ip: ClientIp,
    ) -> SharedLookup {
        let key = self.hash_key((kind, &page_url));
        self.lookups.remove_if(&key, |lookup| {
            let outcome = *lookup.borrow();
            outcome.is_some_and(|(ended_at, result)| ended_at.elapsed() >= get_result_ttl(result))
        });
        let start_lookup = || {
            let (sender, lookup) = watch::channel(None);
            let discovery = self.clone();
            let pending_permit = self.pending_permits.clone().try_acquire_owned();
            self.tasks.spawn(async move {
                let result = match &pending_permit {
                    Ok(_) => {
                        let future = discovery.run_lookup(kind, &url, &page_url, client_ip);
                        with_timeout("discovering a page", LOOKUP_TIMEOUT, future).await
                    }
                    Err(_) => Err(PAGE_PENDING),
                };
                let result = result.unwrap_or(Err(RejectionReason::Unreachable));
                sender.send_replace(Some((Instant::now(), result)));
            });
            Ok::<_, Infallible>(lookup)
        };
        let Ok(lookup) = self.lookups.get_or_insert_with(&key, start_lookup);
        lookup
    }

    async fn run_lookup(
        &self,
        kind: Kind,
        url: &Url,
        page_url: &PageUrl,
        client_ip: ClientIp,
    ) -> Result<LookupResult> {
        let misses = self.miss_limiter.for_client(client_ip, self.site.clock.now());
        // The page may be newer than the last poll of a feed or a sitemap.
        if self.list_allowed_prefixes(url, page_url).is_empty() && !misses.is_limit_reached() {
            misses.record_miss();
            let feeds = self.feeds.iter().filter(|feed| feed.covers(page_url));
            join_all(feeds.map(|feed| feed.job.trigger_and_wait()).collect::<Vec<_>>()).await;
            let find_item = || Some(self.catalog.index().find(kind, url.as_str())?.0);
            if let Some(item) = self.site.poller.find_or_refresh(find_item).await? {
                return Ok(Ok(item));
            }
        }
        let prefixes = self.list_allowed_prefixes(url, page_url);
        if prefixes.is_empty() {
            return Ok(Err(RejectionReason::NotListed));
        }

        let _fetch_permit = self.fetch_permits.acquire().await;
        if misses.is_limit_reached() {
            return Ok(Err(RejectionReason::TooMany));
        }
        let newest_item = self.catalog.index().complete_up_to;
        let result = self.registrar.register_page(&prefixes, kind, url).await?;
        if !result.is_ok_and(|item| item > newest_item) {
            misses.record_miss();
        }
        Ok(result)
    }

    fn hash_key(&self, value: impl Hash) -> u64 {
        self.hasher.hash_one(value)
    }
}

/// Returns `Unreachable` if `lookup` does not end within [`VISIT_WAIT_TIMEOUT`].
async fn wait_for_result(mut lookup: SharedLookup) -> LookupResult {
    let waited = tokio::time::timeout(VISIT_WAIT_TIMEOUT, lookup.wait_for(Option::is_some)).await;
    let outcome = waited.ok().and_then(|received| *received.ok()?);
    outcome.map_or(Err(RejectionReason::Unreachable), |(_, result)| result)
}

/// How long `result` is reused. It is short for a missing page, which may be published any moment.
fn get_result_ttl(result: LookupResult) -> Duration {
    Duration::from_secs(match result {
        Err(RejectionReason::TooMany) => 0,
        Err(
            RejectionReason::Unreachable | RejectionReason::Failing | RejectionReason::NotListed,
        ) => 2,
        Err(RejectionReason::Missing | RejectionReason::Private) => 10,
        _ => 60,
    })
}
