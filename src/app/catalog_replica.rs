//! The in-memory catalogue, for commands that need one without a whole instance.

use std::sync::Arc;
use std::time::Duration;

use crate::base::error::Result;
use crate::base::jobs::{Job, JobRunner, Schedule};
use crate::base::tasks::Tasks;
use crate::catalog::Catalog;
use crate::storage::site::Site;
use crate::storage::site::poller::PollerJob;

const POLL_SCHEDULE: Schedule = Schedule::every(Duration::from_millis(250));

/// Loads the catalogue, and keeps it current until the process exits.
pub async fn load_catalog_replica(site: &Arc<Site>) -> Result<Arc<Catalog>> {
    let catalog = Arc::new(Catalog::default());
    let mut job = PollerJob { site: site.clone(), copies: vec![catalog.clone()] };
    job.run().await?;
    JobRunner::new(Tasks::default()).spawn("poller", POLL_SCHEDULE, move || job.clone());
    Ok(catalog)
}
