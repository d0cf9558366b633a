//! Resolves a visited URL to its canonical page, and rejects URLs that have no page of their own.

use std::sync::Arc;
use std::time::Duration;

use url::Url;

use super::fetch::{FetchedPage, Fetcher};
use super::metadata::PageMetadata;
use super::prefix::Prefix;
use super::rejection::RejectionReason;
use crate::base::cache::ExpiringCache;
use crate::base::domain::Kind;
use crate::catalog::Catalog;
use crate::catalog::schema::PageUrl;

/// How long the response to a probe is cached. A probe requests a URL that cannot exist.
const PROBE_TTL: Duration = Duration::from_secs(3600);
/// A slug that no site has.
const PROBE_SLUG: &str = "hotboardprobe";
/// At most this many query parameters are tested for whether the page needs them.
const MAX_PROBED_PARAMETERS: usize = 8;
const PROBE_CACHE_CAPACITY: usize = 256;
const SECRET_PARAMETERS: [&str; 4] = ["token", "preview", "secret", "nonce"];

pub struct Page {
    pub url: Url,
    pub normalized_url: PageUrl,
    pub metadata: PageMetadata,
    /// Whether the site looks the page up by a number in its URL, and ignores the slug after it.
    pub accepts_any_slug: bool,
}

/// The title and the canonical URL of the page that a probe returned, if it returned one.
type ProbeResult = Option<(String, Option<Url>)>;

pub struct PageReader {
    catalog: Arc<Catalog>,
    fetcher: Fetcher,
    probes: ExpiringCache<Url, ProbeResult>,
}

impl PageReader {
    pub fn new(catalog: Arc<Catalog>) -> Self {
        Self {
            catalog,
            fetcher: Fetcher::default(),
            probes: ExpiringCache::new(PROBE_CACHE_CAPACITY, PROBE_TTL),
        }
    }

    /// The metadata always comes from the page's canonical URL, never from a search or preview URL.
    pub async fn read(
        &self,
        prefixes: &[Prefix],
        kind: Kind,
        url: &Url,
    ) -> Result<Page, RejectionReason> {
        let first_page = self.fetch_page(prefixes, url).await?;
        let canonical = resolve_canonical_url(prefixes, &first_page);
        let own_url = canonical
            .clone()
            .unwrap_or_else(|| self.strip_unknown_parameters(kind, &first_page.url));
        let mut page = if normalize_url(&own_url) == normalize_url(&first_page.url) {
            Page { url: own_url, ..first_page }
        } else {
            // Without a canonical tag, a query that changes the content selects a page that has no
            // URL of its own.
            let second_page = self.fetch_page(prefixes, &own_url).await;
            if canonical.is_none()
                && !second_page
                    .as_ref()
                    .is_ok_and(|fetched| fetched.metadata.has_same_content(&first_page.metadata))
            {
                return Err(second_page
                    .err()
                    .filter(|&reason| reason == RejectionReason::Unreachable)
                    .unwrap_or(RejectionReason::Query));
            }
            second_page?
        };
        if self.strip_unknown_parameters(kind, &page.url) != page.url {
            page = self.strip_echoed_parameters(prefixes, page).await?;
        }
        page.metadata.is_list |= is_start_page(prefixes, &page.url);
        let is_secret =
            |name: &str| SECRET_PARAMETERS.iter().any(|word| name.to_lowercase().contains(word));
        // A static site serves its 404 page with status 200 at that page's own path.
        if ["/404", "/404/", "/404.html"].iter().any(|suffix| page.url.path().ends_with(suffix))
            && !page.metadata.is_article
        {
            Err(RejectionReason::Missing)
        } else if page.metadata.is_noindex {
            Err(RejectionReason::NoIndex)
        } else if page.normalized_url.parameter_names().any(is_secret) {
            Err(RejectionReason::Query)
        } else if page.metadata.title.is_empty()
            || PageUrl::derive_item_id(page.url.as_str()).is_none()
        {
            Err(RejectionReason::NotAPage)
        } else {
            self.reject_catch_all(prefixes, page).await
        }
    }

