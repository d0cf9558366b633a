//! Answers list queries from the pre-sorted lists, or by scanning the index.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;

use tokio::sync::Mutex;

use super::by_date::ListsByDate;
use super::paging::SortKey;
use super::query::{ListQuery, Listing, Totals};
use super::search::SearchIndexer;
use super::select::select_page;
use crate::base::cache::Cache;
use crate::base::domain::Kind;
use crate::base::error::{Error, Result};
use crate::base::item_no::ItemNo;
use crate::base::language::msg;
use crate::base::workers;
use crate::catalog::index::{Catalog, Facet};
use crate::catalog::schema::GROUP;
use crate::catalog::schema::group::SEPARATOR;
use crate::storage::site::Site;

const MAX_SEARCH_LENGTH: usize = 200;
/// The maximum number of groups in a menu, which has the largest ones. Others can be typed in.
pub const MAX_GROUPS: usize = 300;

pub type Groups = Arc<[Arc<str>]>;

pub struct Lists {
    site: Arc<Site>,
    catalog: Arc<Catalog>,
    pub search_indexer: Arc<SearchIndexer>,
    by_date: Mutex<Arc<ListsByDate>>,
    groups: Cache<(Option<Kind>, u64, i64), Groups>,
}

impl Lists {
    pub fn new(site: Arc<Site>, catalog: Arc<Catalog>) -> Arc<Self> {
        let groups = Cache::new(16);
        let search_indexer = SearchIndexer::new(&site, &catalog);
        Arc::new(Self { search_indexer, site, catalog, by_date: Mutex::default(), groups })
    }

    /// Sorts the lists before the first request needs them. That request would report any error.
    pub async fn warm_up(self: Arc<Self>) {
        drop(self.get_lists_by_date().await);
    }

    /// Returns one page, ordered by `totals` if given, otherwise newest first.
    pub async fn get_page(&self, query: ListQuery, totals: Option<Totals>) -> Result<Listing> {
        if query.search.chars().count() > MAX_SEARCH_LENGTH {
            return Err(Error::Invalid(msg!("error-search-length", max = MAX_SEARCH_LENGTH)));
        }
        let now = self.site.clock.now();
        let today = self.site.calendar.date_at(now);
        let selection = self.catalog.index().resolve_filter(&query.filter, now);
        let is_by_date = query.search.trim().is_empty() && totals.is_none();
        let is_group = |facet: &Facet| facet.name == GROUP;
        let is_presorted = query.filter.published_within.is_none()
            && selection.facets.len() <= 1
            && query.filter.facets().iter().all(is_group);
        if let Some(kind) =
            selection.kind.filter(|_| is_by_date && is_presorted && !query.with_unpublished)
        {
            let by_date = self.get_lists_by_date().await?;
            let entries = &self.catalog.index().entries;
            let items =
                by_date.public_items((kind, selection.facets.first().copied()), entries, now);
            let key = |no: ItemNo| SortKey(entries.get(no).map_or(0, |entry| entry.sort_time), no);
            let range = query.position.to_range(query.page_length, items.len(), |predicate| {
                items.partition_point(|&no| predicate(key(no)))
            });
            // The list may be slightly older than the entries.
            let is_public = |&no: &ItemNo| {
                entries.get(no).is_some_and(|entry| entry.visibility().is_public(now))
            };
            let page: Vec<_> =
                items[range.clone()].iter().copied().filter(is_public).map(key).collect();
            return Ok(Listing::new(&page, range.start, items.len()));
        }

        let workers = if query.with_unpublished { &workers::DASHBOARD } else { &workers::SEARCHES };
        let by_url = self.find_by_url(&query.search);
        let search_index = match query.search.trim().is_empty() || !by_url.is_empty() {
            true => None,
            false => Some(self.search_indexer.get_index().await?),
        };
        let candidates = self.catalog.index().postings.find_candidates(&selection);
        let listing = self.catalog.scan(workers, move |snapshot| {
            let numbers: Box<dyn Iterator<Item = ItemNo>> = match (&search_index, &candidates) {
                _ if !by_url.is_empty() => Box::new(by_url.into_iter()),
                (Some(search_index), _) => {
                    Box::new(search_index.find_matches(&query.search, || snapshot.is_cancelled()))
                }
                (None, Some(candidates)) => Box::new(candidates.iter()),
                (None, None) => Box::new(snapshot.items().map(|(no, _)| no)),
            };
            select_page(
                numbers.filter_map(|no| Some((no, snapshot.get(no)?))),
                &query,
                &selection,
                totals,
                (today, now),
            )
        });
        listing.await
    }

    /// Finds the items for a `search` that is a page URL.
    fn find_by_url(&self, search: &str) -> Vec<ItemNo> {
        let (kinds, index) = (self.catalog.kinds(), self.catalog.index());
        let kinds = kinds.names().filter(|_| search.contains("://"));
        kinds.filter_map(|kind| Some(index.find(kind, search)?.0)).collect()
    }

    /// The groups that have public items, sorted alphabetically at each level.
    pub async fn get_groups(&self, kind: Option<Kind>) -> Result<Groups> {
        let (now, by_date) = (self.site.clock.now(), self.get_lists_by_date().await?);
        let key = (kind, by_date.version, now / 60);
        let compute_groups = self.catalog.scan(&workers::LISTS, move |snapshot| {
            let mut sizes = HashMap::<&Arc<str>, usize>::new();
            for list in by_date.keys().filter(|list| kind.is_none_or(|kind| kind == list.0)) {
                if let (Some(group), size @ 1..) =
                    (list.1, by_date.public_items(list, snapshot, now).len())
                {
                    *sizes.entry(&snapshot.facet(group).value).or_default() += size;
                }
            }
            let mut sizes: Vec<_> =
                sizes.into_iter().map(|(group, size)| (Reverse(size), group)).collect();
            sizes.sort_unstable();
            let mut groups: Vec<_> =
                sizes.iter().take(MAX_GROUPS).map(|&(_, group)| group.clone()).collect();
            groups
                .sort_unstable_by(|left, right| left.split(SEPARATOR).cmp(right.split(SEPARATOR)));
            groups.into()
        });
        self.groups.get_or_insert_async(&key, compute_groups).await
    }

    /// Returns lists that include every change that the index had at the time of the call.
    async fn get_lists_by_date(&self) -> Result<Arc<ListsByDate>> {
        let min_version = self.catalog.index().entries.version();
        let mut latest = self.by_date.lock().await;
        if latest.version < min_version {
            let old = latest.clone();
            *latest = self
                .catalog
                .scan(&workers::LISTS, move |snapshot| old.with_changes(snapshot).into())
                .await?;
        }
        Ok(latest.clone())
    }
}
