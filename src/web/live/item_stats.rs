//! The counters on an item's detail page.

use crate::base::domain::Window;
use crate::base::error::Result;
use crate::base::item_no::ItemNo;
use crate::base::language::{Language, msg};
use crate::catalog::index::Filter;
use crate::ranking::reader::board::BOARD_LENGTH;
use crate::ranking::reader::query::BoardQuery;
use crate::web::http::App;
use crate::web::islands::data::ItemStats;

/// An item's total views, its current readers, and its rank today within its kind.
pub async fn load_item_stats(app: &App, item: ItemNo, language: Language) -> Result<ItemStats> {
    let now = app.site.clock.now();
    let kind = app
        .catalog
        .index()
        .get(item)
        .filter(|entry| entry.visibility().is_public(now))
        .map(|entry| entry.kind());
    let Some(kind) = kind else { return Ok(ItemStats::default()) };
    let today = BoardQuery::current(Window::Day, Filter::from_kind(Some(kind)));
    let rank_index = app
        .boards
        .get(&today)
        .await?
        .scores
        .iter()
        .take(BOARD_LENGTH)
        .position(|score| score.item == item);
    // The totals loader logs its own errors.
    let views = app.totals.get(&[item]).await.ok().map(|totals| totals[0]);
    let readers = app
        .presence
        .current_readers()
        .map(|readers| readers.get_count(item))
        .filter(|&count| count > 0);
    Ok(ItemStats {
        readers: readers
            .map(|count| language.translate(&msg!("counter-readers", count = count)))
            .unwrap_or_default(),
        views: views.map_or("–".into(), |views| language.format_number(views)),
        unit: language.translate(&msg!("counter-after", count = views.unwrap_or(0))),
        rank: rank_index
            .map(|index| language.translate(&msg!("counter-rank", rank = index + 1)))
            .unwrap_or_default(),
    })
}
