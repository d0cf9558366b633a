//! Appends one shard's visits to its visit log, in batches. Visits that arrive while a call to
//! Redis is in flight form the next batch, so one disk sync serves many visits and a single visit
//! waits for no timer.
//!
//! The batcher also applies the rate limit for each client IP and item, because only counted visits
//! use it up. A visit acquires one unit when it joins a batch, and is refunded unless Redis counts
//! it.

use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use futures::stream::FuturesOrdered;
use parking_lot::Mutex;
use smallvec::SmallVec;
use tokio::sync::{mpsc, oneshot};
use tokio::time::Instant;
use tokio::time::error::Elapsed;

use super::rate_limiter::RateLimiter;
use crate::base::domain::Outcome;
use crate::base::error::{Error, Result};
use crate::base::jobs::{Job, Progress};
use crate::base::signals::Signals;
use crate::storage::site::Site;
use crate::storage::visit_log::{Candidate, VisitLog};

const QUEUE_CAPACITY: usize = 8192;
/// Bounds how long one script blocks Redis. Each candidate is one argument, and ElastiCache
/// Serverless allows 3,999. A batch of member visits fits even at two candidates a visit.
const MAX_BATCH_CANDIDATES: usize = 2048;
/// From queueing a visit to its reply, even if Redis hangs.
const APPEND_TIMEOUT: Duration = Duration::from_millis(1700);
/// Divided among the shards: 8 MB in total.
const RATE_LIMITER_SLOTS: usize = 1 << 20;

pub const NOT_RECORDED: Error = Error::Unavailable("the visit could not be recorded: try again");

pub type Candidates = SmallVec<Candidate, 1>;
type Outcomes = SmallVec<Outcome, 2>;
/// A batch, and for each of its candidates whether the fingerprint was new.
type BatchResult = (Vec<AppendRequest>, Result<Result<Vec<bool>>, Elapsed>);

struct AppendRequest {
    candidates: Candidates,
    /// The rate limit that the first candidate is charged to, if any.
    rate_limit_key: Option<u64>,
    deadline: Instant,
    /// Dropped if the visits may not have been recorded.
    reply: oneshot::Sender<Outcomes>,
}

/// Shared, so that the queue outlives a restart of its batcher.
type SharedReceiver = Arc<tokio::sync::Mutex<mpsc::Receiver<AppendRequest>>>;

pub struct BatchQueue {
    requests: mpsc::Sender<AppendRequest>,
    receiver: SharedReceiver,
    rate_limiter: Arc<Mutex<RateLimiter>>,
}

impl BatchQueue {
    pub fn new(shard_count: usize, limit: u32) -> Self {
        let (requests, receiver) = mpsc::channel(QUEUE_CAPACITY);
        let rate_limiter = RateLimiter::new(RATE_LIMITER_SLOTS / shard_count, limit);
        Self {
            requests,
            receiver: Arc::new(receiver.into()),
            rate_limiter: Arc::new(rate_limiter.into()),
        }
    }

    /// Whether a visit with `key` is certain not to be limited. Visits in flight count as used.
    pub fn is_under_limit(&self, key: u64) -> bool {
        !self.rate_limiter.lock().is_exhausted(key)
    }

    /// Queues `candidates` for the batcher, and returns one outcome for each.
    pub async fn append(
        &self,
        candidates: Candidates,
        rate_limit_key: Option<u64>,
    ) -> Result<Outcomes> {
        let (reply, outcomes) = oneshot::channel();
        let deadline = Instant::now() + APPEND_TIMEOUT;
        // A full queue drops the request, which closes `reply`.
        let _ =
            self.requests.try_send(AppendRequest { candidates, rate_limit_key, deadline, reply });
        outcomes.await.map_err(|_| NOT_RECORDED)
    }
}

pub struct Batcher {
    shard: usize,
    visit_log: VisitLog,
    site: Arc<Site>,
    signals: Arc<Signals>,
    rate_limiter: Arc<Mutex<RateLimiter>>,
    receiver: SharedReceiver,
    batch_sizes: metrics::Histogram,
}

impl Job for Batcher {
    async fn run(&mut self) -> Result<Progress> {
        let receiver = self.receiver.clone();
        let mut receiver = receiver.lock().await;
        let (mut waiting, mut in_flight) = (Vec::new(), FuturesOrdered::new());
        if receiver.recv_many(&mut waiting, MAX_BATCH_CANDIDATES).await == 0 {
            // Without a sender, the counter is gone and no visit can come.
            return std::future::pending().await;
        }
        while !waiting.is_empty() || !in_flight.is_empty() {
            let free_capacity = MAX_BATCH_CANDIDATES.saturating_sub(waiting.len());
            waiting.extend(std::iter::from_fn(|| receiver.try_recv().ok()).take(free_capacity));
            if in_flight.is_empty() {
                self.reject_limited(&mut waiting);
                in_flight.extend(self.send_batch(&mut waiting));
            }
            if self.should_send_more(&waiting) {
                in_flight.extend(self.send_batch(&mut waiting));
            }
            if let Some((batch, append_result)) = in_flight.next().await {
                self.send_replies(batch, append_result);
            }
        }
        Ok(Progress::Done)
    }
}

