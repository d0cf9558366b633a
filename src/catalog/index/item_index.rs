//! The in-memory index, with the tables that find items by ID, URL and facet.

use std::collections::HashMap;
use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use jiff::civil::Date;
use smallvec::SmallVec;

use super::entries::Entries;
use super::entry::{Entry, SharedAttributes};
use super::facet::{Facet, FacetNo};
use super::filter::{Filter, Selection};
use super::listed_kinds::ListedKinds;
use super::postings::Postings;
use crate::base::clock::Time;
use crate::base::domain::Kind;
use crate::base::item_no::ItemNo;
use crate::catalog::schema::{GROUP, PageUrl, group, id};

/// A hash table slot. It stores 32 bits of the hash, so that resizing the table reads no entries.
#[derive(Clone, Copy)]
struct Slot {
    hash: u32,
    no: ItemNo,
}

/// The maximum number of items that one lookup compares. Only variants of one page, and items with
/// the same `url` or alias, share a hash.
const MAX_CANDIDATES: usize = 16;

/// An item's alternative names. Few items have any, so they are stored outside [`Entry`].
#[derive(Default)]
pub(super) struct OtherNames {
    pub aliases: Box<[Box<str>]>,
    /// Names gained by merges. Another item that has one among its `aliases` takes precedence.
    pub merged_names: Box<[Box<str>]>,
    pub first_id: Option<Box<str>>,
}

/// An item that has the name that is being looked up.
struct Match {
    no: ItemNo,
    /// Whether the item gained that name by a merge.
    is_merged: bool,
}

/// A kind, a group and a closing date.
type SharedKey = (Kind, Option<Arc<str>>, Option<Date>);

#[derive(Default)]
pub struct Index {
    pub entries: Entries,
    /// Every item up to this number is loaded. During a load, some later ones are too.
    pub complete_up_to: ItemNo,
    pub(super) listed_kinds: ListedKinds,
    by_id: HashTable<Slot>,
    /// Keyed by the canonical form of each URL.
    by_page: HashTable<Slot>,
    /// Hashes of `(kind, parameter key)` for every query parameter that an item's URL has had.
    parameters: foldhash::HashSet<u64>,
    other_names: HashMap<ItemNo, OtherNames, RandomState>,
    shared: HashMap<SharedKey, Arc<SharedAttributes>, RandomState>,
    facets: HashMap<Facet, FacetNo, RandomState>,
    pub postings: Postings,
    hasher: RandomState,
}

impl Index {
    /// Also returns deleted items.
    pub fn get(&self, no: ItemNo) -> Option<&Entry> {
        self.entries.get(no)
    }

    /// `end` is the end of the ranking's period, or the current time if that is earlier.
    pub fn resolve_filter(&self, filter: &Filter, end: Time) -> Selection {
        let to_facet_no = |facet| self.facets.get(facet).copied().unwrap_or(FacetNo::UNUSED);
        Selection {
            kind: filter.kind,
            facets: filter.facets().iter().map(to_facet_no).collect(),
            published_since: filter.published_within.map(|length| end - length),
        }
    }

    /// Finds an item by ID or alias, then by the percent-decoded `text`, then by page URL.
    pub fn find(&self, kind: Kind, text: &str) -> Option<(ItemNo, &Entry)> {
        let find_by_name = |text: &str| {
            let id = id::normalize_text(text);
            self.find_by_id(kind, &id).or_else(|| self.find_by_alias(kind, &id))
        };
        find_by_name(text)
            .or_else(|| {
                find_by_name(&percent_encoding::percent_decode_str(text).decode_utf8().ok()?)
            })
            .or_else(|| {
                self.find_by_url(kind, &self.strip_unused_parameters(kind, PageUrl::parse(text)?))
            })
    }

    /// Removes the query parameters that no item at the path of `url` has.
    fn strip_unused_parameters(&self, kind: Kind, url: PageUrl) -> PageUrl {
        url.without_unused_parameters(|key| {
            self.parameters.contains(&self.hasher.hash_one((kind, key)))
        })
    }

