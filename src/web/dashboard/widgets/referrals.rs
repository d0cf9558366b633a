//! The tables of views by referrer and campaign.

use strum::IntoEnumIterator;

use super::shares;
use super::table::{Cell, Table};
use crate::base::calendar::Span;
use crate::base::clock::DAY;
use crate::base::language::msg;
use crate::base::referral::{Dimension, OTHER_VALUE};
use crate::history::queries::referrals::Referrals;
use crate::history::queries::{Breakdown, Subject};
use crate::web::http::fields::Fields;
use crate::web::render::page::Page;

const REFERRED_PATH: &str = "/editor/referred";
const MAX_ROWS: usize = 8;
/// The row limit of a CSV export. The remaining values are summed in one last row.
const MAX_EXPORTED_ROWS: usize = 100_000;
/// Referrals for a filter are summed from per-item rows. Above this product of items and days, they
/// are loaded only on request.
const MAX_EAGER_ITEM_DAYS: i64 = 500_000;

/// How many values of each dimension this request needs.
pub fn get_row_limit(page: &Page) -> usize {
    let is_exported =
        Dimension::iter().any(|dimension| Table::is_requested(page, dimension.into_str()));
    if is_exported { MAX_EXPORTED_ROWS } else { MAX_ROWS }
}

pub fn should_load(page: &Page, subject: &Subject, span: Span) -> bool {
    let items = if let Subject::Items(items) = subject { items.len() as i64 } else { 0 };
    let is_small = items * ((span.end - span.start) / DAY) <= MAX_EAGER_ITEM_DAYS;
    is_small || page.query.get("referrals").is_some() || get_row_limit(page) == MAX_EXPORTED_ROWS
}

/// One titled table for each dimension, whose rows add up to the total views. Empty campaign tables
/// are omitted. `query` has the period and filter for each value's link.
pub fn build_tables(
    page: &Page,
    referrals: Referrals,
    breakdown: &Breakdown,
    query: &Fields,
) -> Vec<(String, Table)> {
    let tables = Dimension::iter().zip(referrals.0).filter_map(|(dimension, values)| {
        let name = dimension.into_str();
        if values.is_empty() && dimension != Dimension::Referrer && !Table::is_requested(page, name)
        {
            return None;
        }
        let unattributed = breakdown.counted() - values.iter().map(|(_, views)| views).sum::<i64>();
        let parts = values.into_iter().map(|(value, views)| match &*value {
            OTHER_VALUE => (page.translate(msg!("referrals-other")).into(), views),
            _ => (Cell::Link(value.clone(), query.with(name, value).to_url(REFERRED_PATH)), views),
        });
        let unattributed = (unattributed > 0)
            .then(|| (page.translate(msg!("referrals-none")).into(), unattributed));
        let rows =
            shares::build_view_share_rows(page, parts.chain(unattributed).collect(), breakdown);
        let headers = [
            page.language.translate_variant("dimension", name).into(),
            msg!("views"),
            msg!("column-share"),
        ];
        Some((
            page.language.translate_variant("dimensions", name),
            Table::new(page, name, headers, rows),
        ))
    });
    tables.collect()
}
