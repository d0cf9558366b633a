//! Compares one shard's rankings in Redis with what Postgres and the visit log say they must be.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::time::Duration;

use super::report::{Audit, describe_item};
use crate::base::error::{Error, Result};
use crate::base::item_no::ItemNo;
use crate::catalog::Catalog;
use crate::history::archiver::ShardLock;
use crate::ranking::expected_scores::ExpectedScores;
use crate::ranking::score_query;
use crate::ranking::score_query::ScoreQuery;
use crate::ranking::state::{RankerState, StoredState};
use crate::ranking::windows::{self, RankingPeriod, Scope, Windows};
use crate::storage::site::Site;
use crate::storage::visit_log::{LogId, VisitLog};

const ITEMS_PER_BATCH: usize = 500;
const MAX_ATTEMPTS: usize = 50;
const RETRY_DELAY: Duration = Duration::from_millis(60);

pub(super) struct ShardAudit<'a> {
    pub site: &'a Site,
    pub catalog: &'a Catalog,
    pub shard: usize,
    pub log: &'a VisitLog,
    pub audit: &'a mut Audit,
}

impl ShardAudit<'_> {
    pub async fn run(mut self) -> Result<()> {
        let site = self.site;
        let last_item = self.catalog.index().complete_up_to;
        let items: Vec<ItemNo> = ItemNo::NONE
            .iter_following(last_item)
            .filter(|&item| site.shard_index(item) == self.shard)
            .collect();
        self.audit.item_count += items
            .iter()
            .filter(|&&item| self.catalog.index().get(item).is_some_and(|entry| !entry.is_deleted))
            .count();
        if self.site.poller.shards()[self.shard].saved_until == LogId::default() {
            // No server has run on this site, so it has no rankings.
            return Ok(());
        }
        for items in items.chunks(ITEMS_PER_BATCH) {
            let mut attempts = 0;
            while !self.compare_scores(items).await? {
                attempts += 1;
                if attempts == MAX_ATTEMPTS {
                    let shard = self.shard;
                    self.audit.differences.push(format!(
                        "shard {shard}: the rankings are lost or being rebuilt; a running server rebuilds them"
                    ));
                    return Ok(());
                }
                tokio::time::sleep(RETRY_DELAY).await;
            }
        }
        self.find_unexpected_members().await
    }

    /// Returns false, for the caller to retry, if the windows moved or the visit log was trimmed
    /// during the comparison, or if the rankings are lost or being filled.
    async fn compare_scores(&mut self, items: &[ItemNo]) -> Result<bool> {
        let site = self.site;
        self.site.poller.refresh().await?;
        let revision = self.catalog.status().revision;
        let mut lock = ShardLock::acquire(site, self.shard).await?;
        let is_usable =
            |state: &RankerState| state.generation == lock.generation && !state.is_filling();
        let Some(initial_state) = StoredState::read(self.log).await?.parse().filter(is_usable)
        else {
            return Ok(false);
        };
        let windows = Windows::new(&initial_state, &site.calendar, site.clock.now());

        // Aligned once to learn which slots are in use, and again to the state that was read.
        let saved = ExpectedScores::load_archived(&mut lock.transaction, items, &windows).await?;
        let mut expected = saved.clone();
        expected.align_with_ranker(self.log, lock.saved_until, &initial_state, &windows).await?;
        let queries = self.build_queries(&expected, &windows);
        let (stored, results) = score_query::read_scores(self.log, &queries).await?;
        let has_same_windows = |state: &RankerState| {
            (state.oldest_minute, state.last_24_hours, state.day)
                == (initial_state.oldest_minute, initial_state.last_24_hours, initial_state.day)
        };
        let Some(state) = stored.parse().filter(is_usable).filter(has_same_windows) else {
            return Ok(false);
        };
        let mut expected = saved;
        if !expected.align_with_ranker(self.log, lock.saved_until, &state, &windows).await? {
            return Ok(false);
        }
        let actual = queries.iter().zip(&results).flat_map(|((slot, scope, _), scores)| {
            scores.iter().map(move |score| (score.item, *slot, scope, score.views))
        });
        let differences = self.find_differences(actual.collect(), expected, &state, &windows);
        // Queried last, so that it includes every edit that reached the index during the comparison.
        let edited = sqlx::query_scalar!(
            r#"SELECT item AS "item: ItemNo" FROM ranking_edits
               WHERE item = ANY($1) AND ((revision, item) > ($2, $3) OR revision > $4)"#,
            items as &[ItemNo],
            state.edit.revision,
            state.edit.item as ItemNo,
            revision,
        );
        let edited: HashSet<ItemNo> =
            edited.fetch_all(&mut *lock.transaction).await?.into_iter().collect();
        lock.transaction.rollback().await?;
        self.audit.pending_item_count += edited.len();

        let is_unedited = |(item, _): &(ItemNo, String)| !edited.contains(item);
        self.audit
            .differences
            .extend(differences.into_iter().filter(is_unedited).map(|(_, text)| text));
        Ok(true)
    }

    fn find_differences(
        &self,
        actual: Vec<(ItemNo, RankingPeriod, &Scope, i64)>,
        mut expected: ExpectedScores,
        state: &RankerState,
        windows: &Windows<'_>,
    ) -> Vec<(ItemNo, String)> {
        // The ranker removes an expired minute from `now` in batches of items.
        let oldest = RankingPeriod::Minute(state.oldest_minute);
        let is_expiring = state.oldest_minute < windows::get_now_window_start(windows.now + 2);
        for (item, ..) in actual
            .iter()
            .filter(|&&(_, slot, _, views)| is_expiring && slot == oldest && views == 0)
        {
            if let Some(scores_by_slot) = expected.0.get_mut(item) {
                *scores_by_slot.entry(RankingPeriod::Now).or_default() -=
                    scores_by_slot.remove(&oldest).unwrap_or(0);
            }
        }
        let mut differences = Vec::new();
        for (item, slot, scope, views) in actual {
            let index = self.catalog.index();
            let Some(entry) = index.get(item) else { continue };
            let is_unswept = state.sweep.is_some_and(|sweep| item > sweep.last_item)
                && (matches!(slot, RankingPeriod::Week | RankingPeriod::Month)
                    || entry.visibility().has_closed(windows.today));
            let belongs = windows.get_scope(entry, slot) == Some(*scope);
            let expected_views =
                expected.0[&item].get(&slot).copied().filter(|_| belongs).unwrap_or(0);
            if views != expected_views && !is_unswept {
                let (kind, id) = (entry.kind(), entry.id());
                let description = format!("{kind} {id:?}: Redis has {views} in {slot}:{scope}");
                differences.push((
                    item,
                    format!("{description}, Postgres and the log have {expected_views}"),
                ));
            }
        }
        differences
    }

    fn build_queries(
        &self,
        expected: &ExpectedScores,
        windows: &Windows<'_>,
    ) -> Vec<(RankingPeriod, Scope, ScoreQuery)> {
        let index = self.catalog.index();
        let mut queries = HashMap::<_, Vec<ItemNo>>::new();
        for (&item, scores_by_slot) in &expected.0 {
            let Some(entry) = index.get(item) else { continue };
            let current =
                windows.get_slots(windows.now).into_iter().chain(RankingPeriod::NON_EXPIRING);
            let slots: BTreeSet<_> = scores_by_slot.keys().copied().chain(current).collect();
            for slot in slots {
                for scope in Windows::get_possible_scopes(entry, slot) {
                    queries.entry((slot, scope)).or_default().push(item);
                }
            }
        }
        queries
            .into_iter()
            .map(|((slot, scope), items)| (slot, scope, ScoreQuery::Items(items)))
            .collect()
    }

    /// Finds members that are in a ranking of another shard or kind, or that name no item.
    async fn find_unexpected_members(&mut self) -> Result<()> {
        let site = self.site;
        let state = StoredState::read(self.log).await?.parse();
        let state = state.ok_or(Error::Unavailable("Redis lost the rankings during the audit"))?;
        let windows = Windows::new(&state, &site.calendar, site.clock.now());
        let mut command = redis::cmd("ZRANGE");
        let keys: Vec<String> =
            self.log.redis.query(command.arg(self.log.keys.ranker_keys()).arg(0).arg(-1)).await?;

        let mut unexpected = Vec::new();
        for slot in windows
            .get_slots(windows.now)
            .into_iter()
            .filter(|slot| !matches!(slot, RankingPeriod::Minute(_)))
        {
            let key_prefix = self.log.keys.ranking(slot, "");
            for (key, scope) in
                keys.iter().filter_map(|key| Some((key, key.strip_prefix(&key_prefix)?)))
            {
                let members = self.scan_members(key).await?;
                let index = self.catalog.index();
                let belongs = |item: ItemNo| {
                    let scopes =
                        index.get(item).map(|entry| Windows::get_possible_scopes(entry, slot));
                    site.shard_index(item) == self.shard
                        && scopes
                            .into_iter()
                            .flatten()
                            .any(|possible| possible.to_string() == scope)
                };
                unexpected.extend(
                    members.into_iter().filter(|&item| !belongs(item)).map(|item| (item, key)),
                );
            }
        }
        // Items that were added or edited during the scan are not reported.
        let items: Vec<ItemNo> = unexpected.iter().map(|(item, _)| *item).collect();
        let changed = sqlx::query_scalar!(
            r#"SELECT no AS "no: ItemNo" FROM items WHERE no = ANY($1) AND (revision, no) > ($2, $3)"#,
            &items as &[ItemNo],
            state.edit.revision,
            state.edit.item as ItemNo,
        );
        let changed: HashSet<ItemNo> =
            changed.fetch_all(&site.postgres.admin).await?.into_iter().collect();
        for (item, key) in unexpected.into_iter().filter(|(item, _)| !changed.contains(item)) {
            self.audit
                .differences
                .push(format!("{}: does not belong in {key}", describe_item(self.catalog, item)));
        }
        Ok(())
    }

    async fn scan_members(&self, key: &str) -> Result<Vec<ItemNo>> {
        let (mut members, mut cursor) = (Vec::new(), 0_u64);
        loop {
            let mut scan = redis::cmd("ZSCAN");
            let page: Vec<(Vec<u8>, Vec<u8>)>;
            (cursor, page) =
                self.log.redis.query(scan.arg(key).arg(cursor).arg("COUNT").arg(2000)).await?;
            members.extend(
                page.iter()
                    .map(|(member, _)| windows::decode_member(member).unwrap_or(ItemNo::NONE)),
            );
            if cursor == 0 {
                return Ok(members);
            }
        }
    }
}
