//! The scores that items must have: their views in Postgres, corrected by the log entries between
//! the archiver's cursor and the ranker's. Edits, new days, rebuilds and the audit all use this.

use std::collections::{BTreeMap, HashMap};

use sqlx::PgConnection;

use super::state::RankerState;
use super::windows::{GRACE_PERIOD, RankingPeriod, Windows};
use crate::base::clock::{HOUR, Time};
use crate::base::error::Result;
use crate::base::item_no::ItemNo;
use crate::history::queries::windows::{ViewSource, WindowStarts, load_window_views};
use crate::storage::visit_log::{LogId, VisitLog};

/// For each item, its views in each slot that has or had any.
#[derive(Clone, Default)]
pub struct ExpectedScores(pub BTreeMap<ItemNo, BTreeMap<RankingPeriod, i64>>);

impl ExpectedScores {
    /// The scores at the archiver's cursor. The caller must lock the shard's row, so that the
    /// cursor cannot move.
    pub async fn load_archived(
        postgres: &mut PgConnection,
        items: &[ItemNo],
        windows: &Windows<'_>,
    ) -> Result<Self> {
        let mut expected = Self(items.iter().map(|&item| (item, BTreeMap::new())).collect());
        let starts = WindowStarts {
            minutes: windows.oldest_minute,
            hours: windows.now - HOUR - GRACE_PERIOD,
            days: windows.month_start,
            last_24_hours: windows.last_24_hours.start,
            first_whole_hour: windows.first_whole_hour(),
        };
        let mut slots_by_source =
            foldhash::HashMap::<(ViewSource, Time), Vec<RankingPeriod>>::default();
        for row in load_window_views(postgres, items, &starts).await? {
            let get_slots = || match row.source {
                ViewSource::Bucket(grain) => windows.get_slots_for_grain(grain, row.at).collect(),
                ViewSource::Total => vec![RankingPeriod::All],
                ViewSource::Last24Hours => vec![RankingPeriod::Last24Hours],
                ViewSource::Discount => windows.get_slots(row.at).to_vec(),
            };
            let slots = slots_by_source.entry((row.source, row.at)).or_insert_with(get_slots);
            expected.add_views(windows, (row.item, row.at), slots, row.views);
        }
        Ok(expected)
    }

    /// Moves the scores from the archiver's cursor, `saved_until`, forwards or back to the
    /// ranker's. Returns false if the visit log does not span both cursors.
    pub async fn align_with_ranker(
        &mut self,
        visit_log: &VisitLog,
        saved_until: LogId,
        state: &RankerState,
        windows: &Windows<'_>,
    ) -> Result<bool> {
        let mut slots_by_minute = HashMap::new();
        let add_views = |item, minute, views| {
            if self.0.contains_key(&item) {
                let slots =
                    slots_by_minute.entry(minute).or_insert_with(|| windows.get_slots(minute));
                self.add_views(windows, (item, minute), slots, views);
            }
        };
        replay_between_cursors(visit_log, saved_until, state, add_views).await
    }

    fn add_views(
        &mut self,
        windows: &Windows<'_>,
        (item, at): (ItemNo, Time),
        slots: &[RankingPeriod],
        views: i64,
    ) {
        if let Some(scores) = self.0.get_mut(&item) {
            for &slot in slots.iter().filter(|&&slot| windows.includes_view(slot, item, at)) {
                *scores.entry(slot).or_default() += views;
            }
        }
    }
}

/// Calls `on_views(item, minute, views)` for the views that are in the rankings but not in
/// Postgres, and with negative `views` for the reverse. Returns false if the visit log does not
/// span both cursors.
pub async fn replay_between_cursors(
    visit_log: &VisitLog,
    saved_until: LogId,
    state: &RankerState,
    mut on_views: impl FnMut(ItemNo, Time, i64),
) -> Result<bool> {
    let first = saved_until.min(state.cursor);
    let last = saved_until.max(state.partial.map_or(state.cursor, |partial| partial.until));
    let replayed = visit_log.replay(first, last, usize::MAX, |entry| {
        for event in entry.views() {
            let is_ranked = entry.id <= state.cursor_for(event.item);
            let sign = i64::from(is_ranked) - i64::from(entry.id <= saved_until);
            if sign != 0 {
                on_views(event.item, event.minute, sign * i64::from(event.count));
            }
        }
    });
    Ok(replayed.await?.is_some_and(|replayed| replayed.last_id == last))
}
