//! Saves a shard's visit log to Postgres in batches, and trims it.

use std::time::Duration;

use sqlx::PgConnection;

use super::lock::ShardLock;
use super::sums::VisitSums;
use crate::base::clock::Time;
use crate::base::error::{Error, Result};
use crate::base::timeout::with_timeout;
use crate::storage::site::{Site, time_zones};
use crate::storage::visit_log;
use crate::storage::visit_log::format::EntryContent;
use crate::storage::visit_log::{LogEntry, LogId, ReplayProgress, VisitLog};

const MAX_EVENTS_PER_BATCH: usize = 2_000_000;
/// A commit that exceeds this, plus [`TIMEOUT_PER_ROW`] for each row, is taken to be on a dead
/// connection. A row normally needs a tenth of its share, so a large backlog does not time out.
const COMMIT_TIMEOUT: Duration = Duration::from_secs(10);
const TIMEOUT_PER_ROW: Duration = Duration::from_micros(200);

/// Saves every shard that is reachable, and returns the first error.
pub async fn archive_all_shards(site: &Site) -> Result<()> {
    let mut result = Ok(());
    for shard in 0..site.shards.len() {
        result = result.and(archive_shard(site, shard).await);
    }
    result
}

/// Saves every entry that is in one shard's visit log, and trims the log.
pub async fn archive_shard(site: &Site, shard: usize) -> Result<()> {
    while archive_batch(site, shard).await? {}
    Ok(())
}

/// Returns whether more entries remain.
async fn archive_batch(site: &Site, shard: usize) -> Result<bool> {
    site.lease.check_held()?;
    let log = &site.shards[shard];
    let lock = ShardLock::acquire(site, shard).await?;
    let mut generation = lock.generation;
    let mut sums = VisitSums::default();

    let replayed = log
        .replay(lock.saved_until, LogId::MAX, MAX_EVENTS_PER_BATCH, |entry| sums.add_entry(entry));
    let ReplayProgress { last_id: cursor, has_more } = match replayed.await? {
        Some(replayed) => replayed,
        None => {
            (generation, sums) = (rand::random(), VisitSums::default());
            let replayed = resume_after_lost_cursor(log, lock.saved_until, &mut sums).await?;
            if lock.saved_until != LogId::default() {
                let cause = "Redis or Postgres was emptied or restored";
                tracing::warn!(shard, "{cause}: rebuilding the rankings");
            }
            replayed
        }
    };

    let timeout = COMMIT_TIMEOUT + TIMEOUT_PER_ROW * sums.row_count() as u32;
    with_timeout(
        "saving views to Postgres",
        timeout,
        commit_batch(site, shard, lock, &sums, cursor, generation),
    )
    .await?;

    // Lost rankings are rebuilt from the archiver's cursor, so they need no earlier entries.
    let ranked_until = log.read_ranker_cursor(generation).await?;
    log.trim(ranked_until.map_or(cursor, |ranked| ranked.min(cursor))).await?;
    Ok(has_more)
}

async fn commit_batch(
    site: &Site,
    shard: usize,
    mut lock: ShardLock,
    sums: &VisitSums,
    cursor: LogId,
    generation: i64,
) -> Result<()> {
    if cursor != lock.saved_until {
        // `site.calendar` may predate a change of the time zone.
        let calendar = time_zones::read_calendar(&mut *lock.transaction).await?;
        sums.write(&mut lock.transaction, &calendar).await?;
        save_damaged_entries(&mut lock.transaction, shard, &sums.damaged_entries).await?;
        // 5 seconds ahead, in case another instance's clock has already reached the next hour.
        let now = site.clock.now() + 5;
        let is_late = |start: Time| i64::from(sums.earliest_view.is_some_and(|at| at < start));
        sqlx::query!(
            "UPDATE shards SET saved_until = $2, generation = $3,
                    past_hours_seen = past_hours_seen + $4, past_days_seen = past_days_seen + $5
             WHERE no = $1",
            shard as i32,
            cursor.to_string(),
            generation,
            is_late(calendar.hour_at(now).start),
            is_late(calendar.day_at(now).start),
        )
        .execute(&mut *lock.transaction)
        .await?;
    }
    Ok(lock.transaction.commit().await?)
}

/// Finds a new cursor in a visit log that lacks the entry `saved_until`. Entries up to that id are
/// saved already.
async fn resume_after_lost_cursor(
    log: &VisitLog,
    saved_until: LogId,
    sums: &mut VisitSums,
) -> Result<ReplayProgress> {
    let mut page = log.read_page(saved_until, LogId::MAX).await?;
    if page.is_empty() {
        // The cursor needs an entry to point at. It is appended only to an empty log, since a Redis
        // at its memory limit refuses the write.
        log.append(&[], saved_until).await?;
        page = log.read_page(saved_until, LogId::MAX).await?;
    }
    match page.first() {
        None => Err(Error::Unavailable(
            "Redis lost the visit log again while the archiver was resuming",
        )),
        Some(LogEntry { content: EntryContent::NewerFormat, .. }) => {
            Err(visit_log::build_newer_format_error())
        }
        Some(first) => {
            if first.id > saved_until {
                sums.add_entry(first);
            }
            Ok(ReplayProgress { last_id: first.id, has_more: true })
        }
    }
}

/// Copies undecodable entries to Postgres, so that they neither block the archiver nor get lost
/// when the visit log is trimmed.
async fn save_damaged_entries(
    postgres: &mut PgConnection,
    shard: usize,
    entries: &[(LogId, Vec<Vec<u8>>)],
) -> Result<()> {
    for (id, fields) in entries {
        sqlx::query!(
            "INSERT INTO damaged_log_entries VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
            shard as i32,
            id.to_string(),
            fields,
        )
        .execute(&mut *postgres)
        .await?;
        tracing::error!(shard, entry = %id, "moved an unreadable entry to damaged_log_entries");
        metrics::counter!("hotboard_unreadable_log_entries_total").increment(1);
    }
    Ok(())
}
