//! Threads for blocking work that grows with its input or with the site, and that would delay
//! visits if it ran on the async runtime.
//!
//! Each kind of work has its own pool, so that a flood of one kind delays no other. Measured on two
//! cores during 64 concurrent searches, a Markdown page took 3 ms and a sign-in 45 ms with separate
//! pools, against 850 ms and 1,100 ms with one shared pool. The cost is half the search throughput.
//!
//! The process exits without waiting for these threads, so a job must not write to a store.

use std::io;
use std::time::Duration;

use tokio::sync::{Semaphore, SemaphorePermit, oneshot};

use crate::base::error::{Error, Result};

/// Updating the sorted lists and the search index after the catalogue changes.
pub static LISTS: WorkerPool = WorkerPool::new("waiting for a list indexing thread", 1, 5);
/// Readers' searches, and lists by views.
pub static SEARCHES: WorkerPool = WorkerPool::new("waiting for a search thread", 1, 5);
/// Sorting and filtering historical rankings.
pub static BOARDS: WorkerPool = WorkerPool::new("waiting for a board thread", 1, 5);
/// Updating the backlog of views, which live boards wait for.
pub static BACKLOG: WorkerPool = WorkerPool::new("waiting for the backlog thread", 1, 5);
pub static MARKDOWN: WorkerPool = WorkerPool::new("waiting for a Markdown thread", 1, 5);
/// The dashboard's lists, reports and diffs.
pub static DASHBOARD: WorkerPool = WorkerPool::new("waiting for a dashboard thread", 2, 10);
/// Each hash takes 19 MB.
pub static PASSWORDS: WorkerPool = WorkerPool::new("waiting for a password hashing thread", 2, 30);
/// Parsing uploaded files and images, either of which can take much memory.
pub static FILES: WorkerPool = WorkerPool::new("waiting for a file parsing thread", 1, 60);
/// Limits dry runs of imports to one at a time, so that they leave Postgres connections for edits.
pub static DRY_RUNS: WorkerPool = WorkerPool::new("waiting for another dry run", 1, 60);
/// Parsing feeds and sitemaps.
pub static FEEDS: WorkerPool = WorkerPool::new("waiting for a feed parsing thread", 1, 60);
/// Applying heartbeats to the table of current readers.
pub static PRESENCE: WorkerPool = WorkerPool::new("waiting for a presence thread", 1, 5);
/// Parsing pages of the owner's site, for which a visit may be waiting.
pub static PAGES: WorkerPool = WorkerPool::new("waiting for a page parsing thread", 1, 10);

pub struct WorkerPool {
    /// Names the wait for a permit in [`Error::Timeout`].
    operation: &'static str,
    permits: Semaphore,
    acquire_timeout: Duration,
}

/// Permits one thread. It is held until the job ends, even if the caller is cancelled first.
pub struct WorkerPermit(SemaphorePermit<'static>);

/// Lets a long job stop early once its caller has been cancelled.
pub struct Cancellation<'a>(&'a dyn Fn() -> bool);

impl WorkerPool {
    const fn new(operation: &'static str, thread_count: usize, timeout_seconds: u64) -> Self {
        let acquire_timeout = Duration::from_secs(timeout_seconds);
        Self { operation, permits: Semaphore::const_new(thread_count), acquire_timeout }
    }

    pub async fn run<T: Send + 'static>(
        &'static self,
        job: impl FnOnce(Cancellation<'_>) -> T + Send + 'static,
    ) -> Result<T> {
        self.acquire_permit().await?.run(job).await
    }

    /// For a caller that should hold no other resource, such as a connection, while it waits.
    pub async fn acquire_permit(&'static self) -> Result<WorkerPermit> {
        match tokio::time::timeout(self.acquire_timeout, self.permits.acquire()).await {
            Ok(Ok(permit)) => Ok(WorkerPermit(permit)),
            _ => Err(Error::Timeout { operation: self.operation, timeout: self.acquire_timeout }),
        }
    }
}

impl WorkerPermit {
    pub async fn run<T: Send + 'static>(
        self,
        job: impl FnOnce(Cancellation<'_>) -> T + Send + 'static,
    ) -> Result<T> {
        let (reply, result) = oneshot::channel();
        std::thread::Builder::new().name("hotboard-worker".into()).spawn(move || {
            let output = job(Cancellation(&|| reply.is_closed()));
            drop(self.0);
            let _ = reply.send(output);
        })?;
        Ok(result.await.map_err(|_| io::Error::other("a worker thread panicked"))?)
    }
}

impl Cancellation<'_> {
    pub fn is_cancelled(&self) -> bool {
        self.0()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_cancelled_job_holds_its_permit_until_it_ends() {
        static POOL: WorkerPool = WorkerPool::new("waiting for a test thread", 1, 1);
        let (start_sender, start_receiver) = oneshot::channel();
        let (resume_sender, resume_receiver) = std::sync::mpsc::channel();
        let (end_sender, end_receiver) = oneshot::channel();
        let job = POOL.run(move |cancellation| {
            start_sender.send(cancellation.is_cancelled()).unwrap();
            resume_receiver.recv().unwrap();
            end_sender.send(cancellation.is_cancelled()).unwrap();
        });
        tokio::select! {
            _ = job => unreachable!(),
            is_cancelled = start_receiver => assert!(!is_cancelled.unwrap()),
        }
        assert_eq!(
            POOL.run(|_| ()).await.unwrap_err().to_string(),
            "waiting for a test thread did not finish within 1000 ms"
        );
        resume_sender.send(()).unwrap();
        assert!(end_receiver.await.unwrap());
    }

    #[tokio::test]
    async fn a_panic_is_an_error_and_releases_the_permit() {
        static POOL: WorkerPool = WorkerPool::new("waiting for a test thread", 1, 60);
        assert!(matches!(POOL.run::<()>(|_| panic!("a bug")).await, Err(Error::Io(_))));
        assert_eq!(POOL.run(|_| 7).await.unwrap(), 7);
    }
}
