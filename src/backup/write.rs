//! Writes a backup file.

use std::io::{BufWriter, Write};
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;
use futures::TryStreamExt;
use sqlx::{AssertSqlSafe, Connection, Executor};

use super::file;
use super::temporary_tables::{self, Table};
use crate::base::error::{Error, Result};
use crate::history::archiver;
use crate::storage::site::Site;

/// The tables that a backup holds without their rows.
const OMITTED_TABLES: [&str; 4] = [
    // A day's visitor key must be deleted two days after that day, or old fingerprints could be
    // traced to visitors.
    "counting_days",
    // These can be created again.
    "ranking_snapshots",
    // Pending uploads, which expire after a day.
    "stashes",
    "stashed_parts",
];

/// Writes one consistent snapshot of the site. The file is renamed to `path` once it is complete.
pub async fn write_backup(site: &Site, path: &Path) -> Result<()> {
    let to_write_error = |cause: &dyn std::fmt::Display| {
        Error::Invalid(format!("cannot write {}: {cause}", path.display()).into())
    };
    if path.exists() {
        return Err(to_write_error(&"it exists already"));
    }
    let path = std::path::absolute(path)?;
    let directory = path.parent().unwrap_or(&path);
    let partial = tempfile::Builder::new().prefix(".hotboard-partial-").tempfile_in(directory);
    let partial = partial.map_err(|error| to_write_error(&error))?;

    archiver::archive_all_shards(site).await?;
    let mut output =
        BufWriter::with_capacity(1 << 16, GzEncoder::new(&partial, Compression::fast()));
    write_tables(site, &mut output).await?;
    output.into_inner().map_err(std::io::IntoInnerError::into_error)?.finish()?;

    partial.as_file().sync_all()?;
    partial.persist_noclobber(&path).map_err(|error| to_write_error(&error.error))?;
    Ok(std::fs::File::open(directory)?.sync_all()?)
}

async fn write_tables(site: &Site, output: &mut impl Write) -> Result<()> {
    let mut postgres = site.postgres.admin.acquire().await?;
    let mut scratch_transaction = postgres.begin().await?;
    temporary_tables::run_migrations(&mut scratch_transaction, ..).await?;
    let tables = temporary_tables::list_tables(&mut scratch_transaction).await?;
    scratch_transaction.rollback().await?;

    // Locked before the snapshot is taken, or a restore could truncate a table during the backup.
    let mut snapshot = postgres.begin_with("BEGIN ISOLATION LEVEL REPEATABLE READ").await?;
    let lock = format!("LOCK {} IN ACCESS SHARE MODE", temporary_tables::join_table_names(&tables));
    snapshot.execute(AssertSqlSafe(lock)).await?;

    file::write_header(output, temporary_tables::get_latest_migration())?;
    for Table { name, columns } in &tables {
        writeln!(output, "COPY {name} ({columns}) FROM stdin;")?;
        let rows = match OMITTED_TABLES.contains(&&**name) {
            true => format!("(SELECT {columns} FROM {name} LIMIT 0)"),
            false => format!("{name} ({columns})"),
        };
        let mut rows = snapshot.copy_out_raw(&format!("COPY {rows} TO STDOUT")).await?;
        while let Some(row) = rows.try_next().await? {
            output.write_all(&row)?;
        }
        output.write_all(file::END_OF_ROWS)?;
    }
    Ok(snapshot.commit().await?)
}
