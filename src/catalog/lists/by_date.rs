//! Pre-sorted public lists, newest first, so that a page is a slice.

use std::cmp::Reverse;
use std::collections::HashMap;

use foldhash::fast::RandomState;

use crate::base::clock::Time;
use crate::base::domain::Kind;
use crate::base::item_no::ItemNo;
use crate::catalog::index::{Entries, FacetNo, Snapshot};
use crate::catalog::schema::Publication;

/// Sorts newest first.
type DateKey = Reverse<(Time, ItemNo)>;

/// A kind, or a group within it.
pub type ListKey = (Kind, Option<FacetNo>);

/// For each kind, and each group within a kind, the items that are public or scheduled.
#[derive(Default)]
pub struct ListsByDate {
    /// The [`Entries::version`] that the lists were built from.
    pub version: u64,
    lists: HashMap<ListKey, Vec<ItemNo>, RandomState>,
}

impl ListsByDate {
    /// The items that are public at `now`. Skips scheduled items, which sort first.
    pub fn public_items(&self, list: ListKey, entries: &Entries, now: Time) -> &[ItemNo] {
        let list = self.lists.get(&list).map_or(&[][..], Vec::as_slice);
        &list[list
            .partition_point(|&no| entries.get(no).is_some_and(|entry| entry.sort_time > now))..]
    }

    pub fn keys(&self) -> impl Iterator<Item = ListKey> {
        self.lists.keys().copied()
    }

    /// Returns an updated copy. Only items that may have changed are sorted and merged in, so an
    /// edit costs one copy of the lists rather than a full sort.
    pub fn with_changes(&self, snapshot: &Snapshot<'_>) -> Self {
        let mut changed = HashMap::<ListKey, Vec<DateKey>, RandomState>::default();
        changed.extend(self.keys().map(|list| (list, Vec::new())));
        for (no, entry) in snapshot.changed_since(self.version) {
            if entry.visibility().publication(Time::MAX) == Publication::Public {
                for group in
                    [None].into_iter().chain(entry.group_facets().iter().copied().map(Some))
                {
                    let list = changed.entry((entry.kind(), group));
                    list.or_default().push(Reverse((entry.sort_time, no)));
                }
            }
        }
        let lists = changed.into_iter().map(|(list, changed)| {
            let mut unchanged = self.lists.get(&list).cloned().unwrap_or_default();
            unchanged.retain(|&no| !snapshot.may_have_changed(no, self.version));
            (list, merge_sorted(&unchanged, changed, snapshot))
        });
        Self {
            version: snapshot.version(),
            lists: lists.filter(|(_, list)| !list.is_empty()).collect(),
        }
    }
}

fn merge_sorted(
    mut sorted: &[ItemNo],
    mut insertions: Vec<DateKey>,
    entries: &Entries,
) -> Vec<ItemNo> {
    let date_key = |no: ItemNo| Reverse((entries.get(no).map_or(0, |entry| entry.sort_time), no));
    let mut merged = Vec::with_capacity(sorted.len() + insertions.len());
    insertions.sort_unstable();
    for key @ Reverse((_, no)) in insertions {
        let (newer, older) = sorted.split_at(sorted.partition_point(|&no| date_key(no) < key));
        merged.extend_from_slice(newer);
        merged.push(no);
        sorted = older;
    }
    merged.extend_from_slice(sorted);
    merged
}
