//! Synchronises the site's clock from the clocks of the system, Postgres and Redis.
//!
//! Instances that disagree on the time would delete each other's day keys and rebuild each other's
//! rankings. All of them share Postgres, so its time is authoritative if one other clock agrees.

use std::time::Duration;

use jiff::SignedDuration;

use super::state::Site;
use crate::base::clock::{Clock, MonotonicClock};
use crate::base::error::{Error, Result};
use crate::base::timeout::with_timeout;

/// The largest difference at which two clocks agree.
const TOLERANCE_MILLIS: i64 = 5000;
/// A measurement's error is at most half of this, which is well within the tolerance.
const READ_TIMEOUT: Duration = Duration::from_secs(3);

/// How many milliseconds each clock is ahead of the site's clock.
#[derive(Clone, Copy)]
struct ClockOffsets {
    system: i64,
    postgres: i64,
    /// `None` while Redis is unavailable.
    redis: Option<i64>,
}

pub struct SyncOutcome {
    /// The adjustment to the site's clock, or `None` if the correct time is unknown.
    correction_millis: Option<i64>,
    /// Names the clock that the operator must correct.
    pub error_message: Option<String>,
}

/// Adjusts the site's clock, or leaves it unchanged if the correct time is unknown.
pub async fn sync_clock(site: &Site) -> Result<SyncOutcome> {
    let Clock::Monotonic(clock) = &site.clock else {
        return Ok(SyncOutcome { correction_millis: Some(0), error_message: None });
    };
    let outcome = read_clock_offsets(site, clock).await?.evaluate();
    clock.adjust(outcome.correction_millis.unwrap_or(0));
    Ok(outcome)
}

/// Like [`sync_clock`], but fails if the correct time is unknown, since a new process has no
/// confirmed time to continue from.
pub async fn sync_clock_at_startup(site: &Site) -> Result<()> {
    match sync_clock(site).await? {
        SyncOutcome { correction_millis: None, error_message: Some(error_message) } => {
            Err(Error::Setup(error_message))
        }
        _ => Ok(()),
    }
}

async fn read_clock_offsets(site: &Site, clock: &MonotonicClock) -> Result<ClockOffsets> {
    let mut connection = site.postgres.polling.acquire().await?;
    let postgres = measure_offset(clock, async {
        let time = sqlx::query_scalar!(
            r#"SELECT (extract(epoch FROM clock_timestamp()) * 1000)::bigint AS "time!""#
        );
        Ok(time.fetch_one(&mut *connection).await?)
    });
    let postgres = postgres.await?;
    drop(connection);
    let redis = measure_offset(clock, async {
        let (seconds, micros): (i64, i64) = site.shards[0].redis.query(&redis::cmd("TIME")).await?;
        Ok(seconds * 1000 + micros / 1000)
    });
    Ok(ClockOffsets { postgres, redis: redis.await.ok(), system: clock.system_offset_millis() })
}

async fn measure_offset(
    clock: &MonotonicClock,
    read: impl Future<Output = Result<i64>>,
) -> Result<i64> {
    let requested_at = clock.now_millis();
    let time = with_timeout("reading a store's clock", READ_TIMEOUT, read).await?;
    Ok(time - requested_at.midpoint(clock.now_millis()))
}

impl ClockOffsets {
    fn evaluate(self) -> SyncOutcome {
        let agrees_with_postgres =
            |offset: &i64| (offset - self.postgres).abs() <= TOLERANCE_MILLIS;
        let format_error = |clock_name: &str, offset: i64| {
            let difference =
                SignedDuration::from_secs(((offset - self.postgres).abs() + 500) / 1000);
            let direction = if offset > self.postgres { "ahead of" } else { "behind" };
            format!(
                "{clock_name} clock is {difference:#} {direction} Postgres's: set the clocks right, with NTP"
            )
        };
        if agrees_with_postgres(&self.system) {
            let redis_skew = self.redis.filter(|offset| !agrees_with_postgres(offset));
            let error_message = redis_skew.map(|offset| format_error("Redis's", offset));
            SyncOutcome { correction_millis: Some(self.system), error_message }
        } else {
            let correction = self.redis.filter(agrees_with_postgres).map(|_| self.postgres);
            SyncOutcome {
                correction_millis: correction,
                error_message: Some(format_error("this machine's", self.system)),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn postgres_sets_the_time_only_if_another_clock_agrees() {
        const SKEW: i64 = 720_000;
        let cases = [
            ((900, 0, Some(-900)), Some(900), None),
            ((900, 0, None), Some(900), None),
            ((SKEW, SKEW, Some(SKEW)), Some(SKEW), None),
            ((SKEW, 0, Some(0)), Some(0), Some("this machine's clock is 12m ahead of")),
            ((0, 0, Some(-SKEW)), Some(0), Some("Redis's clock is 12m behind")),
            ((0, SKEW, Some(0)), None, Some("this machine's clock is 12m behind")),
            ((SKEW, 0, None), None, Some("this machine's clock is 12m ahead of")),
        ];
        for ((system, postgres, redis), correction, error_message) in cases {
            let outcome = ClockOffsets { system, postgres, redis }.evaluate();
            let actual = outcome
                .error_message
                .as_deref()
                .and_then(|message| message.split(" Postgres").next());
            assert_eq!((outcome.correction_millis, actual), (correction, error_message));
        }
    }
}
