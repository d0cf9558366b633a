//! Opening a site, and creating it in an empty database.

use std::sync::Arc;

use sqlx::PgPool;

use super::poller_handle::Poller;
use super::state::Site;
use super::{clock_sync, time_zones};
use crate::base::calendar::Calendar;
use crate::base::clock::Clock;
use crate::base::error::Result;
use crate::storage::redis::{ShardKeys, generate_hash_tags};
use crate::storage::stores::{StorageSettings, Stores};
use crate::storage::visit_log::VisitLog;
use crate::storage::visit_log::lease::Lease;
use crate::storage::visit_log::ownership::resolve_namespace;

impl Site {
    /// Opens the site, creating it if the database is new.
    pub async fn open(
        storage: &StorageSettings,
        time_zone: Option<&str>,
        clock: Clock,
    ) -> Result<Arc<Self>> {
        let requested_calendar = time_zone.map(Calendar::from_zone_name).transpose()?;
        let Stores { postgres, redis, embedded } = Stores::open(storage).await?;

        let select_site = || sqlx::query!("SELECT id FROM site");
        if select_site().fetch_optional(&postgres.admin).await?.is_none() {
            let calendar =
                requested_calendar.clone().map_or_else(Calendar::from_system_zone, Ok)?;
            create_site(&postgres.admin, &calendar, redis.is_cluster()).await?;
        }
        let stored = select_site().fetch_one(&postgres.admin).await?;
        let hash_tags = sqlx::query_scalar!("SELECT hash_tag FROM shards ORDER BY no");
        let hash_tags = hash_tags.fetch_all(&postgres.admin).await?;
        let build_logs = |namespace: &str| {
            let build_log = |tag: &String| VisitLog {
                redis: redis.with_new_connection(),
                keys: ShardKeys::new(&storage.key_prefix, tag, namespace),
            };
            hash_tags.iter().map(build_log).collect()
        };
        let namespace = resolve_namespace(&postgres.admin, clock.now(), build_logs).await?;

        let site = Self {
            shards: build_logs(&namespace),
            namespace,
            lease: Lease::default(),
            id: stored.id,
            calendar: time_zones::read_calendar(&postgres.admin).await?.with_clock(clock.clone()),
            poller: Poller::default(),
            allows_volatile_redis: storage.allow_volatile_redis,
            postgres,
            clock,
            embedded,
        };
        clock_sync::sync_clock_at_startup(&site).await?;
        if let Some(requested_calendar) = requested_calendar {
            time_zones::require_time_zone(&site, &requested_calendar.zone_name_at(0)).await?;
        }
        Ok(Arc::new(site))
    }
}

async fn create_site(postgres: &PgPool, calendar: &Calendar, is_cluster: bool) -> Result<()> {
    let id = hex::encode(rand::random::<[u8; 3]>());
    // A single server gets one shard, which keeps its batches large.
    let hash_tags = if is_cluster { generate_hash_tags(&id) } else { vec![id.clone()] };
    sqlx::query!(
        "WITH created AS (
             INSERT INTO site (id, time_zone) VALUES ($1, $2) ON CONFLICT DO NOTHING RETURNING id
         )
         INSERT INTO shards (no, hash_tag)
         SELECT place - 1, tag FROM created, unnest($3::text[]) WITH ORDINALITY tags (tag, place)",
        id,
        calendar.zone_name_at(0),
        &hash_tags,
    )
    .execute(postgres)
    .await?;
    Ok(())
}
