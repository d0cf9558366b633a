//! The content of an alert, as text for people and as JSON for programs.

use serde::Serialize;
use serde_json::{Value, json};
use url::form_urlencoded;

use super::event::AlertEvent;
use super::outbox::Alert;
use crate::base::calendar::Calendar;
use crate::base::clock::Time;
use crate::base::domain::Kind;
use crate::base::language::{Language, msg};
use crate::catalog::{Catalog, Score};

#[derive(Serialize)]
pub struct AlertItem {
    pub kind: Kind,
    pub id: String,
    pub title: String,
    pub url: String,
    pub views: i64,
}

/// An alert, with those of its items that may still be announced.
pub struct AlertMessage<'a> {
    pub alert: &'a Alert,
    pub items: Vec<AlertItem>,
    /// This site's origin, for absolute links.
    origin: &'a str,
}

impl<'a> AlertMessage<'a> {
    /// `None` if all of the alert's items have been hidden or unpublished.
    pub fn new(alert: &'a Alert, catalog: &Catalog, origin: &'a str, now: Time) -> Option<Self> {
        let (kinds, index) = (catalog.kinds(), catalog.index());
        let items = alert.payload.scores.iter().filter_map(|&Score { item, views }| {
            let entry = index.get(item).filter(|entry| entry.visibility().may_be_announced(now))?;
            let link = entry.link(&kinds);
            let url = if link.starts_with('/') { format!("{origin}{link}") } else { link };
            Some(AlertItem {
                kind: entry.kind(),
                id: entry.id().into(),
                title: entry.title().into(),
                url,
                views,
            })
        });
        let items: Vec<_> = items.collect();
        (!items.is_empty() || alert.event == AlertEvent::Test).then_some(Self {
            alert,
            items,
            origin,
        })
    }

    pub fn format_heading(&self, language: Language, calendar: &Calendar) -> String {
        let event = language.translate_variant("event", self.alert.event.into_str());
        match self.alert.payload.period.filter(|_| self.alert.event == AlertEvent::Daily) {
            Some(day) => format!("{event} ({})", calendar.date_at(day)),
            None => event,
        }
    }

    /// The item's view count and main referrer, in `language`.
    pub fn format_detail(&self, item: &AlertItem, language: Language) -> String {
        let views = match self.alert.event {
            AlertEvent::Daily => msg!("alert-views", count = item.views),
            AlertEvent::Spike => msg!("alert-views-in-an-hour", count = item.views),
            _ => msg!("alert-views-lately", count = item.views),
        };
        language.translate(&match &self.alert.payload.referrer {
            Some(host) => msg!("alert-from", views = views, host = &**host),
            None => views,
        })
    }

    /// For a spike, the dashboard page on which to review it. Otherwise the item's URL.
    pub fn build_link(&self, item: &AlertItem, calendar: &Calendar) -> String {
        match self.alert.payload.period.filter(|_| self.alert.event == AlertEvent::Spike) {
            Some(hour) => {
                let fields = [
                    ("kind", item.kind.name()),
                    ("id", &item.id),
                    ("from", &calendar.date_at(hour).to_string()),
                ];
                let query =
                    form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
                format!("{}/editor/item?{query}#discount", self.origin)
            }
            None => item.url.clone(),
        }
    }

    /// The format is documented in docs/alerts.md.
    pub fn to_json(&self, calendar: &Calendar) -> Value {
        let Alert { id, event, raised_at, payload, .. } = self.alert;
        json!({
            "id": id,
            "type": event,
            "timestamp": calendar.format_rfc3339(*raised_at),
            "data": {
                "items": self.items,
                "referrer": payload.referrer,
                "from": payload.period.map(|start| calendar.format_rfc3339(start)),
            },
        })
    }
}
