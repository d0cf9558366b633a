//! Items' all-time totals from Redis. While it is unavailable they come from Postgres, which is a
//! few seconds behind.

use std::sync::Arc;

use super::boards::Boards;
use super::live::{LiveRankings, READ_TIMEOUT};
use crate::base::batch_loader::BatchLoader;
use crate::base::error::Result;
use crate::base::item_no::ItemNo;
use crate::base::timeout::with_timeout;
use crate::history::queries::windows::load_totals;
use crate::ranking::windows::RankingPeriod;
use crate::storage::site::Site;

const ITEMS_PER_CALL: usize = 1000;

pub fn create_loader(site: &Arc<Site>, boards: &Boards) -> BatchLoader<ItemNo, i64> {
    let (live, site) = (boards.source.live.clone(), site.clone());
    BatchLoader::new("reading totals", ITEMS_PER_CALL, move |items| {
        read_totals(site.clone(), live.clone(), items)
    })
}

async fn read_totals(
    site: Arc<Site>,
    live: Arc<LiveRankings>,
    items: Vec<ItemNo>,
) -> Result<Vec<i64>> {
    if let Ok(totals) = live.read_views(RankingPeriod::All, &items).await {
        return Ok(totals);
    }
    let totals = load_totals(&site.postgres.readers, &items);
    with_timeout("reading totals from Postgres", READ_TIMEOUT, totals).await
}
