//! Buffers peak readers and reading time, and saves them to Postgres.

use foldhash::HashMap;

use super::table::ReadingProgress;
use crate::base::calendar::Calendar;
use crate::base::clock::Time;
use crate::base::error::Result;
use crate::base::item_no::ItemNo;
use crate::storage::site::Site;

/// Reached only while Postgres is unavailable. Further statistics are then dropped.
const BUFFER_CAPACITY: usize = 300_000;
const ROWS_PER_STATEMENT: usize = 5000;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ReadingStats {
    /// The most readers at one moment.
    pub peak_readers: i64,
    pub readings: i64,
    pub seconds: i64,
}

impl ReadingStats {
    pub fn mean_seconds(self) -> Option<i64> {
        (self.seconds + self.readings / 2).checked_div(self.readings)
    }
}

/// By item and hour. [`ItemNo::NONE`] stands for the whole site.
#[derive(Default)]
pub(super) struct StatsBuffer(HashMap<(ItemNo, Time), ReadingStats>);

impl StatsBuffer {
    pub fn add(&mut self, item: ItemNo, hour: Time, stats: ReadingStats) {
        if self.0.len() < BUFFER_CAPACITY {
            let total = self.0.entry((item, hour)).or_default();
            total.peak_readers = total.peak_readers.max(stats.peak_readers);
            total.readings += stats.readings;
            total.seconds += stats.seconds;
        }
    }

    pub fn add_progress(&mut self, item: ItemNo, progress: &ReadingProgress, calendar: &Calendar) {
        let stats = ReadingStats {
            peak_readers: 1,
            readings: progress.is_new.into(),
            seconds: progress.seconds,
        };
        let hour = calendar.hour_at(progress.started_at).start;
        for item in [item, ItemNo::NONE] {
            self.add(item, hour, stats);
        }
    }

    pub fn merge(&mut self, other: Self) {
        other.0.into_iter().for_each(|((item, hour), stats)| self.add(item, hour, stats));
    }
}

/// Saves statistics exactly once. A statement that failed may have committed, so its rows are sent
/// again under the same sequence number.
pub(super) struct StatsWriter {
    id: i64,
    sequence: i64,
    batch: Vec<((ItemNo, Time), ReadingStats)>,
    pending: StatsBuffer,
}

impl Default for StatsWriter {
    fn default() -> Self {
        Self { id: rand::random(), sequence: 1, batch: Vec::new(), pending: StatsBuffer::default() }
    }
}

impl StatsWriter {
    /// Rows that cannot be saved are retried in the next call.
    pub async fn save(&mut self, site: &Site, stats: StatsBuffer) -> Result<()> {
        self.pending.merge(stats);
        loop {
            if self.batch.is_empty() {
                self.batch =
                    self.pending.0.extract_if(|_, _| true).take(ROWS_PER_STATEMENT).collect();
            }
            if self.batch.is_empty() {
                self.pending = StatsBuffer::default();
                return Ok(());
            }
            self.save_batch(site).await?;
            (self.sequence, self.batch) = (self.sequence + 1, Vec::new());
        }
    }

    async fn save_batch(&self, site: &Site) -> Result<()> {
        let columns = self.batch.iter().map(
            |&((item, hour), ReadingStats { peak_readers: peak, readings, seconds })| {
                (item, hour, site.calendar.day_at(hour).start, peak, readings, seconds)
            },
        );
        let (items, hours, days, peaks, readings, seconds): (
            Vec<_>,
            Vec<_>,
            Vec<_>,
            Vec<_>,
            Vec<_>,
            Vec<_>,
        ) = columns.collect();
        sqlx::query_file!(
            "src/presence/save.sql",
            &items as &[ItemNo],
            &hours,
            &days,
            &peaks,
            &readings,
            &seconds,
            self.id,
            self.sequence,
            site.clock.now(),
        )
        .execute(&site.postgres.background)
        .await?;
        Ok(())
    }
}
