//! The audit log: which actor changed what, and when.

use sqlx::PgExecutor;

use super::state::Site;
use crate::base::clock::Time;
use crate::base::error::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[derive(strum::Display, strum::IntoStaticStr, strum::EnumIter)]
#[strum(serialize_all = "snake_case", const_into_str)]
pub enum AuditAction {
    Created,
    Edited,
    Published,
    Unpublished,
    Deleted,
    Hid,
    Unhid,
    Merged,
    Unmerged,
    Imported,
    Discounted,
    Restored,
    Invited,
    Removed,
    Revoked,
    Recovered,
}

pub struct AuditEntry {
    pub no: i64,
    pub at: Time,
    pub who: String,
    pub action: String,
    pub subject: String,
    pub detail: String,
}

/// `postgres` should be the transaction that makes the change, so that both commit together.
pub async fn record_change(
    postgres: impl PgExecutor<'_>,
    at: Time,
    actor: &str,
    action: AuditAction,
    subject: &str,
    detail: &str,
) -> Result<()> {
    sqlx::query!(
        "INSERT INTO changes (at, who, action, subject, detail) VALUES ($1, $2, $3, $4, $5)",
        at,
        actor,
        action.into_str(),
        subject,
        detail,
    )
    .execute(postgres)
    .await?;
    Ok(())
}

/// Returns the newest `limit` entries that contain `search` and whose number is below `before`.
pub async fn list_changes(
    site: &Site,
    search: &str,
    before: Option<i64>,
    limit: i64,
) -> Result<Vec<AuditEntry>> {
    let changes = sqlx::query_as!(
        AuditEntry,
        "SELECT * FROM changes
         WHERE no < $1 AND strpos(lower(concat_ws(' ', who, action, subject, detail)), lower($3)) > 0
         ORDER BY no DESC LIMIT $2",
        before.unwrap_or(i64::MAX),
        limit,
search.trim().replace('\0', ""),
    );
    Ok(changes.fetch_all(&site.postgres.admin).await?)
}
