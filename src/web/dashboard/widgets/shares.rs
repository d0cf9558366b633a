//! Tables that show each part's share of a total, such as views by source.

use strum::IntoEnumIterator;

use super::table::{Cell, Table};
use crate::base::domain::{Outcome, Source};
use crate::base::language::msg;
use crate::history::queries::Breakdown;
use crate::web::render::page::Page;

pub fn build_sources_table(page: &Page, breakdown: &Breakdown) -> Table {
    let names = Source::iter()
        .map(|source| page.language.translate_variant("source", source.into_str()).into())
        .collect::<Vec<_>>();
    let mut sources: Vec<_> = names.into_iter().zip(breakdown.sources).collect();
    sources.sort_by_key(|(_, views)| -views);
    let rows = build_view_share_rows(page, sources, breakdown);
    Table::new(page, "sources", [msg!("column-source"), msg!("views"), msg!("column-share")], rows)
}

pub fn build_outcomes_table(page: &Page, breakdown: &Breakdown) -> Table {
    let names = Outcome::iter()
        .map(|outcome| page.language.translate_variant("outcome", outcome.into_str()).into())
        .collect::<Vec<_>>();
    let rows = build_share_rows(names.into_iter().zip(breakdown.outcomes).collect());
    Table::new(
        page,
        "outcomes",
        [msg!("column-outcome"), msg!("visits"), msg!("column-share")],
        rows,
    )
}

/// One row for each of `parts` with its share, then a negative row for any discounted views.
pub fn build_view_share_rows(
    page: &Page,
    parts: Vec<(Cell, i64)>,
    breakdown: &Breakdown,
) -> Vec<Vec<Cell>> {
    let mut rows = build_share_rows(parts);
    if breakdown.discounted > 0 {
        let label = page.translate(msg!("less-discounted")).into();
        rows.push(vec![label, Cell::Number(-breakdown.discounted), "".into()]);
    }
    rows
}

fn build_share_rows(parts: Vec<(Cell, i64)>) -> Vec<Vec<Cell>> {
    let total = parts.iter().map(|(_, part)| part).sum();
    let row = |(name, part): (Cell, i64)| vec![name, Cell::Number(part), Cell::Share(part, total)];
    parts.into_iter().map(row).collect()
}
