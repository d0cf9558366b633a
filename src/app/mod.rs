//! One running Hotboard: `instance` wires its components, and `jobs` lists its background jobs.

mod catalog_replica;
mod instance;
mod jobs;

use std::sync::Arc;

pub use self::catalog_replica::load_catalog_replica;
pub use self::instance::{Instance, Settings};
use crate::base::error::Result;
use crate::storage::site::Site;

impl Instance {
    pub async fn start(site: Arc<Site>, settings: Settings) -> Result<Arc<Self>> {
        let instance = Arc::new(Self::load(site, settings).await?);
        jobs::spawn_jobs(&instance);
        instance.warm_up().await;
        Ok(instance)
    }
}
