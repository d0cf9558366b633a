//! Posting lists: a bitmap of item numbers for each facet value, kind and publication day.

use std::collections::{BTreeMap, HashMap};

use roaring::{MultiOps, RoaringBitmap};

use super::entry::Entry;
use super::filter::Selection;
use crate::base::clock::{DAY, Time};
use crate::base::domain::Kind;
use crate::base::item_no::ItemNo;

#[derive(Default)]
pub struct Postings {
    by_facet: Vec<RoaringBitmap>,
    by_kind: HashMap<Kind, RoaringBitmap, foldhash::fast::RandomState>,
    /// Keyed by UTC days since the Unix epoch, regardless of the site's zone.
    by_day: BTreeMap<i64, RoaringBitmap>,
}

/// A superset of the items that match a selection.
#[derive(Default)]
pub struct Candidates(RoaringBitmap);

impl Candidates {
    pub fn iter(&self) -> impl ExactSizeIterator<Item = ItemNo> {
        self.0.iter().map(|no| ItemNo(no.cast_signed()))
    }
}

impl Postings {
    pub(super) fn replace(&mut self, no: ItemNo, old: Option<&Entry>, new: Option<&Entry>) {
        let [old, new] = [old, new].map(|entry| entry.filter(|entry| !entry.is_deleted));
        let is_same = |(old, new): (&Entry, &Entry)| {
            (old.kind(), old.sort_time) == (new.kind(), new.sort_time)
                && old.facets().eq(new.facets())
        };
        if old.zip(new).is_some_and(is_same) {
            return;
        }
        if let Some(old) = old {
            self.update_bitmaps(old, |items| items.remove(no.0.cast_unsigned()));
        }
        if let Some(new) = new {
            self.update_bitmaps(new, |items| items.insert(no.0.cast_unsigned()));
        }
    }

    fn update_bitmaps(&mut self, entry: &Entry, update: impl Fn(&mut RoaringBitmap) -> bool) {
        update(self.by_kind.entry(entry.kind()).or_default());
        update(self.by_day.entry(entry.sort_time.div_euclid(DAY)).or_default());
        for facet in entry.facets().map(|facet| facet.0 as usize) {
            self.by_facet.resize_with(self.by_facet.len().max(facet + 1), RoaringBitmap::new);
            update(&mut self.by_facet[facet]);
        }
    }

    /// An upper bound on the number of [`Self::find_candidates`], which is much cheaper to compute.
    /// `None` if the selection has no condition other than its kind.
    pub fn estimate_count(&self, selection: &Selection) -> Option<usize> {
        let with_facets = self.intersect_facets(selection).map(|items| items.len());
        with_facets
            .into_iter()
            .chain(self.count_recent(selection))
            .min()
            .map(|count| count as usize)
    }

    /// The items that have the facet values, or those that are recent enough, whichever set is
    /// smaller.
    pub fn find_candidates(&self, selection: &Selection) -> Option<Candidates> {
        let is_smaller = |items: &RoaringBitmap| {
            self.count_recent(selection).is_none_or(|recent| items.len() <= recent)
        };
        let recent = || Some(self.days_since(selection.published_since?).union());
        self.intersect_facets(selection).filter(is_smaller).or_else(recent).map(Candidates)
    }

    fn intersect_facets(&self, selection: &Selection) -> Option<RoaringBitmap> {
        let facets = selection.facets.iter().map(|no| self.by_facet.get(no.0 as usize));
        let sets = facets.chain(selection.kind.map(|kind| self.by_kind.get(&kind)));
        let intersect = || sets.collect::<Option<Vec<_>>>().map(MultiOps::intersection);
        (!selection.facets.is_empty()).then(|| intersect().unwrap_or_default())
    }

    fn count_recent(&self, selection: &Selection) -> Option<u64> {
        Some(self.days_since(selection.published_since?).map(RoaringBitmap::len).sum())
    }

    fn days_since(&self, time: Time) -> impl Iterator<Item = &RoaringBitmap> {
        self.by_day.range(time.div_euclid(DAY)..).map(|(_, items)| items)
    }
}
