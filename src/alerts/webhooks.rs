//! Webhooks and their subscriptions.

use sqlx::PgExecutor;
use url::Url;

use super::baseline::Baseline;
use super::event::AlertEvent;
use crate::base::clock::Time;
use crate::base::domain::Kind;
use crate::base::error::{Error, Result};
use crate::base::language::{Message, msg};
use crate::base::variants::describe_unknown_variant;
use crate::base::workers;
use crate::catalog::Catalog;
use crate::catalog::index::{Facet, Filter};
use crate::catalog::schema::Kinds;
use crate::storage::site::audit_log::AuditAction;
use crate::storage::site::{Site, audit_log};

pub const MAX_WEBHOOKS: usize = 20;
pub const MAX_URL_LENGTH: usize = 2000;
pub const DEFAULT_HOUR: i8 = 9;

/// Why a webhook is sent nothing until an owner resumes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[derive(strum::Display, strum::EnumString, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "snake_case", const_into_str)]
#[strum(parse_err_ty = String, parse_err_fn = describe_unknown_variant::<Self>)]
pub enum PauseReason {
    NotFound,
    Copy,
}

impl PauseReason {
    pub fn describe(self) -> Message {
        match self {
            Self::NotFound => msg!("alerts-paused-not-found"),
            Self::Copy => msg!("alerts-paused-copy"),
        }
    }
}

#[derive(Clone)]
pub struct Subscription {
    pub events: Vec<AlertEvent>,
    pub filter: Filter,
    /// The hour of the day at which `daily` is raised, in the site's time zone.
    pub hour: i8,
}

#[derive(Clone)]
pub struct Webhook {
    pub no: i32,
    pub url: Url,
    pub secret: String,
    pub subscription: Subscription,
    /// When it was added or last resumed. It is sent no earlier event.
    pub active_since: Time,
    pub pause_reason: Option<PauseReason>,
}

impl Webhook {
    /// The number and the host. The rest of the URL is often a secret.
    pub fn name(&self) -> String {
        format!("#{} {}", self.no, self.url.host_str().unwrap_or_default())
    }
}

pub async fn list_webhooks(postgres: impl PgExecutor<'_>) -> Result<Vec<Webhook>> {
    let rows = sqlx::query!(
        r#"SELECT no, url, secret, events, kind, facets, hour, pause_reason,
                  coalesce(resumed_at, created_at) AS "active_since!"
           FROM webhooks ORDER BY no"#
    );
    let webhooks = rows.fetch_all(postgres).await?.into_iter().map(|row| {
        let kind = row.kind.map(|kind| kind.parse()).transpose().map_err(Error::Setup)?;
        let mut facets = row.facets.iter();
        let subscription = Subscription {
            events: row.events.iter().filter_map(|event| event.parse().ok()).collect(),
            filter: facets.try_fold(Filter::from_kind(kind), |filter, text| {
                filter.with_facet(Facet::parse(text)?)
            })?,
            hour: row.hour as i8,
        };
        let pause_reason = row.pause_reason.map(|reason| reason.parse()).transpose();
        Ok(Webhook {
            no: row.no,
            url: parse_webhook_url(&row.url)?,
            secret: row.secret,
            subscription,
            active_since: row.active_since,
            pause_reason: pause_reason.map_err(Error::Setup)?,
        })
    });
    webhooks.collect()
}

/// `name` is the webhook's number, or its URL if that is unique.
pub async fn find_webhook(site: &Site, name: &str) -> Result<Webhook> {
    let (name, mut matches) = (name.trim(), list_webhooks(&site.postgres.admin).await?);
    let (no, url) = (name.trim_start_matches('#').parse().ok(), Url::parse(name).ok());
    matches.retain(|webhook| Some(webhook.no) == no || Some(&webhook.url) == url.as_ref());
    match matches.pop() {
        Some(webhook) if matches.is_empty() => Ok(webhook),
        Some(_) => {
            Err(Error::Invalid("several webhooks have this URL: specify one by its number".into()))
        }
        None => Err(Error::NotFound(msg!("alerts-no-webhook"))),
    }
}

pub async fn add_webhook(
    site: &Site,
    actor: &str,
    url: &str,
    mut subscription: Subscription,
) -> Result<Webhook> {
    let (url, now) = (parse_webhook_url(url)?, site.clock.now());
    let baseline = Baseline::load(site).await?;
    let mut transaction = site.postgres.admin.begin().await?;
    subscription.events.sort();
    subscription.events.dedup();
    subscription.validate(&Kinds::load(&mut *transaction).await?)?;

    // Serializes concurrent additions, so that two cannot both pass the checks below.
    sqlx::query!("SELECT FROM site_settings FOR UPDATE").execute(&mut *transaction).await?;
    let others = list_webhooks(&mut *transaction).await?;
    let overlaps = |other: &&Webhook| {
        let shares_an_event =
            other.subscription.events.iter().any(|event| subscription.events.contains(event));
        other.url == url && other.subscription.filter == subscription.filter && shares_an_event
    };
    if let Some(other) = others.iter().find(overlaps) {
        return Err(Error::Conflict(msg!("alerts-twice", name = other.name())));
    } else if others.len() >= MAX_WEBHOOKS {
        return Err(Error::Invalid(msg!("alerts-too-many", max = MAX_WEBHOOKS)));
    }

    // Standard Webhooks requires base64 here. Hex digits are a subset of its alphabet.
    let secret = format!("whsec_{}", hex::encode(rand::random::<[u8; 32]>()));
    let events: Vec<_> = subscription.events.iter().map(AlertEvent::to_string).collect();
    let facets: Vec<_> = subscription.filter.facets().iter().map(Facet::to_string).collect();
    let no = sqlx::query_scalar!(
        "INSERT INTO webhooks (url, secret, events, kind, facets, hour, created_at)
         VALUES ($1, $2, $3, $4, $5, $6, $7) RETURNING no",
        url.as_str(),
        secret,
        &events,
        subscription.filter.kind.as_ref().map(Kind::name),
        &facets,
        i16::from(subscription.hour),
        now,
    );
    let no = no.fetch_one(&mut *transaction).await?;
    baseline.store(site, &mut transaction, no).await?;
    let webhook = Webhook { no, url, secret, subscription, active_since: now, pause_reason: None };
    let subject = format!("webhook {}", webhook.name());
    audit_log::record_change(
        &mut *transaction,
        now,
        actor,
        AuditAction::Created,
        &subject,
        &events.join(", "),
    )
    .await?;
    transaction.commit().await?;
    Ok(webhook)
}

