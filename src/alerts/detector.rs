//! Detects events on the boards and in the view history, for the dashboard and for each webhook.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;
use std::time::Duration;

use super::delivery::DeliveryJob;
use super::event::AlertEvent;
use super::outbox::{self, AlertPayload, DASHBOARD_SUBSCRIBER};
use super::webhooks::{self, Subscription};
use crate::base::calendar::Span;
use crate::base::clock::{DAY, HOUR, MINUTE, Time};
use crate::base::domain::Window;
use crate::base::error::Result;
use crate::base::item_no::ItemNo;
use crate::base::jobs::JobHandle;
use crate::base::referral::OTHER_VALUE;
use crate::base::timeout::with_timeout;
use crate::catalog::index::Filter;
use crate::catalog::{Catalog, Score};
use crate::history::archiver;
use crate::history::queries::referrals::Referrals;
use crate::history::queries::spikes::Spike;
use crate::history::queries::{Subject, spikes};
use crate::ranking::reader::boards::Boards;
use crate::ranking::reader::period::Period;
use crate::ranking::reader::rising;
use crate::storage::site::Site;

/// An item must stay first for this long to raise `leader`.
const MIN_LEAD_DURATION: i64 = 5 * MINUTE;
/// After an alert about an item, a webhook gets no `rising` or `leader` about it for this long. A
/// spike needs an editor's review, and is never deferred.
const ITEM_COOLDOWN: i64 = HOUR;
/// Only the top rows raise `rising`, since on a new site every item rises.
const RISING_ROWS: usize = 20;
const SAVE_TIMEOUT: Duration = Duration::from_secs(3);
const DAILY_ROWS: usize = 10;

#[derive(Clone)]
pub struct EventDetector {
    pub site: Arc<Site>,
    pub catalog: Arc<Catalog>,
    pub boards: Arc<Boards>,
    pub delivery_job: Arc<JobHandle>,
}

struct Subscriber {
    no: i32,
    subscription: Subscription,
    active_since: Time,
}

/// For each filter, the top item and the time since which this instance has seen it there.
pub(super) type Leaders = HashMap<Filter, (ItemNo, Time)>;

impl EventDetector {
    pub fn create_delivery_job(&self) -> DeliveryJob {
        DeliveryJob::new(self.site.clone(), self.catalog.clone(), self.delivery_job.clone())
    }

    async fn list_subscribers(&self) -> Result<Vec<Subscriber>> {
        let events = vec![AlertEvent::Rising, AlertEvent::Spike, AlertEvent::Leader];
        let dashboard = Subscriber {
            no: DASHBOARD_SUBSCRIBER,
            subscription: Subscription { events, filter: Filter::default(), hour: 0 },
            active_since: 0,
        };
        let webhooks = webhooks::list_webhooks(&self.site.postgres.alerts).await?.into_iter();
        let webhooks =
            webhooks.filter(|webhook| webhook.pause_reason.is_none()).map(|webhook| Subscriber {
                no: webhook.no,
                subscription: webhook.subscription,
                active_since: webhook.active_since,
            });
        Ok(webhooks.chain([dashboard]).collect())
    }

    pub(super) async fn check_boards(&self, leaders: &mut Leaders) -> Result<()> {
        let (subscribers, mut boards) = (self.list_subscribers().await?, HashMap::new());
        leaders.retain(|filter, _| {
            subscribers.iter().any(|subscriber| subscriber.subscription.filter == *filter)
        });
        let mut due_alerts = Vec::new();
        for subscriber in &subscribers {
            let (filter, mut candidates) = (&subscriber.subscription.filter, Vec::new());
            for &event in &subscriber.subscription.events {
                let window = match event {
                    AlertEvent::Rising => Window::Rising,
                    AlertEvent::Leader => Window::Now,
                    _ => continue,
                };
                let scores = match boards.entry((window, filter)) {
                    Entry::Occupied(entry) => entry.into_mut(),
                    Entry::Vacant(entry) => entry
                        .insert(self.boards.read_scores(Period::Current(window), filter).await?),
                };
                let scores = match event {
                    AlertEvent::Leader => {
                        Vec::from_iter(self.track_leader(leaders, filter, scores))
                    }
                    _ => scores.iter().copied().take(RISING_ROWS).collect(),
                };
                let subjects: Vec<_> = scores.iter().map(|&score| score.into()).collect();
                let new_flags =
                    outbox::detect_new_subjects(&self.site, subscriber.no, event, &subjects)
                        .await?;
                let new_scores = scores.into_iter().zip(new_flags).filter(|(_, is_new)| *is_new);
                candidates.extend(new_scores.map(|(score, _)| (event, score)));
            }
            let due = self.select_due_events(subscriber, candidates).await?;
            due_alerts.extend(due.into_iter().map(|(event, score)| (subscriber, event, score)));
        }
        self.raise_board_alerts(&due_alerts).await?;
        for subscriber in subscribers
            .iter()
            .filter(|subscriber| subscriber.subscription.events.contains(&AlertEvent::Daily))
        {
            self.raise_daily_summary(subscriber).await?;
        }
        Ok(())
    }

