//! The ranker's progress in one shard. It is stored as JSON in Redis, so field and variant names
//! are part of the format. It changes atomically with the rankings, by compare-and-set, so any
//! instance can resume from any state.

use serde::{Deserialize, Serialize};

use crate::base::clock::Time;
use crate::base::error::Result;
use crate::base::item_no::ItemNo;
use crate::catalog::EditId;
use crate::storage::visit_log::{LogId, VisitLog};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RankerState {
    /// Must equal the shard's generation in Postgres.
    pub generation: i64,
    /// Incremented by every script.
    pub step: u64,
    /// The total number of writes, from which rankers derive their delay.
    pub writes: u64,
    /// The last log entry that is in the rankings for every item. The archiver reads this and
    /// `generation` by their names, in [`VisitLog::read_ranker_cursor`].
    pub cursor: LogId,
    pub partial: Option<PartialRange>,
    /// The last edit that has been applied.
    pub edit: EditId,
    /// The first minute still inside `now`.
    pub oldest_minute: Time,
    pub last_24_hours: WindowStart,
    /// The start of the last day of `week` and `month`.
    pub day: Time,
    pub sweep: Option<Sweep>,
}

/// A range of the visit log that is too large for one script. The entries up to `until` have been
/// applied for the items up to `last_item`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PartialRange {
    pub until: LogId,
    pub last_item: ItemNo,
}

/// The start of `24h`. It advances each minute, for a batch of items at a time.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct WindowStart {
    pub start: Time,
    /// The start for the items up to `last_item`.
    pub next_start: Time,
    pub last_item: ItemNo,
}

impl WindowStart {
    pub fn new(start: Time) -> Self {
        Self { start, next_start: start, last_item: ItemNo::NONE }
    }

    pub fn start_for(self, item: ItemNo) -> Time {
        if item <= self.last_item { self.next_start } else { self.start }
    }
}

/// A pass over items in the order of their numbers, which recomputes their scores from Postgres.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sweep {
    pub purpose: SweepPurpose,
    pub last_item: ItemNo,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum SweepPurpose {
    /// Every item, into empty rankings.
    Fill,
    /// The items with views on days that have left `week` or `month` since `former_day`, and the
    /// pop-ups that have closed. It waits until the archiver has reached `saved_until`.
    NewDay { former_day: Time, saved_until: LogId },
}

impl RankerState {
    /// The last log entry that is in the rankings for this item.
    pub fn cursor_for(&self, item: ItemNo) -> LogId {
        self.partial
            .filter(|partial| item <= partial.last_item)
            .map_or(self.cursor, |partial| partial.until)
    }

    pub fn is_filling(&self) -> bool {
        self.sweep.is_some_and(|sweep| sweep.purpose == SweepPurpose::Fill)
    }
}

/// The bytes of a [`RankerState`] in Redis. They are empty or invalid if the rankings are lost.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StoredState(pub Vec<u8>);

impl StoredState {
    pub async fn read(visit_log: &VisitLog) -> Result<Self> {
        Ok(Self(visit_log.read_ranker_state().await?))
    }

    pub fn from_state(state: &RankerState) -> Self {
        Self(serde_json::to_vec(state).unwrap_or_default())
    }

    pub fn parse(&self) -> Option<RankerState> {
        serde_json::from_slice(&self.0).ok()
    }
}