impl Batcher {
    pub fn new(shard: usize, site: Arc<Site>, signals: Arc<Signals>, queue: &BatchQueue) -> Self {
        let VisitLog { redis, keys } = &site.shards[shard];
        Self {
            visit_log: VisitLog { redis: redis.with_new_connection(), keys: keys.clone() },
            rate_limiter: queue.rate_limiter.clone(),
            receiver: queue.receiver.clone(),
            batch_sizes: metrics::histogram!("hotboard_batch_visits"),
            shard,
            site,
            signals,
        }
    }

    /// Whether to send a batch while another is in flight, so that Redis does not idle for a round
    /// trip under load. False if [`Self::reject_limited`] has work to do, because it can only run
    /// with nothing in flight.
    fn should_send_more(&self, waiting: &[AppendRequest]) -> bool {
        let candidate_count: usize = waiting.iter().map(|request| request.candidates.len()).sum();
        if candidate_count < MAX_BATCH_CANDIDATES / 2 {
            return false;
        }
        let mut rate_limiter = self.rate_limiter.lock();
        self.site.clock.now() < rate_limiter.window.end
            && !waiting
                .iter()
                .filter_map(|request| request.rate_limit_key)
                .any(|key| rate_limiter.is_exhausted(key))
    }

    /// Replies `Limited` to the requests whose limit is exhausted, after starting a new hour if one
    /// is due. Call it only with nothing in flight, when no refund is outstanding.
    fn reject_limited(&self, waiting: &mut Vec<AppendRequest>) {
        let (now, mut rate_limiter) = (self.site.clock.now(), self.rate_limiter.lock());
        if now >= rate_limiter.window.end {
            rate_limiter.start_window(self.site.calendar.hour_at(now));
        }
        let is_limited = |request: &mut AppendRequest| {
            request.rate_limit_key.is_some_and(|key| rate_limiter.is_exhausted(key))
        };
        for request in waiting.extract_if(.., is_limited) {
            let _ = request.reply.send(SmallVec::from([Outcome::Limited]));
        }
    }

    /// Drops expired requests, and moves the next batch out of `waiting`. A request that would
    /// exceed its limit only if others in flight count stays in `waiting`, so that a duplicate
    /// never causes `Limited`.
    fn take_batch(&self, waiting: &mut Vec<AppendRequest>) -> Vec<AppendRequest> {
        let (now, mut rate_limiter) = (Instant::now(), self.rate_limiter.lock());
        waiting.retain(|request| request.deadline > now);
        let mut candidate_count = 0;
        let try_admit = |request: &mut AppendRequest| {
            let fits = candidate_count + request.candidates.len() <= MAX_BATCH_CANDIDATES
                && request.rate_limit_key.is_none_or(|key| rate_limiter.try_acquire(key));
            candidate_count += if fits { request.candidates.len() } else { 0 };
            fits
        };
        waiting.extract_if(.., try_admit).collect()
    }

    /// Returns the Redis call for the next batch, or `None` if no request can be sent.
    fn send_batch(
        &self,
        waiting: &mut Vec<AppendRequest>,
    ) -> Option<impl Future<Output = BatchResult> + use<>> {
        let batch = self.take_batch(waiting);
        let deadline = batch.first()?.deadline;
        let candidates: Vec<_> =
            batch.iter().flat_map(|request| &request.candidates).cloned().collect();
        self.batch_sizes.record(candidates.len() as f64);
        let (visit_log, archiver_cursor) =
            (self.visit_log.clone(), self.site.poller.shards()[self.shard].saved_until);
        Some(async move {
            (
                batch,
                tokio::time::timeout_at(deadline, visit_log.append(&candidates, archiver_cursor))
                    .await,
            )
        })
    }

    fn send_replies(
        &mut self,
        batch: Vec<AppendRequest>,
        append_result: Result<Result<Vec<bool>>, Elapsed>,
    ) {
        let append_result = append_result.unwrap_or_else(|_| {
            // The connection may be dead. It is replaced here, because our deadline can come before
            // the connection's own timeout on every call.
            self.visit_log.redis = self.visit_log.redis.with_new_connection();
            Err(NOT_RECORDED)
        });
        let signals = &self.signals.shards[self.shard];
        let new_flags = signals.counting.record("logging visits", append_result);
        signals.ranker.trigger();

        let to_outcome = |is_new| if is_new { Outcome::Counted } else { Outcome::Duplicate };
        let mut outcomes = new_flags.unwrap_or_default().into_iter().map(to_outcome);
        for request in batch {
            let outcomes: Outcomes = outcomes.by_ref().take(request.candidates.len()).collect();
            if let Some(key) =
                request.rate_limit_key.filter(|_| outcomes.first() != Some(&Outcome::Counted))
            {
                self.rate_limiter.lock().refund(key);
            }
            if outcomes.len() == request.candidates.len() {
                let _ = request.reply.send(outcomes);
            }
        }
    }
}