    /// Some sites echo any query in their canonical tag. For those, this keeps only the parameters
    /// that change the page's content.
    async fn strip_echoed_parameters(
        &self,
        prefixes: &[Prefix],
        mut page: Page,
    ) -> Result<Page, RejectionReason> {
        let mut probe_url = page.url.clone();
        probe_url.query_pairs_mut().append_pair(PROBE_SLUG, "1");
        let canonical = self
            .fetch_optional(prefixes, &probe_url)
            .await?
            .and_then(|fetched| fetched.metadata.canonical);
        if !canonical.is_some_and(|url| url.as_str().contains(PROBE_SLUG)) {
            return Ok(page);
        }
        let query = page.url.query().unwrap_or_default().to_owned();
        for pair in query.split('&').take(MAX_PROBED_PARAMETERS) {
            let shorter_url = filter_query_pairs(&page.url, |other| other != pair);
            if let Some(same_page) = self
                .fetch_optional(prefixes, &shorter_url)
                .await?
                .filter(|fetched| fetched.metadata.has_same_content(&page.metadata))
            {
                page = same_page;
            }
        }
        Ok(page)
    }

    /// Fetches a URL that may not exist. Only `Unreachable` is an error, since it is inconclusive.
    /// A 500 gives `None`: many sites respond with it to an unexpected value.
    async fn fetch_optional(
        &self,
        prefixes: &[Prefix],
        url: &Url,
    ) -> Result<Option<Page>, RejectionReason> {
        match self.fetch_page(prefixes, url).await {
            Err(RejectionReason::Unreachable) => Err(RejectionReason::Unreachable),
            fetched => Ok(fetched.ok()),
        }
    }

    /// Accepts a redirect only if it can mean that the page has moved.
    async fn fetch_page(&self, prefixes: &[Prefix], url: &Url) -> Result<Page, RejectionReason> {
        let FetchedPage { url: final_url, are_redirects_permanent, metadata } =
            self.fetcher.fetch(prefixes, url.clone()).await?;
        let (requested_url, reached_url) = (normalize_url(url), normalize_url(&final_url));
        let is_redirected = requested_url.canonical_key() != reached_url.canonical_key();
        if is_redirected
            && (metadata.is_list
                || is_start_page(prefixes, &final_url)
                || reached_url.is_ancestor_of(&requested_url))
        {
            Err(RejectionReason::Missing)
        } else if is_redirected
            && (!are_redirects_permanent
                || (metadata.has_password_input && metadata.published.is_none()))
        {
            Err(RejectionReason::Private)
        } else {
            Ok(Page {
                url: final_url,
                normalized_url: reached_url,
                metadata,
                accepts_any_slug: false,
            })
        }
    }

    /// Removes the query parameters that no item at the path of `url` has.
    fn strip_unknown_parameters(&self, kind: Kind, url: &Url) -> Url {
        let (index, page_url) = (self.catalog.index(), normalize_url(url));
        filter_query_pairs(url, |pair| {
            url::form_urlencoded::parse(pair.as_bytes())
                .any(|(name, _)| index.uses_parameter(kind, &page_url, &name))
        })
    }

