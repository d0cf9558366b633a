//! API keys.

use sqlx::PgPool;
use strum::IntoEnumIterator;

use super::names::validate_name;
use super::permissions::KeyScope;
use super::secret::Secret;
use crate::base::clock::Time;
use crate::base::error::{Error, Result};
use crate::base::language::{msg, quote_text};
use crate::storage::site::audit_log::AuditAction;
use crate::storage::site::{Site, audit_log};

#[derive(Clone)]
pub struct ApiKeyInfo {
    pub name: String,
    pub scopes: Vec<KeyScope>,
    pub created_at: Time,
}

pub async fn create_key(
    site: &Site,
    actor: &str,
    name: &str,
    scopes: &[KeyScope],
    key: &Secret,
) -> Result<()> {
    let (name, now) = (validate_name(name)?, site.clock.now());
    let scopes = KeyScope::iter().filter(|scope| scopes.contains(scope));
    let scopes: Vec<_> = scopes.map(|scope| scope.to_string()).collect();
    if scopes.is_empty() {
        return Err(Error::Invalid(msg!("error-no-scope")));
    }
    let mut transaction = site.postgres.admin.begin().await?;
    let query = sqlx::query!(
        "INSERT INTO api_keys VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
        name,
        key.hash(),
        now,
        &scopes,
    );
    if query.execute(&mut *transaction).await?.rows_affected() == 0 {
        return Err(Error::Conflict(msg!("error-key-exists", name = quote_text(&name))));
    }
    let (subject, detail) = (format!("API key {name}"), scopes.join(", "));
    audit_log::record_change(
        &mut *transaction,
        now,
        actor,
        AuditAction::Created,
        &subject,
        &detail,
    )
    .await?;
    Ok(transaction.commit().await?)
}

pub async fn find_key_name(site: &Site, key: &Secret) -> Result<Option<String>> {
    let name = sqlx::query_scalar!("SELECT name FROM api_keys WHERE hash = $1", key.hash());
    Ok(name.fetch_optional(&site.postgres.admin).await?)
}

pub async fn list_keys(site: &Site) -> Result<Vec<ApiKeyInfo>> {
    read_keys_with_hashes(&site.postgres.admin)
        .await
        .map(|keys| keys.into_iter().map(|(_, key)| key).collect())
}

/// Returns each key with the hash of its secret.
pub(super) async fn read_keys_with_hashes(postgres: &PgPool) -> Result<Vec<(Vec<u8>, ApiKeyInfo)>> {
    let keys = sqlx::query!("SELECT hash, name, scopes, created_at FROM api_keys ORDER BY name");
    let keys = keys.map(|row| {
        let scopes = KeyScope::from_stored(&row.scopes);
        (row.hash, ApiKeyInfo { name: row.name, scopes, created_at: row.created_at })
    });
    Ok(keys.fetch_all(postgres).await?)
}

pub async fn revoke_key(site: &Site, actor: &str, name: &str) -> Result<()> {
    let name = validate_name(name)?;
    let mut transaction = site.postgres.admin.begin().await?;
    let query = sqlx::query!("DELETE FROM api_keys WHERE name = $1", name);
    if query.execute(&mut *transaction).await?.rows_affected() == 0 {
        return Err(Error::NotFound(msg!("error-no-key", name = quote_text(&name))));
    }
    let subject = format!("API key {name}");
    audit_log::record_change(
        &mut *transaction,
        site.clock.now(),
        actor,
        AuditAction::Revoked,
        &subject,
        "",
    )
    .await?;
    Ok(transaction.commit().await?)
}
