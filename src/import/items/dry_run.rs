//! A dry run executes the import's own statements on temporary copies of the rows that they can
//! change. So it predicts the import exactly, and takes no lock that an edit needs.

use sqlx::{AssertSqlSafe, PgConnection};

use super::staging::TABLE;
use crate::base::domain::Kind;
use crate::base::error::Result;
use crate::catalog::schema::Field;

/// The large fields that are not among `imported_fields`. The copies have NULL for them.
pub fn list_omitted_fields(imported_fields: &[Field]) -> Vec<Field> {
    let large_fields = [Field::Summary, Field::Body];
    large_fields.into_iter().filter(|field| !imported_fields.contains(field)).collect()
}

/// Shadows `items`, `twins` and `ranking_edits` with temporary tables until the transaction ends,
/// and makes it read-only, so that no statement can write to a real table.
pub async fn shadow_tables(
    transaction: &mut PgConnection,
    kind: Kind,
    omitted_fields: &[Field],
) -> Result<()> {
    let columns = sqlx::query_scalar(
        "SELECT string_agg(quote_ident(attname), ', ') FROM pg_attribute
         WHERE attrelid = 'items'::regclass AND attnum > 0 AND NOT attisdropped
             AND attname::text <> ALL($1)",
    );
    let omitted_names: Vec<_> = omitted_fields.iter().map(Field::name).collect();
    let columns: String = columns.bind(omitted_names).fetch_one(&mut *transaction).await?;

    let create = "
        CREATE TEMPORARY TABLE item_copies (LIKE items INCLUDING DEFAULTS) ON COMMIT DROP;
        CREATE TEMPORARY TABLE twin_copies (LIKE twins INCLUDING ALL) ON COMMIT DROP;
        CREATE TEMPORARY TABLE ranking_edits (LIKE ranking_edits INCLUDING DEFAULTS) ON COMMIT DROP;
        INSERT INTO twin_copies SELECT * FROM twins";
    sqlx::raw_sql(create).execute(&mut *transaction).await?;
    let copy_items = sqlx::query(AssertSqlSafe(format!(
        "INSERT INTO item_copies ({columns})
         SELECT {columns} FROM items WHERE no IN (
             SELECT no FROM items JOIN {TABLE} USING (id) WHERE kind = $1 AND NOT deleted
             UNION ALL
             SELECT no FROM items JOIN {TABLE} USING (page)
             WHERE items.page IS NOT NULL AND kind = $1 AND NOT deleted
         )"
    )));
    copy_items.persistent(false).bind(kind.name()).execute(&mut *transaction).await?;

    // Changing `search_path` makes Postgres resolve the tables of cached plans again.
    let shadow = "
        ALTER TABLE item_copies ADD PRIMARY KEY (no);
        ANALYZE item_copies (no, kind, id, page, deleted);
        ALTER TABLE item_copies RENAME TO items;
        ALTER TABLE twin_copies RENAME TO twins;
        SELECT set_config('search_path', 'pg_temp, ' || current_setting('search_path'), true);
        SET TRANSACTION READ ONLY";
    sqlx::raw_sql(shadow).execute(transaction).await?;
    Ok(())
}
