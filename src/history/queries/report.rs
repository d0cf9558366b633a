//! A series, a breakdown and every item's sum from one pass over the packed days.

use sqlx::{PgConnection, Postgres, Transaction};

use super::breakdown::Breakdown;
use super::item_sums::ItemSums;
use super::series::Series;
use super::subject::Subject;
use crate::base::calendar::{Grain, Span};
use crate::base::error::Result;
use crate::base::item_no::ItemNo;
use crate::catalog::Catalog;
use crate::history::packed::PackedCount;
use crate::storage::site::Site;

/// Begins a read-only transaction whose queries agree with each other while the archiver writes.
pub async fn begin_snapshot(site: &Site) -> Result<Transaction<'static, Postgres>> {
    Ok(site.postgres.admin.begin_with("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY").await?)
}

pub struct Report {
    pub series: Series,
    pub breakdown: Breakdown,
    /// Of all items, not only the subject's.
    pub sums: ItemSums,
    /// The subject without the items that had no visit, for further queries about this span.
    pub visited: Subject,
}

/// Gives the same figures as [`super::load_series`] and [`super::load_breakdown`], but is fast even
/// for many items over years: it reads the packed days once, and queries the unpacked rows only for
/// the items that have any.
pub async fn load_report(
    (site, catalog): (&Site, &Catalog),
    postgres: &mut PgConnection,
    subject: &Subject,
    grain: Grain,
    span: Span,
) -> Result<Report> {
    let (mut series, mut breakdown) = (Series::empty(site, grain, span), Breakdown::default());
    let requested = ItemSet::from_subject(subject);
    let uses_packed_days = grain == Grain::Day && matches!(subject, Subject::Items(_));
    let mut in_packed_days = ItemSet::with_capacity_of(&requested);
    let add_day = |at, counts: &[PackedCount]| {
        let mut views = 0;
        for count in counts.iter().filter(|count| requested.contains(count.item)) {
            in_packed_days.insert(count.item);
            if uses_packed_days {
                views += count.views();
                breakdown.add(count.result, count.count);
            }
        }
        series.add(at, views);
    };
    let sums = ItemSums::read(site, catalog, postgres, span, add_day).await?;

    let mut in_rows = ItemSet::with_capacity_of(&requested);
    sums.items_with_rows
        .iter()
        .filter(|&&item| requested.contains(item))
        .for_each(|&item| in_rows.insert(item));
    let visited =
        subject.filter_items(|item| in_rows.contains(item) || in_packed_days.contains(item));
    let (remaining, spans) = match uses_packed_days {
        true => (&subject.filter_items(|item| in_rows.contains(item)), &sums.unpacked_spans[..]),
        false => (&visited, &[span][..]),
    };
    for &span in spans {
        series.add_rows(postgres, remaining, grain, span).await?;
        breakdown.add_rows(site, postgres, remaining, span).await?;
    }
    Ok(Report { series, breakdown, sums, visited })
}

/// One flag for each item number. Millions of counts are looked up in it, so it avoids hashing.
struct ItemSet(Vec<bool>);

impl ItemSet {
    /// Empty for [`Subject::Site`], which is read from the site's own sums.
    fn from_subject(subject: &Subject) -> Self {
        let items = subject.to_sql_parameters().0.unwrap_or_default();
        let mut set = Self(vec![false; items.iter().max().map_or(0, |last| last.index() + 1)]);
        items.iter().for_each(|&item| set.insert(item));
        set
    }

    /// An empty set that can hold every item of `other`.
    fn with_capacity_of(other: &Self) -> Self {
        Self(vec![false; other.0.len()])
    }

    fn insert(&mut self, item: ItemNo) {
        self.0[item.index()] = true;
    }

    fn contains(&self, item: ItemNo) -> bool {
        self.0.get(item.index()) == Some(&true)
    }
}
