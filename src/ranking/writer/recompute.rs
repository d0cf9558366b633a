//! Overwrites items' scores with their [`ExpectedScores`]. This is idempotent, and the ranker
//! applies the visit log between two steps.

use std::collections::BTreeMap;

use futures::future::join;

use super::ranker::{PassError, Ranker, WRITES_PER_SCRIPT};
use super::write_batch::{WriteBatch, WriteMode};
use crate::base::error::Result;
use crate::base::item_no::ItemNo;
use crate::base::jobs::Progress;
use crate::history::archiver::ShardLock;
use crate::ranking::expected_scores::ExpectedScores;
use crate::ranking::state::{RankerState, Sweep};
use crate::ranking::windows::{RankingPeriod, Windows};
use crate::storage::visit_log::VisitLog;

pub(super) const ITEMS_PER_READ: usize = 5000;

/// The items that one step recomputes.
pub(super) struct RecomputeStep {
    /// In ascending order.
    pub items: Vec<ItemNo>,
    /// The sweep that the items belong to. `None` for edited items.
    pub sweep: Option<Sweep>,
    /// The state to store once every item is written.
    pub next_state: RankerState,
}

/// The progress of a step that may take several scripts.
struct StepProgress {
    sweep: Option<Sweep>,
    is_filling: bool,
    /// Not yet sent to Redis.
    writes: WriteBatch,
    /// The state that each script but the last stores. A sweep that times out resumes from it.
    checkpoint: RankerState,
}

impl Ranker {
    /// Returns `Done` without finishing `step` if the visit log does not span both cursors. It was
    /// then trimmed or lost, and the archiver detects which.
    pub(super) async fn recompute_scores(
        &mut self,
        step: RecomputeStep,
        state: &RankerState,
        lock: &mut ShardLock,
    ) -> Result<Progress, PassError> {
        let RecomputeStep { items, sweep, mut next_state } = step;
        let catalog = self.catalog.status();
        if catalog.revision < next_state.edit.revision || catalog.latest_edit < state.edit {
            self.site.poller.refresh().await?;
        }
        let site = self.site.clone();
        let visit_log = &site.shards[self.shard];
        let windows = Windows::new(state, &site.calendar, site.clock.now());
        let mut progress = StepProgress {
            sweep,
            is_filling: sweep.is_some() && state.is_filling(),
            writes: WriteBatch::default(),
            checkpoint: state.clone(),
        };

        // Postgres reads each chunk while Redis writes the previous one.
        let mut unwritten = ExpectedScores::default();
        for chunk in items.chunks(ITEMS_PER_READ) {
            let write = self.write_expected_scores(unwritten, &windows, &mut progress);
            let load = load_expected_scores(chunk, lock, visit_log, state, &windows);
            let (written, loaded) = join(write, load).await;
            written?;
            let Some(loaded) = loaded? else { return Ok(Progress::Done) };
            unwritten = loaded;
        }
        self.write_expected_scores(unwritten, &windows, &mut progress).await?;

        next_state.step = progress.checkpoint.step;
        next_state.writes = progress.checkpoint.writes;
        self.commit(&progress.writes, &windows, &mut next_state).await?;
        Ok(Progress::HasMore)
    }

    /// Adds `expected` to `progress.writes`, and commits whenever they fill a script.
    async fn write_expected_scores(
        &mut self,
        expected: ExpectedScores,
        windows: &Windows<'_>,
        progress: &mut StepProgress,
    ) -> Result<(), PassError> {
        let StepProgress { sweep, is_filling, writes, checkpoint } = progress;
        for (item, scores) in expected.0 {
            self.push_expected_scores(writes, windows, item, scores, *is_filling);
            if writes.write_count < WRITES_PER_SCRIPT {
                continue;
            }
            if let Some(sweep) = *sweep {
                checkpoint.sweep = Some(Sweep { last_item: item, ..sweep });
            }
            self.commit(&std::mem::take(writes), windows, checkpoint).await?;
        }
        Ok(())
    }

    /// Also removes the item's old scores, unless `is_filling`: the rankings then started empty.
    fn push_expected_scores(
        &self,
        writes: &mut WriteBatch,
        windows: &Windows<'_>,
        item: ItemNo,
        mut scores: BTreeMap<RankingPeriod, i64>,
        is_filling: bool,
    ) {
        let index = self.catalog.index();
        let Some(entry) = index.get(item) else { return };
        if !is_filling {
            RankingPeriod::NON_EXPIRING
                .into_iter()
                .for_each(|slot| _ = scores.entry(slot).or_default());
        }
        for (slot, views) in scores.into_iter().filter(|&(_, views)| views > 0 || !is_filling) {
            for scope in Windows::get_possible_scopes(entry, slot) {
                if windows.get_scope(entry, slot) == Some(scope) {
                    writes.push(WriteMode::Set, slot, scope, item, views);
                } else if !is_filling {
                    writes.push(WriteMode::Set, slot, scope, item, 0);
                }
            }
        }
    }
}

/// `None` if the visit log does not span the archiver's cursor and the ranker's.
async fn load_expected_scores(
    items: &[ItemNo],
    lock: &mut ShardLock,
    visit_log: &VisitLog,
    state: &RankerState,
    windows: &Windows<'_>,
) -> Result<Option<ExpectedScores>> {
    let mut expected = ExpectedScores::load_archived(&mut lock.transaction, items, windows).await?;
    let is_aligned =
        expected.align_with_ranker(visit_log, lock.saved_until, state, windows).await?;
    Ok(is_aligned.then_some(expected))
}
