//! Lists, applies and undoes the imports that are recorded in `view_imports`.

use crate::base::clock::{DAY, Time};
use crate::base::domain::Source;
use crate::base::error::{Error, Result};
use crate::base::language::{msg, quote_text};
use crate::catalog::editing::Edit;
use crate::counting::days::MAX_BACKDATING;
use crate::history::moderation::counts;
use crate::storage::codes::VisitResult;
use crate::storage::site::Site;
use crate::storage::site::audit_log::AuditAction;

/// The `at` of a starting total, which belongs to no day.
pub const UNDATED: Time = 0;

pub struct ImportRecord {
    pub no: i64,
    pub created_at: Time,
    pub name: String,
    pub views: i64,
}

/// Newest first.
pub async fn list_imports(site: &Site) -> Result<Vec<ImportRecord>> {
    let query = sqlx::query_as!(
        ImportRecord,
        "SELECT no, created_at, name, views FROM view_imports ORDER BY no DESC"
    );
    Ok(query.fetch_all(&site.postgres.admin).await?)
}

pub async fn undo_import(site: &Site, actor: &str, import_no: i64) -> Result<()> {
    let mut edit = Edit::begin(site, actor).await?;
    let query = sqlx::query_file!("src/history/imports/dependents.sql", import_no);
    let row = query.fetch_optional(&mut *edit.transaction).await?;
    let row =
        row.ok_or_else(|| Error::NotFound(msg!("views-no-import", no = import_no.to_string())))?;
    if let Some(later_no) = row.later_import {
        return Err(Error::Conflict(msg!("views-later-import", no = later_no.to_string())));
    } else if let Some(id) = row.merged_id {
        return Err(Error::Conflict(msg!("views-later-merge", id = quote_text(&id))));
    }
    let mut edit = apply_import(edit, site, import_no, -1).await?;
    sqlx::query!(
        "WITH views AS (DELETE FROM imported_views WHERE import = $1) DELETE FROM view_imports WHERE no = $1",
        import_no,
    )
    .execute(&mut *edit.transaction)
    .await?;
    edit.commit(AuditAction::Removed, &format!("import {import_no}"), &row.name).await
}

/// Adds the import's changes if `sign` is 1, and subtracts them if it is -1.
pub(super) async fn apply_import<'a>(
    mut edit: Edit<'a>,
    site: &Site,
    import_no: i64,
    sign: i64,
) -> Result<Edit<'a>> {
    // No visit can be dated before `recent_start`, so the older days need no shard lock.
    let recent_start = site.calendar.day_at(site.clock.now() - MAX_BACKDATING - DAY).start;
    let build_days_query = |from: Time, to: Time| {
        sqlx::query_file!("src/history/imports/apply_days.sql", import_no, sign, from, to)
    };
    build_days_query(UNDATED + 1, recent_start).execute(&mut *edit.transaction).await?;
    let mut edit = counts::lock_all_shards(edit, site).await?;
    build_days_query(recent_start, Time::MAX).execute(&mut *edit.transaction).await?;
    let result = VisitResult::View(Source::Other).code();
    sqlx::query_file!(
        "src/history/imports/apply_totals.sql",
        import_no,
        sign,
        edit.revision,
        result
    )
    .execute(&mut *edit.transaction)
    .await?;
    Ok(edit)
}
