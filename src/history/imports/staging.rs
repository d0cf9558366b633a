//! Imported views are staged in a temporary table, and then compared with the stored ones.

use sqlx::{Executor, PgConnection, Postgres, Transaction};

use super::record::apply_import;
use crate::base::clock::Time;
use crate::base::error::Result;
use crate::base::item_no::ItemNo;
use crate::catalog::editing::Edit;
use crate::history::archiver;
use crate::storage::site::Site;
use crate::storage::site::audit_log::AuditAction;

/// Some of an item's views on one day. Rows with the same `item` and `at` are added up.
pub struct DailyViews {
    pub item: ItemNo,
    /// The start of the day, or [`super::UNDATED`] for a starting total.
    pub at: Time,
    pub views: i64,
}

/// How the staged views differ from the stored ones. A "day" here is one day of one item.
#[derive(sqlx::FromRow)]
pub struct Comparison {
    pub views: i64,
    pub day_count: i64,
    pub total_count: i64,
    /// The days and starting totals whose stored value changes.
    pub changed_count: i64,
    /// The days that are left unchanged, because Hotboard counted views on them itself.
    pub skipped_count: i64,
    pub first_skipped: Option<Time>,
    pub last_skipped: Option<Time>,
}

/// Dropping it rolls the import back.
pub struct StagedImport {
    transaction: Transaction<'static, Postgres>,
}

impl StagedImport {
    pub async fn begin(site: &Site) -> Result<Self> {
        let mut transaction = site.postgres.edits.begin().await?;
        let setup = "SET LOCAL idle_in_transaction_session_timeout = '30min';
            CREATE TEMPORARY TABLE incoming_views (item int, at bigint, views bigint) ON COMMIT DROP";
        transaction.execute(setup).await?;
        Ok(Self { transaction })
    }

    pub async fn insert(&mut self, rows: &[DailyViews]) -> Result<()> {
        let (items, days, views): (Vec<_>, Vec<_>, Vec<_>) =
            rows.iter().map(|row| (row.item.0, row.at, row.views)).collect();
        let insert = sqlx::query(
            "INSERT INTO incoming_views SELECT * FROM unnest($1::int[], $2::bigint[], $3::bigint[])",
        );
        let insert = insert.persistent(false).bind(items).bind(days).bind(views);
        insert.execute(&mut *self.transaction).await?;
        Ok(())
    }

    /// Returns what [`Self::commit`] would change.
    pub async fn dry_run(mut self, site: &Site) -> Result<Comparison> {
        self.prepare_comparison(site).await?;
        let comparison = compare_views(&mut self.transaction, None).await?;
        self.transaction.rollback().await?;
        Ok(comparison)
    }

    /// Saves the import under `name`. Returns its number, or `None` if it changes nothing.
    pub async fn commit(
        mut self,
        site: &Site,
        actor: &str,
        name: &str,
    ) -> Result<(Option<i64>, Comparison)> {
        self.prepare_comparison(site).await?;
        let mut edit = Edit::begin_in(self.transaction, site, actor).await?;
        let insert = sqlx::query_scalar!(
            "INSERT INTO view_imports (revision, created_at, name, views) VALUES ($1, $2, $3, 0) RETURNING no",
            edit.revision,
            site.clock.now(),
            name,
        );
        let import_no = insert.fetch_one(&mut *edit.transaction).await?;
        let comparison = compare_views(&mut edit.transaction, Some(import_no)).await?;
        if comparison.changed_count == 0 {
            edit.transaction.rollback().await?;
            return Ok((None, comparison));
        }

        let views = comparison.views;
        sqlx::query!("UPDATE view_imports SET views = $2 WHERE no = $1", import_no, views)
            .execute(&mut *edit.transaction)
            .await?;
        edit.transaction.execute("ANALYZE imported_views").await?;
        let edit = apply_import(edit, site, import_no, 1).await?;
        edit.commit(AuditAction::Imported, name, &format!("import {import_no}: {views} views"))
            .await?;
        Ok((Some(import_no), comparison))
    }

    async fn prepare_comparison(&mut self, site: &Site) -> Result<()> {
        let setup =
            "ANALYZE incoming_views; SET LOCAL lock_timeout = '10min'; SET LOCAL work_mem = '64MB'";
        self.transaction.execute(setup).await?;
        // A day whose views are still in the visit log must be recognised as counted too.
        archiver::archive_all_shards(site).await?;
        self.transaction.execute("SET LOCAL idle_in_transaction_session_timeout = '15s'").await?;
        Ok(())
    }
}

/// With an `import_no`, also records the differences under that number.
async fn compare_views(
    transaction: &mut PgConnection,
    import_no: Option<i64>,
) -> Result<Comparison> {
    let query = sqlx::query_as(include_str!("compare.sql")).persistent(false).bind(import_no);
    Ok(query.fetch_one(transaction).await?)
}