    /// Whether an item at the path of `url` has a query parameter called `name`.
    pub fn uses_parameter(&self, kind: Kind, url: &PageUrl, name: &str) -> bool {
        let canonical = url.to_canonical();
        canonical.parameter_keys().any(|key| {
            key[3] == name && self.parameters.contains(&self.hasher.hash_one((kind, key)))
        })
    }

    /// Finds the item that has exactly this `url`, else the only one that has it as an alias, else
    /// the only one that has another variant of it.
    pub fn find_by_url(&self, kind: Kind, url: &PageUrl) -> Option<(ItemNo, &Entry)> {
        let canonical = url.to_canonical();
        let [mut by_alias, mut by_variant] = <[SmallVec<Match, 2>; 2]>::default();
        let candidates =
            self.probe_table(&self.by_page, self.hash_key(kind, &canonical)).take(MAX_CANDIDATES);
        for (no, entry) in candidates.filter(|(_, entry)| entry.kind() == kind) {
            let item_url = entry.page_url();
            if item_url.as_ref() == Some(url) {
                return Some((no, entry));
            }
            let others = self
                .list_names(no)
                .filter_map(|(name, is_merged)| Some((PageUrl::parse(name)?, is_merged)));
            for (other, is_merged) in item_url.map(|own| (own, false)).into_iter().chain(others) {
                if other == *url {
                    by_alias.push(Match { no, is_merged });
                } else if other.to_canonical() == canonical {
                    by_variant.push(Match { no, is_merged });
                }
            }
        }
        self.choose_match(if by_alias.is_empty() { &by_variant } else { &by_alias })
    }

    /// Finds the only item that has `alias`, which must not be a URL.
    pub fn find_by_alias(&self, kind: Kind, alias: &str) -> Option<(ItemNo, &Entry)> {
        let candidates =
            self.probe_table(&self.by_id, self.hash_key(kind, alias)).take(MAX_CANDIDATES);
        let matches = candidates.filter(|(_, entry)| entry.kind() == kind).filter_map(|(no, _)| {
            let (_, is_merged) = self.list_names(no).find(|&(name, _)| name == alias)?;
            Some(Match { no, is_merged })
        });
        self.choose_match(&matches.collect::<SmallVec<_, 2>>())
    }

    /// The only item among `matches`. Names from merges count only if there is no other.
    fn choose_match(&self, matches: &[Match]) -> Option<(ItemNo, &Entry)> {
        let best = matches.iter().min_by_key(|candidate| candidate.is_merged)?;
        let is_unique =
            matches.iter().all(|other| other.no == best.no || other.is_merged != best.is_merged);
        is_unique.then_some((best.no, self.get(best.no)?))
    }

    /// Yields `(name, is_merged)` for the item's aliases, then for its merged names.
    fn list_names(&self, no: ItemNo) -> impl Iterator<Item = (&str, bool)> {
        self.other_names.get(&no).into_iter().flat_map(|names| {
            let aliases = names.aliases.iter().map(|name| (&**name, false));
            aliases.chain(names.merged_names.iter().map(|name| (&**name, true)))
        })
    }

    fn aliases(&self, no: ItemNo) -> impl Iterator<Item = &str> {
        self.list_names(no).map(|(name, _)| name)
    }

    /// The ID that the item was created with.
    pub fn first_id(&self, no: ItemNo) -> Option<&str> {
        let first_id = self.other_names.get(&no).and_then(|names| names.first_id.as_deref());
        first_id.or_else(|| Some(self.get(no)?.id()))
    }

    pub fn find_by_id(&self, kind: Kind, id: &str) -> Option<(ItemNo, &Entry)> {
        self.probe_table(&self.by_id, self.hash_key(kind, id))
            .find(|(_, key)| key.kind() == kind && key.id() == id)
    }

