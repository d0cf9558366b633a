//! Stores an editor's uploaded file or form for a day, so that the next step can be a plain URL on
//! any instance.

use futures::TryStreamExt;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};

use super::state::Site;
use crate::base::error::{Error, Result};
use crate::base::language::msg;

const PART_BYTES: u64 = 1 << 20;
/// The limits for each editor. A new upload evicts the oldest.
const FILE_CAPACITY: i64 = 3;
const FORM_CAPACITY: i64 = 30;

/// Returns the upload's id. `file_name` is `None` for a form.
pub async fn save_upload(
    site: &Site,
    editor: &str,
    file_name: Option<&str>,
    mut content: impl AsyncRead + Unpin,
) -> Result<String> {
    let (id, mut transaction) =
        (hex::encode(rand::random::<[u8; 12]>()), site.postgres.admin.begin().await?);
    let query = sqlx::query_scalar!(
        "WITH older AS (
             DELETE FROM stashes WHERE no IN (
                 SELECT no FROM stashes WHERE editor = $2 AND (file_name IS NULL) = ($3::text IS NULL)
                 ORDER BY no DESC OFFSET $5
             )
         )
         INSERT INTO stashes (id, editor, file_name, created_at) VALUES ($1, $2, $3, $4) RETURNING no",
        id,
        editor,
        file_name,
        site.clock.now(),
        if file_name.is_some() { FILE_CAPACITY } else { FORM_CAPACITY } - 1,
    );
    let upload_no = query.fetch_one(&mut *transaction).await?;
    for part_index in 0..i32::MAX {
        let mut part = Vec::new();
        if (&mut content).take(PART_BYTES).read_to_end(&mut part).await? == 0 {
            break;
        }
        sqlx::query!("INSERT INTO stashed_parts VALUES ($1, $2, $3)", upload_no, part_index, part)
            .execute(&mut *transaction)
            .await?;
    }
    transaction.commit().await?;
    Ok(id)
}

/// Writes the content of `editor`'s upload `id` to `writer`. Returns its file name, which is empty
/// for a form.
pub async fn read_upload(
    site: &Site,
    editor: &str,
    id: &str,
    mut writer: impl AsyncWrite + Unpin,
) -> Result<String> {
    // A single statement, so that the upload cannot be deleted between two parts.
    let rows = sqlx::query!(
        r#"SELECT file_name, bytes AS "bytes?" FROM stashes LEFT JOIN stashed_parts ON stash = no
           WHERE id = $1 AND editor = $2 ORDER BY place"#,
        id.replace('\0', ""),
        editor,
    );
    let (mut rows, mut name) = (rows.fetch(&site.postgres.admin), None);
    while let Some(row) = rows.try_next().await? {
        writer.write_all(&row.bytes.unwrap_or_default()).await?;
        name = Some(row.file_name.unwrap_or_default());
    }
    writer.flush().await?;
    name.ok_or(Error::NotFound(msg!("error-upload-expired")))
}

pub async fn set_progress(site: &Site, id: &str, row_count: u64) -> Result<()> {
    let query =
        sqlx::query!("UPDATE stashes SET progress = $2 WHERE id = $1", id, row_count as i64);
    query.execute(&site.postgres.admin).await?;
    Ok(())
}

pub async fn get_progress(site: &Site, editor: &str, id: &str) -> Result<i64> {
    let query = sqlx::query_scalar!(
        "SELECT progress FROM stashes WHERE id = $1 AND editor = $2",
        id.replace('\0', ""),
        editor
    );
    Ok(query.fetch_optional(&site.postgres.admin).await?.unwrap_or(0))
}