/// Pauses every webhook that has the URL `url`.
pub(super) async fn pause_webhooks(site: &Site, url: &Url, reason: PauseReason) -> Result<()> {
    let pause = sqlx::query!(
        "UPDATE webhooks SET pause_reason = $2 WHERE url = $1 AND pause_reason IS NULL",
        url.as_str(),
        reason.into_str(),
    );
    pause.execute(&site.postgres.alerts).await?;
    Ok(())
}

/// Alerts that were queued, and events that occurred during the pause, are not sent.
pub async fn resume_webhook(site: &Site, actor: &str, webhook: &Webhook) -> Result<()> {
    let baseline = Baseline::load(site).await?;
    let (mut transaction, now) = (site.postgres.admin.begin().await?, site.clock.now());
    let resumed = sqlx::query!(
        "WITH queued AS (UPDATE alerts SET state = 'withheld' WHERE webhook = $1 AND state = 'waiting')
         UPDATE webhooks SET pause_reason = NULL, resumed_at = $2
         WHERE no = $1 AND pause_reason IS NOT NULL",
        webhook.no,
        now,
    );
    if resumed.execute(&mut *transaction).await?.rows_affected() == 0 {
        transaction.rollback().await?;
        return Err(Error::Conflict(msg!("alerts-not-paused", name = webhook.name())));
    }
    baseline.store(site, &mut transaction, webhook.no).await?;
    let subject = format!("webhook {}", webhook.name());
    audit_log::record_change(
        &mut *transaction,
        now,
        actor,
        AuditAction::Edited,
        &subject,
        "resumed",
    )
    .await?;
    Ok(transaction.commit().await?)
}

pub async fn count_paused(site: &Site) -> Result<i64> {
    let count = sqlx::query_scalar!(r#"SELECT count(pause_reason) AS "count!" FROM webhooks"#);
    Ok(count.fetch_one(&site.postgres.admin).await?)
}

/// Its queued alerts are deleted unsent.
pub async fn remove_webhook(site: &Site, actor: &str, webhook: &Webhook) -> Result<()> {
    let mut transaction = site.postgres.admin.begin().await?;
    sqlx::query!(
        "WITH alerts AS (DELETE FROM alerts WHERE webhook = $1),
              marks AS (DELETE FROM alert_marks WHERE webhook = $1)
         DELETE FROM webhooks WHERE no = $1",
        webhook.no,
    )
    .execute(&mut *transaction)
    .await?;
    let subject = format!("webhook {}", webhook.name());
    audit_log::record_change(
        &mut *transaction,
        site.clock.now(),
        actor,
        AuditAction::Removed,
        &subject,
        "",
    )
    .await?;
    Ok(transaction.commit().await?)
}

impl Subscription {
    fn validate(&self, kinds: &Kinds) -> Result<()> {
        if self.events.is_empty() || self.events.contains(&AlertEvent::Test) {
            return Err(Error::Invalid(msg!("alerts-choose-events")));
        } else if !(0..24).contains(&self.hour) {
            return Err(Error::Invalid(msg!("error-no-such-hour", hour = i64::from(self.hour))));
        }
        self.filter.kind.map(|kind| kinds.require(kind)).transpose()?;
        self.filter
            .facets()
            .iter()
            .try_for_each(|facet| kinds.require_facet(self.filter.kind, facet.name))
    }

    /// Whether the site has items, and the filter matches none of them. [`add_webhook`] allows
    /// that, since matching items may be added later.
    pub async fn excludes_all_items(&self, catalog: &Catalog, now: Time) -> Result<bool> {
        let selection = catalog.index().resolve_filter(&self.filter, now);
        let excludes_all = catalog.scan(&workers::DASHBOARD, move |snapshot| {
            snapshot.items().next().is_some()
                && !snapshot.items().any(|(_, entry)| selection.matches(entry))
        });
        excludes_all.await
    }

    /// The filter's kind and facets, in the syntax in which they are entered.
    pub fn list_filter_terms(&self) -> Vec<String> {
        let kind = self.filter.kind.map(|kind| kind.to_string());
        kind.into_iter().chain(self.filter.facets().iter().map(Facet::to_string)).collect()
    }
}

fn parse_webhook_url(text: &str) -> Result<Url> {
    let url = Url::parse(text.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let create_error = || Error::Invalid(msg!("alerts-bad-url", max = MAX_URL_LENGTH));
    url.filter(|url| url.as_str().len() <= MAX_URL_LENGTH).ok_or_else(create_error)
}