    /// Drops the candidates that precede the subscription or are in their item's cooldown. The latter
    /// get no mark, so they are raised after the cooldown if they still hold.
    async fn select_due_events(
        &self,
        subscriber: &Subscriber,
        candidates: Vec<(AlertEvent, Score)>,
    ) -> Result<Vec<(AlertEvent, Score)>> {
        if subscriber.no == DASHBOARD_SUBSCRIBER || candidates.is_empty() {
            return Ok(candidates);
        }
        let (site, now) = (&self.site, self.site.clock.now());
        let mut alerted_items =
            outbox::list_alerted_items(site, subscriber.no, now - ITEM_COOLDOWN).await?;
        let mut due = Vec::new();
        for (event, score) in candidates {
            if alerted_items.contains(&{ score.item }) {
                continue;
            }
            if event == AlertEvent::Leader
                && self.was_leader_at_subscription(subscriber, score.item).await?
            {
                let subjects = [score.into()];
                outbox::mark_known(&site.postgres.alerts, subscriber.no, event, &subjects, now)
                    .await?;
            } else {
                alerted_items.insert(score.item);
                due.push((event, score));
            }
        }
        Ok(due)
    }

    /// Whether `item` was already the leader when the subscription began, less than a day ago.
    async fn was_leader_at_subscription(
        &self,
        subscriber: &Subscriber,
        item: ItemNo,
    ) -> Result<bool> {
        if self.site.clock.now() - subscriber.active_since > DAY {
            return Ok(false);
        }
        let period = Period::Past(Window::Now, subscriber.active_since - MIN_LEAD_DURATION);
        let scores = self.boards.read_scores(period, &subscriber.subscription.filter).await?;
        Ok(scores.first().is_some_and(|top| { top.item } == item && top.views >= rising::MIN_VIEWS))
    }

    /// Updates `leaders`, and returns the first of `scores` once it has led for
    /// [`MIN_LEAD_DURATION`].
    fn track_leader(
        &self,
        leaders: &mut Leaders,
        filter: &Filter,
        scores: &[Score],
    ) -> Option<Score> {
        let (now, previous) = (self.site.clock.now(), leaders.remove(filter));
        let top = *scores.first().filter(|top| top.views >= rising::MIN_VIEWS)?;
        let since =
            previous.filter(|(item, _)| *item == { top.item }).map_or(now, |(_, since)| since);
        leaders.insert(filter.clone(), (top.item, since));
        (now - since >= MIN_LEAD_DURATION).then_some(top)
    }

    async fn raise_board_alerts(
        &self,
        due_alerts: &[(&Subscriber, AlertEvent, Score)],
    ) -> Result<()> {
        if due_alerts.is_empty() {
            return Ok(());
        }
        // Referrers are read from Postgres, so the visit log is archived first. On a timeout the
        // alert is raised without the latest ones.
        let _ = with_timeout(
            "saving the visit log",
            SAVE_TIMEOUT,
            archiver::archive_all_shards(&self.site),
        )
        .await;
        // The whole hours that come closest to the last 60 minutes.
        let (calendar, now) = (&self.site.calendar, self.site.clock.now());
        let hours = Span::new(calendar.hour_at(now - HOUR / 2).start, calendar.hour_at(now).end);
        for &(subscriber, event, score) in due_alerts {
            let payload = AlertPayload {
                scores: vec![score],
                referrer: self.find_top_referrer(score, hours).await?,
                period: None,
            };
            self.raise_alert(subscriber, event, score.into(), &payload).await?;
        }
        Ok(())
    }

