//! Makes form submissions idempotent. The receipts are in Postgres, since a resubmission may reach
//! another instance.

use std::time::Duration;

use crate::base::clock::DAY;
use crate::base::error::Result;
use crate::storage::site::Site;

/// A claim expires after this many seconds unless it is renewed, because its instance may have
/// died.
const CLAIM_LIFETIME: i64 = 15;
const RECEIPT_RETENTION: i64 = 7 * DAY;
pub const RENEW_INTERVAL: Duration = Duration::from_secs(3);

pub enum Claim {
    Granted,
    Busy,
    /// The form was handled before. Holds the location of that response's redirect.
    Done(String),
}

pub async fn claim_form(site: &Site, form_hash: &[u8]) -> Result<Claim> {
    let now = site.clock.now();
    let query = sqlx::query!(
        "INSERT INTO form_receipts AS old VALUES ($1, NULL, $2) ON CONFLICT (hash)
         DO UPDATE SET location = NULL, expires_at = $2 WHERE old.expires_at < $3",
        form_hash,
        now + CLAIM_LIFETIME,
        now,
    );
    if query.execute(&site.postgres.admin).await?.rows_affected() > 0 {
        return Ok(Claim::Granted);
    }
    let location =
        sqlx::query_scalar!("SELECT location FROM form_receipts WHERE hash = $1", form_hash);
    Ok(location
        .fetch_optional(&site.postgres.admin)
        .await?
        .flatten()
        .map_or(Claim::Busy, Claim::Done))
}

pub async fn renew_claim(site: &Site, form_hash: &[u8]) -> Result<()> {
    let query = sqlx::query!(
        "UPDATE form_receipts SET expires_at = $2 WHERE hash = $1 AND location IS NULL",
        form_hash,
        site.clock.now() + CLAIM_LIFETIME,
    );
    query.execute(&site.postgres.admin).await?;
    Ok(())
}

/// Records the redirect's `location`. `None` means that the form changed nothing and may be
/// resubmitted.
pub async fn complete_claim(site: &Site, form_hash: &[u8], location: Option<&str>) -> Result<()> {
    let query = match location {
        Some(location) => sqlx::query!(
            "UPDATE form_receipts SET location = $2, expires_at = $3 WHERE hash = $1",
            form_hash,
            location,
            site.clock.now() + RECEIPT_RETENTION,
        ),
        None => sqlx::query!("DELETE FROM form_receipts WHERE hash = $1", form_hash),
    };
    query.execute(&site.postgres.admin).await?;
    Ok(())
}
