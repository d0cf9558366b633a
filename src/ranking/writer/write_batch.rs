//! Changes to a shard's rankings, which are applied atomically with its next state.

use std::collections::HashMap;
use std::sync::LazyLock;

use foldhash::fast::RandomState;
use redis::Script;

use crate::base::error::Result;
use crate::base::item_no::ItemNo;
use crate::catalog::Score;
use crate::ranking::state::StoredState;
use crate::ranking::windows::{RankingPeriod, Scope, Windows, encode_member};
use crate::storage::visit_log::VisitLog;

static WRITE_SCRIPT: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("write.lua")));

/// Lua's `unpack` is limited to a few thousand values.
const SCORES_PER_CALL: usize = 2000;

/// A key takes five arguments and a score two. Counting keys as writes keeps a script within the
/// 3,999 arguments that ElastiCache Serverless allows, for any number of kinds.
const WRITES_PER_KEY: usize = 2;

/// An item whose score ends at 0 or below is removed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum WriteMode {
    Add,
    Set,
}

#[derive(Default)]
pub struct WriteBatch {
    scores: HashMap<(WriteMode, RankingPeriod, Scope), Vec<Score>, RandomState>,
    pub dropped_keys: Vec<Vec<u8>>,
    pub write_count: usize,
}

impl WriteBatch {
    /// Push all of one item's increments before the next item's. They are merged only if
    /// consecutive, and the script must not get a member twice.
    pub fn push(
        &mut self,
        mode: WriteMode,
        slot: RankingPeriod,
        scope: Scope,
        item: ItemNo,
        views: i64,
    ) {
        let scores = self.scores.entry((mode, slot, scope)).or_default();
        if scores.is_empty() {
            self.write_count += WRITES_PER_KEY;
        }
        match scores.last_mut() {
            Some(last) if mode == WriteMode::Add && last.item == item => last.views += views,
            _ => {
                scores.push(Score { item, views });
                self.write_count += 1;
            }
        }
    }

    /// Returns false and writes nothing if the stored state is not `expected`.
    pub async fn apply(
        &self,
        visit_log: &VisitLog,
        windows: &Windows<'_>,
        expected: &StoredState,
        next: &StoredState,
    ) -> Result<bool> {
        let calls = self.scores.iter().flat_map(|(&key, scores)| {
            scores.chunks(SCORES_PER_CALL).map(move |scores| (key, scores))
        });
        let calls: Vec<_> = calls.collect();
        let mut command = WRITE_SCRIPT.prepare_invoke();
        command.key(visit_log.keys.ranker_state()).key(visit_log.keys.ranker_keys());
        for ((_, slot, scope), _) in &calls {
            command.key(visit_log.keys.ranking(slot, scope));
        }
        command.key(&self.dropped_keys).arg(&expected.0).arg(&next.0);
        for ((mode, slot, _), scores) in calls {
            command.arg(if let RankingPeriod::Minute(_) = slot { "hash" } else { "zset" });
            command.arg(if mode == WriteMode::Add { "add" } else { "set" });
            command.arg(windows.get_ttl_seconds(slot)).arg(scores.len());
            for score in scores {
                command.arg(&encode_member(score.item)[..]);
            }
            for score in scores {
                command.arg(score.views);
            }
        }
        for _ in &self.dropped_keys {
            command.arg("any").arg("drop").arg(0).arg(0);
        }
        visit_log.redis.run_script(&command).await
    }
}
