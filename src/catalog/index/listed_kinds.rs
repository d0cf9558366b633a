//! Tracks which kinds have public items.

use std::collections::{BTreeMap, HashMap};

use super::entry::Entry;
use crate::base::clock::Time;
use crate::base::domain::Kind;
use crate::catalog::schema::Publication;

/// For each kind, the number of items that become public at each time. Items that were public when
/// they were added are counted under [`ALREADY_PUBLIC`].
#[derive(Default)]
pub(super) struct ListedKinds(HashMap<Kind, BTreeMap<Time, usize>>);

const ALREADY_PUBLIC: Time = Time::MIN;

impl ListedKinds {
    pub fn contains(&self, kind: Kind, now: Time) -> bool {
        self.0.get(&kind).is_some_and(|counts| counts.range(..=now).next().is_some())
    }

    pub fn add(&mut self, entry: &Entry, now: Time) {
        let time = match entry.visibility().publication(now) {
            Publication::Draft => return,
            Publication::Scheduled => entry.sort_time,
            Publication::Public => ALREADY_PUBLIC,
        };
        *self.0.entry(entry.kind()).or_default().entry(time).or_default() += 1;
    }

    /// Items with the same time are interchangeable, so it does not matter which of them was added
    /// as scheduled.
    pub fn remove(&mut self, entry: &Entry) {
        let counts = self.0.get_mut(&entry.kind());
        let Some(counts) = counts.filter(|_| entry.visibility().is_public(Time::MAX)) else {
            return;
        };
        let time =
            if counts.contains_key(&entry.sort_time) { entry.sort_time } else { ALREADY_PUBLIC };
        if let Some(count @ 2..) = counts.remove(&time) {
            counts.insert(time, count - 1);
        }
    }
}
