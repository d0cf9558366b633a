//! The alert tables. `alerts` is the delivery queue and its history. `alert_marks` deduplicates: a
//! *mark* records that a webhook has been told of one event for one subject.

use std::collections::{HashMap, HashSet};

use sqlx::PgExecutor;

use super::event::AlertEvent;
use crate::base::clock::{DAY, MINUTE, Time};
use crate::base::error::Result;
use crate::base::item_no::ItemNo;
use crate::base::variants::describe_unknown_variant;
use crate::catalog::Score;
use crate::storage::site::Site;

/// The webhook number of the dashboard. It subscribes to all items, and its alerts are listed but
/// never sent.
pub const DASHBOARD_SUBSCRIBER: i32 = 0;
/// A mark expires, so its subject can raise an alert again, once it has not been seen for this
/// long.
const MARK_TTL: i64 = DAY;
/// A new story rises with its first readers, so `rising` is raised again when its views have grown
/// by this factor.
const RISING_REPEAT_FACTOR: i64 = 30;
/// A mark is renewed at most this often, to avoid a write on every check.
const MARK_RENEWAL_INTERVAL: i64 = 10 * MINUTE;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[derive(
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
    strum::EnumIter
)]
#[strum(serialize_all = "snake_case", const_into_str)]
#[strum(parse_err_ty = String, parse_err_fn = describe_unknown_variant::<Self>)]
pub enum DeliveryState {
    Waiting,
    Delivered,
    Failed,
    Withheld,
}

#[derive(Clone, Default)]
pub struct AlertPayload {
    pub scores: Vec<Score>,
    pub referrer: Option<String>,
    /// The start of a spike's hour, or of the day that a `daily` alert covers.
    pub period: Option<Time>,
}

pub struct Alert {
    /// Increases with each alert.
    pub no: i64,
    /// The same in every delivery attempt.
    pub id: String,
    pub webhook: i32,
    pub event: AlertEvent,
    pub raised_at: Time,
    pub payload: AlertPayload,
    pub state: DeliveryState,
    pub attempts: i32,
    /// The HTTP status of the last attempt, or 0 if it got no response.
    pub status: Option<i16>,
}

/// What an event is about.
#[derive(Clone, Copy)]
pub(super) struct Subject {
    /// An item's number, or the start of a day.
    pub key: i64,
    pub views: i64,
}

impl From<Score> for Subject {
    fn from(Score { item, views }: Score) -> Self {
        Self { key: item.0.into(), views }
    }
}

impl Subject {
    /// The view count at which `event` is raised again for this subject.
    fn get_repeat_threshold(self, event: AlertEvent) -> i64 {
        if event == AlertEvent::Rising { self.views * RISING_REPEAT_FACTOR } else { i64::MAX }
    }
}

/// Renews the marks of `subjects`, and returns for each whether it is new to `webhook`.
pub(super) async fn detect_new_subjects(
    site: &Site,
    webhook: i32,
    event: AlertEvent,
    subjects: &[Subject],
) -> Result<Vec<bool>> {
    if subjects.is_empty() {
        return Ok(Vec::new());
    }
    let (keys, now) =
        (subjects.iter().map(|subject| subject.key).collect::<Vec<_>>(), site.clock.now());
    let marks = sqlx::query!(
        "WITH renewed AS (
             UPDATE alert_marks SET seen_at = $4
             WHERE webhook = $1 AND event = $2 AND subject = ANY($3) AND seen_at >= $5 AND seen_at < $6
         )
         SELECT subject, again_at FROM alert_marks
         WHERE webhook = $1 AND event = $2 AND subject = ANY($3) AND seen_at >= $5",
        webhook,
        event.into_str(),
        &keys,
        now,
        now - MARK_TTL,
        now - MARK_RENEWAL_INTERVAL,
    );
    let marks = marks.fetch_all(&site.postgres.alerts).await?;
    let thresholds: HashMap<_, _> =
        marks.iter().map(|mark| (mark.subject, mark.again_at)).collect();
    let is_new = |subject: &Subject| {
        thresholds.get(&subject.key).is_none_or(|&threshold| subject.views >= threshold)
    };
    Ok(subjects.iter().map(is_new).collect())
}

