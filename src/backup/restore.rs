//! Restores a backup in one transaction. The whole backup is read into temporary tables and migrated
//! there, so the site's own tables are locked only for the last step.

use std::path::Path;
use std::time::{Duration, Instant};

use sqlx::{AssertSqlSafe, Connection, Executor, PgConnection};

use super::error::build_damage_error;
use super::file::BackupReader;
use super::temporary_tables::{self, Table};
use crate::base::calendar::Calendar;
use crate::base::clock::Time;
use crate::base::error::{Error, Result};
use crate::history::queries::buckets::list_day_starts;
use crate::storage::site::audit_log::AuditAction;
use crate::storage::site::settings::SiteSettings;
use crate::storage::site::{Site, audit_log};
use crate::storage::visit_log::ownership;

/// Restoring a backup of the same site leaves these unchanged, so that it neither reinstates revoked
/// access nor sends an alert again.
const ACCESS_TABLES: [&str; 7] =
    ["api_keys", "editors", "sign_ins", "invitations", "webhooks", "alert_marks", "alerts"];
const LOCK_TIMEOUT: Duration = Duration::from_secs(60);
const QUERY_CANCELED: &str = "57014";

/// Where the site's API keys and editors come from after a restore.
pub enum RestoredAccess {
    Unchanged,
    FromBackup,
}

pub async fn restore_backup(site: &Site, actor: &str, path: &Path) -> Result<RestoredAccess> {
    // Never returned to the pool, where its temporary tables would shadow the real ones.
    let mut connection = site.postgres.admin.acquire().await?.detach();
    let mut postgres = connection.begin().await?;
    let schema = sqlx::query!(
        r#"SELECT nspname::text AS "name!", quote_ident(nspname) AS "quoted!"
           FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
           WHERE pg_class.oid = 'counting_days'::regclass"#
    );
    let schema = schema.fetch_one(&mut *postgres).await?;
    let public = SiteSettings::read(&mut *postgres).await?.public;
    stage_backup(&mut postgres, BackupReader::open(path, &schema.name)?).await?;

    let backup = sqlx::query!("SELECT id FROM site").fetch_one(&mut *postgres).await?;
    let is_same_site = backup.id == site.id;
    let mut tables = temporary_tables::list_tables(&mut postgres).await?;
    if is_same_site {
        tables.retain(|table| !ACCESS_TABLES.contains(&&*table.name) && table.name != "log_owner");
        sqlx::query!("UPDATE site_settings SET public = $1", public.into_str())
            .execute(&mut *postgres)
            .await?;
    } else {
        ownership::mark_as_copy(&mut postgres).await?;
    }
    // Keeping the current time zone and day keys keeps today's fingerprints valid, so that no
    // visitor counts twice, however old the backup is.
    if is_same_site && has_same_day_boundaries(&mut postgres, &site.calendar).await? {
        tables.retain(|table| !["counting_days", "zone_changes"].contains(&&*table.name));
        sqlx::query!("UPDATE site SET time_zone = $1", site.calendar.zone_name_at(Time::MIN))
            .execute(&mut *postgres)
            .await?;
    }

    // A new generation makes running instances reload everything.
    sqlx::query!("UPDATE shards SET generation = $1", rand::random::<i64>())
        .execute(&mut *postgres)
        .await?;
    replace_tables(&mut postgres, &schema.quoted, &tables).await?;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    audit_log::record_change(
        &mut *postgres,
        site.clock.now(),
        actor,
        AuditAction::Recovered,
        &name,
        "",
    )
    .await?;
    postgres.commit().await?;
    Ok(if is_same_site { RestoredAccess::Unchanged } else { RestoredAccess::FromBackup })
}

/// Whether the backup's days start where the calendar's do. They do unless the time zone was changed
/// while the site had none of those days.
async fn has_same_day_boundaries(backup: &mut PgConnection, calendar: &Calendar) -> Result<bool> {
    Ok(list_day_starts(backup).await?.into_iter().all(|at| calendar.day_at(at).start == at))
}

