use sqlx::PgConnection;

use crate::base::error::Result;
use crate::storage::site::Site;
use crate::storage::site::audit_log::{self, AuditAction};

/// Adds an audit log entry about the editor `name`.
pub(super) async fn record_editor_change(
    site: &Site,
    postgres: &mut PgConnection,
    actor: &str,
    action: AuditAction,
    name: &str,
    detail: &str,
) -> Result<()> {
    audit_log::record_change(
        postgres,
        site.clock.now(),
        actor,
        action,
        &format!("editor {name}"),
        detail,
    )
    .await
}
