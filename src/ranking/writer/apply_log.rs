//! Adds new entries of the visit log to the rankings.

use std::collections::HashMap;

use foldhash::fast::RandomState;

use super::ranker::{PassError, Ranker, WRITES_PER_SCRIPT};
use super::write_batch::WriteBatch;
use crate::base::clock::Time;
use crate::base::item_no::ItemNo;
use crate::ranking::state::{PartialRange, RankerState};
use crate::ranking::windows::Windows;
use crate::storage::visit_log::{self, LogId, ReplayProgress};

const MAX_EVENTS_PER_PASS: usize = 2_000_000;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct MinuteSum {
    item: ItemNo,
    minute: Time,
    views: i64,
}

impl Ranker {
    /// Sums the entries after `state.cursor` by item and minute, and adds them in item order. If
    /// that takes several scripts, `state.partial` records the progress.
    pub(super) async fn apply_visit_log(
        &mut self,
        state: &mut RankerState,
    ) -> Result<(), PassError> {
        let mut sums = HashMap::<(ItemNo, Time), i64, RandomState>::default();
        let (until, max_events) = state
            .partial
            .map_or((LogId::MAX, MAX_EVENTS_PER_PASS), |partial| (partial.until, usize::MAX));
        let replayed = self.visit_log().replay(state.cursor, until, max_events, |entry| {
            for view in entry.views().filter(|view| state.cursor_for(view.item) < entry.id) {
                *sums.entry((view.item, view.minute)).or_default() += i64::from(view.count);
            }
        });
        // If the entry was trimmed because another ranker advanced, the rebuild detects the
        // conflict.
        let cursor_lost =
            PassError::RankingsLost("the visit log has no entry at the ranker's cursor");
        let ReplayProgress { last_id: until, has_more } = replayed.await?.ok_or(cursor_lost)?;
        if has_more && state.partial.is_some() {
            // A newer version began this range, and only it can read the remaining entries.
            return Err(visit_log::build_newer_format_error().into());
        }
        if until == state.cursor {
            return Ok(());
        }
        let mut sums = Vec::from_iter(sums.into_iter().map(|((item, minute), views)| MinuteSum {
            item,
            minute,
            views,
        }));
        sums.sort_unstable();
        self.ensure_items_loaded(sums.last().map(|sum| sum.item)).await?;

        let site = self.site.clone();
        let windows = Windows::new(state, &site.calendar, site.clock.now());
        let mut slots_by_minute = HashMap::<Time, _, RandomState>::default();
        let mut writes = WriteBatch::default();
        for item_sums in sums.chunk_by(|a, b| a.item == b.item) {
            let item = item_sums[0].item;
            for &MinuteSum { minute, views, .. } in item_sums {
                let slots =
                    slots_by_minute.entry(minute).or_insert_with(|| windows.get_slots(minute));
                let slots =
                    slots.iter().copied().filter(|&slot| windows.includes_view(slot, item, minute));
                self.push_increments(&mut writes, &windows, item, slots, views);
            }
            if writes.write_count >= WRITES_PER_SCRIPT {
                state.partial = Some(PartialRange { until, last_item: item });
                self.commit(&std::mem::take(&mut writes), &windows, state).await?;
            }
        }
        (state.cursor, state.partial) = (until, None);
        self.commit(&writes, &windows, state).await
    }
}