/// Loads the backup's rows into temporary tables, and migrates those to the latest schema.
async fn stage_backup(postgres: &mut PgConnection, mut backup: BackupReader) -> Result<()> {
    if backup.migration > temporary_tables::get_latest_migration() {
        return Err(Error::Setup(format!(
            "a newer version of Hotboard made this backup, at migration {}: upgrade",
            backup.migration
        )));
    }
    temporary_tables::run_migrations(postgres, ..=backup.migration).await?;
    let mut missing = temporary_tables::list_tables(postgres).await?;
    // Migrations add rows that the backup has too.
    postgres
        .execute(AssertSqlSafe(format!(
            "TRUNCATE {}",
            temporary_tables::join_table_names(&missing)
        )))
        .await?;
    postgres.execute(include_str!("defer_keys.sql")).await?;

    while let Some(Table { name, columns }) = backup.next_table()? {
        let index = missing.iter().position(|table| table.name == name);
        let index = index
            .ok_or_else(|| build_damage_error(format!("it has an unexpected table {name}")))?;
        missing.remove(index);
        let copy = format!("COPY {name} ({columns}) FROM STDIN (ENCODING '{}')", backup.encoding);
        let mut copy = postgres.copy_in_raw(&copy).await?;
        while let Some(rows) = backup.next_rows()? {
            copy.send(rows).await?;
        }
        copy.finish().await.map_err(build_damage_error)?;
    }
    if !missing.is_empty() {
        return Err(build_damage_error(format!(
            "it lacks {}",
            temporary_tables::join_table_names(&missing)
        )));
    }
    postgres.execute("SET CONSTRAINTS ALL IMMEDIATE").await?;
    temporary_tables::run_migrations(postgres, backup.migration + 1..).await
}

/// Replaces the rows of `tables` with those of their temporary copies. Sets `search_path` back to
/// the site's `schema`.
async fn replace_tables(postgres: &mut PgConnection, schema: &str, tables: &[Table]) -> Result<()> {
    postgres.execute(AssertSqlSafe(format!("SET LOCAL search_path = {schema}, pg_temp"))).await?;
    let names = temporary_tables::join_table_names(tables);
    lock_tables(postgres, &names).await?;
    postgres.execute(AssertSqlSafe(format!("TRUNCATE {names}"))).await?;
    for Table { name, columns } in tables {
        let insert = format!(
            "INSERT INTO {name} ({columns}) OVERRIDING SYSTEM VALUE
             SELECT {columns} FROM pg_temp.{name}"
        );
        postgres.execute(AssertSqlSafe(insert)).await?;
    }
    postgres.execute(include_str!("renumber.sql")).await?;
    postgres.execute(AssertSqlSafe(format!("ANALYZE {names}"))).await?;
    Ok(())
}

/// A running instance takes these locks in any order. So each attempt times out and releases its
/// locks well before `deadlock_timeout` (1 s), after which Postgres would abort a transaction.
async fn lock_tables(postgres: &mut PgConnection, tables: &str) -> Result<()> {
    let started_at = Instant::now();
    while started_at.elapsed() < LOCK_TIMEOUT {
        let mut attempt = postgres.begin().await?;
        attempt.execute("SET LOCAL statement_timeout = '500ms'").await?;
        match attempt.execute(AssertSqlSafe(format!("LOCK {tables}"))).await {
            Ok(_) => {
                attempt.execute("SET LOCAL statement_timeout = 0").await?;
                return Ok(attempt.commit().await?);
            }
            Err(sqlx::Error::Database(error))
                if error.code().as_deref() == Some(QUERY_CANCELED) =>
            {
                attempt.rollback().await?;
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
            Err(error) => return Err(error.into()),
        }
    }
    Err(Error::Unavailable(
        "an import, export or backup kept the tables locked in Postgres for 60 s: nothing was changed",
    ))
}
