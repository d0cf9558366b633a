//! Editor accounts. Passwords are never assigned: each editor sets one through a single-use
//! invitation.

use sqlx::PgConnection;

use super::audit::record_editor_change;
use super::names::normalize_editor_name;
use super::passwords::hash_password;
use super::permissions::Role;
use super::secret::Secret;
use super::sessions;
use crate::base::clock::{DAY, Time};
use crate::base::error::{Error, Result};
use crate::base::language::{msg, quote_text};
use crate::storage::site::Site;
use crate::storage::site::audit_log::AuditAction;

const INVITATION_LIFETIME: i64 = 3 * DAY;
const INVALID_INVITATION: Error = Error::Forbidden(msg!("error-link-used"));

pub struct Editor {
    pub name: String,
    pub role: Role,
    pub created_at: Time,
    pub has_password: bool,
    /// Whether the editor has an unexpired invitation.
    pub is_invited: bool,
    pub session_count: i64,
}

pub struct InvitationUrl {
    /// The site's last known public URL, for callers that have no request to take it from.
    pub origin: String,
    pub path: String,
}

impl std::fmt::Display for InvitationUrl {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}{}", self.origin, self.path)
    }
}

pub fn build_invitation_path(token: &Secret) -> String {
    format!("/editor/welcome/{}", token.expose())
}

pub async fn list_editors(site: &Site) -> Result<Vec<Editor>> {
    let editors = sqlx::query!(
        r#"SELECT name, role, created_at, password_hash IS NOT NULL AS "has_password!",
                  EXISTS (SELECT FROM invitations WHERE editor = name AND expires_at > $1) AS "is_invited!",
                  (SELECT count(*) FROM sign_ins WHERE editor = name AND expires_at > $1) AS "sign_ins!"
           FROM editors ORDER BY name"#,
        site.clock.now(),
    );
    let editors = editors.map(|row| Editor {
        name: row.name,
        role: Role::from_stored(&row.role),
        created_at: row.created_at,
        has_password: row.has_password,
        is_invited: row.is_invited,
        session_count: row.sign_ins,
    });
    Ok(editors.fetch_all(&site.postgres.admin).await?)
}

/// Creates an invitation for the first owner. Returns `None` if the site has an owner.
pub async fn create_setup_invitation(site: &Site) -> Result<Option<InvitationUrl>> {
    if list_editors(site).await?.iter().any(|editor| editor.role == Role::Owner) {
        return Ok(None);
    }
    let mut postgres = site.postgres.admin.acquire().await?;
    create_invitation(site, &mut postgres, None, &Secret::generate()).await.map(Some)
}

/// Creates the editor, and an invitation with the secret `token`.
pub async fn add_editor(
    site: &Site,
    actor: &str,
    name: &str,
    role: Role,
    token: &Secret,
) -> Result<InvitationUrl> {
    let name = normalize_editor_name(name)?;
    let mut transaction = site.postgres.admin.begin().await?;
    insert_editor(site, &mut transaction, &name, role).await?;
    let url = create_invitation(site, &mut transaction, Some(&name), token).await?;
    record_editor_change(
        site,
        &mut transaction,
        actor,
        AuditAction::Invited,
        &name,
        role.into_str(),
    )
    .await?;
    transaction.commit().await?;
    Ok(url)
}

/// Deletes the editor's password, sessions and invitations, and creates an invitation with the
/// secret `token`.
pub async fn reset_password(
    site: &Site,
    actor: &str,
    name: &str,
    token: &Secret,
) -> Result<InvitationUrl> {
    let name = normalize_editor_name(name)?;
    let mut transaction = site.postgres.admin.begin().await?;
    let query = sqlx::query!(
        "WITH sign_ins AS (DELETE FROM sign_ins WHERE editor = $1),
              links AS (DELETE FROM invitations WHERE editor = $1)
         UPDATE editors SET password_hash = NULL WHERE name = $1",
        name,
    );
    ensure_editor_found(query.execute(&mut *transaction).await?.rows_affected(), &name)?;
    let url = create_invitation(site, &mut transaction, Some(&name), token).await?;
    record_editor_change(site, &mut transaction, actor, AuditAction::Revoked, &name, "").await?;
    transaction.commit().await?;
    Ok(url)
}

pub async fn set_role(site: &Site, actor: &str, name: &str, role: Role) -> Result<()> {
    let name = normalize_editor_name(name)?;
    let mut transaction = site.postgres.admin.begin().await?;
    if role != Role::Owner {
        ensure_not_last_owner(&mut transaction, &name).await?;
    }
    let query = sqlx::query!("UPDATE editors SET role = $2 WHERE name = $1", name, role.into_str());
    ensure_editor_found(query.execute(&mut *transaction).await?.rows_affected(), &name)?;
    delete_setup_invitations(&mut transaction).await?;
    record_editor_change(
        site,
        &mut transaction,
        actor,
        AuditAction::Edited,
        &name,
        role.into_str(),
    )
    .await?;
    Ok(transaction.commit().await?)
}

