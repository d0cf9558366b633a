//! The ranker's tasks that need Postgres, and the order in which they run.

use std::collections::BTreeSet;

use sqlx::PgConnection;

use super::ranker::{PassError, Ranker};
use super::recompute::RecomputeStep;
use crate::base::item_no::ItemNo;
use crate::base::jobs::Progress;
use crate::catalog::EditId;
use crate::history::archiver::ShardLock;
use crate::ranking::state::{RankerState, StoredState, Sweep, SweepPurpose};
use crate::ranking::windows;

/// For each shard.
const EDITS_PER_STEP: i64 = 500;

/// In order of priority.
#[derive(Clone, Copy)]
enum Task {
    /// Subtract expired views from `24h`.
    Expiry,
    /// Recompute the items in the table `ranking_edits`.
    Edits,
    Sweep(Sweep),
}

impl Ranker {
    /// Runs one step of the first task that is due. Returns `Done` if there is none.
    pub(super) async fn run_next_task(
        &mut self,
        state: &RankerState,
    ) -> Result<Progress, PassError> {
        if self.find_next_task(state).is_none() {
            return Ok(Progress::Done);
        }
        // Other rankers also wait for this lock at the end of their pass. Holding it across retries
        // stops them, so that conflicts cannot recur for as long as visits arrive.
        let mut lock = ShardLock::acquire(&self.site, self.shard).await?;
        loop {
            self.stored_state = StoredState::read(self.visit_log()).await?;
            let state = self.validate_state().await?;
            let Some(task) = self.find_next_task(&state) else { return Ok(Progress::Done) };
            match self.run_task(task, &state, &mut lock).await {
                Err(PassError::Conflict) => {}
                result => return result,
            }
        }
    }

    fn find_next_task(&self, state: &RankerState) -> Option<Task> {
        if state.last_24_hours.start < windows::get_24h_window_start(self.site.clock.now()) {
            return Some(Task::Expiry);
        } else if self.catalog.status().latest_edit != state.edit {
            return Some(Task::Edits);
        }
        let is_ready = |sweep: &Sweep| match sweep.purpose {
            SweepPurpose::NewDay { saved_until, .. } => {
                self.site.poller.shards()[self.shard].saved_until >= saved_until
            }
            SweepPurpose::Fill => true,
        };
        state.sweep.filter(is_ready).map(Task::Sweep)
    }

    async fn run_task(
        &mut self,
        task: Task,
        state: &RankerState,
        lock: &mut ShardLock,
    ) -> Result<Progress, PassError> {
        let step = match task {
            Task::Expiry => return self.expire_24h_views(state, lock).await,
            Task::Edits => self.plan_edit_step(&mut lock.transaction, state).await?,
            Task::Sweep(sweep) => self.plan_sweep_step(&mut lock.transaction, sweep, state).await?,
        };
        self.recompute_scores(step, state, lock).await
    }

    /// Selects this shard's items from the edits after `state.edit`.
    async fn plan_edit_step(
        &self,
        postgres: &mut PgConnection,
        state: &RankerState,
    ) -> Result<RecomputeStep, PassError> {
        let mut next_state = state.clone();
        let shard_count = self.site.shards.len();
        let edits = sqlx::query!(
            r#"SELECT revision, item AS "item: ItemNo" FROM ranking_edits
               WHERE (revision, item) >= ($1, $2) ORDER BY revision, item LIMIT $3"#,
            next_state.edit.revision,
            next_state.edit.item as ItemNo,
            EDITS_PER_STEP * shard_count as i64,
        );
        let edits = edits.fetch_all(postgres).await?;
        if edits.first().map(|edit| EditId { revision: edit.revision, item: edit.item })
            != Some(next_state.edit)
        {
            return Err(PassError::RankingsLost("ranking_edits lacks the last applied edit"));
        }
        let mut items = BTreeSet::new();
        for edit in edits.into_iter().skip(1) {
            next_state.edit = EditId { revision: edit.revision, item: edit.item };
            if self.site.shard_index(edit.item) == self.shard {
                items.insert(edit.item);
            }
        }
        Ok(RecomputeStep { items: items.into_iter().collect(), sweep: None, next_state })
    }
}
