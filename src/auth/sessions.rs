//! Editors' sessions: signing in and out, and changing a password.

use sqlx::PgConnection;

use super::audit::record_editor_change;
use super::names::normalize_editor_name;
use super::passwords::{WRONG_PASSWORD, hash_password, read_password_hash, verify_password};
use super::permissions::Role;
use super::secret::Secret;
use super::throttle::SignInThrottle;
use crate::base::clock::DAY;
use crate::base::error::Result;
use crate::base::ip::ClientIp;
use crate::storage::site::Site;
use crate::storage::site::audit_log::AuditAction;

pub const SESSION_LIFETIME: i64 = 30 * DAY;

pub struct SignInAttempt<'a> {
    pub name: &'a str,
    pub password: &'a str,
    pub client_ip: ClientIp,
    /// From [`get_browser_token`], if this browser has signed in before.
    pub browser_token: Option<Secret>,
}

pub async fn sign_in(
    site: &Site,
    throttle: &SignInThrottle,
    attempt: SignInAttempt<'_>,
) -> Result<Secret> {
    let name = normalize_editor_name(attempt.name).map_err(|_| WRONG_PASSWORD)?;
    let is_known_browser = match attempt.browser_token {
        Some(token) => read_password_hash(site, &name).await?.is_some_and(|password_hash| {
            derive_browser_token(&password_hash).hash() == token.hash()
        }),
        None => false,
    };
    let _permit = match is_known_browser.then(|| throttle.acquire_known_browser_permit(&name)) {
        Some(Ok(permit)) => permit,
        _ => throttle.acquire_anonymous_permit(attempt.client_ip, &name).await?,
    };
    verify_password(site, &name, attempt.password).await?;
    create_session(site, &mut *site.postgres.admin.acquire().await?, &name).await
}

/// Returns a token which proves that a browser has signed in with the editor's current password. It
/// grants no access, and only exempts that browser from the throttle for anonymous attempts.
pub async fn get_browser_token(site: &Site, session: &Secret) -> Result<Option<Secret>> {
    let Some((name, _)) = find_session_editor(site, session).await? else { return Ok(None) };
    Ok(read_password_hash(site, &name).await?.as_deref().map(derive_browser_token))
}

/// The salt in `password_hash` makes the token unguessable.
fn derive_browser_token(password_hash: &str) -> Secret {
    Secret::from(password_hash).derive("browser")
}

/// Verifies the password of the editor who owns `session`.
pub async fn confirm_password(
    site: &Site,
    throttle: &SignInThrottle,
    name: &str,
    session: &Secret,
    password: &str,
) -> Result<()> {
    let _permit = throttle.acquire_session_permit(session)?;
    verify_password(site, name, password).await
}

/// Sets the password, and deletes all of the editor's sessions except `session`.
pub async fn change_password(
    site: &Site,
    name: &str,
    session: &Secret,
    password: &str,
) -> Result<()> {
    let password_hash = hash_password(password).await?;
    let mut transaction = site.postgres.admin.begin().await?;
    // A concurrent reset clears the hash, and must not be undone.
    let query = sqlx::query!(
        "WITH others AS (DELETE FROM sign_ins WHERE editor = $1 AND hash <> $2)
         UPDATE editors SET password_hash = $3 WHERE name = $1 AND password_hash IS NOT NULL",
        name,
        session.hash(),
        password_hash,
    );
    if query.execute(&mut *transaction).await?.rows_affected() == 0 {
        return Err(WRONG_PASSWORD);
    }
    record_editor_change(site, &mut transaction, name, AuditAction::Edited, name, "").await?;
    Ok(transaction.commit().await?)
}

pub(super) async fn create_session(
    site: &Site,
    postgres: &mut PgConnection,
    editor: &str,
) -> Result<Secret> {
    let session = Secret::generate();
    let expires_at = site.clock.now() + SESSION_LIFETIME;
    sqlx::query!("INSERT INTO sign_ins VALUES ($1, $2, $3)", session.hash(), editor, expires_at)
        .execute(postgres)
        .await?;
    Ok(session)
}

/// Returns the editor's name and role. Queries Postgres, so that revoking a session takes effect at
/// once.
pub async fn find_session_editor(site: &Site, session: &Secret) -> Result<Option<(String, Role)>> {
    let editor = sqlx::query!(
        "SELECT name, role FROM sign_ins JOIN editors ON name = editor
         WHERE hash = $1 AND expires_at > $2",
        session.hash(),
        site.clock.now(),
    );
    let editor = editor.fetch_optional(&site.postgres.admin).await?;
    Ok(editor.map(|row| (row.name, Role::from_stored(&row.role))))
}

pub async fn delete_session(site: &Site, session: &Secret) -> Result<()> {
    sqlx::query!("DELETE FROM sign_ins WHERE hash = $1", session.hash())
        .execute(&site.postgres.admin)
        .await?;
    Ok(())
}
