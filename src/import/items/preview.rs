//! The preview of an import: the file's first rows, and a sample of a dry run's changes.

use std::ops::ControlFlow;

use super::columns::Columns;
use super::formats::read_rows;
use super::source::Source;
use crate::base::domain::Kind;
use crate::base::error::Result;
use crate::base::item_no::ItemNo;
use crate::catalog::editing::{Edit, UpsertCounts};
use crate::catalog::item;
use crate::catalog::schema::Field;
use crate::storage::site::Site;

const PREVIEW_ROW_COUNT: usize = 5;

/// A file's headers and first rows, for choosing its columns.
#[derive(Default)]
pub struct FirstRows {
    pub headers: Vec<String>,
    /// Each cell is truncated to 60 characters.
    pub rows: Vec<Vec<String>>,
}

pub fn read_first_rows(source: &Source<'_>, columns: &Columns) -> Result<FirstRows> {
    let mut first_rows = FirstRows::default();
    read_rows(source, columns, &mut |row| {
        first_rows.headers = row.headers.iter().map(|header| header.replace('\r', "")).collect();
        first_rows
            .rows
            .push(row.cells.iter().map(|cell| format!("{:.60}", cell.display_text())).collect());
        Ok(if first_rows.rows.len() < PREVIEW_ROW_COUNT {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        })
    })?;
    Ok(first_rows)
}

/// An item that an import would add or change.
#[derive(Debug)]
pub struct Sample {
    pub id: String,
    pub title: String,
    /// Each field that would change, with its old and new text, truncated. `None` for a new item.
    pub changes: Option<Vec<(Field, String, String)>>,
}

/// The first few items that a dry run has added, and the first few that it has changed.
/// `omitted_fields` are missing from its copies, and so are not compared.
pub(super) async fn load_samples(
    site: &Site,
    edit: &mut Edit<'_>,
    kind: Kind,
    counts: UpsertCounts,
    omitted_fields: &[Field],
) -> Result<Vec<Sample>> {
    let rows = sqlx::query!(
        r#"WITH last_old AS (SELECT max(no) - $2::bigint AS no FROM items)
           (SELECT items.no AS "no!: ItemNo", true AS "is_new!" FROM items, last_old
            WHERE items.no > last_old.no ORDER BY 1 LIMIT $3)
           UNION ALL
           (SELECT items.no, false FROM items, last_old
            WHERE revision = $1 AND items.no <= last_old.no ORDER BY 1 LIMIT $3)"#,
        edit.revision,
        counts.added,
        PREVIEW_ROW_COUNT as i64,
    );
    let (schema, mut samples) = (edit.load_schema(kind).await?, Vec::new());
    for row in rows.fetch_all(&mut *edit.transaction).await? {
        let Some(new) = item::find_by_number(&mut *edit.transaction, row.no).await? else {
            continue;
        };
        // Another connection sees the real table, where a new item's number may belong to another
        // item.
        let old = if row.is_new {
            None
        } else {
            item::find_by_number(&site.postgres.admin, row.no).await?
        };
        let changes = old.map(|old| {
            let fields = schema.fields().filter(|field| !omitted_fields.contains(field));
            let changes = fields.filter_map(|field| {
                let [old, new] =
                    [&old, &new].map(|item| item.value(field, &site.calendar).into_text());
                (old != new).then(|| (field, format!("{old:.60}"), format!("{new:.60}")))
            });
            changes.collect()
        });
        samples.push(Sample { id: new.id, title: new.title, changes });
    }
    Ok(samples)
}
