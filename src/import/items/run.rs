//! Runs an import in one transaction.

use sqlx::Executor;

use super::options::Import;
use super::report::{Progress, Report};
use super::{dry_run, preview, staging};
use crate::base::error::Result;
use crate::base::workers;
use crate::catalog::editing::{Edit, UpsertCounts};
use crate::storage::site::Site;
use crate::storage::site::audit_log::AuditAction;

impl Import {
    pub async fn run(
        self,
        site: &Site,
        actor: &str,
        on_progress: impl Fn(Progress) + Clone + Send + 'static,
    ) -> Result<Report> {
        let _dry_run_permit =
            if self.is_dry_run { Some(workers::DRY_RUNS.acquire_permit().await?) } else { None };
        let worker_permit = workers::FILES.acquire_permit().await?;
        let mut transaction = site.postgres.edits.begin().await?;
        let mut summary = staging::stage_rows(
            &mut transaction,
            worker_permit,
            &self,
            &site.calendar,
            on_progress.clone(),
        )
        .await?;

        on_progress(Progress::Saving);
        // The whole file has been read, so waiting for another import's lock is better than
        // failing.
        transaction.execute("SET LOCAL lock_timeout = '10min'").await?;
        let omitted_fields = dry_run::list_omitted_fields(&summary.fields);
        let mut edit = if self.is_dry_run {
            dry_run::shadow_tables(&mut transaction, self.kind, &omitted_fields).await?;
            Edit::for_dry_run(transaction, site, actor)
        } else {
            Edit::begin_in(transaction, site, actor).await?
        };
        edit.is_by_editor = self.is_by_editor;
        let adopted_count = edit.adopt_discovered_items(self.kind, staging::TABLE, None).await?;
        staging::remove_untitled(&mut edit.transaction, self.kind, &mut summary).await?;
        summary.bad_rows.check_limit(self.skips_bad_rows)?;
        let counts = edit.upsert_from(self.kind, staging::TABLE, summary.fields, None).await?;
        let samples = match self.is_dry_run {
            true => {
                preview::load_samples(site, &mut edit, self.kind, counts, &omitted_fields).await?
            }
            false => Vec::new(),
        };
        let UpsertCounts { added, changed } = counts;
        let changed = changed.max(adopted_count);
        if self.is_dry_run || added + changed == 0 {
            edit.transaction.rollback().await?;
        } else {
            let detail = format!("{}: {added} added, {changed} changed", self.kind);
            edit.commit(AuditAction::Imported, &self.name, &detail).await?;
        }
        Ok(Report {
            added,
            changed,
            unchanged: summary.item_count - added - changed,
            ignored_headers: summary.ignored_headers,
            status_header: summary.status_header,
            other_kind_count: summary.other_kind_count,
            bad_rows: summary.bad_rows,
            samples,
            layout: summary.layout,
        })
    }
}
