//! A small, new site and a large, old one, each with a synthetic history.

use std::sync::Arc;

use hotboard::base::clock::Clock;
use hotboard::history::packed;
use hotboard::storage::StorageSettings;
use hotboard::storage::site::Site;

use crate::harness::{ITEM_COUNT, MILLION, Stores};

pub const SIZES: [&str; 2] = ["10,000 items, a week", "1,000,000 items, two years"];

pub struct SampleSite {
    pub site: Arc<Site>,
    pub stores: Stores,
    pub items: u64,
}

impl SampleSite {
    pub async fn small() -> Self {
        Self::create(ITEM_COUNT, 7).await
    }

    pub async fn large() -> Self {
        Self::create(MILLION, 730).await
    }

    async fn create(items: u64, days: i64) -> Self {
        let stores = Stores::with_articles(items).await;
        let storage = StorageSettings {
            database_url: Some(stores.postgres.url()),
            redis_url: Some(stores.redis.url()),
            redis_ca_file: None,
            data_dir: Default::default(),
            key_prefix: "hotboard".into(),
            allow_volatile_redis: false,
        };
        let site = Site::open(&storage, None, Clock::default()).await.unwrap();
        let midnight = site.calendar.day_at(site.clock.now()).start;
        let history = sqlx::query(include_str!("history.sql")).bind(midnight).bind(days);
        history.bind(items as f64).execute(&stores.pool).await.unwrap();
        packed::pack_finished_days(&site).await.unwrap();
        for statement in ["VACUUM ANALYZE", "CHECKPOINT"] {
            sqlx::raw_sql(statement).execute(&stores.pool).await.unwrap();
        }
        Self { site, stores, items }
    }
}
