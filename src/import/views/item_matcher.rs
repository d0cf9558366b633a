//! Finds the item that a table row or an access log line refers to.

use std::sync::Arc;

use foldhash::HashMap;

use crate::base::domain::Kind;
use crate::base::error::Result;
use crate::base::item_no::ItemNo;
use crate::base::workers;
use crate::catalog::Catalog;

/// A path without a host is tried on this many of the items' most common hosts.
const MAX_HOSTS: usize = 20;
const PATH_CACHE_BYTES: usize = 16 << 20;
const MAX_UNMATCHED: usize = 10_000;

pub struct ItemMatcher {
    catalog: Arc<Catalog>,
    kinds: Vec<Kind>,
    hosts: Vec<String>,
    path_cache: HashMap<Box<[u8]>, Option<ItemNo>>,
    path_cache_bytes: usize,
    /// The first [`MAX_UNMATCHED`] names that matched no item, with their views.
    unmatched: HashMap<String, i64>,
    pub unmatched_row_count: i64,
}

impl ItemMatcher {
    pub async fn new(catalog: &Arc<Catalog>, kind: Option<Kind>) -> Result<Self> {
        let hosts = catalog.scan(&workers::DASHBOARD, move |snapshot| {
            let mut counts = HashMap::<&str, usize>::default();
            let entries =
                snapshot.items().filter(|(_, entry)| kind.is_none_or(|kind| kind == entry.kind()));
            for host in entries.filter_map(|(_, entry)| entry.url()?.split(['/', '?', '#']).nth(2))
            {
                *counts.entry(host).or_default() += 1;
            }
            let mut hosts = Vec::from_iter(counts);
            hosts.sort_by_key(|&(host, count)| (std::cmp::Reverse(count), host));
            hosts.iter().take(MAX_HOSTS).map(|(host, _)| host.to_string()).collect()
        });
        Ok(Self {
            catalog: catalog.clone(),
            kinds: catalog.kinds().filter_by_kind(kind).map(|schema| schema.kind).collect(),
            hosts: hosts.await?,
            path_cache: HashMap::default(),
            path_cache_bytes: 0,
            unmatched: HashMap::default(),
            unmatched_row_count: 0,
        })
    }

    /// `name` is an id, a URL or a path. Returns `None` unless exactly one item matches. An empty
    /// `kind` or `host` matches any.
    pub fn find_item(&self, kind: &str, host: &str, name: &str) -> Option<ItemNo> {
        let urls = match name.starts_with('/') {
            true if host.is_empty() => {
                self.hosts.iter().map(|host| format!("https://{host}{name}")).collect()
            }
            true => vec![format!("https://{host}{name}")],
            false => Vec::from_iter(name.contains('/').then(|| format!("https://{name}"))),
        };
        let index = self.catalog.index();
        let kinds =
            self.kinds.iter().filter(|candidate| kind.is_empty() || candidate.name() == kind);
        let names = || urls.iter().map(String::as_str).chain([name]);
        let mut matched = kinds
            .flat_map(|&kind| names().map(move |name| (kind, name)))
            .filter_map(|(kind, name)| Some(index.find(kind, name)?.0));
        let first = matched.next()?;
        matched.all(|item| item == first).then_some(first)
    }

    /// Caches its results, since an access log repeats the same few paths.
    pub fn find_by_path(&mut self, path: &[u8]) -> Option<ItemNo> {
        if let Some(&cached) = self.path_cache.get(path) {
            return cached;
        }
        self.path_cache_bytes += path.len() + 64;
        if self.path_cache_bytes > PATH_CACHE_BYTES {
            self.path_cache.clear();
            self.path_cache_bytes = 0;
        }
        let matched = self.find_item("", "", &String::from_utf8_lossy(path));
        *self.path_cache.entry(path.into()).or_insert(matched)
    }

    pub fn record_unmatched(&mut self, name: &str, views: i64) {
        self.unmatched_row_count += 1;
        let name = &name[..name.floor_char_boundary(300)];
        if let Some(count) = self.unmatched.get_mut(name) {
            *count = count.saturating_add(views);
        } else if self.unmatched.len() < MAX_UNMATCHED {
            self.unmatched.insert(name.into(), views);
        }
    }

    /// Returns the unmatched names, most views first.
    pub fn into_unmatched(self) -> Vec<(String, i64)> {
        let mut unmatched = Vec::from_iter(self.unmatched);
        unmatched.sort_by(|left, right| right.1.cmp(&left.1).then_with(|| left.0.cmp(&right.0)));
        unmatched
    }
}
