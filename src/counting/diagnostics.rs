//! This instance's latest outcomes, unknown ids and rejections, for the dashboard's Connect page.

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;
use std::sync::atomic::{AtomicI64, Ordering};

use parking_lot::Mutex;

use crate::base::clock::{HOUR, Time};
use crate::base::domain::{Kind, Outcome};
use crate::base::item_no::ItemNo;

const RECENT_VISITS_CAPACITY: usize = 20;
pub const MAX_DISTINCT_CAUSES: usize = 100;

#[derive(Clone)]
pub enum RecentVisit {
    Item(ItemNo, Outcome),
    UnknownItem(Kind, String, Outcome),
}

/// Why a visit got no outcome.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Rejection {
    Origin(String),
    Request(String),
}

#[derive(Default)]
pub struct Diagnostics {
    visits: Mutex<VecDeque<(Time, RecentVisit)>>,
    unknown_ids: Mutex<HashMap<(Kind, String), u64>>,
    rejections: Mutex<HashMap<Rejection, u64>>,
    /// The time of the latest reader's visit whose client IP was unknown.
    unknown_ip_at: AtomicI64,
}

impl Diagnostics {
    /// If the list of visits is locked, `visit` is left out of it, so that no visit waits.
    pub fn record_visit(&self, at: Time, visit: RecentVisit) {
        // Staff are included, because they are usually the ones who test an integration.
        if let RecentVisit::UnknownItem(kind, id, Outcome::UnknownItem | Outcome::Staff) = &visit {
            increment_count(&mut self.unknown_ids.lock(), (*kind, id.clone()));
        }
        if let Some(mut visits) = self.visits.try_lock() {
            visits.truncate(RECENT_VISITS_CAPACITY - 1);
            visits.push_front((at, visit));
        }
    }

    pub fn record_unknown_ip(&self, at: Time) {
        self.unknown_ip_at.store(at, Ordering::Relaxed);
    }

    /// Whether a visit in the hour before `now` came with no client IP.
    pub fn has_unknown_ip(&self, now: Time) -> bool {
        now - self.unknown_ip_at.load(Ordering::Relaxed) <= HOUR
    }

    pub fn record_rejection(&self, cause: Rejection) {
        increment_count(&mut self.rejections.lock(), cause);
    }

    /// Newest first.
    pub fn recent_visits(&self) -> Vec<(Time, RecentVisit)> {
        self.visits.lock().iter().cloned().collect()
    }

    pub fn unknown_ids(&self) -> Vec<((Kind, String), u64)> {
        sort_by_count(self.unknown_ids.lock().clone())
    }

    pub fn rejections(&self) -> Vec<(Rejection, u64)> {
        sort_by_count(self.rejections.lock().clone())
    }
}

/// When `counts` is full, a new cause evicts the least frequent one, so that one-off causes cannot
/// evict a recurring one.
fn increment_count<T: Clone + Eq + Hash>(counts: &mut HashMap<T, u64>, cause: T) {
    if counts.len() == MAX_DISTINCT_CAUSES && !counts.contains_key(&cause) {
        let rarest =
            counts.iter().min_by_key(|(_, visits)| **visits).map(|(cause, _)| cause.clone());
        rarest.and_then(|rarest| counts.remove(&rarest));
    }
    *counts.entry(cause).or_default() += 1;
}

fn sort_by_count<T: Ord>(counts: HashMap<T, u64>) -> Vec<(T, u64)> {
    let mut counts = Vec::from_iter(counts);
    counts.sort_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
    counts
}
