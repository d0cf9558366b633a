//! Every Redis key name.

use std::fmt::Display;

use crate::base::clock::{MINUTE, Time};

/// The names of one shard's keys. They share a hash tag, so one script can use them all.
#[derive(Clone, Debug)]
pub struct ShardKeys {
    prefix: String,
    /// The prefix of the fingerprint sets. It has no namespace, so that a database which replaces
    /// another does not count the same visitors again.
    seen_prefix: String,
}

impl ShardKeys {
    pub fn new(prefix: &str, hash_tag: &str, namespace: &str) -> Self {
        let seen_prefix = format!("{}:{{{hash_tag}}}:", prefix.trim_end_matches(':'));
        let separator = if namespace.is_empty() { "" } else { ":" };
        Self { prefix: format!("{seen_prefix}{namespace}{separator}"), seen_prefix }
    }

    /// Exists only in the first shard.
    pub fn lease(&self) -> String {
        format!("{}lease", self.prefix)
    }

    pub fn visit_log(&self) -> String {
        format!("{}log", self.prefix)
    }

    /// The stream of the last minute's heartbeats. Exists only in the first shard.
    pub fn heartbeats(&self) -> String {
        format!("{}heartbeats", self.prefix)
    }

    /// The sequence number of the last tally batch that `writer` has appended.
    pub fn tally_sequence(&self, writer: u64) -> String {
        format!("{}tallies:{writer:x}", self.prefix)
    }

    pub fn ranker_state(&self) -> String {
        format!("{}ranker", self.prefix)
    }

    /// A sorted set of the ranker's other keys, scored by when each expires.
    pub fn ranker_keys(&self) -> String {
        format!("{}ranker-keys", self.prefix)
    }

    pub fn ranking(&self, slot: impl Display, scope: impl Display) -> String {
        format!("{}rank:{slot}:{scope}", self.prefix)
    }

    /// Writes the key of one fingerprint set into `buffer`. Every visit needs such a key, so it is
    /// short and reuses the buffer.
    pub fn write_seen_key(&self, window_start: Time, set_index: u16, buffer: &mut Vec<u8>) {
        let mut digits = itoa::Buffer::new();
        buffer.clear();
        buffer.extend_from_slice(self.seen_prefix.as_bytes());
        buffer.extend_from_slice(digits.format(window_start / MINUTE).as_bytes());
        buffer.push(b':');
        buffer.extend_from_slice(digits.format(set_index).as_bytes());
    }
}
