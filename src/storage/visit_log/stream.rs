//! Reading and trimming one shard's visit log.

use redis::Value;
use serde::Deserialize;

use super::format::{EntryContent, LogEvent};
use super::id::LogId;
use crate::base::error::{Error, Result};
use crate::storage::codes::VisitResult;
use crate::storage::redis::{Redis, ShardKeys};

/// Entries per `XRANGE`. An entry holds at most a few thousand visits, so a page is at most a few
/// megabytes.
const PAGE_SIZE: usize = 256;

pub struct LogEntry {
    pub id: LogId,
    pub content: EntryContent,
}

impl LogEntry {
    pub fn events(&self) -> &[LogEvent] {
        match &self.content {
            EntryContent::Events { events, .. } => events,
            EntryContent::Corrupt(_) | EntryContent::NewerFormat => &[],
        }
    }

    /// The events that are views.
    pub fn views(&self) -> impl Iterator<Item = &LogEvent> {
        self.events().iter().filter(|event| matches!(event.result, VisitResult::View(_)))
    }
}

/// Where [`VisitLog::replay`] stopped.
#[derive(Clone, Copy)]
pub struct ReplayProgress {
    pub last_id: LogId,
    /// Whether entries may remain after `last_id`.
    pub has_more: bool,
}

#[derive(Clone)]
pub struct VisitLog {
    pub redis: Redis,
    pub keys: ShardKeys,
}

impl VisitLog {
    /// Calls `on_entry` for each entry after `cursor`, up to and including `until`. Stops early
    /// after the page that reaches `max_events`, and before an entry of a newer format, on which
    /// the next call fails.
    ///
    /// Returns `None` if the entry at `cursor` is missing. That entry is never trimmed, so a store
    /// was emptied or restored.
    pub async fn replay(
        &self,
        cursor: LogId,
        until: LogId,
        max_events: usize,
        mut on_entry: impl FnMut(&LogEntry),
    ) -> Result<Option<ReplayProgress>> {
        let (mut last_id, mut event_count) = (cursor, 0);
        loop {
            let page = self.read_page(last_id, until).await?;
            if page.first().is_none_or(|entry| entry.id != last_id) {
                return Ok(None);
            }
            for entry in &page[1..] {
                match entry.content {
                    EntryContent::NewerFormat if last_id == cursor => {
                        return Err(build_newer_format_error());
                    }
                    EntryContent::NewerFormat => {
                        return Ok(Some(ReplayProgress { last_id, has_more: true }));
                    }
                    _ => on_entry(entry),
                }
                (last_id, event_count) = (entry.id, event_count + entry.events().len().max(1));
            }
            let has_more = page.len() == PAGE_SIZE;
            if !has_more || event_count >= max_events {
                return Ok(Some(ReplayProgress { last_id, has_more }));
            }
        }
    }

    pub async fn read_page(&self, first: LogId, until: LogId) -> Result<Vec<LogEntry>> {
        let mut command = redis::cmd("XRANGE");
        command.arg(self.keys.visit_log()).arg(first.to_string()).arg(until.to_string());
        let page: Vec<Value> = self.redis.query(command.arg("COUNT").arg(PAGE_SIZE)).await?;
        page.into_iter()
            .map(|entry| {
                let (id, fields): (String, Vec<Vec<u8>>) =
                    redis::from_redis_value(entry).map_err(redis::RedisError::from)?;
                Ok(LogEntry { id: id.parse()?, content: EntryContent::decode(fields) })
            })
            .collect()
    }

    /// Returns the ranker's serialised state, which is empty if the rankings are lost.
    pub async fn read_ranker_state(&self) -> Result<Vec<u8>> {
        let state: Option<_> =
            self.redis.query(redis::cmd("GET").arg(self.keys.ranker_state())).await?;
        Ok(state.unwrap_or_default())
    }

    /// Returns the ranker's cursor, or `None` unless its rankings belong to `generation`.
    pub async fn read_ranker_cursor(&self, generation: i64) -> Result<Option<LogId>> {
        #[derive(Deserialize)]
        struct Position {
            generation: i64,
            cursor: LogId,
        }
        let position = serde_json::from_slice::<Position>(&self.read_ranker_state().await?).ok();
        Ok(position
            .filter(|position| position.generation == generation)
            .map(|position| position.cursor))
    }

    /// Deletes the entries before `min_id`. Redis accepts this even at its memory limit.
    pub async fn trim(&self, min_id: LogId) -> Result<()> {
        let mut command = redis::cmd("XTRIM");
        self.redis
            .query(command.arg(self.keys.visit_log()).arg("MINID").arg(min_id.to_string()))
            .await
    }
}

pub fn build_newer_format_error() -> Error {
    Error::Setup(
        "the visit log holds entries from a newer version of Hotboard, which stay unprocessed: \
         upgrade this instance"
            .into(),
    )
}
