//! Hiding an item from boards, and unhiding it.

use super::edit::{Edit, format_audit_subject};
use crate::base::domain::Kind;
use crate::base::error::{Error, Result};
use crate::base::language::msg;
use crate::catalog::item;
use crate::storage::site::Site;
use crate::storage::site::audit_log::AuditAction;

const MAX_REASON_LENGTH: usize = 500;

/// Hides an item from boards with `reason`, or unhides it for `None`. Fails with a conflict if
/// `expected_revision` is given and differs from the item's `hidden_revision`.
pub async fn set_item_hidden(
    site: &Site,
    actor: &str,
    kind: Kind,
    id: &str,
    reason: Option<&str>,
    expected_revision: Option<i64>,
) -> Result<()> {
    let reason = reason.map(validate_reason).transpose()?;
    let mut edit = Edit::begin(site, actor).await?;
    let item = item::require_by_id(&mut *edit.transaction, kind, id).await?;
    if (item.hidden, item.hidden_reason.as_deref()) == (reason.is_some(), reason) {
        return Ok(());
    } else if expected_revision.is_some_and(|expected| expected != item.hidden_revision) {
        let cause = if item.hidden {
            msg!("error-hidden-meanwhile")
        } else {
            msg!("error-put-back-meanwhile")
        };
        return Err(Error::Conflict(cause));
    }
    edit.set_hidden(item.no, reason).await?;
    let action = if reason.is_some() { AuditAction::Hid } else { AuditAction::Unhid };
    edit.commit(action, &format_audit_subject(kind, &item), reason.unwrap_or_default()).await
}

pub fn validate_reason(reason: &str) -> Result<&str> {
    let reason = reason.trim();
    if reason.is_empty() || reason.chars().count() > MAX_REASON_LENGTH || reason.contains('\0') {
        return Err(Error::Invalid(msg!("error-reason", max = MAX_REASON_LENGTH)));
    }
    Ok(reason)
}
