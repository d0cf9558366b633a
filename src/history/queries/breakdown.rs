//! Visits by source and by outcome.

use std::sync::LazyLock;

use sqlx::PgConnection;
use strum::VariantArray;

use super::subject::Subject;
use crate::base::calendar::{Grain, Span};
use crate::base::domain::{Outcome, Source};
use crate::base::error::Result;
use crate::history::counters::expand_counters;
use crate::history::packed::DISCOUNTED;
use crate::storage::codes::VisitResult;
use crate::storage::site::Site;

static BREAKDOWN_SQL: LazyLock<String> =
    LazyLock::new(|| expand_counters(include_str!("breakdown.sql")));

/// Visit counts before discounts, and the number of views that were discounted.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Breakdown {
    pub sources: [i64; Source::VARIANTS.len()],
    pub outcomes: [i64; Outcome::VARIANTS.len()],
    pub discounted: i64,
}

impl Breakdown {
    pub fn counted(&self) -> i64 {
        self.outcomes[Outcome::Counted as usize]
    }

    pub fn not_counted(&self) -> i64 {
        self.outcomes.iter().sum::<i64>() - self.counted()
    }

    pub fn views(&self) -> i64 {
        self.counted() - self.discounted
    }

    pub(super) fn add(&mut self, result: i16, count: i64) {
        match VisitResult::from_code(result) {
            Some(VisitResult::View(source)) => {
                self.sources[source as usize] += count;
                self.outcomes[Outcome::Counted as usize] += count;
            }
            Some(VisitResult::NotCounted(outcome)) => self.outcomes[outcome as usize] += count,
            None if result == DISCOUNTED => self.discounted -= count,
            None => {}
        }
    }

    pub(super) async fn add_rows(
        &mut self,
        site: &Site,
        postgres: &mut PgConnection,
        subject: &Subject,
        span: Span,
    ) -> Result<()> {
        let (items, kind) = subject.to_sql_parameters();
        let query = sqlx::query_as(BREAKDOWN_SQL.as_str())
            .bind(get_coarsest_grain(site, span).code())
            .bind(span.start)
            .bind(span.end)
            .bind(items)
            .bind(kind)
            .bind(DISCOUNTED);
        for (result, count) in query.fetch_all(postgres).await? {
            self.add(result, count);
        }
        Ok(())
    }
}

/// Returns the coarsest grain whose buckets cover `span` exactly. `span` must be whole hours.
pub(super) fn get_coarsest_grain(site: &Site, span: Span) -> Grain {
    if site.calendar.shrink_to_buckets(Grain::Day, span) == span { Grain::Day } else { Grain::Hour }
}

/// `span` must be whole hours.
pub async fn load_breakdown(site: &Site, subject: &Subject, span: Span) -> Result<Breakdown> {
    let mut breakdown = Breakdown::default();
    breakdown.add_rows(site, &mut *site.postgres.admin.acquire().await?, subject, span).await?;
    Ok(breakdown)
}
