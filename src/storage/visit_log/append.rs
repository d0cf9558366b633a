//! Appending visits and tallies to the visit log.

use std::sync::{Arc, LazyLock};

use redis::{Script, ScriptInvocation};

use super::format::{self, LogEvent};
use super::id::LogId;
use super::stream::VisitLog;
use crate::base::clock::Time;
use crate::base::domain::Source;
use crate::base::error::Result;
use crate::base::item_no::ItemNo;
use crate::base::referral::Referral;
use crate::storage::redis::pack_arguments;

static APPEND: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("append.lua")));

/// A visitor's fingerprint for one item, and the Redis set that stores it.
#[derive(Clone, Copy, Debug)]
pub struct Fingerprint {
    pub window_start: Time,
    pub set_index: u16,
    pub value: i64,
    pub ttl_seconds: u32,
}

/// A visit that passed screening. It becomes a view unless its fingerprint is already stored.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub fingerprint: Fingerprint,
    pub item: ItemNo,
    pub at: Time,
    /// `None` stores the fingerprint without counting a view.
    pub source: Option<Source>,
    pub referral: Option<Arc<Referral>>,
}

/// Counts of visits that were not views. `writer` and `sequence` make appending them idempotent.
pub struct TallyBatch {
    /// A random id, the same for all batches of one sender.
    pub writer: u64,
    pub sequence: u64,
    pub events: Vec<LogEvent>,
}

impl VisitLog {
    /// Atomically stores the candidates' fingerprints and appends an entry. Returns whether each
    /// fingerprint was new. The entry's id is greater than `archiver_cursor`, even if Redis's clock is
    /// behind.
    pub async fn append(
        &self,
        candidates: &[Candidate],
        archiver_cursor: LogId,
    ) -> Result<Vec<bool>> {
        let mut invocation = APPEND.prepare_invoke();
        invocation.key(self.keys.visit_log());
        let mut set_key = Vec::new();
        for Candidate { fingerprint, .. } in candidates {
            self.keys.write_seen_key(fingerprint.window_start, fingerprint.set_index, &mut set_key);
            invocation.key(&set_key);
        }
        add_entry_arguments(&mut invocation, archiver_cursor, candidates, &[]);
        let ttls = candidates.iter().map(|candidate| candidate.fingerprint.ttl_seconds);
        invocation.arg(ttls.flat_map(u32::to_le_bytes).collect::<Vec<u8>>());
        invocation.arg(pack_arguments(
            candidates.iter().map(|visit| visit.fingerprint.value.to_string()),
        ));
        let flags: Vec<u8> = self.redis.run_script(&invocation).await?;
        Ok(flags.iter().map(|&flag| flag != format::DUPLICATE_FLAG).collect())
    }

    /// Appends an entry for `batch`, unless an earlier call did.
    pub async fn append_tallies(&self, batch: &TallyBatch, archiver_cursor: LogId) -> Result<()> {
        let mut invocation = APPEND.prepare_invoke();
        invocation.key(self.keys.visit_log()).key(self.keys.tally_sequence(batch.writer));
        add_entry_arguments(&mut invocation, archiver_cursor, &[], &batch.events);
        self.redis.run_script(invocation.arg(batch.sequence)).await
    }
}

fn add_entry_arguments(
    invocation: &mut ScriptInvocation<'_>,
    archiver_cursor: LogId,
    candidates: &[Candidate],
    tallies: &[LogEvent],
) {
    let visits = candidates.iter().map(|visit| (visit.item, visit.at, visit.source));
    let countable = candidates.iter().filter(|visit| visit.source.is_some());
    invocation.arg(archiver_cursor.0 + 1).arg(format::FORMAT_VERSION);
    invocation.arg(format::pack_visits(visits)).arg(format::pack_tallies(tallies));
    invocation.arg(format::pack_referrals(countable.map(|visit| visit.referral.as_deref())));
}
