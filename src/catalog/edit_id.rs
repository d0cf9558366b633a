//! The link between edits and the ranker, which applies them in order.

use serde::{Deserialize, Serialize};

use crate::base::item_no::ItemNo;

/// A position in `ranking_edits`, the outbox of edits that affect rankings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct EditId {
    pub revision: i64,
    pub item: ItemNo,
}
