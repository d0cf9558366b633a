//! The site's time zones, and changing to another.

use sqlx::{Executor, PgConnection, PgExecutor, Postgres, Transaction};

use super::audit_log;
use super::audit_log::AuditAction;
use super::state::Site;
use crate::base::calendar::Calendar;
use crate::base::clock::{MINUTE, Time};
use crate::base::error::{Error, Result};

/// The minimum time in seconds until a change takes effect. By then every instance has polled it,
/// and no visit is dated that far ahead.
const MIN_CHANGE_DELAY: i64 = 10 * MINUTE;

pub async fn read_calendar(postgres: impl PgExecutor<'_>) -> Result<Calendar> {
    let zones = sqlx::query!(
        r#"SELECT time_zone,
                  ARRAY(SELECT starts_at FROM zone_changes ORDER BY starts_at) AS "starts!",
                  ARRAY(SELECT time_zone FROM zone_changes ORDER BY starts_at) AS "names!"
           FROM site"#
    );
    let zones = zones.fetch_one(postgres).await?;
    Calendar::from_zone_changes(
        &zones.time_zone,
        &Vec::from_iter(zones.starts.into_iter().zip(zones.names)),
    )
}

/// Reads the calendar, and blocks zone changes until `transaction` ends.
pub async fn lock_calendar(transaction: &mut PgConnection) -> Result<Calendar> {
    transaction.execute("LOCK counting_days IN SHARE ROW EXCLUSIVE MODE").await?;
    read_calendar(transaction).await
}

/// Schedules a change to the zone `name` for the next midnight, replacing any pending change. On a
/// site without visits it takes effect at once.
pub async fn change_time_zone(site: &Site, actor: &str, name: &str) -> Result<()> {
    let (now, has_visits) = (site.clock.now(), site.has_visits().await?);
    let name = Calendar::from_zone_name(name.trim())?.zone_name_at(now);
    let mut transaction = site.postgres.admin.begin().await?;
    let old_calendar = lock_calendar(&mut transaction).await?;
    let start = if has_visits { old_calendar.day_at(now + MIN_CHANGE_DELAY).end } else { 0 };
    if old_calendar.zone_name_at(start) == name && old_calendar.next_zone_change(start).is_none() {
        return Ok(());
    }
    sqlx::query!("DELETE FROM zone_changes WHERE starts_at >= $1", start)
        .execute(&mut *transaction)
        .await?;
    if old_calendar.zone_name_at(start - 1) != name {
        sqlx::query!("INSERT INTO zone_changes VALUES ($1, $2)", start, name)
            .execute(&mut *transaction)
            .await?;
    }
    audit_log::record_change(
        &mut *transaction,
        now,
        actor,
        AuditAction::Edited,
        "time zone",
        &name,
    )
    .await?;
    commit_zone_change(site, transaction, start).await
}

/// Applies `--time-zone`. It may name any zone that the site has had, so that it can stay in a
/// service's configuration after an owner changes the zone. Any other zone is accepted only before
/// the first visit.
pub(crate) async fn require_time_zone(site: &Site, name: &str) -> Result<()> {
    if site.calendar.zone_names().iter().any(|zone_name| zone_name == name) {
        return Ok(());
    } else if site.has_visits().await? {
        return Err(Error::Setup(format!(
            "this site counts its hours and days in {0}: pass --time-zone {0} or leave it out. \
             `hotboard time-zone {name}` changes the zone from the next midnight on",
            site.calendar.zone_name_at(site.clock.now()),
        )));
    }
    let mut transaction = site.postgres.admin.begin().await?;
    lock_calendar(&mut transaction).await?;
    sqlx::query!("WITH changes AS (DELETE FROM zone_changes) UPDATE site SET time_zone = $1", name)
        .execute(&mut *transaction)
        .await?;
    commit_zone_change(site, transaction, 0).await
}

/// Recomputes the counting days from `start` on, and commits. The first day keeps its key, which
/// some fingerprints of the preceding hour use. A new generation stops any ranker that still has
/// the old zones.
async fn commit_zone_change(
    site: &Site,
    mut transaction: Transaction<'_, Postgres>,
    start: Time,
) -> Result<()> {
    let new_calendar = read_calendar(&mut *transaction).await?;
    sqlx::query!(
        "WITH first AS (UPDATE counting_days SET ends_at = $2 WHERE starts_at = $1),
              later AS (DELETE FROM counting_days WHERE starts_at > $1)
         UPDATE shards SET generation = $3",
        start,
        new_calendar.day_at(start).end,
        rand::random::<i64>(),
    )
    .execute(&mut *transaction)
    .await?;
    transaction.commit().await?;
    site.calendar.update_zones(&new_calendar);
    Ok(())
}
