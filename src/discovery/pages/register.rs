//! Matches a fetched page to an item: an existing one, one whose page has moved, or a new one.

use std::cmp::Reverse;
use std::sync::Arc;

use url::Url;

use super::page_item::{ACTOR, insert_page_item, parse_published_at, update_page_item};
use super::prefix::Prefix;
use super::reader::{Page, PageReader};
use super::rejection::{LookupResult, RejectionReason};
use crate::base::domain::Kind;
use crate::base::error::Result;
use crate::base::item_no::ItemNo;
use crate::base::workers;
use crate::catalog::Catalog;
use crate::catalog::index::Entry;
use crate::catalog::schema::{PageUrl, Schema};
use crate::discovery::discovered_item;
use crate::storage::site::Site;

/// For each new page, at most this many items are checked for having moved to it.
const MAX_CANDIDATES: usize = 3;

/// Visits, sitemap crawls and refreshes share one registrar, and so one request rate limit.
pub struct PageRegistrar {
    pub(super) site: Arc<Site>,
    pub(super) catalog: Arc<Catalog>,
    pub(super) reader: PageReader,
}

/// An item whose page may have moved.
struct MoveCandidate {
    no: ItemNo,
    url: Url,
    title: String,
    has_same_date: bool,
}

impl PageRegistrar {
    pub fn new(site: Arc<Site>, catalog: Arc<Catalog>) -> Self {
        Self { site, reader: PageReader::new(catalog.clone()), catalog }
    }

    /// Whether an item of any kind has `page_url`.
    pub fn is_registered(&self, page_url: &PageUrl) -> bool {
        self.catalog.kinds().names().any(|kind| self.find_item(kind, page_url).is_some())
    }

    /// Fetches `url`, within `prefixes`, and returns its item, which is inserted if it is new.
    pub async fn register_page(
        &self,
        prefixes: &[Prefix],
        kind: Kind,
        url: &Url,
    ) -> Result<LookupResult> {
        let page = match self.reader.read(prefixes, kind, url).await {
            Ok(page) => page,
            Err(reason) => return Ok(Err(reason)),
        };
        if !self.is_registered(&page.normalized_url) {
            // A visit can claim any kind, so the kind in the page's script tag takes precedence.
            let kinds = self.catalog.kinds();
            let tagged_schema = page.metadata.kind.and_then(|kind| kinds.get(kind).cloned());
            let schema = tagged_schema.unwrap_or(kinds.get_or_default(kind));
            let Some(candidates) = self.find_move_candidates(schema.kind, &page).await? else {
                return Ok(Err(RejectionReason::Deleted));
            };
            let is_same_page = |candidate: &&MoveCandidate| {
                candidate.title == page.metadata.title && page.is_slug_variant_of(&candidate.url)
            };
            if let Some(candidate) = candidates.iter().find(is_same_page) {
                return Ok(Ok(candidate.no));
            } else if !self.apply_first_move(prefixes, &schema, &page, candidates).await? {
                insert_page_item(&self.site, &schema, &page).await?;
            }
            self.site.poller.refresh().await?;
        }
        Ok(match self.find_item(kind, &page.normalized_url) {
            Some(item) => Ok(item),
            None if self.is_registered(&page.normalized_url) => Err(RejectionReason::OtherKind),
            None => Err(RejectionReason::Deleted),
        })
    }

    fn find_item(&self, kind: Kind, page_url: &PageUrl) -> Option<ItemNo> {
        Some(self.catalog.index().find_by_url(kind, page_url)?.0)
    }

    /// Moves the first of `candidates` whose URL resolves to `page`. Returns whether there was one.
    async fn apply_first_move(
        &self,
        prefixes: &[Prefix],
        schema: &Schema,
        page: &Page,
        candidates: Vec<MoveCandidate>,
    ) -> Result<bool> {
        let (site, catalog, kind) = (&*self.site, &*self.catalog, schema.kind);
        for MoveCandidate { no, url, title, has_same_date } in candidates {
            let is_plausible = PageUrl::parse(url.as_str()).is_some_and(|old_url| {
                page.is_plausible_move_from(&title, &old_url, has_same_date)
            });
            if is_plausible
                && let Ok(target) = self.reader.read(prefixes, kind, &url).await
                && target.normalized_url == page.normalized_url
            {
                let new_url = page.url.as_str();
                discovered_item::apply_url_change(site, catalog, ACTOR, (kind, no), new_url)
                    .await?;
                update_page_item(site, schema, no, page).await?;
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The items with the title or the date of `page`, or `None` if it belongs to a deleted item.
    /// A moved page's old URL gets no visits, so only this search detects the move before a
    /// duplicate item is inserted.
    async fn find_move_candidates(
        &self,
        kind: Kind,
        page: &Page,
    ) -> Result<Option<Vec<MoveCandidate>>> {
        let (title, page_url) = (page.metadata.title.clone(), page.normalized_url.clone());
        let published_at = parse_published_at(&self.site, page);
        let scan = self.catalog.scan(&workers::PAGES, move |snapshot| {
            let is_on_site = |entry: &Entry| {
                entry.kind() == kind
                    && entry.url().is_some_and(|url| url.contains(page_url.bare_host()))
            };
            let is_deleted = snapshot
                .deleted_entries()
                .filter(|entry| is_on_site(entry))
                .any(|entry| entry.page_url().as_ref() == Some(&page_url));
            if is_deleted {
                return None;
            }
            let similar_items = snapshot.items().filter(|(_, entry)| {
                (entry.title() == title || Some(entry.sort_time) == published_at)
                    && is_on_site(entry)
            });
            let mut similar_items: Vec<_> = similar_items.collect();
            similar_items.sort_by_key(|&(no, entry)| Reverse((entry.title() == title, no)));
            let to_candidate = |&(no, entry): &(ItemNo, &Entry)| {
                Some(MoveCandidate {
                    no,
                    url: entry.url()?.parse().ok()?,
                    title: entry.title().into(),
                    has_same_date: entry.visibility().published_at == published_at,
                })
            };
            Some(similar_items.iter().take(MAX_CANDIDATES).filter_map(to_candidate).collect())
        });
        scan.await
    }
}
