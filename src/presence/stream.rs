//! The Redis stream through which every instance receives every heartbeat.

use std::sync::LazyLock;

use redis::Script;
use serde::{Deserialize, Serialize};

use super::table::{HEARTBEAT_TIMEOUT, Heartbeat};
use crate::base::clock::Time;
use crate::base::error::Result;
use crate::storage::redis::Redis;
use crate::storage::site::Site;

static EXCHANGE_SCRIPT: LazyLock<Script> =
    LazyLock::new(|| Script::new(include_str!("exchange.lua")));
const BATCHES_PER_CALL: usize = 32;

/// Encoded with postcard, so the order of the fields is part of the format.
#[derive(Serialize, Deserialize)]
pub struct HeartbeatBatch {
    /// The instance that received the heartbeats.
    pub instance_id: u64,
    pub at: Time,
    pub heartbeats: Vec<Heartbeat>,
}

pub struct HeartbeatStream {
    redis: Redis,
    key: String,
    cursor: String,
}

/// Encoded batches from one read of the stream.
pub struct StreamPage {
    batches: Vec<Vec<u8>>,
    pub has_more: bool,
}

impl HeartbeatStream {
    pub fn new(site: &Site) -> Self {
        let visit_log = &site.shards[0];
        Self {
            redis: visit_log.redis.with_new_connection(),
            key: visit_log.keys.heartbeats(),
            cursor: "0-0".into(),
        }
    }

    /// Appends `outgoing`, and reads the batches after the cursor. A new instance reads the last
    /// minute, which includes every current reader.
    pub async fn exchange(&mut self, outgoing: &HeartbeatBatch) -> Result<StreamPage> {
        let encoded = match outgoing.heartbeats.is_empty() {
            true => Vec::new(),
            false => postcard::to_vec(outgoing).map_err(std::io::Error::other)?,
        };
        let mut command = EXCHANGE_SCRIPT.prepare_invoke();
        command
            .key(&self.key)
            .arg(encoded)
            .arg(&self.cursor)
            .arg(BATCHES_PER_CALL)
            .arg((HEARTBEAT_TIMEOUT + 5) * 1000);
        let entries: Vec<redis::Value> = self.redis.run_script(&command).await?;
        let mut batches = Vec::new();
        for entry in entries {
            let (id, (_, batch)): (String, (String, Vec<u8>)) =
                redis::from_redis_value(entry).map_err(redis::RedisError::from)?;
            self.cursor = id;
            batches.push(batch);
        }
        Ok(StreamPage { has_more: batches.len() == BATCHES_PER_CALL, batches })
    }
}

impl StreamPage {
    pub fn is_empty(&self) -> bool {
        self.batches.is_empty()
    }

    /// Skips the batches that cannot be decoded, such as those of another version.
    pub fn decode_batches(&self) -> impl Iterator<Item = HeartbeatBatch> {
        self.batches.iter().filter_map(|encoded| postcard::from_bytes(encoded).ok())
    }
}
