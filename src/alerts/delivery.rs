//! Delivers the outbox's alerts, with retries. Each webhook has at most one request in flight, and
//! a slow webhook delays no other.

use std::sync::Arc;
use std::time::Duration;

use reqwest::StatusCode;
use tokio::task::JoinSet;

use super::chat::ChatService;
use super::outbox::{self, Alert, DeliveryState};
use super::request::{DeliveryResponse, send_alert};
use super::webhooks::{self, PauseReason, Webhook};
use crate::base::clock::{DAY, HOUR, MINUTE};
use crate::base::error::{Error, Result};
use crate::base::health::Health;
use crate::base::jobs::{Job, JobHandle, Progress};
use crate::base::language::msg;
use crate::base::timeout::with_timeout;
use crate::catalog::Catalog;
use crate::storage::site::Site;

/// A claim on a webhook expires after this, so another instance takes over if the sender dies.
const CLAIM_SECONDS: i64 = 20;
/// The delay in seconds after each failed attempt. They add up to almost a day.
const RETRY_DELAYS: [i64; 9] =
    [5, 30, 2 * MINUTE, 10 * MINUTE, 30 * MINUTE, HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR];
/// An older alert is marked as failed without another attempt.
const MAX_AGE: i64 = DAY;

static HEALTH: Health = Health::new();

/// Claims the webhooks that have an alert due, and starts one delivery to each.
pub struct DeliveryJob {
    site: Arc<Site>,
    catalog: Arc<Catalog>,
    handle: Arc<JobHandle>,
    deliveries: JoinSet<()>,
}

impl DeliveryJob {
    /// Trigger `handle` when an alert has been raised.
    pub fn new(site: Arc<Site>, catalog: Arc<Catalog>, handle: Arc<JobHandle>) -> Self {
        Self { site, catalog, handle, deliveries: JoinSet::new() }
    }
}

impl Job for DeliveryJob {
    async fn run(&mut self) -> Result<Progress> {
        while let Some(finished) = self.deliveries.try_join_next() {
            if let Err(error) = finished
                && error.is_panic()
            {
                // The runner reports it, and the webhook's claim expires.
                std::panic::resume_unwind(error.into_panic());
            }
        }
        let (site, timeout) = (&self.site, Duration::from_secs(CLAIM_SECONDS as u64));
        site.lease.check_held()?;
        let claimed = outbox::claim_webhooks(site, site.clock.now() + CLAIM_SECONDS);
        for webhook in with_timeout("claiming webhooks in Postgres", timeout, claimed).await? {
            let (site, catalog, handle) = (site.clone(), self.catalog.clone(), self.handle.clone());
            self.deliveries.spawn(async move {
                let delivery = deliver_next(&site, &catalog, webhook);
                let result = with_timeout("delivering an alert", timeout, delivery).await;
                HEALTH.record("delivering alerts", result);
                // The webhook may have another alert due.
                handle.trigger();
            });
        }
        Ok(Progress::Done)
    }

    fn handle(&self) -> Option<Arc<JobHandle>> {
        Some(self.handle.clone())
    }
}

async fn deliver_next(site: &Site, catalog: &Catalog, webhook_no: i32) -> Result<()> {
    let webhook = webhooks::list_webhooks(&site.postgres.alerts)
        .await?
        .into_iter()
        .find(|webhook| webhook.no == webhook_no);
    let delay = match webhook.zip(outbox::find_next_due(site, webhook_no).await?) {
        Some((webhook, alert)) => deliver_alert(site, catalog, &webhook, &alert).await?,
        None => 1,
    };
    outbox::release_webhook(site, webhook_no, site.clock.now() + delay).await
}

/// Returns the delay in seconds before the next request to `webhook`.
async fn deliver_alert(
    site: &Site,
    catalog: &Catalog,
    webhook: &Webhook,
    alert: &Alert,
) -> Result<i64> {
    let skip_alert = |state| async move {
        outbox::update_delivery_state(site, alert, state, None, 0).await.map(|()| 0)
    };
    if webhook.pause_reason.is_some() {
        return skip_alert(DeliveryState::Withheld).await;
    } else if site.clock.now() - alert.raised_at > MAX_AGE {
        return skip_alert(DeliveryState::Failed).await;
    }
    // The index must be current, since an editor may have just hidden the item.
    site.poller.refresh().await?;
    let Some(response) = send_alert(site, catalog, webhook, alert).await? else {
        return skip_alert(DeliveryState::Withheld).await;
    };
    let is_final = pause_if_deleted(site, webhook, response).await?
        || response.status == Some(StatusCode::GONE);
    let retry_delay = RETRY_DELAYS.get(alert.attempts as usize).filter(|_| !is_final);
    let (state, retry_delay) = match retry_delay {
        _ if response.is_success() => (DeliveryState::Delivered, 0),
        Some(&retry_delay) => (DeliveryState::Waiting, retry_delay),
        None => (DeliveryState::Failed, 0),
    };
    outbox::update_delivery_state(
        site,
        alert,
        state,
        response.status_code(),
        site.clock.now() + retry_delay,
    )
    .await?;
    Ok(response
        .retry_after
        .max(ChatService::from_url(&webhook.url).map_or(0, ChatService::min_interval_seconds)))
}

/// Returns whether it paused `webhook`. Slack and Discord respond with 404 for a deleted webhook,
/// and Discord restricts a client that keeps using it. Another receiver's 404 may be temporary,
/// such as during a deployment.
async fn pause_if_deleted(
    site: &Site,
    webhook: &Webhook,
    response: DeliveryResponse,
) -> Result<bool> {
    let is_deleted = response.status == Some(StatusCode::NOT_FOUND)
        && ChatService::from_url(&webhook.url).is_some();
    if is_deleted {
        webhooks::pause_webhooks(site, &webhook.url, PauseReason::NotFound).await?;
    }
    Ok(is_deleted)
}

/// Sends a test event now, and only once. Fails if `webhook` is paused, or if its receiver accepts the
/// event but its filter matches no item in `catalog`.
pub async fn send_test_alert(
    site: &Site,
    catalog: &Catalog,
    webhook: &Webhook,
) -> Result<DeliveryResponse> {
    if webhook.pause_reason.is_some() {
        return Err(Error::Conflict(msg!("alerts-test-paused", name = webhook.name())));
    }
    let Some(alert) = outbox::raise_test_alert(site, webhook.no).await? else {
        return Ok(DeliveryResponse::default());
    };
    let response = send_alert(site, catalog, webhook, &alert).await?.unwrap_or_default();
    pause_if_deleted(site, webhook, response).await?;
    let state =
        if response.is_success() { DeliveryState::Delivered } else { DeliveryState::Failed };
    outbox::update_delivery_state(site, &alert, state, response.status_code(), 0).await?;
    if response.is_success()
        && webhook.subscription.excludes_all_items(catalog, site.clock.now()).await?
    {
        let filter = webhook.subscription.list_filter_terms().join(", ");
        return Err(Error::Conflict(msg!("alerts-test-unmatched", filter = filter)));
    }
    Ok(response)
}