    fn probe_table<'a>(
        &'a self,
        table: &'a HashTable<Slot>,
        hash: u32,
    ) -> impl Iterator<Item = (ItemNo, &'a Entry)> {
        let slots = table.iter_hash(widen_hash(hash)).filter(move |slot| slot.hash == hash);
        slots.filter_map(|slot| Some((slot.no, self.get(slot.no)?)))
    }

    fn hash_key(&self, kind: Kind, key: impl Hash) -> u32 {
        self.hasher.hash_one((kind, key)) as u32
    }

    pub(super) fn intern_facet(&mut self, facet: Facet) -> FacetNo {
        *self.facets.entry(facet).or_insert_with_key(|facet| self.entries.add_facet(facet.clone()))
    }

    pub(super) fn intern_attributes(&mut self, key: SharedKey) -> Arc<SharedAttributes> {
        if let Some(shared) = self.shared.get(&key) {
            return shared.clone();
        }
        let (kind, group, closes_on) = key.clone();
        let paths = group.iter().flat_map(|group| group::list_ancestors_and_self(group));
        let groups = paths
            .map(|value| self.intern_facet(Facet { name: GROUP, value: value.into() }))
            .collect();
        let shared = Arc::new(SharedAttributes { kind, group, groups, closes_on });
        self.shared.entry(key).or_insert(shared).clone()
    }

    pub(super) fn set_entry(
        &mut self,
        no: ItemNo,
        entry: Option<Entry>,
        names: OtherNames,
        now: Time,
    ) {
        self.entries.get(no).inspect(|old| self.listed_kinds.remove(old));
        entry.as_ref().inspect(|new| self.listed_kinds.add(new, now));
        self.postings.replace(no, self.entries.get(no), entry.as_ref());

        let before = self.compute_hashes(no);
        self.entries.set(no, entry);
        match names.aliases.is_empty() && names.merged_names.is_empty() && names.first_id.is_none()
        {
            true => self.other_names.remove(&no),
            false => self.other_names.insert(no, names),
        };
        let after = self.compute_hashes(no);
        // Parameters are never removed. Otherwise visits to a deleted item would count for another
        // item at the same path.
        self.parameters.extend(after.parameters);

        let tables = [
            (&mut self.by_id, before.ids, after.ids),
            (&mut self.by_page, before.pages, after.pages),
        ];
        for (table, before, after) in
            tables.into_iter().filter(|(_, before, after)| before != after)
        {
            for hash in before {
                if let Ok(slot) =
                    table.find_entry(widen_hash(hash), |entry| (entry.hash, entry.no) == (hash, no))
                {
                    slot.remove();
                }
            }
            for hash in after {
                table.insert_unique(widen_hash(hash), Slot { hash, no }, |slot| {
                    widen_hash(slot.hash)
                });
            }
        }
    }

    fn compute_hashes(&self, no: ItemNo) -> Hashes {
        let mut hashes = Hashes::default();
        let Some(entry) = self.get(no) else { return hashes };
        let kind = entry.kind();
        for page in entry.url().into_iter().chain(self.aliases(no)).filter_map(PageUrl::parse) {
            let page = page.to_canonical();
            hashes
                .parameters
                .extend(page.parameter_keys().map(|slot| self.hasher.hash_one((kind, slot))));
            hashes.pages.extend((!entry.is_deleted).then(|| self.hash_key(kind, &page)));
        }
        let ids =
            [entry.id()].into_iter().chain(self.aliases(no).filter(|alias| !alias.contains("://")));
        hashes.ids.extend(ids.filter(|_| !entry.is_deleted).map(|id| self.hash_key(kind, id)));
        hashes
    }
}

/// The hashes under which the tables hold one item.
#[derive(Default)]
struct Hashes {
    ids: SmallVec<u32, 2>,
    pages: SmallVec<u32, 2>,
    parameters: Vec<u64>,
}

/// `HashTable` takes the bucket from the low bits and the tag from the high bits, so fill both.
fn widen_hash(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}