/// Writes the marks that [`raise_alert`] would write for `subjects`, but no alerts.
pub(super) async fn mark_known(
    postgres: impl PgExecutor<'_>,
    webhook: i32,
    event: AlertEvent,
    subjects: &[Subject],
    now: Time,
) -> Result<()> {
    let (keys, thresholds): (Vec<_>, Vec<_>) =
        subjects.iter().map(|subject| (subject.key, subject.get_repeat_threshold(event))).unzip();
    sqlx::query!(
        "INSERT INTO alert_marks
         SELECT $1, $2, subject, $3, again_at FROM unnest($4::bigint[], $5::bigint[]) known (subject, again_at)
         ON CONFLICT (webhook, event, subject) DO UPDATE SET seen_at = $3, again_at = excluded.again_at",
        webhook,
        event.into_str(),
        now,
        &keys,
        &thresholds,
    )
    .execute(postgres)
    .await?;
    Ok(())
}

/// The items for which `webhook` has had an alert of their own after `since`.
pub(super) async fn list_alerted_items(
    site: &Site,
    webhook: i32,
    since: Time,
) -> Result<HashSet<ItemNo>> {
    let items = sqlx::query_scalar!(
        r#"SELECT unnest(items) AS "item!: ItemNo" FROM alerts
           WHERE webhook = $1 AND raised_at > $2 AND event <> 'daily' AND state <> 'withheld'"#,
        webhook,
        since,
    );
    Ok(items.fetch_all(&site.postgres.alerts).await?.into_iter().collect())
}

/// Writes the mark and the alert in one statement, so only one of several instances raises it.
pub(super) async fn raise_alert(
    site: &Site,
    webhook: i32,
    event: AlertEvent,
    subject: Subject,
    payload: &AlertPayload,
) -> Result<()> {
    let (items, views): (Vec<_>, Vec<_>) =
        payload.scores.iter().map(|score| (score.item, score.views)).unzip();
    let repeat_threshold = subject.get_repeat_threshold(event);
    let now = site.clock.now();
    sqlx::query!(
        "WITH mark AS (
             INSERT INTO alert_marks AS old VALUES ($1, $2, $3, $4, $5)
             ON CONFLICT (webhook, event, subject) DO UPDATE SET seen_at = $4, again_at = $5
             WHERE old.seen_at < $6 OR old.again_at <= $7
             RETURNING webhook, event, seen_at
         )
         INSERT INTO alerts (webhook, event, raised_at, items, views, referrer, period)
         SELECT *, $8, $9, $10, $11 FROM mark WHERE cardinality($8::int[]) > 0",
        webhook,
        event.into_str(),
        subject.key,
        now,
        repeat_threshold,
        now - MARK_TTL,
        subject.views,
        &items as &[ItemNo],
        &views,
        payload.referrer,
        payload.period,
    )
    .execute(&site.postgres.alerts)
    .await?;
    Ok(())
}

/// The alert is stored as `failed`, not `waiting`, so only the caller sends it.
pub(super) async fn raise_test_alert(site: &Site, webhook: i32) -> Result<Option<Alert>> {
    let row = sqlx::query_as!(
        AlertRow,
        "INSERT INTO alerts (webhook, event, raised_at, items, views, state)
         VALUES ($1, 'test', $2, '{}', '{}', 'failed')
         RETURNING no, id, webhook, event, raised_at, items, views, referrer, period, state, attempts, status",
        webhook,
        site.clock.now(),
    );
    Ok(row.fetch_one(&site.postgres.alerts).await?.into_alert())
}

/// Claims the webhooks that have an alert due. No other instance can claim them before `until`,
/// unless [`release_webhook`] is called.
pub(super) async fn claim_webhooks(site: &Site, until: Time) -> Result<Vec<i32>> {
    let claimed = sqlx::query_scalar!(
        "UPDATE webhooks SET rests_until = $2 WHERE no IN (
             SELECT no FROM webhooks WHERE rests_until <= $1 AND EXISTS (
                 SELECT FROM alerts
                 WHERE webhook = webhooks.no AND webhook > 0 AND state = 'waiting' AND due_at <= $1
             )
             FOR UPDATE SKIP LOCKED
         ) RETURNING no",
        site.clock.now(),
        until,
    );
    Ok(claimed.fetch_all(&site.postgres.alerts).await?)
}

