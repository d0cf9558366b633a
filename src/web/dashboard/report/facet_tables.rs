//! A report's tables of views by group, tag and each other facet.

use crate::base::language::{Message, msg};
use crate::base::name::Name;
use crate::catalog::index::{FacetViews, Filter};
use crate::catalog::schema::{GROUP, TAGS};
use crate::web::dashboard::widgets::table::{Cell, Table};
use crate::web::render::page::Page;

const MAX_ROWS: usize = 10;

/// A table for each facet that has views, with its title. `total` is the views of all selected items.
pub fn build_tables(
    page: &Page,
    filter: &Filter,
    views: &FacetViews<'_>,
    total: i64,
) -> Vec<(String, Table)> {
    let tables = page.kinds.facet_names(filter.kind).into_iter().filter_map(|name| {
        let (values, table_name) =
            (views.top_values(name, filter, usize::MAX), format!("by-{name}"));
        if values.is_empty() && !Table::is_requested(page, &table_name) {
            return None;
        }
        let rows = values.iter().zip(1_usize..).map(|((value, views), rank)| {
            vec![
                rank.to_string().into(),
                build_report_link(page, name, value),
                Cell::Number(*views),
            ]
        });
        let label = page.kinds.facet_label(name, page.language);
        let headers = [msg!("column-rank"), label.clone().into(), msg!("views")];
        let mut table = Table::truncated(page, &table_name, headers, rows, MAX_ROWS);
        // An item counts for each of its tags, so only the other facets partition the total.
        if name != TAGS {
            let views: Vec<_> = values.iter().map(|(_, views)| *views).collect();
            let no_value_label = match filter.group().filter(|_| name == GROUP) {
                Some(_) => msg!("report-no-subgroup"),
                None => msg!("report-no-value"),
            };
            let omitted_views = views[table.rows.len()..].iter().sum();
            push_remainder(page, &mut table, msg!("referrals-other"), omitted_views);
            push_remainder(page, &mut table, no_value_label, total - views.iter().sum::<i64>());
        }
        Some((page.translate(msg!("report-by", facet = label)), table))
    });
    tables.collect()
}

fn build_report_link(page: &Page, name: Name, value: &str) -> Cell {
    let query = match name == GROUP {
        true => page.query.with("group", value),
        false => page.query.clone().with_appended("facet", format!("{name}:{value}")),
    };
    Cell::Link(value.into(), query.to_url(page.uri.path()))
}

fn push_remainder(page: &Page, table: &mut Table, label: Message, views: i64) {
    if views > 0 {
        table.rows.push(vec!["".into(), page.translate(label).into(), Cell::Number(views)]);
    }
}