pub async fn remove_editor(site: &Site, actor: &str, name: &str) -> Result<()> {
    let name = normalize_editor_name(name)?;
    let mut transaction = site.postgres.admin.begin().await?;
    ensure_not_last_owner(&mut transaction, &name).await?;
    let query = sqlx::query!("DELETE FROM editors WHERE name = $1", name);
    ensure_editor_found(query.execute(&mut *transaction).await?.rows_affected(), &name)?;
    record_editor_change(site, &mut transaction, actor, AuditAction::Removed, &name, "").await?;
    Ok(transaction.commit().await?)
}

/// Locks the owners' rows until the transaction ends, so that two owners cannot remove each other
/// concurrently.
async fn ensure_not_last_owner(postgres: &mut PgConnection, name: &str) -> Result<()> {
    let owners = sqlx::query_scalar!(
        "SELECT name FROM editors WHERE role = 'owner' ORDER BY name FOR UPDATE"
    );
    if owners.fetch_all(postgres).await? == [name] {
        return Err(Error::Conflict(msg!("error-last-owner", name = quote_text(name))));
    }
    Ok(())
}

/// Returns the name of the editor whom `token` invites, or `None` if it sets up the first owner.
pub async fn find_invitee(site: &Site, token: &Secret) -> Result<Option<String>> {
    let invitee = sqlx::query_scalar!(
        "SELECT editor FROM invitations WHERE hash = $1 AND expires_at > $2",
        token.hash(),
        site.clock.now(),
    );
    invitee.fetch_optional(&site.postgres.admin).await?.ok_or(INVALID_INVITATION)
}

/// Consumes the invitation, sets the password and returns a new session. `name` is used only when
/// setting up the first owner.
pub async fn accept_invitation(
    site: &Site,
    token: &Secret,
    name: &str,
    password: &str,
) -> Result<Secret> {
    let invitee = find_invitee(site, token).await?;
    let name = invitee.clone().map_or_else(|| normalize_editor_name(name), Ok)?;
    let password_hash = hash_password(password).await?;

    let mut transaction = site.postgres.admin.begin().await?;
    let query = sqlx::query!("DELETE FROM invitations WHERE hash = $1", token.hash());
    if query.execute(&mut *transaction).await?.rows_affected() == 0 {
        return Err(INVALID_INVITATION);
    }
    if invitee.is_none() {
        insert_editor(site, &mut transaction, &name, Role::Owner).await?;
        record_editor_change(site, &mut transaction, &name, AuditAction::Created, &name, "")
            .await?;
    }
    sqlx::query!("UPDATE editors SET password_hash = $2 WHERE name = $1", name, password_hash)
        .execute(&mut *transaction)
        .await?;
    let session = sessions::create_session(site, &mut transaction, &name).await?;
    transaction.commit().await?;
    Ok(session)
}

/// Signs in an editor who has no password, for the demo.
pub async fn sign_in_guest(site: &Site, name: &str) -> Result<Secret> {
    let mut postgres = site.postgres.admin.acquire().await?;
    match insert_editor(site, &mut postgres, name, Role::Owner).await {
        Ok(()) | Err(Error::Conflict(_)) => {
            sessions::create_session(site, &mut postgres, name).await
        }
        Err(error) => Err(error),
    }
}

async fn insert_editor(
    site: &Site,
    postgres: &mut PgConnection,
    name: &str,
    role: Role,
) -> Result<()> {
    let query = sqlx::query!(
        "INSERT INTO editors (name, role, created_at) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
        name,
        role.into_str(),
        site.clock.now(),
    );
    match query.execute(&mut *postgres).await?.rows_affected() {
        0 => Err(Error::Conflict(msg!("error-editor-exists", name = quote_text(name)))),
        _ => delete_setup_invitations(postgres).await,
    }
}

/// Deletes the invitations for the first owner, if an owner exists.
async fn delete_setup_invitations(postgres: &mut PgConnection) -> Result<()> {
    let query = sqlx::query!(
        "DELETE FROM invitations
         WHERE editor IS NULL AND EXISTS (SELECT FROM editors WHERE role = 'owner')"
    );
    query.execute(postgres).await?;
    Ok(())
}

async fn create_invitation(
    site: &Site,
    postgres: &mut PgConnection,
    editor: Option<&str>,
    token: &Secret,
) -> Result<InvitationUrl> {
    let origin = sqlx::query_scalar!(
        "WITH invitation AS (INSERT INTO invitations VALUES ($1, $2, $3)) SELECT address FROM site",
        token.hash(),
        editor,
        site.clock.now() + INVITATION_LIFETIME,
    );
    Ok(InvitationUrl {
        origin: origin.fetch_one(postgres).await?,
        path: build_invitation_path(token),
    })
}

fn ensure_editor_found(row_count: u64, name: &str) -> Result<()> {
    (row_count > 0)
        .then_some(())
        .ok_or_else(|| Error::NotFound(msg!("error-no-editor", name = quote_text(name))))
}
