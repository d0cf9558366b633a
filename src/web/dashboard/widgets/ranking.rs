//! Tables of items ranked by views.

use super::layout::build_item_url;
use super::table::{Cell, Table};
use crate::base::language::msg;
use crate::catalog::Score;
use crate::catalog::index::Selection;
use crate::catalog::schema::ItemState;
use crate::web::dashboard::request::guard::Dashboard;
use crate::web::http::App;
use crate::web::render::page::Page;

/// Converts scores, in descending order, to table rows with consecutive ranks.
pub struct RankingTableBuilder {
    app: App,
    page: Page,
    selection: Selection,
    /// A narrow table fits half a page, and omits the kind and id columns.
    is_narrow: bool,
    last_rank: usize,
    /// The sum of the views in all rows built so far.
    pub total_views: i64,
}

impl RankingTableBuilder {
    pub fn wide(dashboard: &Dashboard, selection: Selection) -> Self {
        Self { selection, is_narrow: false, ..Self::narrow(&dashboard.app, dashboard) }
    }

    pub fn narrow(app: &App, page: &Page) -> Self {
        let (app, page) = (app.clone(), page.clone());
        Self {
            app,
            page,
            selection: Selection::default(),
            is_narrow: true,
            last_rank: 0,
            total_views: 0,
        }
    }

    pub fn build_table(&self, name: &'static str, rows: Vec<Vec<Cell>>) -> Table {
        let mut headers = vec![msg!("column-rank"), msg!("column-item"), msg!("column-group")];
        if !self.is_narrow {
            headers.extend([msg!("kind-label"), msg!("column-id")]);
        }
        headers.push(msg!("views"));
        Table::new(&self.page, name, headers, rows)
    }

    /// Builds rows for up to `row_limit` of `scores` that match the selection, including hidden
    /// items. Ranks continue from the previous call.
    pub fn build_rows(&mut self, scores: &[Score], row_limit: usize) -> Vec<Vec<Cell>> {
        let index = self.app.catalog.index();
        let entries = scores.iter().filter_map(|score| {
            Some((
                index.get(score.item).filter(|entry| self.selection.matches(entry))?,
                score.views,
            ))
        });
        let rows = entries.take(row_limit).map(|(entry, views)| {
            (self.last_rank, self.total_views) = (self.last_rank + 1, self.total_views + views);
            let link = build_item_url("/editor/item", entry.kind(), entry.id());
            let title = match entry.visibility().is_hidden {
                true => Cell::BadgedLink(
                    entry.title().into(),
                    link,
                    self.page.language.translate_variant("state", ItemState::Hidden.into_str()),
                ),
                false => Cell::Link(entry.title().into(), link),
            };
            let group = Cell::Secondary(entry.group().unwrap_or_default().into());
            let mut row = vec![self.last_rank.to_string().into(), title, group];
            if !self.is_narrow {
                row.extend(
                    [self.page.kind_label(entry.kind()), entry.id().into()].map(Cell::Secondary),
                );
            }
            row.push(Cell::Number(views));
            row
        });
        rows.collect()
    }
}
