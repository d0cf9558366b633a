//! Streams a file's valid rows into a temporary table with `COPY`, in chunks of 1 MB.

use sqlx::{AssertSqlSafe, PgConnection};
use tokio::sync::mpsc;

use super::bad_rows::MAX_BAD_ROWS;
use super::columns;
use super::options::Import;
use super::report::Progress;
use super::rows::{self, FileSummary};
use crate::base::calendar::Calendar;
use crate::base::domain::Kind;
use crate::base::error::{Error, Result};
use crate::base::language::{msg, quote_text};
use crate::base::workers::WorkerPermit;
use crate::catalog::editing::upsert;
use crate::catalog::schema::{Field, Kinds, Values};

pub const TABLE: &str = "incoming_items";

const CHUNK_BYTES: usize = 1 << 20;
/// The header and the trailer of `COPY`'s binary format, for which sqlx has no encoder.
const COPY_HEADER: &[u8] = b"PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0";
const COPY_TRAILER: &[u8] = b"\xff\xff";

pub async fn stage_rows(
    postgres: &mut PgConnection,
    worker_permit: WorkerPermit,
    import: &Import,
    calendar: &Calendar,
    on_progress: impl Fn(Progress) + Send + 'static,
) -> Result<FileSummary> {
    let kinds = Kinds::load(&mut *postgres).await?;
    let create_table = format!(
        "CREATE TEMPORARY TABLE {TABLE} (row_number bigint, {}) ON COMMIT DROP",
        upsert::build_source_columns_sql()
    );
    sqlx::raw_sql(AssertSqlSafe(create_table)).execute(&mut *postgres).await?;

    let (sender, mut chunks) = mpsc::channel(4);
    let (import, calendar) = (import.clone(), calendar.clone());
    let reader = worker_permit.run(move |_| {
        let send = |chunk| {
            sender.blocking_send(chunk).or(Err(Error::Unavailable("the import was cancelled")))
        };
        let mut chunk = COPY_HEADER.to_vec();
        let mut row_count = 0;
        let summary = rows::validate_rows(&import, &kinds, &calendar, |row_number, values| {
            write_row(row_number, values, &mut chunk);
            row_count += 1;
            if chunk.len() >= CHUNK_BYTES {
                on_progress(Progress::Read { rows: row_count });
                send(std::mem::replace(&mut chunk, Vec::with_capacity(2 * CHUNK_BYTES)))?;
            }
            Ok(())
        })?;
        chunk.extend_from_slice(COPY_TRAILER);
        send(chunk).map(|()| summary)
    });

    let mut copy =
        postgres.copy_in_raw(&format!("COPY {TABLE} FROM STDIN (FORMAT binary)")).await?;
    let writer = async {
        while let Some(chunk) = chunks.recv().await {
            copy.send(chunk).await?;
        }
        Ok(())
    };
    let (result, ()) = tokio::try_join!(reader, writer)?;
    let summary = match result {
        Ok(summary) => copy.finish().await.map(|_| summary)?,
        Err(error) => {
            copy.abort("the file failed validation").await?;
            return Err(error);
        }
    };
    sqlx::raw_sql(AssertSqlSafe(format!("ANALYZE {TABLE} (id)"))).execute(&mut *postgres).await?;
    // With stale statistics, Postgres may assume that `items` is empty and scan it once for each
    // row. If the file has at least a tenth as many rows as `items`, a single scan is never much
    // slower, so nested loops are disabled.
    let disable_nested_loops = "SELECT set_config('enable_nestloop', 'off', true)
                     FROM items HAVING coalesce(max(no), 0) <= 10 * $1";
    sqlx::query(disable_nested_loops).bind(summary.item_count).execute(postgres).await?;
    Ok(summary)
}

/// Turns each row that has no title and matches no item into a bad row: a new item needs a title.
pub async fn remove_untitled(
    postgres: &mut PgConnection,
    kind: Kind,
    summary: &mut FileSummary,
) -> Result<()> {
    if summary.untitled_count == 0 {
        return Ok(());
    }
    let removed = sqlx::query_as(AssertSqlSafe(format!(
        "WITH removed AS (
             DELETE FROM {TABLE} given WHERE title IS NULL
               AND NOT EXISTS (SELECT FROM items WHERE kind = $1 AND id = given.id AND NOT deleted)
               AND NOT EXISTS (SELECT FROM merged_ids WHERE kind = $1 AND id = given.id)
             RETURNING row_number, id
         )
         SELECT *, count(*) OVER () FROM removed ORDER BY row_number LIMIT {MAX_BAD_ROWS} + 1"
    )));
    let removed: Vec<(i64, String, i64)> =
        removed.persistent(false).bind(kind.name()).fetch_all(postgres).await?;
    summary.item_count -= removed.first().map_or(0, |&(.., count)| count);
    let has_other_fields = summary.fields.len() > 1;
    if !summary.fields.contains(&Field::Title) && (summary.item_count == 0 || !has_other_fields) {
        return Err(columns::missing_column_error(
            Field::Title,
            Field::Title.name(),
            &summary.bad_rows.headers,
        ));
    }
    for (row, id, _) in removed {
        summary.bad_rows.add(row as u64, msg!("import-untitled", row = row, id = quote_text(&id)));
    }
    Ok(())
}

fn write_row(row_number: u64, values: &Values<'_>, chunk: &mut Vec<u8>) {
    let (custom_fields, page_key) = (values.own_as_json(), values.page_key());
    chunk.extend_from_slice(&(Field::COMMON.len() as i16 + 3).to_be_bytes());
    chunk.extend_from_slice(&8_i32.to_be_bytes());
    chunk.extend_from_slice(&row_number.to_be_bytes());
    for value in Field::COMMON
        .into_iter()
        .map(|field| values.get(field))
        .chain([custom_fields.as_deref(), page_key.as_deref()])
    {
        chunk.extend_from_slice(&value.map_or(-1, |text| text.len() as i32).to_be_bytes());
        chunk.extend_from_slice(value.unwrap_or_default().as_bytes());
    }
}
