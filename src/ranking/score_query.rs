//! Reads several of a shard's rankings atomically with its ranker state.

use std::sync::LazyLock;

use redis::Script;

use super::state::StoredState;
use super::windows::{RankingPeriod, Scope, decode_member, encode_member};
use crate::base::error::Result;
use crate::base::item_no::ItemNo;
use crate::catalog::Score;
use crate::storage::redis::pack_arguments;
use crate::storage::visit_log::VisitLog;

static READ_SCRIPT: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("read.lua")));

pub enum ScoreQuery {
    /// The `count` highest scores that have at least `min_views`.
    Top { count: usize, min_views: i64 },
    /// The scores of these items, with 0 for a missing one. Lua's `unpack` limits them to a few
    /// thousand.
    Items(Vec<ItemNo>),
    /// Up to this many arbitrary items of a minute hash.
    RandomSample(usize),
}

pub async fn read_scores(
    visit_log: &VisitLog,
    queries: &[(RankingPeriod, Scope, ScoreQuery)],
) -> Result<(StoredState, Vec<Vec<Score>>)> {
    let mut command = READ_SCRIPT.prepare_invoke();
    command.key(visit_log.keys.ranker_state());
    for (slot, scope, _) in queries {
        command.key(visit_log.keys.ranking(slot, scope));
    }
    for (slot, _, query) in queries {
        match query {
            ScoreQuery::Top { count, min_views } => command.arg("ZRANGE").arg(pack_arguments(
                format!("+inf {min_views} BYSCORE REV LIMIT 0 {count} WITHSCORES").split(' '),
            )),
            ScoreQuery::RandomSample(count) => {
                command.arg("HRANDFIELD").arg(pack_arguments([&count.to_string(), "WITHVALUES"]))
            }
            ScoreQuery::Items(items) => {
                let operation =
                    if let RankingPeriod::Minute(_) = slot { "HMGET" } else { "ZMSCORE" };
                let members: Vec<_> = items.iter().map(|&item| encode_member(item)).collect();
                command
                    .arg(operation)
                    .arg(pack_arguments(members.iter().flat_map(|digits| str::from_utf8(digits))))
            }
        };
    }
    let (state, results): (Vec<u8>, Vec<String>) = visit_log.redis.run_script(&command).await?;

    let parse_views = |value: &str| value.parse::<f64>().unwrap_or_default() as i64;
    let scores = queries.iter().zip(results).map(|((_, _, query), result)| {
        let values = result.split(' ');
        match query {
            ScoreQuery::Items(items) => items
                .iter()
                .zip(values)
                .map(|(&item, value)| Score { item, views: parse_views(value) })
                .collect(),
            _ => (Vec::from_iter(values).as_chunks().0.iter())
                .filter_map(|[member, value]| {
                    Some(Score {
                        item: decode_member(member.as_bytes())?,
                        views: parse_views(value),
                    })
                })
                .collect(),
        }
    });
    Ok((StoredState(state), scores.collect()))
}
