//! Limits open event streams in total, which reserves file descriptors for visits, and for each
//! client IP.

use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::Mutex;

use super::server::get_file_limit;
use super::streams::MAX_OPEN_STREAMS;
use crate::base::error::{Error, Result};
use crate::base::ip::ClientIp;

/// One client IP may subscribe to this many topics for each view that `ip_limit` allows it.
const TOPICS_PER_ALLOWED_VIEW: usize = 5;

pub struct StreamLimiter {
    topics_per_client: usize,
    usage: Mutex<Usage>,
}

#[derive(Default)]
struct Usage {
    connection_count: usize,
    topic_counts: HashMap<u128, usize>,
}

/// Held for as long as its stream is open.
pub struct StreamPermit {
    limiter: Arc<StreamLimiter>,
    limit_key: Option<u128>,
    topic_count: usize,
}

/// It is computed for each stream, because an operator can change the file limit of a running process.
pub fn get_stream_capacity() -> usize {
    MAX_OPEN_STREAMS.min(get_file_limit() / 2)
}

impl StreamLimiter {
    pub fn new(ip_limit: u32) -> Arc<Self> {
        let topics_per_client = TOPICS_PER_ALLOWED_VIEW * ip_limit as usize;
        Arc::new(Self { topics_per_client, usage: Mutex::default() })
    }

    /// Admits one connection that subscribes to `topic_count` topics.
    pub fn acquire(
        self: &Arc<Self>,
        client_ip: ClientIp,
        topic_count: usize,
    ) -> Result<StreamPermit> {
        let (capacity, limit_key) = (get_stream_capacity(), client_ip.limit_key());
        let mut usage = self.usage.lock();
        if usage.connection_count >= capacity {
            return Err(Error::Unavailable("too many streams are open"));
        }
        if let Some(key) = limit_key {
            let limit = self.topics_per_client.min(capacity / 4);
            let open_count = usage.topic_counts.get(&key).copied().unwrap_or(0) + topic_count;
            if open_count > limit {
                let cause = format!("one client IP may have at most {limit} streams open");
                return Err(Error::Throttled(cause.into()));
            }
            usage.topic_counts.insert(key, open_count);
        }
        usage.connection_count += 1;
        Ok(StreamPermit { limiter: self.clone(), limit_key, topic_count })
    }
}

impl Drop for StreamPermit {
    fn drop(&mut self) {
        let mut usage = self.limiter.usage.lock();
        usage.connection_count -= 1;
        if let Some(key) = self.limit_key
            && let Some(open_count) = usage.topic_counts.remove(&key)
            && open_count > self.topic_count
        {
            usage.topic_counts.insert(key, open_count - self.topic_count);
        }
    }
}