    /// The referring host with the most views in `hours`, if it has at least a tenth of
    /// `score.views`.
    async fn find_top_referrer(&self, score: Score, hours: Span) -> Result<Option<String>> {
        let (mut postgres, item) =
            (self.site.postgres.alerts.acquire().await?, Subject::Items(vec![score.item]));
        let Referrals([hosts, ..]) =
            Referrals::load(&self.site, &mut postgres, (&item, hours), 1).await?;
        let top_host = hosts
            .into_iter()
            .find(|(host, views)| host != OTHER_VALUE && views * 10 >= score.views);
        Ok(top_host.map(|(host, _)| host))
    }

    pub(super) async fn check_spikes(&self) -> Result<()> {
        let (site, now) = (&self.site, self.site.clock.now());
        let spikes = spikes::find_recent_spikes(site, &site.postgres.alerts).await?;
        for subscriber in self
            .list_subscribers()
            .await?
            .iter()
            .filter(|subscriber| subscriber.subscription.events.contains(&AlertEvent::Spike))
        {
            let selection =
                self.catalog.index().resolve_filter(&subscriber.subscription.filter, now);
            let is_selected = |spike: &&Spike| {
                self.catalog.index().get(spike.item).is_some_and(|entry| {
                    selection.matches(entry) && entry.visibility().may_be_announced(now)
                })
            };
            let (hours, scores): (Vec<_>, Vec<_>) = spikes
                .iter()
                .filter(is_selected)
                .map(|spike| (spike.hour, Score { item: spike.item, views: spike.views }))
                .unzip();
            let subjects: Vec<_> = scores.iter().map(|&score| score.into()).collect();
            let new_flags =
                outbox::detect_new_subjects(site, subscriber.no, AlertEvent::Spike, &subjects)
                    .await?;
            for ((hour, score), is_new) in hours.into_iter().zip(scores).zip(new_flags) {
                if is_new {
                    let referrer =
                        self.find_top_referrer(score, site.calendar.hour_at(hour)).await?;
                    let payload =
                        AlertPayload { scores: vec![score], referrer, period: Some(hour) };
                    self.raise_alert(subscriber, AlertEvent::Spike, score.into(), &payload).await?;
                }
            }
        }
        Ok(())
    }

    /// If no instance was running at the subscribed hour, the alert is raised later that day.
    async fn raise_daily_summary(&self, subscriber: &Subscriber) -> Result<()> {
        let (site, now) = (&self.site, self.site.clock.now());
        let due_at = site.calendar.to_instant(site.calendar.date_at(now).at(
            subscriber.subscription.hour,
            0,
            0,
            0,
        ));
        let yesterday = site.calendar.day_range(now, -1, 1).start;
        let day = outbox::Subject { key: yesterday, views: 0 };
        if !(subscriber.active_since..=now).contains(&due_at)
            || !outbox::detect_new_subjects(site, subscriber.no, AlertEvent::Daily, &[day]).await?
                [0]
        {
            return Ok(());
        }
        archiver::archive_all_shards(site).await?;
        site.poller.refresh().await?;
        let mut scores = self
            .boards
            .read_scores(Period::Past(Window::Day, yesterday), &subscriber.subscription.filter)
            .await?;
        scores.truncate(DAILY_ROWS);
        let payload = AlertPayload { scores, referrer: None, period: Some(yesterday) };
        self.raise_alert(subscriber, AlertEvent::Daily, day, &payload).await
    }

    async fn raise_alert(
        &self,
        subscriber: &Subscriber,
        event: AlertEvent,
        subject: outbox::Subject,
        payload: &AlertPayload,
    ) -> Result<()> {
        outbox::raise_alert(&self.site, subscriber.no, event, subject, payload).await?;
        self.delivery_job.trigger();
        Ok(())
    }
}
