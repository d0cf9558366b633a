//! Batches of visits that the site's own backend reports with an API key. They skip the filters for
//! bots and staff, and the rate limits.

use futures::future::try_join_all;
use jiff::Timestamp;
use smallvec::SmallVec;

use super::attribution::Attribution;
use super::batcher::{Candidates, NOT_RECORDED};
use super::counter::{Counter, check_lengths};
use super::days::MAX_BACKDATING;
use super::visitor::Visitor;
use crate::base::clock::{MINUTE, Time};
use crate::base::domain::{Kind, Outcome};
use crate::base::error::{Error, Result};
use crate::base::item_no::ItemNo;

/// The most visits in one request.
pub const MAX_BATCH: usize = 1000;
const MAX_MEMBER_LENGTH: usize = 256;
/// How far a backend's clock may be ahead of the site's.
const MAX_CLOCK_SKEW: i64 = 5 * MINUTE;

pub struct MemberVisit<'a> {
    pub kind: Kind,
    pub id: &'a str,
    /// The backend's id for the visitor.
    pub member: &'a str,
    /// `None` for the current time.
    pub at: Option<Timestamp>,
    pub attribution: Attribution,
    pub nonce: Option<&'a str>,
}

impl Counter {
    /// Returns one outcome for each visit. One invalid visit rejects the whole batch, before
    /// anything is counted.
    pub async fn record_member_visits(&self, visits: &[MemberVisit<'_>]) -> Result<Vec<Outcome>> {
        check_batch_length(visits.len())?;
        let _permit = self.batch_permits.try_acquire().map_err(|_| NOT_RECORDED)?;
        let now = self.site.clock.now();
        let times = validate_visits(visits, now)?;
        let items = self.find_member_items(visits, now).await?;
        let mut appended =
            self.append_member_visits(visits, &times, &items, now).await?.into_iter();

        let outcomes = visits.iter().zip(times).zip(items).map(|((visit, at), item)| {
            let outcome = item.and_then(|_| appended.next()).unwrap_or(Outcome::UnknownItem);
            match item {
                Some(item) => self.report_outcome(item, at, outcome),
                None => self.tally_unknown_item(visit.kind, visit.id, at, outcome),
            }
            outcome
        });
        Ok(outcomes.collect())
    }

    /// Returns each visit's item, or `None` for an unknown id. An unknown kind is an error.
    async fn find_member_items(
        &self,
        visits: &[MemberVisit<'_>],
        now: Time,
    ) -> Result<Vec<Option<ItemNo>>> {
        let find_item =
            |visit: &MemberVisit<'_>| self.catalog.find_public_item(visit.kind, visit.id, now);
        let find_all = || visits.iter().map(find_item).collect::<Option<Vec<_>>>();
        if let Some(items) = self.site.poller.find_or_refresh(find_all).await? {
            return Ok(items.into_iter().map(Some).collect());
        }
        let kinds = self.catalog.kinds();
        for (index, visit) in visits.iter().enumerate() {
            let to_error = |cause| Error::Invalid(format!("visits[{index}].kind: {cause}").into());
            kinds.require(visit.kind).map_err(to_error)?;
        }
        Ok(visits.iter().map(find_item).collect())
    }

    /// Appends the visits that have an item, with one request to each shard's batcher, and returns
    /// their outcomes in order. `times` and `items` are parallel to `visits`.
    async fn append_member_visits(
        &self,
        visits: &[MemberVisit<'_>],
        times: &[Time],
        items: &[Option<ItemNo>],
        now: Time,
    ) -> Result<Vec<Outcome>> {
        let mut by_shard = vec![Candidates::new(); self.shards.len()];
        let mut positions = Vec::with_capacity(visits.len());
        for ((visit, &at), item) in visits.iter().zip(times).zip(items) {
            let Some(item) = *item else { continue };
            // Without a nonce, the exact timestamp distinguishes a retry from a new visit.
            let timestamp = visit.at.map(|at| at.as_nanosecond().to_le_bytes());
            let nonce =
                visit.nonce.map(str::as_bytes).or(timestamp.as_ref().map(|bytes| &bytes[..]));
            let shard = self.site.shard_index(item);
            positions.push((shard, by_shard[shard].len()));
            let visitor = Visitor::Member(visit.member);
            let mut candidates = self.build_candidates(&visitor, item, nonce, at, now)?;
            visit.attribution.clone().apply_to(&mut candidates[0]);
            by_shard[shard].extend(candidates);
        }
        let appends = by_shard.into_iter().zip(&self.shards).map(|(candidates, shard)| async {
            if candidates.is_empty() {
                Ok(SmallVec::new())
            } else {
                shard.queue.append(candidates, None).await
            }
        });
        let outcomes = try_join_all(appends.collect::<Vec<_>>()).await?;
        Ok(positions.into_iter().map(|(shard, index)| outcomes[shard][index]).collect())
    }
}

impl MemberVisit<'_> {
    /// Returns the time at which the visit counts.
    fn validate_and_get_time(&self, now: Time) -> Result<Time, String> {
        check_lengths(self.id, self.nonce)?;
        if self.member.is_empty() || self.member.len() > MAX_MEMBER_LENGTH {
            return Err(format!("member must be 1 to {MAX_MEMBER_LENGTH} bytes"));
        }
        match self.at.map_or(now, Timestamp::as_second) {
            at if at < now - MAX_BACKDATING => Err("at is more than 48 hours ago".into()),
            at if at > now + MAX_CLOCK_SKEW => Err("at is in the future".into()),
            at => Ok(at),
        }
    }
}

/// Returns the time of each visit, or an error with the index of the first invalid one.
fn validate_visits(visits: &[MemberVisit<'_>], now: Time) -> Result<Vec<Time>> {
    let times = visits.iter().enumerate().map(|(index, visit)| {
        visit
            .validate_and_get_time(now)
            .map_err(|cause| Error::Invalid(format!("visits[{index}]: {cause}").into()))
    });
    times.collect()
}

pub fn check_batch_length(length: usize) -> Result<()> {
    match length {
        ..=MAX_BATCH => Ok(()),
        _ => Err(Error::TooLarge(format!("send at most {MAX_BATCH} visits at once").into())),
    }
}
