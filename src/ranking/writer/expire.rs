//! Subtracts expired views from the rolling windows `now` and `24h`.

use std::collections::BTreeMap;

use super::ranker::{PassError, Ranker, WRITES_PER_SCRIPT};
use super::write_batch::{WriteBatch, WriteMode};
use crate::base::calendar::Span;
use crate::base::clock::{DAY, HOUR, MINUTE, Time};
use crate::base::jobs::Progress;
use crate::history::archiver::ShardLock;
use crate::history::queries::windows::sum_minute_views;
use crate::ranking::expected_scores::replay_between_cursors;
use crate::ranking::score_query::{ScoreQuery, read_scores};
use crate::ranking::state::{RankerState, WindowStart};
use crate::ranking::windows;
use crate::ranking::windows::{RankingPeriod, Scope, Windows};

/// Each item takes two writes, and the rest of the script is left for its keys.
const EXPIRED_ITEMS_PER_SCRIPT: usize = WRITES_PER_SCRIPT / 3;

impl Ranker {
    /// Subtracts each minute hash that is an hour old from `now`, and empties the hash.
    pub(super) async fn expire_now_minutes(
        &mut self,
        state: &mut RankerState,
        now: Time,
    ) -> Result<(), PassError> {
        let site = self.site.clone();
        while state.oldest_minute < windows::get_now_window_start(now) {
            let minute = RankingPeriod::Minute(state.oldest_minute);
            let sample = ScoreQuery::RandomSample(EXPIRED_ITEMS_PER_SCRIPT);
            let (_, results) =
                read_scores(self.visit_log(), &[(minute, Scope::Unranked, sample)]).await?;
            let expired = &results[0];
            let windows = Windows::new(state, &site.calendar, now);
            let mut writes = WriteBatch::default();
            self.ensure_items_loaded(expired.iter().map(|score| score.item).max()).await?;
            for score in expired {
                writes.push(WriteMode::Set, minute, Scope::Unranked, score.item, 0);
                self.push_increments(
                    &mut writes,
                    &windows,
                    score.item,
                    [RankingPeriod::Now],
                    -score.views,
                );
            }
            if expired.len() < EXPIRED_ITEMS_PER_SCRIPT {
                state.oldest_minute += MINUTE;
            }
            self.commit(&writes, &windows, state).await?;
        }
        Ok(())
    }

    /// Advances the start of `24h` by up to an hour. The expired views are read from Postgres,
    /// because a day of minute hashes would take far too much memory in Redis.
    ///
    /// Returns `Done` without advancing if the visit log does not span both cursors.
    pub(super) async fn expire_24h_views(
        &mut self,
        state: &RankerState,
        lock: &mut ShardLock,
    ) -> Result<Progress, PassError> {
        let (site, window_start) = (self.site.clone(), state.last_24_hours);
        let now = site.clock.now();
        let target_start = windows::get_24h_window_start(now);
        if target_start - window_start.start > DAY {
            return Err(PassError::RankingsLost(
                "`24h` is over a day behind, so its expired minutes may have been pruned",
            ));
        }
        let end = if window_start.next_start > window_start.start {
            window_start.next_start
        } else {
            target_start.min(window_start.start + HOUR)
        };
        let (postgres, span) = (&mut *lock.transaction, Span::new(window_start.start, end));
        let rows =
            sum_minute_views(postgres, span, window_start.last_item, self.shard, site.shards.len())
                .await?;
        let mut expired_views: BTreeMap<_, _> =
            rows.into_iter().map(|row| (row.item, row.views)).collect();
        let add_correction = |item, minute, views| {
            if item > window_start.last_item && (window_start.start..end).contains(&minute) {
                *expired_views.entry(item).or_default() += views;
            }
        };
        if !replay_between_cursors(self.visit_log(), lock.saved_until, state, add_correction)
            .await?
        {
            return Ok(Progress::Done);
        }
        self.ensure_items_loaded(expired_views.keys().last().copied()).await?;

        let (windows, mut next) = (Windows::new(state, &site.calendar, now), state.clone());
        let mut writes = WriteBatch::default();
        for (item, views) in expired_views.into_iter().filter(|&(_, views)| views != 0) {
            self.push_increments(&mut writes, &windows, item, [RankingPeriod::Last24Hours], -views);
            if writes.write_count >= WRITES_PER_SCRIPT {
                next.last_24_hours =
                    WindowStart { next_start: end, last_item: item, ..window_start };
                self.commit(&std::mem::take(&mut writes), &windows, &mut next).await?;
            }
        }
        next.last_24_hours = WindowStart::new(end);
        self.commit(&writes, &windows, &mut next).await?;
        Ok(Progress::HasMore)
    }
}
