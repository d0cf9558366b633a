//! Each item's saved views in a span, from packed days where there are any.

use sqlx::PgConnection;

use crate::base::calendar::{Grain, Span};
use crate::base::clock::{DAY, Time};
use crate::base::error::Result;
use crate::base::item_no::ItemNo;
use crate::catalog::{Catalog, Score};
use crate::history::packed;
use crate::history::packed::PackedCount;
use crate::storage::site::Site;

/// The start of a span that covers all time, including the items' starting totals.
pub const ALL_TIME_START: Time = Time::MIN;

pub struct ItemSums {
    /// Indexed by item number.
    views: Vec<i64>,
    /// The parts of the span that were read from rows.
    pub unpacked_spans: Vec<Span>,
    /// The items that had rows in `unpacked_spans`, even if none of their visits counted. Empty for all time.
    pub items_with_rows: Vec<ItemNo>,
}

impl ItemSums {
    /// `on_packed_day` receives each packed day, as described at [`packed::read_packed_days`].
    pub async fn read(
        site: &Site,
        catalog: &Catalog,
        postgres: &mut PgConnection,
        span: Span,
        mut on_packed_day: impl FnMut(Time, &[PackedCount]),
    ) -> Result<Self> {
        let mut views = vec![0_i64; catalog.index().complete_up_to.index() + 1];
        let mut add = |item: ItemNo, count: i64| {
            if item.index() >= views.len() {
                views.resize(item.index() + 1, 0);
            }
            views[item.index()] += count;
        };
        // The views of all time up to `span.end` are the totals minus the views after it.
        let is_all_time = span.start == ALL_TIME_START;
        let unpacked_spans = if is_all_time {
            vec![Span::new(span.end, site.calendar.day_at(site.clock.now() + 2 * DAY).start)]
        } else {
            let add_day = |at, counts: &[PackedCount]| {
                counts.iter().for_each(|count| add(count.item, count.views()));
                on_packed_day(at, counts);
            };
            packed::read_packed_days(site, postgres, span, add_day).await?
        };
        let mut items_with_rows = Vec::new();
        for &span in &unpacked_spans {
            let hours = site.calendar.shrink_to_buckets(Grain::Hour, span);
            let days = site.calendar.shrink_to_buckets(Grain::Day, hours);
            let query = sqlx::query_file_scalar!(
                "src/history/queries/item_sums.sql",
                span.start,
                hours.start,
                days.start,
                days.end,
                hours.end,
                span.end,
                is_all_time
            );
            let rows = query.fetch_one(&mut *postgres).await?.unwrap_or_default();
            // Each row is a 4-byte item number and an 8-byte count, both big-endian.
            for &[a, b, c, d, views @ ..] in rows.as_chunks::<12>().0 {
                let item = ItemNo(i32::from_be_bytes([a, b, c, d]));
                add(item, i64::from_be_bytes(views));
                items_with_rows.extend((!is_all_time).then_some(item));
            }
        }
        Ok(Self { views, unpacked_spans, items_with_rows })
    }

    pub fn get_views(&self, item: ItemNo) -> i64 {
        self.views.get(item.index()).copied().unwrap_or(0)
    }

    /// Yields the items that have views, in the order of their numbers.
    pub fn scores(&self) -> impl Iterator<Item = Score> {
        let scores =
            ItemNo::iter_all().zip(&self.views).map(|(item, &views)| Score { item, views });
        scores.filter(|score| score.views > 0)
    }
}
