//! Coalesces look-ups by key. Requests that arrive while a fetch is in flight share the next fetch,
//! so many readers cost few store queries and no result is cached.

use std::future::pending;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use tokio::sync::{Mutex, mpsc, oneshot};

use crate::base::error::{Error, Result};
use crate::base::jobs::{Job, Progress};
use crate::base::timeout::with_timeout;

const QUEUE_CAPACITY: usize = 4096;
const TIMEOUT: Duration = Duration::from_secs(2);
const LOAD_FAILED: Error = Error::Unavailable("a store is not available: try again");

/// The keys, and a reply channel that is dropped if the fetch fails.
type Request<K, T> = (Vec<K>, oneshot::Sender<Vec<T>>);

type Fetch<K, T> = dyn Fn(Vec<K>) -> BoxFuture<'static, Result<Vec<T>>> + Send + Sync;

pub struct BatchLoader<K, T> {
    queue: mpsc::Sender<Request<K, T>>,
    job: BatchLoadJob<K, T>,
}

/// Fetches one batch per run.
#[derive(Clone)]
pub struct BatchLoadJob<K, T> {
    operation: &'static str,
    batch_size: usize,
    /// Shared, so that the queue outlives a restart of the job.
    requests: Arc<Mutex<mpsc::Receiver<Request<K, T>>>>,
    fetch: Arc<Fetch<K, T>>,
}

impl<K: Send + 'static, T: Send + 'static> Job for BatchLoadJob<K, T> {
    async fn run(&mut self) -> Result<Progress> {
        let mut requests = self.requests.lock().await;
        // Without a sender, the loader is gone and no request can come.
        let Some((mut keys, reply)) = requests.recv().await else { return pending().await };
        let mut replies = vec![(keys.len(), reply)];
        while keys.len() < self.batch_size
            && let Ok((more_keys, reply)) = requests.try_recv()
        {
            replies.push((more_keys.len(), reply));
            keys.extend(more_keys);
        }
        let values = with_timeout(self.operation, TIMEOUT, (self.fetch)(keys)).await?;
        let mut values = values.into_iter();
        for (key_count, reply) in replies {
            let _ = reply.send(values.by_ref().take(key_count).collect());
        }
        Ok(Progress::Done)
    }
}

impl<K: Copy + Send + 'static, T: Clone + Send + 'static> BatchLoader<K, T> {
    /// `fetch` returns one value for each key, in order. A batch takes no further request once it
    /// has `batch_size` keys. `operation` names `fetch` in errors.
    pub fn new<F>(
        operation: &'static str,
        batch_size: usize,
        fetch: impl Fn(Vec<K>) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<Vec<T>>> + Send + 'static,
    {
        let (queue, requests) = mpsc::channel(QUEUE_CAPACITY);
        let requests = Arc::new(Mutex::new(requests));
        let fetch = Arc::new(move |keys| fetch(keys).boxed());
        Self { queue, job: BatchLoadJob { operation, batch_size, requests, fetch } }
    }

    /// The job that must run for [`Self::get`] to return.
    pub fn create_job(&self) -> BatchLoadJob<K, T> {
        self.job.clone()
    }

    /// Returns one value per key, in the order of `keys`.
    pub async fn get(&self, keys: &[K]) -> Result<Vec<T>> {
        let (reply, values) = oneshot::channel();
        let request = async {
            self.queue.send((keys.to_vec(), reply)).await.map_err(|_| LOAD_FAILED)?;
            values.await.map_err(|_| LOAD_FAILED)
        };
        with_timeout(self.job.operation, TIMEOUT, request).await
    }
}

#[cfg(test)]
mod tests {
    use futures::future::join_all;
    use parking_lot::Mutex;

    use super::*;
    use crate::base::jobs::{JobRunner, Schedule};
    use crate::base::tasks::Tasks;

    #[tokio::test]
    async fn requests_share_batches_and_a_failed_batch_fails_only_its_requests() {
        let calls = Arc::new(Mutex::new(Vec::new()));
        let recorded_calls = calls.clone();
        let loader = BatchLoader::new("doubling", 4, move |keys: Vec<u32>| {
            recorded_calls.lock().push(keys.len());
            let doubled =
                keys.iter().map(|&key| if key == 0 { Err(LOAD_FAILED) } else { Ok(2 * key) });
            std::future::ready(doubled.collect())
        });
        let job = loader.create_job();
        JobRunner::new(Tasks::default())
            .spawn("doubling", Schedule::CONTINUOUS, move || job.clone());
        let requests: [&[u32]; 6] = [&[1], &[], &[2, 2, 3], &[0, 4], &[5, 6, 7], &[8]];
        let values = join_all(requests.map(|keys| loader.get(keys))).await;
        assert_eq!(
            values.into_iter().map(Result::ok).collect::<Vec<_>>(),
            [Some(vec![2]), Some(vec![]), Some(vec![4, 4, 6]), None, None, Some(vec![16])]
        );
        assert_eq!(*calls.lock(), [4, 5, 1]);
    }
}
