//! Backup and restore. Postgres holds all durable data, so a backup is the rows of Hotboard's tables.
//! It holds nothing else of the database, and depends on no version of Postgres or its tools.

mod error;
mod file;
mod pg_archive;
mod restore;
mod temporary_tables;
mod write;

pub use self::restore::{RestoredAccess, restore_backup};
pub use self::write::write_backup;
