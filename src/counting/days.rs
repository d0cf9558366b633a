//! Each day's fingerprint key and repeat window. Days are created a week ahead, so that counting
//! can cross midnight without Postgres, and deleted once no visit can be backdated into them.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use arc_swap::{ArcSwap, Guard};
use futures::future::BoxFuture;
use sqlx::{Connection, PgConnection};

use crate::base::calendar::{Grain, Span};
use crate::base::clock::{DAY, HOUR, MINUTE, Time, format_duration, parse_duration};
use crate::base::error::Result;
use crate::base::timeout::with_timeout;
use crate::storage::postgres::QUERY_TIMEOUT;
use crate::storage::site::poller::Polled;
use crate::storage::site::{Site, time_zones};

/// How far a backend may backdate a visit, and therefore the retention of fingerprints.
pub const MAX_BACKDATING: i64 = 48 * HOUR;
const KEY_LEAD_TIME: i64 = 7 * DAY;

/// How long a visitor counts only once for an item.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RepeatWindow {
    seconds: i32,
}

impl RepeatWindow {
    pub const OFF: Self = Self { seconds: 0 };
    pub const DAY: Self = Self { seconds: DAY as i32 };
}

impl FromStr for RepeatWindow {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text == "off" {
            return Ok(Self::OFF);
        }
        match parse_duration(text) {
            Some(seconds) if DAY % seconds == 0 => Ok(Self { seconds: seconds as i32 }),
            _ => Err("use 1d, a shorter length that divides a day (such as 1h or 30m), or off"),
        }
    }
}

impl fmt::Display for RepeatWindow {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::OFF => formatter.write_str("off"),
            Self { seconds } => formatter.write_str(&format_duration(seconds.into())),
        }
    }
}

#[derive(Clone)]
pub struct CountingDay {
    pub span: Span,
    pub key: [u8; 16],
    pub repeat_window: RepeatWindow,
}

impl CountingDay {
    /// The part of this day in which another visit is a duplicate of one at `at`.
    pub fn get_repeat_span(&self, at: Time) -> Span {
        if let RepeatWindow::OFF | RepeatWindow::DAY = self.repeat_window {
            return self.span;
        }
        let length = i64::from(self.repeat_window.seconds);
        let start = at - (at - self.span.start) % length;
        Span::new(start, self.span.end.min(start + length))
    }
}

/// An instance's copy of the days in use.
#[derive(Default)]
pub struct CountingDays(ArcSwap<Vec<CountingDay>>);

impl CountingDays {
    pub fn repeat_window(&self, at: Time) -> RepeatWindow {
        self.all()
            .iter()
            .find(|day| day.span.contains(at))
            .map_or(RepeatWindow::DAY, |day| day.repeat_window)
    }

    /// Oldest first.
    pub fn all(&self) -> Guard<Arc<Vec<CountingDay>>> {
        self.0.load()
    }
}

impl Polled for CountingDays {
    fn update<'a>(&'a self, site: &'a Site, _: bool) -> BoxFuture<'a, Result<()>> {
        Box::pin(with_timeout("reading the day keys from Postgres", QUERY_TIMEOUT, async {
            self.0.store(Arc::new(
                rotate_days(site, &mut *site.postgres.polling.acquire().await?).await?,
            ));
            Ok(())
        }))
    }

    /// Without days, visits are rejected instead of being counted in the wrong hour.
    fn clear(&self) {
        self.0.store(Arc::default());
    }
}

/// Creates the missing days, deletes the expired ones, and returns the rest.
async fn rotate_days(site: &Site, postgres: &mut PgConnection) -> Result<Vec<CountingDay>> {
    let now = site.clock.now();
    let required_span = Span::new(now - MAX_BACKDATING, now + KEY_LEAD_TIME);
    let days = load_days(postgres).await?;
    if days.first().is_some_and(|day| day.span.contains(required_span.start))
        && days.last().is_some_and(|day| day.span.end >= required_span.end)
    {
        return Ok(days);
    }
    let mut transaction = postgres.begin().await?;
    let calendar = time_zones::lock_calendar(&mut transaction).await?;
    let spans = calendar.iter_buckets(Grain::Day, required_span);
    let (starts, ends): (Vec<_>, Vec<_>) = spans.map(|day| (day.start, day.end)).unzip();
    let keys: Vec<_> = starts.iter().map(|_| rand::random::<[u8; 16]>().to_vec()).collect();
    sqlx::query!(
        "WITH over AS (DELETE FROM counting_days WHERE ends_at <= $4)
         INSERT INTO counting_days
         SELECT days.*, site.repeat_window FROM unnest($1::bigint[], $2::bigint[], $3::bytea[]) days, site
         ON CONFLICT DO NOTHING",
        &starts,
        &ends,
        &keys,
        required_span.start,
    )
    .execute(&mut *transaction)
    .await?;
    transaction.commit().await?;
    load_days(postgres).await
}

async fn load_days(postgres: &mut PgConnection) -> Result<Vec<CountingDay>> {
    let days = sqlx::query!(
        r#"SELECT starts_at, ends_at, visitor_key AS "key: [u8; 16]", repeat_window
           FROM counting_days ORDER BY starts_at"#
    );
    let days = days.map(|day| CountingDay {
        span: Span::new(day.starts_at, day.ends_at),
        key: day.key,
        repeat_window: RepeatWindow { seconds: day.repeat_window },
    });
    Ok(days.fetch_all(postgres).await?)
}

/// On a site that has visits, `window` applies from the next day. Today's fingerprints depend on
/// the old window, so changing it at once would count every reader again.
pub async fn set_repeat_window(site: &Site, window: RepeatWindow) -> Result<()> {
    // The extra minute lets every instance poll the change before the day begins.
    let effective_after = if site.has_visits().await? { site.clock.now() + MINUTE } else { 0 };
    sqlx::query!(
        "WITH days AS (UPDATE counting_days SET repeat_window = $1 WHERE starts_at > $2)
         UPDATE site SET repeat_window = $1 WHERE repeat_window <> $1",
        window.seconds,
        effective_after,
    )
    .execute(&site.postgres.admin)
    .await?;
    Ok(())
}
