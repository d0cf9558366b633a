//! Counts of the visits that screening answered without Redis. They are buffered in memory and
//! flushed by a job, so those visits wait for no disk sync.

use std::collections::HashMap;

use foldhash::fast::RandomState;
use parking_lot::Mutex;

use crate::base::calendar;
use crate::base::clock::Time;
use crate::base::domain::Outcome;
use crate::base::error::Result;
use crate::base::item_no::ItemNo;
use crate::storage::codes::VisitResult;
use crate::storage::visit_log::format::LogEvent;
use crate::storage::visit_log::{LogId, TallyBatch, VisitLog};

/// Reached only while Redis is unavailable. Further tallies are then dropped. Views are never
/// tallied, so none is lost.
const MAX_TALLIES: usize = 100_000;

pub struct Tallies {
    counts: Mutex<HashMap<(ItemNo, Time, Outcome), u32, RandomState>>,
    /// Keeps its events until Redis has confirmed them. A call that failed may have run, so they are
    /// sent again under the same sequence number.
    batch: tokio::sync::Mutex<TallyBatch>,
}

impl Default for Tallies {
    fn default() -> Self {
        let batch = TallyBatch { writer: rand::random(), sequence: 1, events: Vec::new() };
        Self { counts: Mutex::default(), batch: batch.into() }
    }
}

impl Tallies {
    pub fn add(&self, item: ItemNo, at: Time, outcome: Outcome) {
        let mut counts = self.counts.lock();
        if counts.len() < MAX_TALLIES {
            let count =
                counts.entry((item, calendar::get_minute_span(at).start, outcome)).or_default();
            *count = count.saturating_add(1);
        }
    }

    /// Appends all tallies to `visit_log`, and returns whether there were any.
    pub async fn flush(&self, visit_log: &VisitLog, archiver_cursor: LogId) -> Result<bool> {
        let mut batch = self.batch.lock().await;
        let has_resent = send_batch(&mut batch, visit_log, archiver_cursor).await?;
        let counts = std::mem::take(&mut *self.counts.lock());
        batch.events.extend(counts.into_iter().map(|((item, minute, outcome), count)| LogEvent {
            item,
            minute,
            result: VisitResult::NotCounted(outcome),
            count,
        }));
        Ok(send_batch(&mut batch, visit_log, archiver_cursor).await? || has_resent)
    }
}

async fn send_batch(
    batch: &mut TallyBatch,
    visit_log: &VisitLog,
    archiver_cursor: LogId,
) -> Result<bool> {
    if batch.events.is_empty() {
        return Ok(false);
    }
    visit_log.append_tallies(batch, archiver_cursor).await?;
    (batch.sequence, batch.events) = (batch.sequence + 1, Vec::new());
    Ok(true)
}
