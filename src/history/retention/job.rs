//! The periodic job that closes, prunes, folds and packs.

use std::sync::Arc;
use std::time::Duration;

use super::cutoffs::{get_hour_cutoff, get_minute_cutoff};
use super::referrals;
use crate::base::error::Result;
use crate::base::jobs::{Job, Progress};
use crate::base::timeout::with_timeout;
use crate::history::packed;
use crate::storage::site::Site;

const STEP_TIMEOUT: Duration = Duration::from_secs(600);

/// A step that fails does not keep the later ones from running.
pub struct RetentionJob(pub Arc<Site>);

impl Job for RetentionJob {
    async fn run(&mut self) -> Result<Progress> {
        let site = &self.0;
        let closed = referrals::close_finished_hours(site);
        let closed =
            with_timeout("closing hours of referrals in Postgres", STEP_TIMEOUT, closed).await;
        let pruned =
            with_timeout("pruning rows in Postgres", STEP_TIMEOUT, prune_expired_rows(site)).await;
        let folded = referrals::fold_excess_values(site);
        let folded = with_timeout("folding referrals in Postgres", STEP_TIMEOUT, folded).await;
        let packed = packed::pack_finished_days(site).await;
        closed.and(pruned).and(folded).and(packed)?;
        Ok(Progress::Done)
    }
}

pub async fn prune_expired_rows(site: &Site) -> Result<()> {
    let (minute_cutoff, hour_cutoff) = (get_minute_cutoff(site), get_hour_cutoff(site));
    let query = sqlx::query_file!(
        "src/history/retention/prune.sql",
        minute_cutoff,
        hour_cutoff,
        site.clock.now()
    );
    query.execute(&site.postgres.background).await?;
    Ok(())
}
