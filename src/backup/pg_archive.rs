//! The backups of release 0.1.0, which are `pg_dump` archives of a whole database. Only rows are
//! taken from one: none of its statements ever runs.

use std::io::{self, Read};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use super::error::build_damage_error;
use crate::base::error::{Error, Result};
use crate::storage::embedded::find_newest_pg_restore;

pub const SIGNATURE: &[u8] = b"PGDMP";
/// The last migration of that release.
pub const MIGRATION: i64 = 4;
/// That release's tables. The archive may also hold other programs' data, which is never extracted.
const TABLES: &str = "site shards counting_days items ranking_edits feed_entries images \
    minute_views hourly_views daily_views packed_days total_views site_views discounts \
    discounted_views api_keys editors sign_ins invitations changes";

/// Returns the site's rows as `COPY` blocks. If the archive has a site in several schemas, one of
/// them must be `own_schema`.
pub fn extract_rows(archive: &Path, own_schema: &str) -> Result<impl Read + use<>> {
    let program = find_newest_pg_restore()?;
    let listing = Command::new(&program).args(["--list", "--"]).arg(archive).output()?;
    if !listing.status.success() {
        return Err(Error::Setup(format!(
            "{} (pg_restore must be as new as the pg_dump that made the backup)",
            String::from_utf8_lossy(&listing.stderr).trim()
        )));
    }
    let listing = String::from_utf8_lossy(&listing.stdout);
    let schemas = listing.lines().filter_map(|line| {
        Some(line.split_once(" TABLE DATA ")?.1.split_once(" counting_days ")?.0)
    });
    let schemas: Vec<_> = schemas.collect();
    let schema = match schemas[..] {
        [] => return Err(build_damage_error("it holds no site")),
        [schema] => schema,
        _ if schemas.contains(&own_schema) => own_schema,
        _ => {
            let message = format!(
                "the backup holds a site in each of the schemas {}: restore it into a database \
                 whose search_path starts with the one that you want",
                schemas.join(", ")
            );
            return Err(Error::Invalid(message.into()));
        }
    };
    let mut command = Command::new(program);
    command.args(TABLES.split(' ').map(|table| format!("--table={table}")));
    command.args(["--data-only", "--file=-", "--schema", schema, "--"]).arg(archive);
    Ok(ProcessOutput(command.stdout(Stdio::piped()).spawn()?))
}

/// A child process's standard output, which ends with an error if the process failed.
struct ProcessOutput(Child);

impl Read for ProcessOutput {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.0.stdout.as_mut().map_or(Ok(0), |output| output.read(buffer))? {
            0 if !self.0.wait()?.success() => Err(io::Error::other("pg_restore failed")),
            length => Ok(length),
        }
    }
}
