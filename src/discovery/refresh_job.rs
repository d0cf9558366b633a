//! The job that fetches registered pages again.

use std::sync::Arc;
use std::time::Duration;

use super::service::Discovery;
use crate::base::error::Result;
use crate::base::jobs::{Job, Progress};
use crate::base::timeout::with_timeout;

const REFRESH_TIMEOUT: Duration = Duration::from_secs(120);

/// Refreshes at most one page in each run.
pub struct PageRefreshJob(pub Arc<Discovery>);

impl Job for PageRefreshJob {
    async fn run(&mut self) -> Result<Progress> {
        with_timeout("refreshing a page", REFRESH_TIMEOUT, self.0.refresh_next_page()).await?;
        Ok(Progress::Done)
    }
}