    /// Probes for a site that serves the same page at every URL, or echoes the URL in the title.
    async fn reject_catch_all(
        &self,
        prefixes: &[Prefix],
        page: Page,
    ) -> Result<Page, RejectionReason> {
        if is_start_page(prefixes, &page.url) {
            return Ok(page);
        }
        let probe_url = build_probe_url(&page.url);
        let probe = match self.probes.get(&probe_url) {
            Some(probe) => probe,
            None => {
                let probe_page = self
                    .fetch_optional(prefixes, &probe_url)
                    .await?
                    .filter(|fetched| fetched.url.as_str().contains(PROBE_SLUG));
                let probe =
                    probe_page.map(|fetched| (fetched.metadata.title, fetched.metadata.canonical));
                self.probes.insert(probe_url, probe.clone());
                probe
            }
        };
        match probe {
            Some((title, _)) if title.to_lowercase().contains(PROBE_SLUG) => {
                Err(RejectionReason::AnyAddress)
            }
            Some((title, canonical)) if title == page.metadata.title => match canonical {
                Some(canonical) if normalize_url(&canonical) == page.normalized_url => Ok(page),
                _ if page.metadata.is_article && page.metadata.published.is_some() => {
                    Ok(Page { accepts_any_slug: true, ..page })
                }
                _ => Err(RejectionReason::AnyAddress),
            },
            _ => Ok(page),
        }
    }
}

impl Page {
    /// Whether the item at `old_url` may be moved to this page. Sites also redirect a removed story
    /// to a section page, which is not always marked as a list.
    pub fn is_plausible_move_from(
        &self,
        old_title: &str,
        old_url: &PageUrl,
        has_same_date: bool,
    ) -> bool {
        let is_same_story =
            self.metadata.title == old_title || (self.metadata.is_article && has_same_date);
        is_same_story && !self.metadata.is_list && !self.normalized_url.is_ancestor_of(old_url)
    }

    /// Whether `other_url` leads to this page, with a different slug.
    pub fn is_slug_variant_of(&self, other_url: &Url) -> bool {
        self.accepts_any_slug && build_probe_url(other_url) == build_probe_url(&self.url)
    }
}

/// Keeps the `name=value` pairs for which `is_kept` is true, with their encoding unchanged.
fn filter_query_pairs(url: &Url, is_kept: impl Fn(&str) -> bool) -> Url {
    let kept: Vec<_> =
        url.query().unwrap_or_default().split('&').filter(|pair| is_kept(pair)).collect();
    let mut url = url.clone();
    url.set_query(Some(&*kept.join("&")).filter(|query| !query.is_empty()));
    url
}

/// The page's canonical URL, unless its tag names a start page or another site, as some themes do.
fn resolve_canonical_url(prefixes: &[Prefix], page: &Page) -> Option<Url> {
    let declared_url = page
        .metadata
        .canonical
        .as_ref()
        .filter(|url| normalize_url(url).bare_host() == page.normalized_url.bare_host())?;
    let is_covered = |url: &Url| prefixes.iter().any(|prefix| prefix.covers(url));
    let mut url = declared_url.clone();
    if !is_covered(declared_url) {
        url = page.url.clone();
        url.set_path(declared_url.path());
        url.set_query(declared_url.query());
    }
    url.set_fragment(None);
    Some(url).filter(|url| is_covered(url) && !is_start_page(prefixes, url))
}

pub fn is_start_page(prefixes: &[Prefix], url: &Url) -> bool {
    PageUrl::parse(url.as_str()).is_some_and(|url| url.is_home())
        || prefixes.iter().any(|prefix| prefix.is_start_page(url))
}

/// `url` with [`PROBE_SLUG`] as each query value or, if it has no query, as its last path segment.
fn build_probe_url(url: &Url) -> Url {
    let mut probe_url = url.clone();
    if url.query().is_some() {
        probe_url
            .query_pairs_mut()
            .clear()
            .extend_pairs(url.query_pairs().map(|(name, _)| (name, PROBE_SLUG)));
    } else {
        let path = url.path().trim_end_matches('/');
        let (directory, file) = path.rsplit_once('/').unwrap_or_default();
        let extension = file.rfind('.').map_or("", |index| &file[index..]);
        let extension = if [".html", ".htm", ".php"].contains(&extension) { extension } else { "" };
        probe_url
            .set_path(&format!("{directory}/{PROBE_SLUG}{extension}{}", &url.path()[path.len()..]));
    }
    probe_url
}

fn normalize_url(url: &Url) -> PageUrl {
    PageUrl::parse(url.as_str()).expect("an HTTP(S) URL has a host")
}
