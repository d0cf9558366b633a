//! All entries, indexed by item number.
//!
//! Entries are stored in copy-on-write blocks. Cloning therefore takes microseconds, and a
//! [`Snapshot`] can be read for any length of time without a lock.

use std::ops::Deref;
use std::sync::Arc;

use super::entry::Entry;
use super::facet::{Facet, FacetNo};
use crate::base::item_no::ItemNo;
use crate::base::workers::Cancellation;
use crate::catalog::score::Score;

pub const BLOCK_LENGTH: usize = 512;

#[derive(Clone)]
struct Block {
    /// The value of [`Entries::version`] at this block's last change.
    version: u64,
    entries: [Option<Entry>; BLOCK_LENGTH],
}

#[derive(Clone, Default)]
pub struct Entries {
    blocks: Vec<Arc<Block>>,
    /// Indexed by [`FacetNo`]. Append-only, so all clones share it.
    facets: Arc<boxcar::Vec<Facet>>,
    version: u64,
}

impl Entries {
    pub fn facet(&self, no: FacetNo) -> &Facet {
        &self.facets[no.0 as usize]
    }

    pub(super) fn facet_count(&self) -> usize {
        self.facets.count()
    }

    pub(super) fn add_facet(&mut self, facet: Facet) -> FacetNo {
        FacetNo(self.facets.push(facet) as u32)
    }

    /// Also returns deleted items.
    pub fn get(&self, no: ItemNo) -> Option<&Entry> {
        self.blocks.get(no.index() / BLOCK_LENGTH)?.entries[no.index() % BLOCK_LENGTH].as_ref()
    }

    /// Increases with each change.
    pub fn version(&self) -> u64 {
        self.version
    }

    /// False if the item is unchanged since version `since`. A change to any item in its block
    /// makes it true.
    pub fn may_have_changed(&self, no: ItemNo, since: u64) -> bool {
        self.blocks.get(no.index() / BLOCK_LENGTH).is_some_and(|block| block.version > since)
    }

    /// An exclusive upper bound on item numbers.
    pub fn capacity(&self) -> usize {
        self.blocks.len() * BLOCK_LENGTH
    }

    pub(super) fn set(&mut self, no: ItemNo, entry: Option<Entry>) {
        while self.capacity() <= no.index() {
            self.blocks
                .push(Arc::new(Block { version: 0, entries: [const { None }; BLOCK_LENGTH] }));
        }
        self.version += 1;
        let block = Arc::make_mut(&mut self.blocks[no.index() / BLOCK_LENGTH]);
        (block.version, block.entries[no.index() % BLOCK_LENGTH]) = (self.version, entry);
    }

    /// The first `count` of `scores` whose entries satisfy `predicate`.
    pub(super) fn take_matching(
        &self,
        scores: &[Score],
        count: usize,
        predicate: impl Fn(&Entry) -> bool,
    ) -> Vec<Score> {
        let matching = scores.iter().filter(|score| self.get(score.item).is_some_and(&predicate));
        matching.take(count).copied().collect()
    }
}

/// A consistent copy of the entries. It exists only on a worker thread, and is the only way to
/// iterate over all items.
pub struct Snapshot<'a> {
    pub(super) entries: Entries,
    pub(super) cancellation: Cancellation<'a>,
}

impl Snapshot<'_> {
    /// The items that are not deleted.
    pub fn items(&self) -> impl Iterator<Item = (ItemNo, &Entry)> {
        self.changed_since(0).filter(|(_, entry)| !entry.is_deleted)
    }

    /// The non-deleted items whose number is greater than `after`.
    pub fn items_after(&self, after: ItemNo) -> impl Iterator<Item = (ItemNo, &Entry)> {
        let numbers = (after.index() + 1..self.capacity()).map(|index| ItemNo(index as i32));
        numbers.filter_map(|no| Some((no, self.get(no).filter(|entry| !entry.is_deleted)?)))
    }

    /// Whether the caller has stopped waiting for the result.
    pub fn is_cancelled(&self) -> bool {
        self.cancellation.is_cancelled()
    }

    pub fn deleted_entries(&self) -> impl Iterator<Item = &Entry> {
        self.changed_since(0).map(|(_, entry)| entry).filter(|entry| entry.is_deleted)
    }

    /// The entries for which [`Entries::may_have_changed`] is true. Ends early if the caller has
    /// stopped waiting, since the result is then discarded.
    pub fn changed_since(&self, version: u64) -> impl Iterator<Item = (ItemNo, &Entry)> {
        let blocks = (0..).step_by(BLOCK_LENGTH).zip(&self.entries.blocks);
        let blocks = blocks.filter(move |(_, block)| block.version > version);
        blocks.take_while(|_| !self.is_cancelled()).flat_map(|(first_no, block)| {
            let entries = (first_no..).map(ItemNo).zip(&block.entries);
            entries.filter_map(|(no, entry)| Some((no, entry.as_ref()?)))
        })
    }
}

impl Deref for Snapshot<'_> {
    type Target = Entries;

    fn deref(&self) -> &Entries {
        &self.entries
    }
}
