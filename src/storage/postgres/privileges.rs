//! Keeps other roles out of Hotboard's tables. A host's default privileges can grant every new table
//! to a role that anyone may use, as Supabase's do to `anon`.

use sqlx::{AssertSqlSafe, Connection, Executor, PgConnection};

use crate::base::error::Result;

/// Every table and view that the migrations create. A test fails if one is missing.
const RELATIONS: &str = "_sqlx_migrations alert_marks alerts all_referrals all_views api_keys \
    changes corrections counting_days daily_views damaged_log_entries database_identity \
    discounted_views discounts editors feed_entries form_receipts hourly_views image_files \
    images imported_days imported_views invitations item_counts item_readings item_referrals \
    item_versions items kinds log_owner merged_counts merged_ids merges minute_views net_views \
    open_referrals packed_days pages ranking_edits ranking_snapshots raw_views reading_batches \
    readings referrals scaled_images shards sign_ins site site_net_views site_referrals \
    site_settings site_views stashed_parts stashes total_views twins view_imports webhooks \
    zone_changes";

/// Of two concurrent `REVOKE` statements on one table, one fails.
const LOCK_SQL: &str = "SELECT pg_advisory_xact_lock(hashtext('hotboard privileges'))";

/// Revokes all privileges on [`RELATIONS`] from each role that default privileges
/// name. Grants to other roles, and on other programs' relations, stay.
pub async fn revoke_default_grants(postgres: &mut PgConnection) -> Result<()> {
    let names: Vec<String> = RELATIONS.split(' ').map(String::from).collect();
    let mut transaction = postgres.begin().await?;
    transaction.execute(LOCK_SQL).await?;
    let statements = sqlx::query_file_scalar!("src/storage/postgres/privileges.sql", &names);
    for statement in statements.fetch_all(&mut *transaction).await? {
        transaction.execute(AssertSqlSafe(statement)).await?;
    }
    Ok(transaction.commit().await?)
}
