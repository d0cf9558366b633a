//! Empties a shard's rankings and starts the sweep that fills them. Until it ends, boards show
//! their last scores as stale.

use super::ranker::{PassError, Ranker};
use super::write_batch::WriteBatch;
use crate::base::error::{Error, Result};
use crate::base::item_no::ItemNo;
use crate::history::archiver;
use crate::history::archiver::ShardLock;
use crate::ranking::state::{RankerState, StoredState, Sweep, SweepPurpose, WindowStart};
use crate::ranking::windows;
use crate::ranking::windows::Windows;

const KEYS_PER_SCRIPT: isize = 500;

impl Ranker {
    pub(super) async fn start_rebuild(&mut self, reason: &str) -> Result<(), PassError> {
        let site = self.site.clone();
        if site.poller.is_unavailable() {
            return Err(
                Error::Unavailable("the rankings cannot be rebuilt without Postgres").into()
            );
        } else if StoredState::read(self.visit_log()).await? != self.stored_state {
            return Err(PassError::Conflict);
        }
        // Leaves the archiver's cursor on an entry that exists.
        archiver::archive_shard(&site, self.shard).await?;
        let lock = ShardLock::acquire(&site, self.shard).await?;
        site.poller.refresh().await?;

        let now = site.clock.now();
        let state = RankerState {
            generation: lock.generation,
            step: rand::random::<u32>().into(),
            writes: 0,
            cursor: lock.saved_until,
            partial: None,
            edit: self.catalog.status().latest_edit,
            oldest_minute: windows::get_now_window_start(now),
            last_24_hours: WindowStart::new(windows::get_24h_window_start(now)),
            day: site.calendar.day_at(now).start,
            sweep: Some(Sweep { purpose: SweepPurpose::Fill, last_item: ItemNo::NONE }),
        };
        let windows = Windows::new(&state, &site.calendar, now);
        loop {
            let mut list_keys = redis::cmd("ZRANGE");
            list_keys.arg(self.visit_log().keys.ranker_keys()).arg(0).arg(KEYS_PER_SCRIPT - 1);
            let mut writes = WriteBatch::default();
            writes.dropped_keys = self.visit_log().redis.query(&list_keys).await?;
            if writes.dropped_keys.is_empty() {
                break;
            }
            // Not a valid state, so that another ranker restarts the rebuild if this one stops.
            let marker = StoredState(format!("emptying {}", state.step).into());
            self.compare_and_set(&writes, &windows, marker).await?;
        }
        self.compare_and_set(&WriteBatch::default(), &windows, StoredState::from_state(&state))
            .await?;
        tracing::debug!(shard = self.shard, reason, "building the rankings from Postgres");
        metrics::counter!("hotboard_rebuilds_total").increment(1);
        Ok(())
    }
}