/// Ends a claim. The webhook can be claimed again at `until`.
pub(super) async fn release_webhook(site: &Site, webhook: i32, until: Time) -> Result<()> {
    let update = sqlx::query!("UPDATE webhooks SET rests_until = $2 WHERE no = $1", webhook, until);
    update.execute(&site.postgres.alerts).await?;
    Ok(())
}

/// Alerts without an attempt come first.
pub(super) async fn find_next_due(site: &Site, webhook: i32) -> Result<Option<Alert>> {
    let row = sqlx::query_as!(
        AlertRow,
        "SELECT no, id, webhook, event, raised_at, items, views, referrer, period, state, attempts, status
         FROM alerts WHERE webhook = $1 AND webhook > 0 AND state = 'waiting' AND due_at <= $2
         ORDER BY due_at, no LIMIT 1",
        webhook,
        site.clock.now(),
    );
    Ok(row.fetch_optional(&site.postgres.alerts).await?.and_then(AlertRow::into_alert))
}

/// `status` is `Some` if an attempt was made, which increments `attempts`.
pub(super) async fn update_delivery_state(
    site: &Site,
    alert: &Alert,
    state: DeliveryState,
    status: Option<i16>,
    due_at: Time,
) -> Result<()> {
    sqlx::query!(
        "UPDATE alerts SET state = $2, status = coalesce($3, status), due_at = $4,
                           attempts = attempts + ($3 IS NOT NULL)::int
         WHERE id = $1",
        alert.id,
        state.into_str(),
        status,
        due_at,
    )
    .execute(&site.postgres.alerts)
    .await?;
    Ok(())
}

/// The latest alerts of these webhooks, newest first.
pub async fn list_recent(site: &Site, webhooks: &[i32], count: usize) -> Result<Vec<Alert>> {
    list_before(site, webhooks, i64::MAX, count).await
}

/// The next page of [`list_recent`]: alerts whose `no` is below `before`.
pub async fn list_before(
    site: &Site,
    webhooks: &[i32],
    before: i64,
    count: usize,
) -> Result<Vec<Alert>> {
    let rows = sqlx::query_as!(
        AlertRow,
        "SELECT no, id, webhook, event, raised_at, items, views, referrer, period, state, attempts, status
         FROM alerts WHERE webhook = ANY($1) AND no < $2 ORDER BY no DESC LIMIT $3",
        webhooks,
        before,
        count as i64,
    );
    Ok(rows
        .fetch_all(&site.postgres.admin)
        .await?
        .into_iter()
        .filter_map(AlertRow::into_alert)
        .collect())
}

/// The number of unpaused webhooks whose most recently attempted alert got no 2xx response.
pub async fn count_failing_webhooks(site: &Site) -> Result<i64> {
    let query = sqlx::query_scalar!(
        r#"SELECT count(*) AS "count!" FROM webhooks WHERE pause_reason IS NULL AND (
               SELECT status NOT BETWEEN 200 AND 299 FROM alerts
               WHERE webhook = webhooks.no AND status IS NOT NULL ORDER BY no DESC LIMIT 1
           )"#
    );
    Ok(query.fetch_one(&site.postgres.admin).await?)
}

struct AlertRow {
    no: i64,
    id: String,
    webhook: i32,
    event: String,
    raised_at: Time,
    items: Vec<i32>,
    views: Vec<i64>,
    referrer: Option<String>,
    period: Option<Time>,
    state: String,
    attempts: i32,
    status: Option<i16>,
}

impl AlertRow {
    /// `None` if only a newer version of Hotboard knows its event or state.
    fn into_alert(self) -> Option<Alert> {
        let Self { no, id, webhook, raised_at, referrer, period, attempts, status, .. } = self;
        let scores = self
            .items
            .into_iter()
            .zip(self.views)
            .map(|(item, views)| Score { item: item.into(), views });
        let (event, state) = (self.event.parse().ok()?, self.state.parse().ok()?);
        let payload = AlertPayload { scores: scores.collect(), referrer, period };
        Some(Alert { no, id, webhook, event, raised_at, payload, state, attempts, status })
    }
}
