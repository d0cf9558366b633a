use std::sync::Arc;

use super::poller_handle::Poller;
use crate::base::calendar::Calendar;
use crate::base::clock::Clock;
use crate::base::error::Result;
use crate::base::item_no::ItemNo;
use crate::storage::embedded::EmbeddedStores;
use crate::storage::postgres::Pools;
use crate::storage::visit_log::lease::Lease;
use crate::storage::visit_log::{LogId, VisitLog};

/// A site's stores, clock and calendar, which all layers above share. See [`Site::open`].
pub struct Site {
    pub id: String,
    /// The namespace of the site's Redis keys, which is empty unless the database is a copy.
    pub namespace: String,
    pub lease: Lease,
    pub postgres: Pools,
    pub shards: Vec<VisitLog>,
    pub poller: Poller,
    pub allows_volatile_redis: bool,
    pub clock: Clock,
    pub calendar: Calendar,
    pub embedded: Option<Arc<EmbeddedStores>>,
}

impl Site {
    pub fn shard_index(&self, item: ItemNo) -> usize {
        item.index() % self.shards.len()
    }

    /// Stores the URL at which the site is served, for the links that CLI commands print.
    pub async fn set_public_url(&self, url: &str) -> Result<()> {
        let query = sqlx::query!("UPDATE site SET address = $1 WHERE address <> $1", url);
        query.execute(&self.postgres.admin).await?;
        Ok(())
    }

    /// Whether the site has any item or audit log entry.
    pub async fn is_in_use(&self) -> Result<bool> {
        let is_used = sqlx::query_scalar!(
            r#"SELECT EXISTS (SELECT FROM items) OR EXISTS (SELECT FROM changes) AS "is_used!""#
        );
        Ok(is_used.fetch_one(&self.postgres.admin).await?)
    }

    /// Whether any visit has been saved, or is still in a visit log.
    pub async fn has_visits(&self) -> Result<bool> {
        // Logs first: an entry leaves its log only after it has been saved.
        for log in &self.shards {
            let page = log.read_page(LogId::default(), LogId::MAX).await?;
            if page.iter().any(|entry| !entry.events().is_empty()) {
                return Ok(true);
            }
        }
        let query = sqlx::query_scalar!(r#"SELECT EXISTS (SELECT FROM daily_views) AS "saved!""#);
        Ok(query.fetch_one(&self.postgres.admin).await?)
    }
}
