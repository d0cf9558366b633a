//! The steps of a visit that a browser reports, in order: see [`Counter::record_page_visit`].

use std::hash::BuildHasher;

use super::agent::is_bot;
use super::attribution::Attribution;
use super::batcher::Candidates;
use super::counter::{Counter, check_lengths};
use super::visitor::{ClientClass, ClientInfo, Visitor};
use crate::base::clock::Time;
use crate::base::domain::{Kind, Outcome};
use crate::base::error::{Error, Result};
use crate::base::item_no::ItemNo;

/// A visit that a page's script reports.
pub struct PageVisit<'a> {
    pub kind: Kind,
    /// The item's id, or the URL of its page.
    pub id: &'a str,
    /// Identifies the page load, so that a retry does not count when the repeat window is off.
    pub nonce: Option<&'a str>,
    /// Parses the referrer. It is called only for a visit that may count.
    pub attribution: &'a (dyn Fn() -> Attribution + Sync),
    pub client: ClientInfo<'a>,
}

/// A reader's visit to a known item, ready for the visit log.
struct FingerprintedVisit {
    item: ItemNo,
    at: Time,
    shard: usize,
    /// The shard's generation before the append, which is the one that the result is valid for.
    generation: i64,
    /// A hash of the client IP and the item. `None` if the IP is unknown, and so is not limited.
    rate_limit_key: Option<u64>,
    /// The first is the visit itself: see [`Counter::build_candidates`].
    candidates: Candidates,
}

impl Counter {
    /// Returns the visit's outcome. `Counted` means that Redis has appended it to the visit log.
    pub async fn record_page_visit(&self, visit: PageVisit<'_>) -> Result<Outcome> {
        // 1. Reject malformed input.
        check_lengths(visit.id, visit.nonce).map_err(|cause| Error::Invalid(cause.into()))?;
        let now = self.site.clock.now();

        // 2. Filter out bots and staff.
        let visitor = match self.classify_client(visit.client)? {
            ClientClass::Bot => return self.tally_bot_visit(&visit, now),
            ClientClass::Staff => return self.tally_staff_visit(&visit, now).await,
            ClientClass::Reader(visitor) => visitor,
        };

        // 3. Find the item, which may register a new page.
        let Some(item) = self.find_item(&visit, now).await? else {
            return self.tally_uncounted_visit(&visit, None, now, Outcome::UnknownItem);
        };

        // 4. Hash the visitor, the item and the repeat window into a fingerprint.
        let mut fingerprinted = self.fingerprint_visit(&visit, &visitor, item)?;

        // 5. Answer a recently confirmed duplicate without a call to Redis.
        if self.is_cached_duplicate(&fingerprinted) {
            self.tally_outcome(item, fingerprinted.at, Outcome::Duplicate);
            return Ok(Outcome::Duplicate);
        }

        // 6. Attach the referrer's host and the campaign tags.
        self.attach_attribution(&visit, &mut fingerprinted);

        // 7. Apply the IP's rate limit, deduplicate in Redis, and append to the visit log.
        self.append_to_visit_log(fingerprinted).await
    }

