//! The events that are in progress when a webhook is added or resumed. They are not sent to it.

use std::time::Duration;

use sqlx::PgConnection;

use super::event::AlertEvent;
use super::outbox::{self, DASHBOARD_SUBSCRIBER, Subject};
use crate::base::error::Result;
use crate::base::timeout::with_timeout;
use crate::catalog::Score;
use crate::history::archiver;
use crate::history::queries::spikes;
use crate::ranking::reader::rising::load_rising_items;
use crate::storage::site::Site;

const SAVE_TIMEOUT: Duration = Duration::from_secs(3);

/// Every item that is rising or has a spike, under any filter. It is read from Postgres, since a
/// command has no boards. The leader depends on the filter, so `EventDetector` checks that.
pub(super) struct Baseline {
    rising: Vec<Subject>,
    spikes: Vec<Subject>,
}

impl Baseline {
    pub async fn load(site: &Site) -> Result<Self> {
        // While Redis is unreachable, the views that are already saved are a sufficient baseline.
        let _ =
            with_timeout("saving the visit log", SAVE_TIMEOUT, archiver::archive_all_shards(site))
                .await;
        let spikes = spikes::find_recent_spikes(site, &site.postgres.admin).await?.into_iter();
        let spikes = spikes.map(|spike| Score { item: spike.item, views: spike.views });
        Ok(Self {
            rising: load_rising_items(site).await?.into_iter().map(Subject::from).collect(),
            spikes: spikes.map(Subject::from).collect(),
        })
    }

    /// Marks these events as known to `webhook`, and also those that the dashboard has listed.
    pub async fn store(
        &self,
        site: &Site,
        postgres: &mut PgConnection,
        webhook: i32,
    ) -> Result<()> {
        sqlx::query!(
            "INSERT INTO alert_marks AS old
             SELECT $1, event, subject, seen_at, again_at FROM alert_marks WHERE webhook = $2
             ON CONFLICT (webhook, event, subject) DO UPDATE
             SET seen_at = excluded.seen_at, again_at = excluded.again_at
             WHERE old.seen_at < excluded.seen_at",
            webhook,
            DASHBOARD_SUBSCRIBER,
        )
        .execute(&mut *postgres)
        .await?;
        let now = site.clock.now();
        outbox::mark_known(&mut *postgres, webhook, AlertEvent::Rising, &self.rising, now).await?;
        outbox::mark_known(postgres, webhook, AlertEvent::Spike, &self.spikes, now).await
    }
}
