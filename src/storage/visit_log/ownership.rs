//! Prevents two databases from consuming one visit log. A copy of a database has the same Redis key
//! names as its original, so it gets a new namespace when it is first opened.

use sqlx::{PgConnection, PgPool};

use super::id::LogId;
use super::lease::{self, LeaseHolder};
use super::stream::VisitLog;
use crate::base::clock::Time;
use crate::base::error::Result;

/// Returns the namespace of this database's visit logs. `build_logs` returns each shard's log in a
/// given namespace.
pub async fn resolve_namespace(
    postgres: &PgPool,
    now: Time,
    build_logs: impl Fn(&str) -> Vec<VisitLog>,
) -> Result<String> {
    let owner = sqlx::query!(
        r#"SELECT namespace, CASE WHEN stored.location IS NOT NULL THEN
                      stored.location = actual.location
                      AND stored.system_identifier IS NOT DISTINCT FROM actual.system_identifier
                  END AS is_this_database
           FROM log_owner stored, database_identity actual"#
    );
    let owner = owner.fetch_one(postgres).await?;
    let logs = build_logs(&owner.namespace);
    let holder = lease::find_holder(postgres, &logs[0]).await?;
    let is_original_running = holder == Some(LeaseHolder::OtherDatabase);
    let is_owner = match (holder, owner.is_this_database) {
        // Running instances carry the ownership through a `pg_upgrade`, which changes the identity.
        (Some(holder), _) => holder == LeaseHolder::ThisDatabase,
        (None, Some(is_this_database)) => is_this_database,
        // Release 0.2.0 neither stored an identity nor held a lease.
        (None, None) => !is_behind_logs(postgres, &logs).await?,
    };
    if is_owner {
        record_owner(&mut *postgres.acquire().await?, &owner.namespace, &owner.namespace).await?;
        return Ok(owner.namespace);
    }

    let mut transaction = postgres.begin().await?;
    let holder_name = lease::read_holder_name(&mut *transaction).await?;
    // The next namespace is the same on a retry. A `COPY` of a large log can outlast its timeout, and
    // must not leave another copy in Redis each time.
    let locked = sqlx::query!(
        r#"SELECT namespace, left(encode(sha256(convert_to(
                      concat_ws(' ', namespace, $1::text, (SELECT sum(generation) FROM shards)), 'UTF8'
                  )), 'hex'), 8) AS "next_namespace!"
           FROM log_owner FOR UPDATE"#,
        holder_name,
    );
    let locked = locked.fetch_one(&mut *transaction).await?;
    if locked.namespace != owner.namespace {
        return Ok(locked.namespace);
    }
    let namespace = locked.next_namespace;
    // This database may be replacing a lost one, whose unsaved views are still in the logs. They
    // are copied rather than moved, since the lost database may come back.
    if !is_original_running {
        for (source, target) in logs.iter().zip(build_logs(&namespace)) {
            let mut copy = redis::cmd("COPY");
            source
                .redis
                .query::<()>(copy.arg(source.keys.visit_log()).arg(target.keys.visit_log()))
                .await?;
        }
    }
    // The fingerprint sets stay shared. A running original gets different fingerprints because the
    // copy's day keys are deleted, while a replacement keeps today's key and still detects
    // duplicates.
    sqlx::query!(
        "WITH days AS (DELETE FROM counting_days WHERE starts_at > $1 OR $2)
         UPDATE shards SET generation = $3",
        now,
        is_original_running,
        rand::random::<i64>(),
    )
    .execute(&mut *transaction)
    .await?;
    mark_as_copy(&mut transaction).await?;
    record_owner(&mut transaction, &owner.namespace, &namespace).await?;
    transaction.commit().await?;
    tracing::warn!(
        "this database is a copy: it now has its own log in Redis, and any webhooks are paused \
         until `hotboard webhook resume`"
    );
    Ok(namespace)
}

/// Whether another database has trimmed one of `logs` past this database's cursor.
async fn is_behind_logs(postgres: &PgPool, logs: &[VisitLog]) -> Result<bool> {
    for (shard, log) in (0..).zip(logs) {
        // The log is read first, so that this database's own archiver cannot move it in between.
        let page = log.read_page(LogId::default(), LogId::MAX).await?;
        let cursor = sqlx::query_scalar!("SELECT saved_until FROM shards WHERE no = $1", shard);
        let cursor: LogId = cursor.fetch_one(postgres).await?.parse()?;
        if cursor != LogId::default() && page.first().is_some_and(|first| first.id > cursor) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Pauses the webhooks, and makes the next [`resolve_namespace`] treat the database as a copy.
pub async fn mark_as_copy(postgres: &mut PgConnection) -> Result<()> {
    sqlx::query!(
        "WITH paused AS (UPDATE webhooks SET pause_reason = 'copy' WHERE pause_reason IS NULL)
         UPDATE log_owner SET location = ''"
    )
    .execute(postgres)
    .await?;
    Ok(())
}

/// Makes this database the owner of `namespace`, if the stored one is still `previous_namespace`.
async fn record_owner(
    postgres: &mut PgConnection,
    previous_namespace: &str,
    namespace: &str,
) -> Result<()> {
    sqlx::query!(
        "UPDATE log_owner stored
         SET namespace = $2, location = actual.location, system_identifier = actual.system_identifier
         FROM database_identity actual
         WHERE namespace = $1 AND (stored.location, stored.system_identifier)
                 IS DISTINCT FROM (actual.location, actual.system_identifier)",
        previous_namespace,
        namespace,
    )
    .execute(postgres)
    .await?;
    Ok(())
}
