//! Sweeps recompute many items in the order of their numbers: all of them after a rebuild, and
//! those that a new day affects after midnight.

use sqlx::PgConnection;

use super::ranker::{PassError, Ranker};
use super::recompute::{ITEMS_PER_READ, RecomputeStep};
use super::write_batch::WriteBatch;
use crate::base::calendar::{Calendar, Span};
use crate::base::clock::Time;
use crate::base::error::Result;
use crate::base::item_no::ItemNo;
use crate::history::queries::windows::filter_items_with_days;
use crate::ranking::state::{RankerState, Sweep, SweepPurpose};
use crate::ranking::windows::{MONTH_DAYS, WEEK_DAYS, Windows};

/// Boards are stale during a fill anyway, so a long step delays no live board.
const ITEMS_PER_FILL_STEP: usize = 10 * ITEMS_PER_READ;

impl Ranker {
    /// Starts a `NewDay` sweep if `now` is on a later day than `state.day`.
    pub(super) async fn start_new_day(
        &mut self,
        state: &mut RankerState,
        now: Time,
    ) -> Result<(), PassError> {
        let site = self.site.clone();
        let today = site.calendar.day_at(now).start;
        if state.day >= today || state.is_filling() {
            return Ok(());
        }
        // An unfinished sweep restarts, and still covers its own days.
        let former_day = match state.sweep {
            Some(Sweep { purpose: SweepPurpose::NewDay { former_day, .. }, .. }) => former_day,
            _ => state.day,
        };
        let purpose = SweepPurpose::NewDay { former_day, saved_until: state.cursor };
        (state.day, state.sweep) = (today, Some(Sweep { purpose, last_item: ItemNo::NONE }));
        let windows = Windows::new(state, &site.calendar, now);
        self.commit(&WriteBatch::default(), &windows, state).await
    }

    /// Selects this shard's next items after `sweep.last_item`.
    pub(super) async fn plan_sweep_step(
        &self,
        postgres: &mut PgConnection,
        sweep: Sweep,
        state: &RankerState,
    ) -> Result<RecomputeStep> {
        let min_length = if sweep.purpose == SweepPurpose::Fill { ITEMS_PER_FILL_STEP } else { 0 };
        let length = min_length.max(ITEMS_PER_READ * self.site.shards.len());
        // Item numbers are dense, and an item that is newer than the index has nothing to sweep.
        let newest_item = self.catalog.index().complete_up_to;
        let last_item = ItemNo(sweep.last_item.0 + length as i32).min(newest_item);
        let is_in_shard = |&item: &ItemNo| self.site.shard_index(item) == self.shard;
        let mut items: Vec<_> =
            sweep.last_item.iter_following(last_item).filter(is_in_shard).collect();
        if let SweepPurpose::NewDay { former_day, .. } = sweep.purpose {
            let calendar = &self.site.calendar;
            items = filter_new_day_items(postgres, calendar, &items, former_day, state.day).await?;
        }
        let next_sweep = (last_item < newest_item).then_some(Sweep { last_item, ..sweep });
        let next_state = RankerState { sweep: next_sweep, ..state.clone() };
        Ok(RecomputeStep { items, sweep: Some(sweep), next_state })
    }
}

/// Returns those of `candidates` whose scores change between `former_day` and `today`: items with
/// views on days that left `week` or `month`, and pop-ups that closed.
async fn filter_new_day_items(
    postgres: &mut PgConnection,
    calendar: &Calendar,
    candidates: &[ItemNo],
    former_day: Time,
    today: Time,
) -> Result<Vec<ItemNo>> {
    let get_expired_days = |day_count: i32| {
        let get_start = |day| calendar.day_range(day, 1 - day_count, 1).start;
        Span::new(get_start(former_day), get_start(today))
    };
    let expired_days = [WEEK_DAYS, MONTH_DAYS].map(get_expired_days);
    let mut items = filter_items_with_days(&mut *postgres, candidates, expired_days).await?;
    let closed_items = sqlx::query_scalar!(
        r#"SELECT no AS "no: ItemNo" FROM items WHERE no = ANY($1)
           AND (fields->>'closes_on') COLLATE "C" >= $2
           AND (fields->>'closes_on') COLLATE "C" < $3"#,
        candidates as &[ItemNo],
        calendar.date_at(former_day).to_string(),
        calendar.date_at(today).to_string(),
    );
    items.extend(closed_items.fetch_all(postgres).await?);
    items.sort_unstable();
    items.dedup();
    Ok(items)
}
