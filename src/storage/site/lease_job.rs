use std::sync::Arc;

use super::state::Site;
use crate::base::error::Result;
use crate::base::jobs::{Job, Progress};

/// Renews the lease on the visit logs. The archiver reports a lost one.
pub struct LeaseJob(pub Arc<Site>);

impl Job for LeaseJob {
    async fn run(&mut self) -> Result<Progress> {
        let site = &self.0;
        site.lease.renew(&site.postgres.polling, &site.shards[0]).await?;
        Ok(Progress::Done)
    }
}