    /// Fails if `client.token` is malformed. Heartbeats use the same classification.
    pub fn classify_client<'a>(&self, client: ClientInfo<'a>) -> Result<ClientClass<'a>> {
        let token = client.token.map(parse_token).transpose()?;
        let ip = client.client_ip.farthest_hop();
        Ok(if is_bot(client.user_agent) {
            ClientClass::Bot
        } else if client.is_editor || self.settings.staff_ranges.contains(ip) {
            ClientClass::Staff
        } else if let Some(token) = token.filter(|_| !self.settings.is_cookieless) {
            ClientClass::Reader(Visitor::Token(token))
        } else {
            ClientClass::Reader(Visitor::Anonymous(ip, client.user_agent))
        })
    }

    /// A bot triggers neither a refresh of the catalogue nor discovery.
    fn tally_bot_visit(&self, visit: &PageVisit<'_>, now: Time) -> Result<Outcome> {
        let item = self.catalog.find_public_item(visit.kind, visit.id, now);
        self.tally_uncounted_visit(visit, item, now, Outcome::Bot)
    }

    /// Staff do trigger discovery, because an editor is often the first to open a page.
    async fn tally_staff_visit(&self, visit: &PageVisit<'_>, now: Time) -> Result<Outcome> {
        let item = self.find_item(visit, now).await.unwrap_or(None);
        self.tally_uncounted_visit(visit, item, now, Outcome::Staff)
    }

    /// Returns `outcome`, or an error if `visit.kind` does not exist.
    fn tally_uncounted_visit(
        &self,
        visit: &PageVisit<'_>,
        item: Option<ItemNo>,
        now: Time,
        outcome: Outcome,
    ) -> Result<Outcome> {
        match item {
            Some(item) => self.tally_outcome(item, now, outcome),
            None if self.catalog.kinds().get(visit.kind).is_some() => {
                self.tally_unknown_item(visit.kind, visit.id, now, outcome);
            }
            // The client is unauthenticated, so the message does not list the existing kinds.
            None => {
                let cause = format!("unknown kind {:?}: check data-kind", visit.kind.name());
                return Err(Error::Invalid(cause.into()));
            }
        }
        Ok(outcome)
    }

    async fn find_item(&self, visit: &PageVisit<'_>, now: Time) -> Result<Option<ItemNo>> {
        let find_in_catalog = || self.catalog.find_public_item(visit.kind, visit.id, now);
        let item = self.site.poller.find_or_refresh(find_in_catalog).await?;
        if !self.discovery.is_enabled() || (item.is_some() && !visit.id.contains('?')) {
            return Ok(item);
        }
        // Boxed, so that its large future does not enlarge the future of every visit.
        let item = Box::pin(self.discovery.find_item(visit.kind, visit.id, visit.client.client_ip))
            .await?;
        Ok(item.filter(|&item| self.catalog.is_public(item, self.site.clock.now())))
    }

    fn fingerprint_visit(
        &self,
        visit: &PageVisit<'_>,
        visitor: &Visitor<'_>,
        item: ItemNo,
    ) -> Result<FingerprintedVisit> {
        // The clock is read again, because discovering a page can take seconds.
        let at = self.site.clock.now();
        let ip_key = visit.client.client_ip.limit_key();
        if ip_key.is_none() {
            self.diagnostics.record_unknown_ip(at);
        }
        let nonce = visit.nonce.map(str::as_bytes);
        let candidates = self.build_candidates(visitor, item, nonce, at, at)?;
        let shard = self.site.shard_index(item);
        let generation = self.site.poller.shards()[shard].generation;
        let rate_limit_key = ip_key.map(|key| self.rate_limit_hasher.hash_one((key, item)));
        Ok(FingerprintedVisit { item, at, shard, generation, rate_limit_key, candidates })
    }

    fn is_cached_duplicate(&self, visit: &FingerprintedVisit) -> bool {
        let queue = &self.shards[visit.shard].queue;
        self.duplicate_cache.contains(visit.candidates[0].fingerprint, visit.generation)
            // A second candidate must reach Redis.
            && visit.candidates.len() == 1
            // `limited` takes precedence over `duplicate`, and only the batcher decides it.
            && visit.rate_limit_key.is_none_or(|key| queue.is_under_limit(key))
    }

    fn attach_attribution(&self, visit: &PageVisit<'_>, fingerprinted: &mut FingerprintedVisit) {
        let ip_key = visit.client.client_ip.limit_key();
        self.referral_limiter
            .limit_new_values((visit.attribution)(), ip_key, fingerprinted.at)
            .apply_to(&mut fingerprinted.candidates[0]);
    }

    /// Returns `Limited`, `Duplicate` or `Counted`, as the shard's batcher decides.
    async fn append_to_visit_log(&self, visit: FingerprintedVisit) -> Result<Outcome> {
        let FingerprintedVisit { item, at, shard, generation, rate_limit_key, candidates } = visit;
        let fingerprint = candidates[0].fingerprint;
        let outcome = self.shards[shard].queue.append(candidates, rate_limit_key).await?[0];
        if outcome == Outcome::Limited {
            self.tally_outcome(item, at, outcome);
        } else {
            self.duplicate_cache.insert(fingerprint, generation);
            self.report_outcome(item, at, outcome);
        }
        Ok(outcome)
    }
}

fn parse_token(text: &str) -> Result<[u8; 16]> {
    let mut token = [0; 16];
    hex::decode_to_slice(text, &mut token)
        .map_err(|_| Error::Invalid("token must be 32 hex digits".into()))?;
    Ok(token)
}
