//! Temporary copies of Hotboard's tables, which the migrations create. They show which tables of a
//! database are Hotboard's, and let an older backup be loaded into its own schema and then migrated.

use std::ops::RangeBounds;

use sqlx::{Executor, PgConnection};

use crate::base::error::Result;
use crate::storage::postgres::MIGRATIONS;

/// Both fields are quoted for use in SQL. `columns` is comma-separated.
pub struct Table {
    pub name: String,
    pub columns: String,
}

pub fn get_latest_migration() -> i64 {
    MIGRATIONS.iter().map(|migration| migration.version).max().unwrap_or_default()
}

/// For the rest of the transaction, an unqualified name resolves only to a temporary table.
pub async fn run_migrations(
    postgres: &mut PgConnection,
    versions: impl RangeBounds<i64>,
) -> Result<()> {
    postgres.execute("SET LOCAL search_path = pg_temp").await?;
    for migration in MIGRATIONS.iter().filter(|migration| versions.contains(&migration.version)) {
        postgres.execute(migration.sql.clone()).await?;
    }
    Ok(())
}

/// Lists the temporary tables in creation order, so that each follows those that it references.
pub async fn list_tables(postgres: &mut PgConnection) -> Result<Vec<Table>> {
    let query = sqlx::query_as!(
        Table,
        r#"SELECT quote_ident(relname) AS "name!",
                  string_agg(quote_ident(attname), ', ' ORDER BY attnum) AS "columns!"
           FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid
           WHERE relnamespace = pg_my_temp_schema() AND relkind = 'r'
             AND attnum > 0 AND NOT attisdropped
           GROUP BY pg_class.oid, relname ORDER BY pg_class.oid"#
    );
    Ok(query.fetch_all(postgres).await?)
}

pub fn join_table_names(tables: &[Table]) -> String {
    tables.iter().map(|table| &*table.name).collect::<Vec<_>>().join(", ")
}
