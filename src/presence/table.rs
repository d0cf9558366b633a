//! The current readers of each item. Every instance applies the same heartbeats in the same order,
//! and so has the same table.

use std::hash::Hash;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::base::clock::Time;
use crate::base::item_no::ItemNo;

/// In seconds. A tab sends a heartbeat every 25 seconds, so one may be lost.
pub const HEARTBEAT_TIMEOUT: i64 = 55;
/// A reader who returns within this many seconds continues the same reading.
const RESUME_TIMEOUT: i64 = 30;
const MAX_TABS: usize = 8;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Heartbeat {
    pub item: ItemNo,
    /// A keyed hash of the visitor and the item.
    pub reader_id: u64,
    /// A keyed hash of the client IP.
    pub ip_hash: u32,
    pub tab_id: u32,
    /// Incremented for each of the tab's heartbeats, because they can arrive out of order.
    pub sequence: u32,
    pub is_active: bool,
}

/// How many readers one client IP may have.
#[derive(Clone, Copy)]
pub struct ReaderLimits {
    pub per_item: u32,
    pub per_site: u32,
}

/// What a heartbeat adds to a reading.
pub struct ReadingProgress {
    pub started_at: Time,
    pub is_new: bool,
    pub seconds: i64,
}

struct Reader {
    item: ItemNo,
    ip_hash: u32,
    /// When the reader was first counted.
    started_at: Option<Time>,
    last_heartbeat_at: Time,
    is_counted: bool,
    tabs: SmallVec<Tab, 1>,
}

struct Tab {
    id: u32,
    sequence: u32,
    active_until: Time,
}

pub struct ReaderTable {
    readers: HashMap<u64, Reader>,
    counts: Counts,
}

/// The number of readers whose `is_counted` is set.
struct Counts {
    limits: ReaderLimits,
    by_item: HashMap<ItemNo, u32>,
    by_ip: HashMap<u32, u32>,
    by_ip_and_item: HashMap<(u32, ItemNo), u32>,
}

impl ReaderTable {
    pub fn new(limits: ReaderLimits) -> Self {
        let (by_item, by_ip, by_ip_and_item) = Default::default();
        Self {
            readers: HashMap::default(),
            counts: Counts { limits, by_item, by_ip, by_ip_and_item },
        }
    }

    pub fn is_empty(&self) -> bool {
        self.readers.is_empty()
    }

    pub fn by_item(&self) -> &HashMap<ItemNo, u32> {
        &self.counts.by_item
    }

    /// `None` for a heartbeat that is out of date, or whose reader has never been counted.
    pub fn apply_heartbeat(&mut self, heartbeat: Heartbeat, at: Time) -> Option<ReadingProgress> {
        let reader = self.readers.entry(heartbeat.reader_id).or_insert_with(|| Reader {
            item: heartbeat.item,
            ip_hash: heartbeat.ip_hash,
            started_at: None,
            last_heartbeat_at: at,
            is_counted: false,
            tabs: SmallVec::new(),
        });
        let was_reading = reader.is_counted && reader.is_active(at);
        reader.update_tab(heartbeat, at)?;
        let seconds = if was_reading { (at - reader.last_heartbeat_at).max(0) } else { 0 };
        reader.last_heartbeat_at = reader.last_heartbeat_at.max(at);
        self.counts.update(reader, at);

        let is_new = reader.is_counted && reader.started_at.is_none();
        if is_new {
            reader.started_at = Some(at);
        }
        Some(ReadingProgress { started_at: reader.started_at?, is_new, seconds })
    }

    /// Stops counting the readers without an active tab, and removes them after `RESUME_TIMEOUT`.
    pub fn expire_readers(&mut self, now: Time) {
        self.readers.retain(|_, reader| {
            let is_active = reader.is_active(now);
            if !is_active {
                self.counts.update(reader, now);
            }
            is_active || now < reader.last_heartbeat_at + RESUME_TIMEOUT
        });
        // Releases memory after a traffic spike.
        self.readers.shrink_to(self.readers.len() * 4);
    }
}

impl Reader {
    fn is_active(&self, now: Time) -> bool {
        self.tabs.iter().any(|tab| now < tab.active_until)
    }

    /// `None` if a heartbeat of this tab with the same or a later `sequence` has been applied.
    fn update_tab(&mut self, heartbeat: Heartbeat, at: Time) -> Option<()> {
        let active_until = if heartbeat.is_active { at + HEARTBEAT_TIMEOUT } else { Time::MIN };
        let tab = Tab { id: heartbeat.tab_id, sequence: heartbeat.sequence, active_until };
        let is_full = self.tabs.len() == MAX_TABS;
        match self.tabs.iter_mut().find(|existing| existing.id == tab.id) {
            Some(existing) if existing.sequence >= tab.sequence => return None,
            Some(existing) => *existing = tab,
            None if is_full => {
                *self.tabs.iter_mut().min_by_key(|existing| existing.active_until)? = tab
            }
            None => self.tabs.push(tab),
        }
        Some(())
    }
}

impl Counts {
    /// A reader over the limits of their client IP is checked again at their next heartbeat.
    fn update(&mut self, reader: &mut Reader, now: Time) {
        let (item, ip_hash) = (reader.item, reader.ip_hash);
        let is_under_limits = || {
            self.by_ip_and_item.get(&(ip_hash, item)) < Some(&self.limits.per_item)
                && self.by_ip.get(&ip_hash) < Some(&self.limits.per_site)
        };
        let delta = match (reader.is_counted, reader.is_active(now)) {
            (true, false) => -1,
            (false, true) if is_under_limits() => 1,
            _ => return,
        };
        reader.is_counted = delta > 0;
        adjust_count(&mut self.by_item, item, delta);
        adjust_count(&mut self.by_ip, ip_hash, delta);
        adjust_count(&mut self.by_ip_and_item, (ip_hash, item), delta);
    }
}

fn adjust_count<K: Copy + Eq + Hash>(counts: &mut HashMap<K, u32>, key: K, delta: i32) {
    let count = counts.entry(key).or_default();
    *count = count.saturating_add_signed(delta);
    if *count == 0 {
        counts.remove(&key);
    }
}
