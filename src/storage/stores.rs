//! Connects to both stores, starting embedded servers where no URL is configured.

use std::path::PathBuf;
use std::sync::Arc;

use futures::future::OptionFuture;

use super::embedded::EmbeddedStores;
use super::postgres::{self, Pools};
use super::redis::{Redis, RedisEndpoint, connect_redis};
use crate::base::error::Result;

#[derive(Clone, Debug)]
pub struct StorageSettings {
    pub database_url: Option<String>,
    pub redis_url: Option<String>,
    pub redis_ca_file: Option<PathBuf>,
    pub data_dir: PathBuf,
    pub key_prefix: String,
    pub allow_volatile_redis: bool,
}

#[derive(Clone)]
pub struct Stores {
    pub postgres: Pools,
    pub redis: Redis,
    pub embedded: Option<Arc<EmbeddedStores>>,
}

impl Stores {
    /// Connects and runs the migrations. Starts an embedded server for each store that has no URL.
    pub async fn open(settings: &StorageSettings) -> Result<Self> {
        install_tls_provider();
        let database = settings.database_url.as_deref().map(postgres::parse_url).transpose()?;
        let redis = settings
            .redis_url
            .as_deref()
            .map(|url| RedisEndpoint::parse(url, settings.redis_ca_file.as_deref()))
            .transpose()?;
        let open_redis =
            async |endpoint| connect_redis(&endpoint, settings.allow_volatile_redis).await;

        // External stores come first, so that retrying one does not restart the embedded servers.
        let redis = OptionFuture::from(redis.map(open_redis)).await.transpose()?;
        let postgres =
            OptionFuture::from(database.map(postgres::connect_pools)).await.transpose()?;
        let (postgres, redis) = match (postgres, redis) {
            (Some(postgres), Some(redis)) => return Ok(Self { postgres, redis, embedded: None }),
            incomplete => incomplete,
        };
        let embedded =
            EmbeddedStores::start(&settings.data_dir, postgres.is_none(), redis.is_none()).await?;
        let redis = match redis {
            Some(redis) => redis,
            None => open_redis(embedded.redis_endpoint()?).await?,
        };
        let postgres = match postgres {
            Some(postgres) => postgres,
            None => postgres::connect_pools(embedded.postgres_options()).await?,
        };
        Ok(Self { postgres, redis, embedded: Some(embedded) })
    }
}

pub fn install_tls_provider() {
    // Fails only if a provider is already installed.
    #[expect(deprecated, reason = "the alternative takes minutes of C to build")]
    let _ = rustls::crypto::ring::default_provider().install_default();
}
