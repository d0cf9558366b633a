//! The sums of a range of the visit log, ready to be saved.

use std::collections::HashMap;
use std::sync::LazyLock;

use foldhash::fast::RandomState;
use sqlx::PgConnection;
use strum::{IntoEnumIterator, VariantArray};

use super::referrals;
use super::referrals::ReferralRow;
use crate::base::calendar::Calendar;
use crate::base::clock::Time;
use crate::base::error::Result;
use crate::base::item_no::ItemNo;
use crate::base::referral::Dimension;
use crate::history::counters::expand_counters;
use crate::storage::codes::VisitResult;
use crate::storage::visit_log::format::{EntryContent, LogEvent};
use crate::storage::visit_log::{LogEntry, LogId};

static SAVE_SQL: LazyLock<String> = LazyLock::new(|| expand_counters(include_str!("save.sql")));

type ItemMinutes = HashMap<(ItemNo, Time), i64, RandomState>;

/// Events, summed by item, minute and result.
#[derive(Default)]
pub struct VisitSums {
    counts: HashMap<(ItemNo, Time, VisitResult), i64, RandomState>,
    /// For each dimension, each value's views by item and minute.
    referrals: [hashbrown::HashMap<String, ItemMinutes>; Dimension::VARIANTS.len()],
    pub(super) damaged_entries: Vec<(LogId, Vec<Vec<u8>>)>,
    pub(super) earliest_view: Option<Time>,
}

impl VisitSums {
    pub fn add(&mut self, event: LogEvent) {
        *self.counts.entry((event.item, event.minute, event.result)).or_default() +=
            i64::from(event.count);
        if let VisitResult::View(_) = event.result {
            self.earliest_view = Some(
                self.earliest_view.map_or(event.minute, |earliest| earliest.min(event.minute)),
            );
        }
    }

    /// `event` must also be passed to [`Self::add`].
    pub fn add_referral(&mut self, event: LogEvent, dimension: Dimension, value: &str) {
        let minutes = self.referrals[dimension as usize].entry_ref(value).or_default();
        *minutes.entry((event.item, event.minute)).or_default() += i64::from(event.count);
    }

    pub(super) fn row_count(&self) -> usize {
        let values = self.referrals.iter().flat_map(|values| values.values());
        self.counts.len() + values.map(HashMap::len).sum::<usize>()
    }

    pub(super) fn add_entry(&mut self, entry: &LogEntry) {
        for (view, dimension, value) in entry.content.referrals() {
            self.add_referral(view, dimension, value);
        }
        entry.events().iter().for_each(|&event| self.add(event));
        if let EntryContent::Corrupt(fields) = &entry.content {
            self.damaged_entries.push((entry.id, fields.clone()));
        }
    }

    pub async fn write(&self, postgres: &mut PgConnection, calendar: &Calendar) -> Result<()> {
        let mut buckets = HashMap::<Time, (Time, Time), RandomState>::default();
        let mut get_hour_and_day = |minute| {
            let get_starts = || (calendar.hour_at(minute).start, calendar.day_at(minute).start);
            *buckets.entry(minute).or_insert_with(get_starts)
        };
        let rows = self.counts.iter().map(|(&(item, minute, result), &count)| {
            let (hour, day) = get_hour_and_day(minute);
            (item, minute, hour, day, result.code(), count)
        });
        let (items, minutes, hours, days, results, counts): (
            Vec<_>,
            Vec<_>,
            Vec<_>,
            Vec<_>,
            Vec<_>,
            Vec<_>,
        ) = rows.collect();
        sqlx::query(SAVE_SQL.as_str())
            .bind(items)
            .bind(minutes)
            .bind(hours)
            .bind(days)
            .bind(results)
            .bind(counts)
            .execute(&mut *postgres)
            .await?;

        let mut rows = Vec::new();
        for (dimension, values) in Dimension::iter().zip(&self.referrals) {
            for (value, minutes) in values {
                rows.extend(minutes.iter().map(|(&(item, minute), &views)| {
                    let (hour, day) = get_hour_and_day(minute);
                    ReferralRow { item, hour, day, dimension: dimension.code(), value, views }
                }));
            }
        }
        referrals::save_referrals(postgres, rows).await
    }
}
