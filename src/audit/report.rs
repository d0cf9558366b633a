//! The result of an audit.

use crate::base::item_no::ItemNo;
use crate::catalog::Catalog;

#[derive(Debug, Default)]
pub struct Audit {
    pub item_count: usize,
    /// Items whose edit no ranker has applied yet. Their rankings are not compared.
    pub pending_item_count: usize,
    pub differences: Vec<String>,
}

pub(super) fn describe_item(catalog: &Catalog, item: ItemNo) -> String {
    let index = catalog.index();
    index
        .get(item)
        .map_or(format!("item number {item}"), |entry| format!("{} {:?}", entry.kind(), entry.id()))
}
