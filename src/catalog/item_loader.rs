//! Batched reads of complete items, with the index as a fallback.

use std::sync::Arc;

use super::index::{Catalog, Entry};
use super::item;
use super::item::Item;
use crate::base::batch_loader::BatchLoader;
use crate::base::error::Result;
use crate::base::item_no::ItemNo;
use crate::base::jobs::Job;
use crate::storage::site::Site;

/// Items per query. Kept small because a body can hold 500,000 characters.
const MAX_BATCH_SIZE: usize = 100;

/// Loads items by number for public pages. Concurrent calls share one query.
pub struct ItemLoader {
    site: Arc<Site>,
    catalog: Arc<Catalog>,
    batch_loader: BatchLoader<ItemNo, Option<Item>>,
}

impl ItemLoader {
    pub fn new(site: &Arc<Site>, catalog: &Arc<Catalog>) -> Self {
        let postgres = site.postgres.readers.clone();
        let fetch = move |numbers| item::fetch_by_numbers(postgres.clone(), numbers);
        let batch_loader = BatchLoader::new("reading items from Postgres", MAX_BATCH_SIZE, fetch);
        Self { site: site.clone(), catalog: catalog.clone(), batch_loader }
    }

    pub fn create_job(&self) -> impl Job + use<> {
        self.batch_loader.create_job()
    }

    /// Returns the items in the order of `numbers`. While Postgres is unavailable, each has only
    /// the fields that the index holds.
    pub async fn get(&self, numbers: &[ItemNo]) -> Result<Vec<Option<Item>>> {
        if !self.site.poller.is_unavailable() {
            return self.batch_loader.get(numbers).await;
        }
        let index = self.catalog.index();
        Ok(numbers.iter().map(|&no| Some(build_partial_item(no, index.get(no)?))).collect())
    }
}

fn build_partial_item(no: ItemNo, entry: &Entry) -> Item {
    Item {
        no,
        id: entry.id().into(),
        title: entry.title().into(),
        group: entry.group().map(String::from),
        url: entry.url().map(String::from),
        ..Item::default()
    }
}
