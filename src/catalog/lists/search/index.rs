//! The compressed text of all items, and the scan that searches it.

use std::sync::Arc;

use memchr::memmem::Finder;

use super::fold::fold_text;
use crate::base::item_no::ItemNo;
use crate::catalog::index::BLOCK_LENGTH;

/// The folded text of all items at one version of the entries.
#[derive(Clone, Default)]
pub struct SearchIndex {
    pub(super) version: Option<u64>,
    /// One LZ4 block for each block of entries, with one line for each item number.
    pub(super) blocks: Vec<Arc<[u8]>>,
}

impl SearchIndex {
    /// The items that contain every word of `search`, in ascending order of number. Stops once
    /// `is_cancelled` returns true. Run it on a worker, since it scans all text.
    pub fn find_matches(
        &self,
        search: &str,
        is_cancelled: impl Fn() -> bool,
    ) -> impl Iterator<Item = ItemNo> {
        let mut words = Vec::new();
        for word in search.split_whitespace() {
            let mut folded = String::new();
            fold_text(word, &mut folded);
            words.push(Finder::new(&folded).into_owned());
        }
        let has_all_words = move |text: &[u8]| words.iter().all(|word| word.find(text).is_some());
        (0..).step_by(BLOCK_LENGTH).zip(&self.blocks).take_while(move |_| !is_cancelled()).flat_map(
            move |(first_no, block)| {
                let lines = lz4_flex::block::decompress_size_prepended(block).unwrap_or_default();
                let (mut matches, mut start) = (Vec::new(), 0);
                if has_all_words(&lines) {
                    for (no, end) in
                        (first_no..).zip(memchr::memchr_iter(b'\n', &lines).chain([lines.len()]))
                    {
                        matches.extend(
                            has_all_words(&lines[std::mem::replace(&mut start, end + 1)..end])
                                .then_some(ItemNo(no)),
                        );
                    }
                }
                matches
            },
        )
    }
}
